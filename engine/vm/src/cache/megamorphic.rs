//! The cache that sites share once they have seen many shapes.
//!
//! The collector does not see it, so that it keeps nothing alive. An entry is good only until the
//! next collection.

use seawall_layout::cage::VM_CACHES;
use seawall_layout::feedback::entry::{BYTES, SHAPE};

use super::entry::{Entry, SPARE};
use super::resolve::{Query, Resolution};
use crate::object::{Shape, spread};
use crate::prelude::*;

/// The linker's words come before it.
const START: u32 = VM_CACHES + 4096;
const ENTRIES: u32 = 4096;

/// Where the entry for an access would be, and what its first word would hold.
#[inline(always)]
fn place(shape: Shape, query: Query) -> (Entry, u64) {
    // Cells are aligned, which leaves room for the operation.
    let (shape, access) =
        (shape.cell().offset(), query.key.raw().payload() | query.operation as u32);
    let index = spread(shape.wrapping_add(access.rotate_left(13)) >> 3 ^ access, ENTRIES);
    (Entry::at(START + index * BYTES), u64::from(shape) | u64::from(access) << 32)
}

/// Never zero, which is what an empty entry has.
#[inline(always)]
fn epoch(cx: &Context) -> u32 {
    cx.heap.epoch().wrapping_add(1)
}

#[inline(always)]
pub(super) fn find(cx: &Context, shape: Shape, query: Query) -> Option<Entry> {
    let (entry, identity) = place(shape, query);
    (cx.heap.u64(entry.0, SHAPE) == identity && cx.heap.u32(entry.0, SPARE) == epoch(cx))
        .then_some(entry)
}

pub(super) fn insert(cx: &Context, shape: Shape, query: Query, resolution: Resolution) {
    let (entry, identity) = place(shape, query);
    if entry.describe(cx, query.key, resolution).is_some() {
        cx.heap.set_u64(entry.0, SHAPE, identity);
        cx.heap.set_u32(entry.0, SPARE, epoch(cx));
    }
}
