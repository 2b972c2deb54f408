//! A heap's contents in a file, which new heaps map privately.
//!
//! An image's cells are immortal: they are never marked, moved or freed, so its pages stay shared
//! until a script writes to them. One that has been written is a root of every full collection.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use seawall_layout::cell::GC_FLAGS;
use seawall_layout::{Ref, cage};

use crate::cell::{FIXED, size_of_cell};
use crate::mapping::{self, CAGE_BYTES, MAX_PAGE_BYTES};
use crate::space::{BLOCK_BYTES, Blocks, HEAP_END, LargeSpace, Mortal};
use crate::{Collection, Fault, Heap, HeapOptions};

/// Runs of zeroes this long are left out of the file.
const HOLE_BYTES: usize = 4096;

/// What a heap held at one moment. It never changes.
pub struct Image {
    /// Has each byte at its offset in the cage.
    file: File,
    /// The part of the cage that is left for new cells.
    mortal: Mortal,
    /// The cells that never moved, in order, since a site's offset must lead back to its vector.
    fixed_cells: Vec<Ref>,
    pub(crate) bytes: usize,
    epoch: u32,
}

impl Image {
    /// The last fixed or large cell that starts at or before `at`.
    pub(crate) fn fixed_cell_before(&self, at: u32) -> Option<Ref> {
        self.fixed_cells[..self.fixed_cells.partition_point(|cell| cell.offset() <= at)]
            .last()
            .copied()
    }
}

impl Heap {
    /// Collects, and copies what is left. No JavaScript frame may be on the stack.
    pub fn capture(&mut self) -> Result<Arc<Image>, Fault> {
        // The first collection finds the sparse blocks, and the second empties them.
        self.collect(Collection::Full);
        if !self.collect_with(Collection::Full, true, BLOCK_BYTES * 3 / 4) {
            return Err(Fault::Unavailable);
        }
        let mortal = Mortal::new(
            self.blocks.end().next_multiple_of(MAX_PAGE_BYTES)
                ..self.large.start() / MAX_PAGE_BYTES * MAX_PAGE_BYTES,
        );
        let file = mapping::new_memory_file(CAGE_BYTES)?;
        let inherited = [
            cage::CONTROL..cage::EXIT_VALUES,
            cage::HEAP..self.mortal.start(),
            self.mortal.end()..HEAP_END,
        ];
        let blocks = self.blocks.used_blocks().map(|block| block..block + BLOCK_BYTES);
        let large = self
            .large
            .cells()
            .map(|cell| cell.offset()..cell.offset() + size_of_cell(self.cage, cell));
        for range in inherited.into_iter().chain(blocks).chain(large) {
            self.write_range(&file, range).map_err(|_| Fault::Unavailable)?;
        }

        let small = self.old_small_cells().filter(|&cell| self.u8(cell, GC_FLAGS) & FIXED != 0);
        let mut fixed_cells: Vec<Ref> = small.chain(self.large.cells()).collect();
        fixed_cells.extend(self.image.iter().flat_map(|image| &image.fixed_cells));
        fixed_cells.sort_unstable();
        let bytes = self.cell_bytes() + self.image.as_ref().map_or(0, |image| image.bytes);
        Ok(Arc::new(Image { file, mortal, fixed_cells, bytes, epoch: self.epoch() }))
    }

    fn write_range(&self, file: &File, range: Range<u32>) -> std::io::Result<()> {
        let pieces = self.bytes(range.start, range.len() as u32).chunks(HOLE_BYTES);
        for (at, piece) in range.step_by(HOLE_BYTES).zip(pieces) {
            if *piece != [0; HOLE_BYTES][..piece.len()] {
                file.write_all_at(piece, at.into())?;
            }
        }
        Ok(())
    }

    /// A heap that starts with an image's roots and cells. Nothing that it writes reaches the image.
    pub fn from_image(image: &Arc<Image>, options: HeapOptions) -> Result<Self, Fault> {
        let mut heap = Self::unwritten(options)?;
        for range in [cage::CONTROL..image.mortal.start(), image.mortal.end()..HEAP_END] {
            heap.shared.mapping.map_file(&image.file, range)?;
        }
        heap.mortal = image.mortal;
        heap.blocks = Blocks::new(heap.cage, image.mortal.start());
        heap.large = LargeSpace::new(heap.cage, image.mortal.end());
        heap.first_epoch = image.epoch;
        heap.image = Some(Arc::clone(image));
        heap.publish_stack_limit();
        Ok(heap)
    }
}
