//! Tests of characters against a program's constants.

use core::arch::wasm32::{
    u8x16_bitmask, u8x16_eq, u8x16_shr, u8x16_splat, u8x16_swizzle, u64x2, v128, v128_and, v128_or,
    v128_xor,
};

use seawall_layout::regexp::{BITMAP_BYTES, HIGH, bitmap_position};

use super::address::Address;
use super::subject::{BLOCK, Subject};

#[derive(Clone, Copy)]
pub(super) struct Bitmap(pub(super) Address);

impl Bitmap {
    #[inline(always)]
    pub(super) fn contains(self, character: u8) -> bool {
        let (byte, bit) = bitmap_position(character);
        u32::from(self.0.item::<u8>(byte)) >> bit & 1 != 0
    }

    /// One bit for each of 16 characters, set if it is in the bitmap.
    #[inline(always)]
    pub(super) fn lanes(self, block: v128) -> u32 {
        let index = v128_and(block, u8x16_splat(31));
        let low = u8x16_swizzle(self.0.item(0), index);
        let high = u8x16_swizzle(self.0.item(1), v128_xor(index, u8x16_splat(16)));
        let bit = u8x16_swizzle(u64x2(0x8040_2010_0804_0201, 0), u8x16_shr(block, 5));
        u8x16_bitmask(u8x16_eq(v128_and(v128_or(low, high), bit), bit)).into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Set(pub(super) Address);

impl Set {
    #[inline(always)]
    pub(super) fn contains(self, character: u32) -> bool {
        if let Ok(character) = u8::try_from(character) {
            return Bitmap(self.0).contains(character);
        }
        count_at_most(self.0.add(BITMAP_BYTES as u32), 1, character) % 2 == 1
    }

    /// Where the run of this set's code units from `position` ends, at `limit` or before.
    #[inline(always)]
    pub(super) fn span<const WIDE: bool>(
        self,
        subject: Subject<WIDE>,
        position: Address,
        limit: Address,
    ) -> Address {
        self.span_characters(subject, position, limit, false)
    }

    #[inline(always)]
    pub(super) fn span_characters<const WIDE: bool>(
        self,
        subject: Subject<WIDE>,
        mut position: Address,
        limit: Address,
        code_points: bool,
    ) -> Address {
        loop {
            let block = subject.block(position);
            let mut members = Bitmap(self.0).lanes(block);
            if WIDE {
                members &= !u32::from(u8x16_bitmask(u8x16_eq(block, u8x16_splat(HIGH))));
            }
            let count = members.trailing_ones();
            position = subject.skip(position, count);
            if position >= limit {
                return limit;
            }
            if count == BLOCK {
                continue;
            }
            if !WIDE || subject.clamped(position) != HIGH {
                return position;
            }
            while position < limit && subject.clamped(position) == HIGH {
                match subject.step(position, false, code_points) {
                    Some((character, next)) if self.contains(character) => position = next,
                    _ => return position,
                }
            }
        }
    }
}

/// A table from characters to their canonical case.
#[derive(Clone, Copy)]
pub(super) struct Folding(pub(super) Address);

impl Folding {
    #[inline(always)]
    pub(super) fn apply(self, character: u32) -> u32 {
        match count_at_most(self.0, 2, character) {
            0 => character,
            count if self.0.word(2 * count - 1) == character => self.0.word(2 * count),
            _ => character,
        }
    }
}

/// How many rows of a table start with at most `key`. The table is a count and ascending rows.
#[inline(always)]
fn count_at_most(table: Address, row_words: usize, key: u32) -> usize {
    let (mut low, mut high) = (0, table.word(0) as usize);
    while low < high {
        let middle = (low + high) / 2;
        if table.word(1 + middle * row_words) <= key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
