//! Reads and writes of the cage. WebAssembly confines each one to it.

use core::slice;

/// A type of which any bits are valid.
pub(crate) trait Plain: Copy + 'static {}

impl Plain for u8 {}
impl Plain for u16 {}
impl Plain for u32 {}
impl Plain for i32 {}
impl Plain for u64 {}
impl Plain for core::arch::wasm32::v128 {}

#[inline(always)]
pub(crate) fn read<T: Plain>(at: u32) -> T {
    // SAFETY: the whole cage is readable.
    unsafe { (at as *const T).read_unaligned() }
}

#[inline(always)]
pub(crate) fn write<T: Plain>(at: u32, content: T) {
    // SAFETY: the whole cage is writable, and the host lends cells that hold none of our data.
    unsafe { (at as *mut T).write_unaligned(content) }
}

/// `length` items of a cell that this call does not write.
#[inline(always)]
pub(crate) fn items<T: Plain>(at: u32, length: u32) -> &'static [T] {
    // SAFETY: the host passes aligned cells, which stay in place until the call returns.
    unsafe { slice::from_raw_parts(at as *const T, length as usize) }
}

/// `length` items of a cell that this call reaches in no other way.
#[inline(always)]
pub(crate) fn items_mut<T: Plain>(at: u32, length: u32) -> &'static mut [T] {
    // SAFETY: as for `items`; a result or a scratch cell is never also an input.
    unsafe { slice::from_raw_parts_mut(at as *mut T, length as usize) }
}
