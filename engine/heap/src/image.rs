//! A heap's contents at one moment, of which new heaps get a private copy.
//!
//! An image's cells are immortal: they are never marked, moved or freed, so its pages stay shared
//! until a script writes to them. One that has been written is a root of every full collection.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use seawall_layout::cell::GC_FLAGS;
use seawall_layout::{Ref, cage};

use crate::backing::Backing;
use crate::cell::{FIXED, size_of_cell};
use crate::mapping::{MAX_PAGE_BYTES, Mapping};
use crate::space::{BLOCK_BYTES, Blocks, HEAP_END, LargeSpace, Mortal};
use crate::{Collection, Fault, Heap, HeapOptions, spares};

/// Runs of zeroes this long are not stored.
const HOLE_BYTES: usize = 4096;

/// What a heap held at one moment. It never changes.
pub struct Image {
    /// Distinct for each image in the process.
    pub(crate) id: u64,
    pub(crate) backing: Backing,
    /// The parts of the cage that are not all zeroes.
    written: Vec<Range<u32>>,
    /// The part of the cage that is left for new cells.
    pub(crate) mortal: Mortal,
    /// The cells that never moved, in order, since a site's offset must lead back to its vector.
    fixed_cells: Vec<Ref>,
    /// What it counts against a memory limit.
    pub(crate) bytes: usize,
    epoch: u32,
}

/// An image as plain data. It holds no address, and suits every supported target.
pub struct ImageContents {
    /// Runs of bytes, by their offsets in the cage.
    pub pieces: Vec<(u32, Vec<u8>)>,
    pub mortal: Range<u32>,
    pub fixed_cells: Vec<u32>,
    pub counted_bytes: u64,
    pub epoch: u32,
}

impl Image {
    /// The contents are not checked, so they must be those of an image of this engine.
    pub fn from_contents(contents: ImageContents) -> Result<Self, Fault> {
        let mortal = Mortal::new(contents.mortal);
        let mut image = Self {
            id: new_id(),
            backing: Backing::new(mortal)?,
            written: Vec::new(),
            mortal,
            fixed_cells: contents.fixed_cells.into_iter().map(Ref::new).collect(),
            bytes: contents.counted_bytes as usize,
            epoch: contents.epoch,
        };
        contents.pieces.iter().try_for_each(|(at, bytes)| image.write(*at, bytes))?;
        Ok(image)
    }

    pub fn contents(&self) -> Result<ImageContents, Fault> {
        let read = |range: &Range<u32>| {
            let mut bytes = vec![0; range.len()];
            self.backing.read(range.start as usize, &mut bytes).map(|()| (range.start, bytes))
        };
        Ok(ImageContents {
            pieces: self.written.iter().map(read).collect::<Result<_, _>>()?,
            mortal: self.mortal.start()..self.mortal.end(),
            fixed_cells: self.fixed_cells.iter().map(|cell| cell.offset()).collect(),
            counted_bytes: self.bytes as u64,
            epoch: self.epoch,
        })
    }

    pub fn counted_bytes(&self) -> usize {
        self.bytes
    }

    /// Has it count as much against a memory limit as `other` does.
    #[must_use]
    pub fn counted_as(mut self, other: &Self) -> Self {
        self.bytes = other.bytes;
        self
    }

    fn write(&mut self, at: u32, bytes: &[u8]) -> Result<(), Fault> {
        let end = at + bytes.len() as u32;
        match self.written.last_mut() {
            Some(last) if last.end == at => last.end = end,
            _ => self.written.push(at..end),
        }
        self.backing.write(at as usize, bytes)
    }

    /// The last fixed or large cell that starts at or before `at`.
    pub(crate) fn fixed_cell_before(&self, at: u32) -> Option<Ref> {
        self.fixed_cells[..self.fixed_cells.partition_point(|cell| cell.offset() <= at)]
            .last()
            .copied()
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        spares::forget(self);
    }
}

fn new_id() -> u64 {
    static IMAGES: AtomicU64 = AtomicU64::new(0);
    IMAGES.fetch_add(1, Ordering::Relaxed)
}

impl Heap {
    /// Whether a cell is a static one or the image's.
    pub fn is_immortal(&self, cell: Ref) -> bool {
        !self.mortal.contains(cell.offset())
    }

    /// Collects, and copies what is left. The native stack keeps nothing alive or in place, so that
    /// the image does not depend on what stale words it holds.
    pub fn capture(&mut self) -> Result<Image, Fault> {
        if self.is_abandoned {
            return Err(Fault::Interrupted);
        }
        self.set_u64(Ref::NULL, cage::DIRECT_GUEST_CALLS, 0);
        // The first collection finds the sparse blocks, and the second empties them.
        for sparse_bytes in [0, BLOCK_BYTES * 3 / 4] {
            self.collect_around(&[], Collection::Full, true, sparse_bytes, false);
        }
        self.blocks.finish_sweep();
        let mortal = Mortal::new(
            self.blocks.end().next_multiple_of(MAX_PAGE_BYTES)
                ..self.large.start() / MAX_PAGE_BYTES * MAX_PAGE_BYTES,
        );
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

        let small = self.old_small_cells().filter(|&cell| self.u8(cell, GC_FLAGS) & FIXED != 0);
        let mut fixed_cells: Vec<Ref> = small.chain(self.large.cells()).collect();
        fixed_cells.extend(self.image.iter().flat_map(|image| &image.fixed_cells));
        fixed_cells.sort_unstable();
        let bytes = self.cell_bytes() + self.image.as_ref().map_or(0, |image| image.bytes);
        let (backing, epoch) = (Backing::new(mortal)?, self.epoch());
        let mut image =
            Image { id: new_id(), backing, written: Vec::new(), mortal, fixed_cells, bytes, epoch };
        for range in inherited.into_iter().chain(blocks).chain(large) {
            self.write_range(&mut image, range)?;
        }
        Ok(image)
    }

    fn write_range(&self, image: &mut Image, range: Range<u32>) -> Result<(), Fault> {
        let pieces = self.bytes(range.start, range.len() as u32).chunks(HOLE_BYTES);
        for (at, piece) in range.step_by(HOLE_BYTES).zip(pieces) {
            if *piece != [0; HOLE_BYTES][..piece.len()] {
                image.write(at, piece)?;
            }
        }
        Ok(())
    }

    /// A heap that starts with an image's roots and cells. Nothing that it writes reaches the image.
    pub fn from_image(image: &Arc<Image>, options: HeapOptions) -> Result<Self, Fault> {
        let mapping =
            spares::take(image).map_or_else(|| Mapping::of(&image.backing, &image.written), Ok)?;
        let mut heap = Self::unwritten(mapping, Some(image), options);
        heap.mortal = image.mortal;
        heap.blocks = Blocks::new(heap.cage, image.mortal.start());
        heap.large = LargeSpace::new(heap.cage, image.mortal.end());
        heap.first_epoch = image.epoch;
        heap.note_extent();
        heap.publish_stack_limit();
        Ok(heap)
    }
}
