//! Reads and writes of the cage, and the write barrier.

use std::arch::asm;
use std::cell::UnsafeCell;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU32, Ordering};

use seawall_layout::cell::{GC_FLAGS, ITEMS, KIND, LENGTH, UNLOGGED, VARIANT};
use seawall_layout::{CellKind, Ref, Value, cage};

/// The room just below the cage's base that is left to the VM.
pub const HOST_CONTEXT_BYTES: usize = 2048;

/// A heap's memory, borrowed. It is the address of offset zero, so it takes one register.
///
/// It cannot outlive its heap:
///
/// ```compile_fail,E0505
/// let heap = seawall_heap::Heap::new(Default::default()).unwrap();
/// let cage = heap.cage();
/// drop(heap);
/// cage.word(0);
/// ```
///
/// Nor can it go to another thread:
///
/// ```compile_fail,E0277
/// let heap = seawall_heap::Heap::new(Default::default()).unwrap();
/// let cage = heap.cage();
/// std::thread::scope(|scope| drop(scope.spawn(move || cage.word(0))));
/// ```
pub type Cage<'heap> = &'heap Memory;

/// What a [`Cage`] refers to. Its size is not its extent, and no value of it is ever made.
///
/// No access is checked: an offset plus a field lands in the cage or in the slack after it.
#[repr(C)]
pub struct Memory(UnsafeCell<[u8; 0]>);

macro_rules! accessors {
    ($($get:ident $set:ident: $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $get(&self, cell: Ref, field: u32) -> $type {
            // SAFETY: see `address`. Any bits are a valid result.
            unsafe { self.address(cell, field).cast::<$type>().read_unaligned() }
        }

        /// Writes with no barrier.
        #[inline(always)]
        pub fn $set(&self, cell: Ref, field: u32, content: $type) {
            // SAFETY: see `address`.
            unsafe { self.address(cell, field).cast::<$type>().write_unaligned(content) }
        }
    )*};
}

impl Memory {
    /// # Safety
    ///
    /// `base` is that of a mapping that lives for as long as the result is used.
    #[inline(always)]
    pub(crate) unsafe fn at<'heap>(base: NonNull<u8>) -> Cage<'heap> {
        // SAFETY: the caller keeps it mapped.
        unsafe { base.cast().as_ref() }
    }

    /// The same cage, which no longer borrows its heap, for code that also needs `&mut Heap`.
    ///
    /// # Safety
    ///
    /// The heap stays alive, and on this thread, for as long as the result is used.
    #[inline(always)]
    pub unsafe fn unbound<'heap>(&self) -> Cage<'heap> {
        // SAFETY: the caller keeps it mapped.
        unsafe { &*ptr::from_ref(self) }
    }

    /// The address of offset zero. [`HOST_CONTEXT_BYTES`] below it are the VM's.
    #[inline(always)]
    pub fn base(&self) -> *mut u8 {
        self.0.get().cast()
    }

    /// An address in the cage or its slack, with room for a word after it.
    #[inline(always)]
    fn address(&self, cell: Ref, field: u32) -> *mut u8 {
        // SAFETY: the mapping reaches more than 8 GiB past the base.
        unsafe { self.base().add(cell.offset() as usize + field as usize) }
    }

    accessors! {
        u8 set_u8: u8;
        u16 set_u16: u16;
        u32 set_u32: u32;
        u64 set_u64: u64;
        value set_value: Value;
        reference set_reference: Ref;
    }

    #[inline(always)]
    pub fn kind(&self, cell: Ref) -> CellKind {
        CellKind::from_byte(self.u8(cell, KIND))
    }

    #[inline(always)]
    pub fn variant(&self, cell: Ref) -> u8 {
        self.u8(cell, VARIANT)
    }

    /// The number of items in a string or a list.
    #[inline(always)]
    pub fn length(&self, cell: Ref) -> u32 {
        self.u32(cell, LENGTH)
    }

    /// Tells the collector that `cell` is given new references.
    #[inline(always)]
    pub fn barrier(&self, cell: Ref) {
        if self.u8(cell, GC_FLAGS) & UNLOGGED != 0 {
            self.remember(cell);
        }
    }

    #[cold]
    #[inline(never)]
    fn remember(&self, cell: Ref) {
        self.set_u8(cell, GC_FLAGS, self.u8(cell, GC_FLAGS) & !UNLOGGED);
        // SAFETY: the heap initialized the list, and no other reference to it is alive.
        let remembered = unsafe { &mut *self.remembered() };
        self.plausible(remembered.len() as u64 * 8);
        remembered.push(cell);
    }

    /// Remembers the cell that has replaced a remembered one. An entry that is left over names a gap.
    pub(crate) fn remember_instead(&self, old: Ref, new: Ref) {
        // SAFETY: as in `remember`.
        unsafe { (*self.remembered()).pop_if(|last| *last == old) };
        self.remember(new);
    }

    /// The old cells that may refer to young ones. The list is below the VM's words, so that the
    /// barrier needs only the base.
    pub(crate) fn remembered(&self) -> *mut Vec<Ref> {
        self.base().wrapping_sub(HOST_CONTEXT_BYTES + size_of::<Vec<Ref>>()).cast()
    }

    /// The most of the cage that has been in use. It is kept below the remembered cells' list.
    #[inline(always)]
    pub(crate) fn extent(&self) -> u32 {
        // SAFETY: the place is aligned, in the mapping, and used for nothing else.
        unsafe { *self.remembered().cast::<u32>().sub(1) }
    }

    pub(crate) fn raise_extent(&self, bytes: u32) {
        // SAFETY: as in `extent`.
        unsafe { *self.remembered().cast::<u32>().sub(1) = self.extent().max(bytes) };
    }

    #[inline(always)]
    pub fn store_value(&self, cell: Ref, field: u32, value: Value) {
        self.set_value(cell, field, value);
        if value.as_reference().is_some() {
            self.barrier(cell);
        }
    }

    #[inline(always)]
    pub fn store_ref(&self, cell: Ref, field: u32, target: Ref) {
        self.set_reference(cell, field, target);
        self.barrier(cell);
    }

    /// An item of a `Values` or `Ephemerons` cell.
    #[inline(always)]
    pub fn item(&self, list: Ref, index: u32) -> Value {
        self.value(list, item_field(index, 8))
    }

    /// Writes with no barrier.
    #[inline(always)]
    pub fn set_item(&self, list: Ref, index: u32, value: Value) {
        self.set_value(list, item_field(index, 8), value);
    }

    #[inline(always)]
    pub fn store_item(&self, list: Ref, index: u32, value: Value) {
        self.store_value(list, item_field(index, 8), value);
    }

    /// An item of a `Refs` or `WeakRefs` cell.
    #[inline(always)]
    pub fn ref_item(&self, list: Ref, index: u32) -> Ref {
        self.reference(list, item_field(index, 4))
    }

    #[inline(always)]
    pub fn store_ref_item(&self, list: Ref, index: u32, target: Ref) {
        self.store_ref(list, item_field(index, 4), target);
    }

    /// The `u32` at an offset in the cage.
    #[inline(always)]
    pub fn word(&self, at: u32) -> u32 {
        self.u32(Ref::NULL, at)
    }

    #[inline(always)]
    pub fn set_word(&self, at: u32, word: u32) {
        self.set_u32(Ref::NULL, at, word);
    }

    /// The value at an offset in the cage, such as a place on the JavaScript stack.
    #[inline(always)]
    pub fn value_at(&self, at: u32) -> Value {
        self.value(Ref::NULL, at)
    }

    #[inline(always)]
    pub fn set_value_at(&self, at: u32, value: Value) {
        self.set_value(Ref::NULL, at, value);
    }

    /// One of [`cage::ROOTS`].
    #[inline(always)]
    pub fn root(&self, index: u32) -> Value {
        self.value_at(cage::ROOTS + index * 8)
    }

    #[inline(always)]
    pub fn set_root(&self, index: u32, value: Value) {
        self.set_value_at(cage::ROOTS + index * 8, value);
    }

    /// The poll word, [`cage::STACK_LIMIT`], which is zero while an interrupt is pending.
    #[inline(always)]
    pub fn stack_limit(&self) -> u32 {
        self.poll_word().load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub(crate) fn poll_word(&self) -> &AtomicU32 {
        // SAFETY: the word is aligned, and only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(self.address(Ref::NULL, cage::STACK_LIMIT).cast()) }
    }

    /// Copies between offsets, with no barrier. The ranges may overlap.
    #[inline(always)]
    pub fn copy(&self, from: u32, to: u32, bytes: u32) {
        let (from, to) = (self.address(Ref::NULL, from), self.address(Ref::NULL, to));
        // SAFETY: each range ends within 8 GiB of the base; see `address`.
        unsafe { ptr::copy(from, to, self.bulk(bytes)) }
    }

    /// Starts to bring a small cell into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Ref) {
        for address in [self.address(cell, 0), self.address(cell, 31)] {
            // SAFETY: a prefetch has no effect but on time.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
                #[cfg(target_arch = "aarch64")]
                asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
            }
        }
    }

    /// As [`Self::copy`], for ranges that do not overlap and are mostly too short to be worth a call.
    #[inline(always)]
    pub fn copy_short(&self, from: u32, to: u32, bytes: u32) {
        let copy_ends = |piece: u32| {
            self.copy(from, to, piece);
            self.copy(from + bytes - piece, to + bytes - piece, piece);
        };
        match bytes {
            16..=32 => copy_ends(16),
            33..=64 => copy_ends(32),
            8..16 => copy_ends(8),
            4..8 => copy_ends(4),
            2..4 => copy_ends(2),
            1 => self.copy(from, to, 1),
            _ => self.copy(from, to, bytes),
        }
    }

    #[inline(always)]
    pub(crate) fn zero_words(&self, cell: Ref, bytes: u32) {
        let zero_ends = |piece: u32| {
            self.fill(cell.offset(), piece, 0);
            self.fill(cell.offset() + bytes - piece, piece, 0);
        };
        match bytes {
            16..=32 => zero_ends(16),
            33..=64 => zero_ends(32),
            _ => self.fill(cell.offset(), bytes, 0),
        }
    }

    #[inline(always)]
    pub fn fill(&self, at: u32, bytes: u32, byte: u8) {
        // SAFETY: the range ends within 8 GiB of the base; see `address`.
        unsafe { self.address(Ref::NULL, at).write_bytes(byte, self.bulk(bytes)) }
    }

    /// The test is spared where the size is a small constant.
    #[inline(always)]
    fn bulk(&self, bytes: u32) -> usize {
        (if bytes > cage::HEAP { self.plausible(bytes.into()) } else { bytes }) as usize
    }
}

#[inline(always)]
const fn item_field(index: u32, item_bytes: u32) -> u32 {
    index.wrapping_mul(item_bytes).wrapping_add(ITEMS)
}
