//! The text that is searched.

use core::arch::wasm32::{
    u8x16_narrow_i16x8, u8x16_ne, u8x16_splat, u16x8_shr, u16x8_splat, v128, v128_and, v128_or,
};

use seawall_layout::regexp::HIGH;

use super::address::Address;

/// The number of code units that are examined at once.
pub(super) const BLOCK: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Subject<const WIDE: bool> {
    pub(super) start: Address,
    pub(super) end: Address,
}

impl<const WIDE: bool> Subject<WIDE> {
    const SHIFT: u32 = WIDE as u32;

    #[inline(always)]
    pub(super) fn new(start: Address, length: u32) -> Self {
        Self { start, end: start.add(length << Self::SHIFT) }
    }

    #[inline(always)]
    pub(super) fn position(self, index: u32) -> Address {
        self.skip(self.start, index)
    }

    #[inline(always)]
    pub(super) fn index(self, position: Address) -> u32 {
        self.distance(self.start, position)
    }

    #[inline(always)]
    pub(super) fn distance(self, from: Address, to: Address) -> u32 {
        to.bytes_since(from) >> Self::SHIFT
    }

    #[inline(always)]
    pub(super) fn skip(self, position: Address, units: u32) -> Address {
        position.add(units << Self::SHIFT)
    }

    #[inline(always)]
    pub(super) fn next(self, position: Address) -> Address {
        self.skip(position, 1)
    }

    #[inline(always)]
    pub(super) fn previous(self, position: Address) -> Address {
        position.offset(-1 << Self::SHIFT)
    }

    #[inline(always)]
    pub(super) fn unit(self, position: Address) -> u32 {
        if WIDE { position.read::<u16>().into() } else { position.read::<u8>().into() }
    }

    /// The code unit at `position` as a guard sees it.
    #[inline(always)]
    pub(super) fn clamped(self, position: Address) -> u8 {
        self.unit(position).min(HIGH.into()) as u8
    }

    /// A block of clamped code units, which may run past the end.
    #[inline(always)]
    pub(super) fn block(self, position: Address) -> v128 {
        if WIDE {
            // An unsigned minimum before narrowing would be shorter, but built with Rust 1.96 it
            // gives wrong lanes for units from 0x8000 up.
            let halves: [v128; 2] = position.read();
            let [low, high] = [
                halves.map(|half| v128_and(half, u16x8_splat(0xFF))),
                halves.map(|half| u16x8_shr(half, 8)),
            ]
            .map(|[first, second]| u8x16_narrow_i16x8(first, second));
            v128_or(low, u8x16_ne(high, u8x16_splat(0)))
        } else {
            position.read()
        }
    }

    /// One bit for each code unit of the block at `position` that is not in the subject.
    #[inline(always)]
    pub(super) fn lanes_past_end(self, position: Address) -> u32 {
        let left = self.distance(position.min(self.end), self.end);
        (u32::MAX << left.min(BLOCK)) & 0xFFFF
    }

    /// Whether `position` is between the halves of a surrogate pair.
    #[inline(always)]
    pub(super) fn splits_pair(self, position: Address) -> bool {
        WIDE && position < self.end
            && self.unit(position) & 0xFC00 == 0xDC00
            && position > self.start
            && self.unit(self.previous(position)) & 0xFC00 == 0xD800
    }

    /// The character on one side of `position`, and the position beyond it.
    #[inline(always)]
    pub(super) fn step(
        self,
        position: Address,
        backward: bool,
        code_points: bool,
    ) -> Option<(u32, Address)> {
        if position == if backward { self.start } else { self.end } {
            return None;
        }
        let near = if backward { self.previous(position) } else { self.next(position) };
        if code_points && self.splits_pair(near) {
            let (lead, trail) = (self.unit(self.previous(near)), self.unit(near));
            let far = if backward { self.previous(near) } else { self.next(near) };
            return Some((0x10000 + ((lead & 0x3FF) << 10 | trail & 0x3FF), far));
        }
        Some((self.unit(if backward { near } else { position }), near))
    }
}
