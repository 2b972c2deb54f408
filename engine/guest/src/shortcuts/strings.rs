//! Joins, cuts, compares and searches strings.

use core::cmp::Ordering;

use seawall_layout::cell::{KIND, MAX_INLINE_BYTES, header};
use seawall_layout::string::*;
use seawall_layout::{CellKind, Tag, Value, cage};

use super::{allocate, charge, needs_barrier, write_start};
use crate::memory::{read, write};
use crate::search::string_index_of;
use crate::string::{
    append_leaf, characters, copy_and_overrun, is, length, width_log2, write_string,
};

#[inline(always)]
fn string(cell: u32) -> Value {
    Value::tagged(Tag::String, cell)
}

#[inline(always)]
fn is_rope(string: u32) -> bool {
    is(string, CellKind::RopeString)
}

#[inline(always)]
fn start_string(cell: u32, kind: CellKind, width: u32, length: u32) {
    write_start(cell, header(kind, width as u8, 0), length);
    write(cell + HASH, 0u64);
}

#[inline(always)]
pub(super) fn new_flat(length: u32, width: u32, fill: impl FnOnce(u32)) -> Option<u32> {
    allocate(flat_bytes(length, width != 0), |cell| {
        start_string(cell, CellKind::FlatString, width, length);
        fill(cell);
    })
}

#[inline(always)]
fn write_rope(cell: u32, left: u32, right: u32) {
    let width = width_log2(left) | width_log2(right);
    start_string(cell, CellKind::RopeString, width, length(left) + length(right));
    write(cell + ROPE_LEFT, left);
    write(cell + ROPE_RIGHT, right);
}

#[inline(always)]
pub(super) fn add(left: u32, right: u32) -> Option<Value> {
    let (total, width) = (length(left) + length(right), width_log2(left) | width_log2(right));
    let sum = match (length(left), length(right)) {
        (0, _) => right,
        (_, 0) => left,
        _ if total < MIN_NODE_LENGTH => new_flat(total, width, |sum| {
            append_leaf(left, sum + CHARS, sum);
            append_leaf(right, sum + CHARS + (length(left) << width), sum);
        })?,
        _ if total > MAX_LENGTH => return None,
        _ => allocate(NODE_BYTES, |rope| write_rope(rope, left, right))?,
    };
    Some(string(sum))
}

/// The parts are at the stack's top, and their total length is allowed.
#[inline(always)]
pub(super) fn concatenate(count: u32) -> Option<Value> {
    /// Up to this length, a copy costs less than ropes that are likely to be flattened.
    const MAX_COPIED: u32 = 48;
    let top: u32 = read(cage::STACK_TOP);
    let parts = || (0..count).map(|index| read::<u32>(top + 8 * index));
    let (mut total, mut width, mut has_rope) = (0, 0, false);
    for part in parts() {
        total += length(part);
        width |= width_log2(part);
        has_rope |= is_rope(part);
    }
    if total <= 1 {
        return None;
    } else if total <= MAX_COPIED && !has_rope {
        let copy = new_flat(total, width, |sum| {
            let mut to = sum + CHARS;
            for part in parts() {
                append_leaf(part, to, sum);
                to += length(part) << width;
            }
        });
        return copy.map(string);
    }
    let mut filled = parts().filter(|&part| length(part) != 0);
    let (ropes, mut sum) = (filled.clone().count() as u32 - 1, filled.next()?);
    allocate(ropes * NODE_BYTES, |mut rope| {
        for part in filled {
            write_rope(rope, sum, part);
            (sum, rope) = (rope, rope + NODE_BYTES);
        }
    })?;
    Some(string(sum))
}

/// Makes a rope a slice.
#[inline(never)]
pub(super) fn flatten(rope: u32) -> Option<Value> {
    if !is_rope(rope) || length(rope) > MAX_INLINE_BYTES || needs_barrier(rope) {
        return None;
    }
    let flat = new_flat(length(rope), width_log2(rope), |flat| write_string(rope, flat))?;
    write(rope + KIND, CellKind::SliceString as u8);
    write(rope + SLICE_BASE, flat);
    write(rope + SLICE_START, 0u32);
    Some(Value::UNDEFINED)
}

#[inline(always)]
pub(super) fn flat(string: u32) -> Option<u32> {
    if is_rope(string) {
        flatten(string)?;
    }
    Some(string)
}

#[inline(always)]
pub(super) fn substring(text: u32, start: u32, end: u32) -> Option<Value> {
    let (count, width) = (end - start, width_log2(flat(text)?));
    let from = characters(text) + (start << width);
    let part = if count == length(text) {
        text
    } else if count == 0 {
        cage::EMPTY_STRING.offset()
    } else if count >= MIN_NODE_LENGTH {
        let (base, skipped) = match is(text, CellKind::FlatString) {
            true => (text, 0),
            false => (read(text + SLICE_BASE), read(text + SLICE_START)),
        };
        allocate(NODE_BYTES, |slice| {
            start_string(slice, CellKind::SliceString, width, count);
            write(slice + SLICE_BASE, base);
            write(slice + SLICE_START, skipped + start);
        })?
    } else if width != 0 && (0..count).any(|index| read::<u16>(from + 2 * index) > 0xFF) {
        new_flat(count, 1, |copy| copy_and_overrun(from, copy + CHARS, 2 * count))?
    } else if count == 1 {
        cage::character_string(read(from)).offset()
    } else if width == 0 {
        new_flat(count, 0, |copy| copy_and_overrun(from, copy + CHARS, count))?
    } else {
        new_flat(count, 0, |copy| {
            (0..count).for_each(|index| write(copy + CHARS + index, read::<u8>(from + 2 * index)))
        })?
    };
    Some(string(part))
}

/// Orders `count` code units of `left` from `start` against the first of `right`.
#[inline(always)]
fn order(left: u32, start: u32, right: u32, count: u32) -> Ordering {
    let widths = [width_log2(left), width_log2(right)];
    let places = [characters(left) + (start << widths[0]), characters(right)];
    let unit = |side: usize, index: u32| {
        let mask = if widths[side] == 0 { 0xFF } else { 0xFFFF };
        read::<u16>(places[side] + (index << widths[side])) & mask
    };
    let mut index = 0;
    if widths[0] == widths[1] {
        // Reading past the end is harmless in the cage.
        let (mut bytes, mut difference) = (0, 0);
        while bytes < count << widths[0] && difference == 0 {
            difference = read::<u64>(places[0] + bytes) ^ read::<u64>(places[1] + bytes);
            bytes += difference.trailing_zeros() / 8;
        }
        index = bytes >> widths[0];
    } else {
        while index < count && unit(0, index) == unit(1, index) {
            index += 1;
        }
    }
    if index < count { unit(0, index).cmp(&unit(1, index)) } else { Ordering::Equal }
}

#[inline(always)]
pub(super) fn compare(left: u32, right: u32) -> Option<Value> {
    let common = order(flat(left)?, 0, flat(right)?, length(left).min(length(right)));
    Some(Value::int32(common.then(length(left).cmp(&length(right))) as i32))
}

#[inline(always)]
pub(super) fn are_equal(left: u32, right: u32) -> Option<bool> {
    Some(length(left) == length(right) && order(flat(left)?, 0, flat(right)?, length(left)).is_eq())
}

#[inline(always)]
pub(super) fn strict_equal(left: Value, right: Value) -> Option<Value> {
    if !left.is_string() || !right.is_string() {
        return None;
    }
    are_equal(left.payload(), right.payload()).map(Value::boolean)
}

#[inline(always)]
pub(super) fn is_at(text: u32, needle: u32, start: u32) -> Option<Value> {
    let is_there = order(flat(text)?, start, flat(needle)?, length(needle)).is_eq();
    charge(length(needle) / UNITS_PER_FUEL).map(|()| is_there.into())
}

#[inline(always)]
pub(super) fn find(text: u32, needle: u32, from: u32) -> Option<Value> {
    let index = string_index_of(flat(text)?, flat(needle)?, from);
    let end = if index == u32::MAX { length(text) } else { index + length(needle) };
    charge((end - from) / UNITS_PER_FUEL).map(|()| Value::int32(index as i32))
}
