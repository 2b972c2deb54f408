//! Finds a string many times in one call.

use seawall_layout::cell::LENGTH;

use crate::memory::{read, write};
use crate::search::string_index_of;

/// Writes at `indices` where up to `limit` occurrences that do not overlap start, and counts them.
#[unsafe(no_mangle)]
extern "C" fn string_occurrences(
    haystack: u32,
    needle: u32,
    mut from: u32,
    indices: u32,
    limit: u32,
) -> u32 {
    let (length, stride) = (read::<u32>(haystack + LENGTH), read::<u32>(needle + LENGTH).max(1));
    let mut count = 0;
    while count < limit && from <= length {
        let index = string_index_of(haystack, needle, from);
        if index == u32::MAX {
            break;
        }
        write(indices + 4 * count, index);
        (from, count) = (index + stride, count + 1);
    }
    count
}
