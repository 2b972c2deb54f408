//! A cell's size and references, from its header alone.

use seawall_layout::cell::{ITEMS, WORDS};
use seawall_layout::{CellKind, Ref, object, string};

use crate::Cage;

// The collector's bits of `GC_FLAGS`, beside `UNLOGGED`.

/// The cell never moves.
pub(crate) const FIXED: u8 = 2;
/// The cell has moved, and [`FORWARDING_ADDRESS`] says where.
pub(crate) const FORWARDED: u8 = 4;
/// During a full collection: ephemerons are waiting for this cell to be reached.
pub(crate) const AWAITED: u8 = 8;

pub(crate) const FORWARDING_ADDRESS: u32 = 4;

/// What stress mode overwrites free memory with. As a header it is no kind of cell.
pub(crate) const POISON: u8 = 0xDB;

/// The size of a string or list of this length. It is not rounded into 32 bits.
#[inline(always)]
pub(crate) fn list_bytes(kind: CellKind, variant: u8, length: u32) -> u64 {
    let (start, item_log2) = match kind {
        CellKind::FlatString => (string::CHARS, variant & string::WIDE),
        CellKind::SliceString | CellKind::RopeString => return string::NODE_BYTES.into(),
        CellKind::Refs | CellKind::WeakRefs => (ITEMS, 2),
        CellKind::Values | CellKind::Ephemerons | CellKind::BigInt => (ITEMS, 3),
        CellKind::Bytes => (ITEMS, 0),
        _ => return 8,
    };
    (u64::from(start) + (u64::from(length) << item_log2) + 7) & !7
}

/// A cell's size, and where its references are: 32-bit ones and then values.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) bytes: u32,
    pub(crate) refs_start: u32,
    pub(crate) refs_end: u32,
    /// Values run from here to the cell's end.
    pub(crate) values_start: u32,
}

impl Extent {
    #[inline(always)]
    pub(crate) fn of(cage: Cage, cell: Ref) -> Self {
        let kind = cage.u8(cell, seawall_layout::cell::KIND);
        let bytes = size_of_cell(cage, cell);
        let (refs_start, refs_end, values_start) = if kind >= CellKind::Object as u8 {
            (object::SHAPE, object::SLOTS, object::SLOTS)
        } else if kind >= CellKind::Symbol as u8 {
            (4, 4 + 4 * u32::from(cage.variant(cell)), bytes)
        } else {
            match CellKind::from_byte(kind) {
                CellKind::Values | CellKind::Ephemerons => (0, 0, ITEMS),
                CellKind::FlatString => (string::ATOM, string::ATOM + 4, bytes),
                CellKind::SliceString => (string::ATOM, string::SLICE_BASE + 4, bytes),
                CellKind::RopeString => (string::ATOM, string::ROPE_RIGHT + 4, bytes),
                CellKind::Refs | CellKind::WeakRefs => {
                    (ITEMS, ITEMS + 4 * cage.length(cell), bytes)
                }
                _ => (0, 0, bytes),
            }
        };
        Self { bytes, refs_start, refs_end, values_start }
    }
}

#[inline(always)]
pub(crate) fn size_of_cell(cage: Cage, cell: Ref) -> u32 {
    let kind = cage.u8(cell, seawall_layout::cell::KIND);
    if kind >= CellKind::Symbol as u8 {
        u32::from(cage.u8(cell, WORDS).max(1)) * 8
    } else if kind == CellKind::Values as u8 {
        cage.plausible(u64::from(ITEMS) + u64::from(cage.length(cell)) * 8)
    } else {
        cage.plausible(list_bytes(CellKind::from_byte(kind), cage.variant(cell), cage.length(cell)))
    }
}
