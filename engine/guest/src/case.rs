//! Full Unicode case mapping.

use core::arch::wasm32::{
    u8x16_bitmask, u8x16_lt, u8x16_splat, u8x16_sub, v128, v128_and, v128_any_true, v128_xor,
};

use seawall_layout::cell;
use seawall_layout::regexp::case_map::{CHANGED, HAS_SIGMA, NEEDS_WIDTH, SIGMA};
use seawall_layout::string::{CHARS, WIDE};

use crate::memory::{items, read, write};

const BLOCK: u32 = 16;

/// Maps `length` code units into the flat string `result`, as far as they fit.
///
/// Returns the mapped text's length, with the bits of `seawall_layout::regexp::case_map`.
#[unsafe(no_mangle)]
extern "C" fn string_map_case(result: u32, units: u32, length: u32, wide: u32, upper: u32) -> u64 {
    let mut output = Output {
        characters: result + CHARS,
        capacity: read(result + cell::LENGTH),
        wide: read::<u8>(result + cell::VARIANT) & WIDE != 0,
        upper: upper != 0,
        length: 0,
        facts: 0,
    };
    if wide != 0 {
        for decoded in char::decode_utf16(items::<u16>(units, length).iter().copied()) {
            match decoded {
                Ok(character) => output.map(character),
                Err(lone) => output.push(lone.unpaired_surrogate()),
            }
        }
    } else {
        let mut index = 0;
        while index < length {
            let end = length.min(index + BLOCK);
            if end - index < BLOCK || !output.map_ascii_block(read(units + index)) {
                items::<u8>(units + index, end - index)
                    .iter()
                    .for_each(|&byte| output.map(byte.into()));
            }
            index = end;
        }
    }
    output.facts | u64::from(output.length)
}

struct Output {
    characters: u32,
    capacity: u32,
    wide: bool,
    upper: bool,
    length: u32,
    facts: u64,
}

impl Output {
    #[inline(always)]
    fn first_changed_letter(&self) -> u8 {
        if self.upper { b'a' } else { b'A' }
    }

    /// Does nothing unless the block is ASCII and can be stored as it is.
    #[inline(always)]
    fn map_ascii_block(&mut self, block: v128) -> bool {
        if self.wide || u8x16_bitmask(block) != 0 || self.length + BLOCK > self.capacity {
            return false;
        }
        let letters = u8x16_sub(block, u8x16_splat(self.first_changed_letter()));
        let flips = v128_and(u8x16_lt(letters, u8x16_splat(26)), u8x16_splat(0x20));
        self.facts |= if v128_any_true(flips) { CHANGED } else { 0 };
        write(self.characters + self.length, v128_xor(block, flips));
        self.length += BLOCK;
        true
    }

    #[inline(always)]
    fn map(&mut self, character: char) {
        if character.is_ascii() {
            let flips = (character as u8).wrapping_sub(self.first_changed_letter()) < 26;
            self.facts |= if flips { CHANGED } else { 0 };
            self.push(character as u16 ^ u16::from(flips) << 5);
        } else if self.upper {
            self.push_mapped(character, character.to_uppercase());
        } else if u32::from(character) == u32::from(SIGMA) {
            self.facts |= CHANGED | HAS_SIGMA;
            self.push(SIGMA);
        } else {
            self.push_mapped(character, character.to_lowercase());
        }
    }

    #[inline(always)]
    fn push_mapped(&mut self, original: char, mapped: impl Iterator<Item = char>) {
        for character in mapped {
            self.facts |= if character == original { 0 } else { CHANGED };
            character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push(unit));
        }
    }

    #[inline(always)]
    fn push(&mut self, unit: u16) {
        self.facts |= if unit > 0xFF { NEEDS_WIDTH } else { 0 };
        match (self.length < self.capacity, self.wide) {
            (true, true) => write(self.characters + 2 * self.length, unit),
            (true, false) => write(self.characters + self.length, unit as u8),
            (false, _) => {}
        }
        self.length += 1;
    }
}
