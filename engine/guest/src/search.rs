//! Finds one string in another.
//!
//! Candidates are found by the needle's first and last characters, 16 bytes at a time. If too many
//! of them fail, a rolling hash takes over, so a repetitive haystack takes linear time too.

use core::arch::wasm32::{
    u8x16_bitmask, u8x16_eq, u8x16_splat, u16x8_bitmask, u16x8_eq, u16x8_splat, v128,
};

use crate::memory::read;
use crate::string::Text;

const NOT_FOUND: u32 = u32::MAX;

trait Unit: Copy + Into<u16> + TryFrom<u16> {
    const LANES: usize = 16 / size_of::<Self>();

    /// One bit for each lane that holds this unit.
    fn lanes_in(self, vector: v128) -> u32;
}

impl Unit for u8 {
    #[inline(always)]
    fn lanes_in(self, vector: v128) -> u32 {
        u8x16_bitmask(u8x16_eq(vector, u8x16_splat(self))).into()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn lanes_in(self, vector: v128) -> u32 {
        u16x8_bitmask(u16x8_eq(vector, u16x8_splat(self))).into()
    }
}

#[inline(always)]
fn common_prefix<H: Unit, N: Unit>(haystack: &[H], needle: &[N]) -> usize {
    haystack.iter().zip(needle).take_while(|&(&a, &b)| a.into() == b.into()).count()
}

/// Whether failed comparisons have cost more than a constant for each position passed.
#[inline(always)]
fn is_wasteful(compared: usize, passed: usize) -> bool {
    compared / 4 > passed + 64
}

/// `needle` is not empty, and no longer than `haystack`.
fn find<H: Unit, N: Unit>(haystack: &[H], needle: &[N]) -> Option<usize> {
    let reach = needle.len() - 1;
    let first = H::try_from(needle[0].into()).ok()?;
    let last = H::try_from(needle[reach].into()).ok()?;
    let starts = haystack.len() - reach;
    // Reading past the end is harmless in the cage; those lanes are dropped below.
    let vector_at = |index: usize| read::<v128>(haystack.as_ptr().wrapping_add(index) as u32);
    let (mut group, mut compared) = (0, 0);
    while group < starts {
        let mut lanes = first.lanes_in(vector_at(group)) & last.lanes_in(vector_at(group + reach));
        while lanes != 0 {
            let start = group + lanes.trailing_zeros() as usize;
            if start >= starts {
                return None;
            }
            let matched = common_prefix(&haystack[start..], needle);
            if matched == needle.len() {
                return Some(start);
            }
            compared += matched;
            if is_wasteful(compared, start) {
                let rest = &haystack[start..];
                let is_match = |skipped| common_prefix(&rest[skipped..], needle) == needle.len();
                return find_by_hash(rest.iter(), needle.iter(), is_match)
                    .map(|skipped| start + skipped);
            }
            lanes &= lanes - 1;
        }
        group += H::LANES;
    }
    None
}

/// `needle` is not empty, and no longer than `haystack`.
fn find_last<H: Unit, N: Unit>(haystack: &[H], needle: &[N]) -> Option<usize> {
    let latest = haystack.len() - needle.len();
    let mut compared = 0;
    for start in (0..=latest).rev() {
        let matched = common_prefix(&haystack[start..], needle);
        if matched == needle.len() {
            return Some(start);
        }
        compared += matched;
        if is_wasteful(compared, latest - start) {
            let rest = haystack[..start + needle.len()].iter().rev();
            let is_match = |skipped: usize| {
                common_prefix(&haystack[start - skipped..], needle) == needle.len()
            };
            return find_by_hash(rest, needle.iter().rev(), is_match)
                .map(|skipped| start - skipped);
        }
    }
    None
}

/// Rabin-Karp: how many units come before the first window that hashes as `needle` and `is_match`.
#[cold]
fn find_by_hash<'a, H: Unit + 'a, N: Unit + 'a>(
    haystack: impl Iterator<Item = &'a H> + Clone,
    needle: impl ExactSizeIterator<Item = &'a N>,
    is_match: impl Fn(usize) -> bool,
) -> Option<usize> {
    const PRIME: u64 = (1 << 31) - 1;
    const BASE: u64 = 1_000_003;
    let append = |hash: u64, unit: u16| (hash * BASE + u64::from(unit)) % PRIME;
    let length = needle.len();
    let wanted = needle.fold(0, |hash, &unit| append(hash, unit.into()));
    let leading_weight = (1..length).fold(1, |weight, _| append(weight, 0));
    let mut entering = haystack.clone();
    let mut hash =
        entering.by_ref().take(length - 1).fold(0, |hash, &unit| append(hash, unit.into()));
    for (skipped, (&leaving, &unit)) in haystack.zip(entering).enumerate() {
        hash = append(hash, unit.into());
        if hash == wanted && is_match(skipped) {
            return Some(skipped);
        }
        hash += PRIME - leading_weight * u64::from(leaving.into()) % PRIME;
    }
    None
}

fn index_of<H: Unit, N: Unit>(haystack: &[H], needle: &[N], from: usize) -> Option<usize> {
    let rest = haystack.get(from..).filter(|rest| rest.len() >= needle.len())?;
    if needle.is_empty() { Some(from) } else { find(rest, needle).map(|index| from + index) }
}

fn last_index_of<H: Unit, N: Unit>(haystack: &[H], needle: &[N], from: usize) -> Option<usize> {
    let latest = haystack.len().checked_sub(needle.len())?.min(from);
    if needle.is_empty() {
        Some(latest)
    } else {
        find_last(&haystack[..latest + needle.len()], needle)
    }
}

macro_rules! for_any_widths {
    ($search:ident($haystack:ident, $needle:ident, $from:ident)) => {
        match (Text::of($haystack), Text::of($needle)) {
            (Text::Narrow(haystack), Text::Narrow(needle)) => {
                $search(haystack, needle, $from as usize)
            }
            (Text::Narrow(haystack), Text::Wide(needle)) => {
                $search(haystack, needle, $from as usize)
            }
            (Text::Wide(haystack), Text::Narrow(needle)) => {
                $search(haystack, needle, $from as usize)
            }
            (Text::Wide(haystack), Text::Wide(needle)) => $search(haystack, needle, $from as usize),
        }
        .map_or(NOT_FOUND, |index| index as u32)
    };
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn string_index_of(haystack: u32, needle: u32, from: u32) -> u32 {
    for_any_widths!(index_of(haystack, needle, from))
}

#[unsafe(no_mangle)]
extern "C" fn string_last_index_of(haystack: u32, needle: u32, from: u32) -> u32 {
    for_any_widths!(last_index_of(haystack, needle, from))
}
