//! Addresses held as pointers, so that a constant offset folds into each access.

use crate::memory::Plain;

/// A place in the cage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct Address(*mut u8);

impl Plain for i64 {}
impl Plain for Address {}
impl<T: Plain, const N: usize> Plain for [T; N] {}

impl Address {
    pub(super) const NULL: Self = Self(core::ptr::null_mut());

    #[inline(always)]
    pub(super) fn new(offset: u32) -> Self {
        Self(core::ptr::with_exposed_provenance_mut(offset as usize))
    }

    #[inline(always)]
    pub(super) fn get(self) -> u32 {
        self.0.addr() as u32
    }

    #[inline(always)]
    pub(super) fn add(self, bytes: u32) -> Self {
        Self(self.0.wrapping_add(bytes as usize))
    }

    #[inline(always)]
    pub(super) fn offset(self, bytes: i32) -> Self {
        Self(self.0.wrapping_offset(bytes as isize))
    }

    #[inline(always)]
    pub(super) fn bytes_since(self, earlier: Self) -> u32 {
        self.get().wrapping_sub(earlier.get())
    }

    #[inline(always)]
    pub(super) fn read<T: Plain>(self) -> T {
        self.item(0)
    }

    #[inline(always)]
    pub(super) fn write<T: Plain>(self, value: T) {
        self.set_item(0, value);
    }

    #[inline(always)]
    pub(super) fn word(self, index: usize) -> u32 {
        self.item(index)
    }

    /// A constant index becomes part of the load instruction.
    #[inline(always)]
    pub(super) fn item<T: Plain>(self, index: usize) -> T {
        // SAFETY: the whole cage is readable, and any bytes are a `T`.
        unsafe { self.0.cast::<T>().add(index).read_unaligned() }
    }

    #[inline(always)]
    pub(super) fn set_item<T: Plain>(self, index: usize, value: T) {
        // SAFETY: the matcher writes only to the scratch space, which no reference points into.
        unsafe { self.0.cast::<T>().add(index).write_unaligned(value) }
    }
}
