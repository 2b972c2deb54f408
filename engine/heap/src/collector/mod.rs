//! A generational mark-region collector: Immix with sticky marks.
//!
//! A cell is old once it is marked. A minor collection marks the young cells that the roots and the
//! remembered cells reach, and treats weak references as strong. A full one clears the marks first.
//! Both pin what the native stack and the rooted containers refer to, and copy other cells out of the
//! blocks that [`Policy`] expects to be sparse.
//!
//! # Invariants
//!
//! - An old cell that is flagged as unlogged refers only to old cells.
//! - Every old cell, and every cell allocated since the last collection, holds valid references, even
//!   if it is dead. So a stale word on the native stack keeps garbage at worst.

mod conservative;
mod policy;
mod trace;
mod verify;

use seawall_layout::{Ref, cage};

pub(crate) use self::policy::Policy;
use self::policy::Work;
use self::trace::Tracer;
use crate::space::{BLOCK_BYTES, HEAP_END, Marks};
use crate::{Cage, Fault, Heap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Frees young cells only.
    Minor,
    /// Frees every dead cell, and clears the weak references to them.
    Full,
}

/// The part of the limit that copies may take beyond it, while their originals are not yet free.
const COPY_RESERVE_DIVISOR: usize = 32;
/// A heap whose collections free less than this part of its limit is out of memory. It would
/// otherwise spend all its time collecting.
const LEAST_FREE_DIVISOR: usize = 64;
/// The most bytes of large cells' pages that are kept for reuse.
const MAX_IDLE_LARGE_BYTES: usize = 32 << 20;

impl Heap {
    pub fn collections(&self) -> u64 {
        self.policy.collections
    }

    /// Changes with every collection.
    #[inline]
    pub fn epoch(&self) -> u32 {
        self.policy.collections as u32
    }

    /// Sets what runs after each collection, to clear caches that hold references as raw words.
    pub fn set_collection_hook(&mut self, hook: fn(Cage, Collection)) {
        self.collection_hook = Some(hook);
    }

    pub fn collect(&mut self, collection: Collection) {
        self.collect_with(collection, self.policy.evacuates_young(), self.policy.sparse_bytes());
    }

    pub(crate) fn collect_if_due(&mut self) {
        if let Some(collection) = self.policy.due() {
            self.collect(collection);
        }
    }

    /// Tries `attempt`, which wants `bytes`, after ever more thorough collections.
    pub(crate) fn retry_with_collections<T>(
        &mut self,
        bytes: usize,
        mut attempt: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Fault> {
        if let Some(result) = attempt(self) {
            return Ok(result);
        }
        if bytes > self.memory_limit {
            return Err(Fault::OutOfMemory);
        }
        // Only a full collection learns which blocks are sparse, so compacting takes a second one.
        let steps = [
            (Collection::Minor, 0),
            (Collection::Full, BLOCK_BYTES / 3),
            (Collection::Full, BLOCK_BYTES * 3 / 4),
        ];
        for (collection, sparse_bytes) in steps {
            self.collect_with(collection, self.policy.evacuates_young(), sparse_bytes);
            if self.has_working_room()
                && let Some(result) = attempt(self)
            {
                return Ok(result);
            }
        }
        Err(Fault::OutOfMemory)
    }

    fn cell_bytes(&self) -> usize {
        self.blocks.used_bytes() + self.large.used_bytes()
    }

    fn has_working_room(&self) -> bool {
        let capacity = (HEAP_END - cage::HEAP) as usize;
        let free = self.room().min(capacity - self.cell_bytes()) + self.blocks.hole_bytes();
        free >= self.memory_limit.min(capacity) / LEAST_FREE_DIVISOR
    }

    #[inline(never)]
    fn collect_with(&mut self, collection: Collection, evacuates_young: bool, sparse_bytes: u32) {
        let Some(offsets) = self.native_stack_offsets() else { return };
        self.peak_memory = self.peak_memory();
        let young = self.blocks.take_young();
        if self.policy.is_stressed {
            self.verify_young(&young);
        }
        let pinned = self.cells_around(&offsets, &young);
        if collection == Collection::Full {
            if self.policy.is_stressed {
                self.verify_old();
            }
            self.blocks.prepare_full(evacuates_young, sparse_bytes);
            self.large.cells().for_each(|cell| Marks(self.cage).unmark(cell));
        } else {
            self.blocks.prepare_minor(evacuates_young);
        }

        let mut work = self.trace(collection, &pinned);
        work.roots += self.clear_unused_stack();

        self.blocks.sweep(collection, self.policy.is_stressed);
        self.large.sweep(collection);
        self.policy.record(collection, &work, self.cell_bytes());
        self.blocks.release_idle(self.policy.expected_growth());
        self.large.release_idle(MAX_IDLE_LARGE_BYTES);
        if let Some(hook) = self.collection_hook {
            hook(self.cage, collection);
        }
    }

    fn trace(&mut self, collection: Collection, pinned: &[Ref]) -> Work {
        let spare_bytes = self.room() + self.memory_limit / COPY_RESERVE_DIVISOR;
        let spare_blocks = spare_bytes / BLOCK_BYTES as usize;
        let stack = cage::STACK..self.word(cage::STACK_TOP).clamp(cage::STACK, cage::STACK_END);
        // SAFETY: the heap initialized the list, and the barrier does not run during a collection.
        let remembered = std::mem::take(unsafe { &mut *self.cage.remembered() });
        let mut tracer =
            Tracer::new(self.cage, &mut self.blocks, collection, spare_blocks, self.large.start());
        let mut roots =
            stack.len() + crate::native_stack::bounds().end - crate::native_stack::pointer();

        pinned.iter().for_each(|&cell| tracer.pin(cell));
        self.roots.trace(&mut |cell| {
            roots += 8;
            tracer.pin(cell);
        });
        if collection == Collection::Minor {
            roots += remembered.into_iter().map(|cell| tracer.rescan(cell) as usize).sum::<usize>();
        }
        tracer.add_values(cage::ROOTS..cage::ROOTS + cage::ROOT_COUNT * 8);
        tracer.add_values(stack);
        tracer.drain();
        tracer.settle_weak();
        Work { marked: tracer.marked_bytes, roots }
    }

    /// Zeroes what old frames left above the JavaScript stack's top, and returns its size.
    fn clear_unused_stack(&self) -> usize {
        let top = self.word(cage::STACK_TOP).max(cage::STACK);
        let bytes = (self.granted_stack + cage::STACK_SLACK).saturating_sub(top);
        self.fill(top, bytes, 0);
        bytes as usize
    }
}
