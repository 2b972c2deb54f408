//! Reads strings, and copies their characters into flat ones.

use core::arch::wasm32::v128;

use seawall_layout::CellKind;
use seawall_layout::cell::{KIND, LENGTH, VARIANT};
use seawall_layout::string::{CHARS, ROPE_LEFT, ROPE_RIGHT, SLICE_BASE, SLICE_START, WIDE};

use crate::memory::{Plain, items, items_mut, read, write};

/// The characters of a string that is no rope.
#[derive(Clone, Copy)]
pub(crate) enum Text {
    Narrow(&'static [u8]),
    Wide(&'static [u16]),
}

impl Text {
    #[inline(always)]
    pub(crate) fn of(string: u32) -> Self {
        let (start, length) = (characters(string), length(string));
        if width_log2(string) == 0 {
            Self::Narrow(items(start, length))
        } else {
            Self::Wide(items(start, length))
        }
    }
}

#[inline(always)]
pub(crate) fn length(string: u32) -> u32 {
    read(string + LENGTH)
}

#[inline(always)]
pub(crate) fn width_log2(string: u32) -> u32 {
    u32::from(read::<u8>(string + VARIANT) & WIDE)
}

#[inline(always)]
pub(crate) fn is(string: u32, kind: CellKind) -> bool {
    read::<u8>(string + KIND) == kind as u8
}

#[inline(always)]
pub(crate) fn characters(string: u32) -> u32 {
    if is(string, CellKind::FlatString) {
        return string + CHARS;
    }
    let skipped = read::<u32>(string + SLICE_START) << width_log2(string);
    read::<u32>(string + SLICE_BASE) + CHARS + skipped
}

/// Copies `size_of::<T>()` to twice as many bytes, as two pieces that may overlap.
#[inline(always)]
fn copy_ends<T: Plain>(from: u32, to: u32, bytes: u32) {
    let last = bytes - size_of::<T>() as u32;
    write(to, read::<T>(from));
    write(to + last, read::<T>(from + last));
}

/// `memory.copy` calls out to the host, which only pays for long pieces.
#[inline(always)]
pub(crate) fn copy_bytes(from: u32, to: u32, bytes: u32) {
    match bytes {
        0 => {}
        1 => write(to, read::<u8>(from)),
        2..4 => copy_ends::<u16>(from, to, bytes),
        4..8 => copy_ends::<u32>(from, to, bytes),
        8..16 => copy_ends::<u64>(from, to, bytes),
        16..256 => {
            let mut done = 0;
            while done + 16 < bytes {
                write(to + done, read::<v128>(from + done));
                done += 16;
            }
            write(to + bytes - 16, read::<v128>(from + bytes - 16));
        }
        _ => items_mut::<u8>(to, bytes).copy_from_slice(items(from, bytes)),
    }
}

/// Writes a string that is no rope to `to`, which is in the flat string `whole`.
#[inline(always)]
pub(crate) fn write_leaf(leaf: u32, to: u32, whole: u32) {
    // No deadline stops one copy, so a damaged length must not make it fill the cage.
    assert!(length(leaf) <= length(whole));
    let (from, length, width) = (characters(leaf), length(leaf), width_log2(whole));
    if width_log2(leaf) == width {
        copy_bytes(from, to, length << width);
    } else {
        for (unit, &byte) in items_mut::<u16>(to, length).iter_mut().zip(items::<u8>(from, length))
        {
            *unit = byte.into();
        }
    }
}

/// How far [`copy_and_overrun`] may write past the end.
pub(crate) const OVERRUN_BYTES: u32 = 16;

/// For a few bytes. It has no branch on their number to be mispredicted.
#[inline(always)]
pub(crate) fn copy_and_overrun(from: u32, to: u32, bytes: u32) {
    write(to, read::<v128>(from));
    let mut done = OVERRUN_BYTES;
    while done < bytes {
        write(to + done, read::<v128>(from + done));
        done += OVERRUN_BYTES;
    }
}

/// As [`write_leaf`] for a short string, where nothing that matters follows its place.
#[inline(always)]
pub(crate) fn append_leaf(leaf: u32, to: u32, whole: u32) {
    if width_log2(leaf) == width_log2(whole) {
        copy_and_overrun(characters(leaf), to, length(leaf) << width_log2(leaf));
    } else {
        write_leaf(leaf, to, whole);
    }
}

/// Fills `whole` with any string. It takes the shorter side of each rope first, so what is left over
/// needs one place for each halving of the length, however deep the rope is.
pub(crate) fn write_string(mut string: u32, whole: u32) {
    const MOST_HALVINGS: usize = 32;
    let (mut to, width) = (whole + CHARS, width_log2(whole));
    let mut postponed = [core::mem::MaybeUninit::<(u32, u32)>::uninit(); MOST_HALVINGS];
    let mut count = 0;
    loop {
        while is(string, CellKind::RopeString) {
            let left = (read::<u32>(string + ROPE_LEFT), to);
            let right = (read::<u32>(string + ROPE_RIGHT), to + (length(left.0) << width));
            let (shorter, longer) =
                if length(left.0) < length(right.0) { (left, right) } else { (right, left) };
            if is(shorter.0, CellKind::RopeString) {
                postponed[count].write(longer);
                count += 1;
                (string, to) = shorter;
            } else {
                write_leaf(shorter.0, shorter.1, whole);
                (string, to) = longer;
            }
        }
        write_leaf(string, to, whole);
        if count == 0 {
            return;
        }
        count -= 1;
        // SAFETY: each place below the old `count` has been written.
        (string, to) = unsafe { postponed[count].assume_init() };
    }
}

#[unsafe(no_mangle)]
extern "C" fn string_add(sum: u32, left: u32, right: u32) {
    write_leaf(left, sum + CHARS, sum);
    write_leaf(right, sum + CHARS + (length(left) << width_log2(sum)), sum);
}

#[unsafe(no_mangle)]
extern "C" fn string_flatten(flat: u32, rope: u32) {
    write_string(rope, flat);
}
