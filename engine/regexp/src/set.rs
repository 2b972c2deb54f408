//! Sets of code points.

use std::ops::RangeInclusive;

pub(crate) const MAX_CODE_POINT: u32 = 0x10_FFFF;

/// Ascending ranges that neither overlap nor touch. Both ends of each are in the set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub(crate) fn new(mut ranges: Vec<(u32, u32)>) -> Self {
        // Most lists are a few sorted runs, which a stable sort only has to merge.
        ranges.sort_by_key(|range| range.0);
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    pub(crate) fn range(first: u32, last: u32) -> Self {
        Self(vec![(first, last)])
    }

    pub(crate) fn single(character: u32) -> Self {
        Self::range(character, character)
    }

    pub(crate) fn digits() -> Self {
        Self::range('0'.into(), '9'.into())
    }

    pub(crate) fn word_characters() -> Self {
        Self(vec![(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub(crate) fn line_terminators() -> Self {
        Self(vec![(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub(crate) fn white_space() -> Self {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|code| code..=code);
        [0x09..=0x0D, 0x2000..=0x200A, 0x2028..=0x2029].into_iter().chain(singles).collect()
    }

    pub(crate) fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, character: u32) -> bool {
        self.overlaps(character, character)
    }

    pub(crate) fn overlaps(&self, first: u32, last: u32) -> bool {
        let index = self.0.partition_point(|range| range.1 < first);
        self.0.get(index).is_some_and(|range| range.0 <= last)
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::new([self.ranges(), other.ranges()].concat())
    }

    pub(crate) fn complement(&self) -> Self {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        Self(gaps)
    }

    pub(crate) fn difference(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        self.difference(&other.complement())
    }

    /// Drops the characters above `max`.
    pub(crate) fn up_to(mut self, max: u32) -> Self {
        self.0.truncate(self.0.partition_point(|range| range.0 <= max));
        if let Some(last) = self.0.last_mut() {
            last.1 = last.1.min(max);
        }
        self
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<T: IntoIterator<Item = RangeInclusive<u32>>>(ranges: T) -> Self {
        Self::new(ranges.into_iter().map(RangeInclusive::into_inner).collect())
    }
}
