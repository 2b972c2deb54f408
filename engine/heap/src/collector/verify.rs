//! The checks of stress mode, which name the cell that was written wrongly.

use std::ops::Range;

use seawall_layout::cell::{GC_FLAGS, UNLOGGED};
use seawall_layout::{CellKind, Ref, cage};

use crate::Heap;
use crate::cell::{Extent, size_of_cell};

impl Heap {
    /// Checks that each run is a sequence of whole cells, which refer only to cells.
    pub(super) fn verify_young(&self, young: &[Range<u32>]) {
        for run in young {
            let mut at = run.start;
            while at < run.end {
                assert!(self.kind(Ref::new(at)) != CellKind::Invalid, "no cell starts at {at:#x}");
                self.verify_references(Ref::new(at));
                at += size_of_cell(self.cage, Ref::new(at));
            }
            assert_eq!(at, run.end, "a cell's size is not what was allocated");
        }
    }

    /// Checks that every old cell refers only to cells, and to young ones only if it is remembered.
    pub(super) fn verify_old(&self) {
        let cells = self.old_small_cells().chain(self.large.cells());
        cells
            .chain(self.written_immortals.iter().copied())
            .for_each(|cell| self.verify_references(cell));
    }

    fn verify_references(&self, cell: Ref) {
        let extent = Extent::of(self.cage, cell);
        let references = (extent.refs_start..extent.refs_end).step_by(4);
        let values = (extent.values_start..extent.bytes).step_by(8);
        let is_unlogged = self.u8(cell, GC_FLAGS) & UNLOGGED != 0;
        for field in references
            .chain(values.filter(|&field| self.value(cell, field).as_reference().is_some()))
        {
            let target = self.reference(cell, field);
            if target.offset() < cage::HEAP {
                continue;
            }
            let (kind, target_kind) = (self.kind(cell), self.kind(target));
            assert!(
                target_kind != CellKind::Invalid,
                "field {field} of a {kind:?} refers to a dead cell"
            );
            assert!(
                !is_unlogged || !self.is_young(target),
                "a {target_kind:?} was stored in field {field} of an old {kind:?} with no write barrier"
            );
        }
    }
}
