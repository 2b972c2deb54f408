//! What may come next in the subject.

use std::ops::{BitOr, BitOrAssign};

use seawall_layout::regexp::{BITMAP_BYTES, HIGH, bitmap_position};

use crate::set::{CharSet, MAX_CODE_POINT};

/// A superset of the code units at which something can match. [`HIGH`] stands for all from it up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Guard {
    bits: [u64; 4],
    /// Whether it can match at the subject's end.
    pub(crate) at_end: bool,
}

impl Guard {
    pub(crate) const NONE: Self = Self { bits: [0; 4], at_end: false };
    pub(crate) const END: Self = Self { bits: [0; 4], at_end: true };
    pub(crate) const ALL: Self = Self { bits: [u64::MAX; 4], at_end: true };

    pub(crate) fn of(set: &CharSet) -> Self {
        // All the ranges from `HIGH` up are alike here.
        let low = set.ranges().partition_point(|range| range.0 < HIGH.into());
        set.ranges()
            .iter()
            .take(low + 1)
            .fold(Self::NONE, |guard, &(first, last)| guard | Self::range(first, last))
    }

    pub(crate) fn unit(unit: u32) -> Self {
        Self::range(unit, unit)
    }

    fn range(first: u32, last: u32) -> Self {
        let (first, end) = (first.min(HIGH.into()), last.min(HIGH.into()) + 1);
        let below = |limit: u32, word: usize| {
            !u64::MAX.checked_shl(limit.saturating_sub(64 * word as u32)).unwrap_or(0)
        };
        let bits = std::array::from_fn(|word| below(end, word) & !below(first, word));
        Self { bits, at_end: false }
    }

    pub(crate) fn members(self) -> impl Iterator<Item = u8> {
        (0..4usize).flat_map(move |word| {
            let non_zero = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(non_zero(self.bits[word]), move |bits| {
                non_zero(bits & (bits - 1))
            })
            .map(move |bits| word as u8 * 64 + bits.trailing_zeros() as u8)
        })
    }

    pub(crate) fn count(self) -> u32 {
        self.bits.iter().map(|bits| bits.count_ones()).sum()
    }

    /// Whether no code unit passes both.
    pub(crate) fn is_disjoint(self, other: Self) -> bool {
        self.bits.iter().zip(other.bits).all(|(bits, other)| bits & other == 0)
    }

    /// Every character that passes.
    pub(crate) fn to_set(self) -> CharSet {
        let last = |unit: u8| if unit == HIGH { MAX_CODE_POINT } else { unit.into() };
        self.members().map(|unit| unit.into()..=last(unit)).collect()
    }

    pub(crate) fn bitmap(self) -> [u8; BITMAP_BYTES] {
        let mut bitmap = [0; BITMAP_BYTES];
        for (byte, bit) in self.members().map(bitmap_position) {
            bitmap[byte] |= 1 << bit;
        }
        bitmap
    }
}

impl BitOr for Guard {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let bits = std::array::from_fn(|word| self.bits[word] | other.bits[word]);
        Self { bits, at_end: self.at_end || other.at_end }
    }
}

impl BitOrAssign for Guard {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
