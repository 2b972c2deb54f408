//! Lists the cells of a heap, so that offsets from an untrusted copy of it can be checked.

use rustc_hash::FxHashSet;
use seawall_layout::{Ref, cage};

use crate::Heap;
use crate::cell::Extent;

impl Heap {
    /// Every cell that the roots in the cage reach, strongly or weakly.
    pub fn reachable_cells(&self) -> FxHashSet<Ref> {
        let roots = (0..cage::ROOT_COUNT).filter_map(|index| self.root(index).as_reference());
        let (mut cells, mut pending) = (FxHashSet::default(), roots.collect::<Vec<_>>());
        while let Some(cell) = pending.pop() {
            if cell.offset() >= cage::STATICS && cells.insert(cell) {
                let Extent { bytes, refs_start, refs_end, values_start } =
                    Extent::of(self.cage, cell);
                pending.extend(
                    (refs_start..refs_end).step_by(4).map(|field| self.reference(cell, field)),
                );
                pending.extend(
                    (values_start..bytes)
                        .step_by(8)
                        .filter_map(|field| self.value(cell, field).as_reference()),
                );
            }
        }
        cells
    }
}
