//! Address space, and the files in memory that it can be a private copy of.

mod file;
mod written;

use std::ffi::c_int;
use std::ops::Range;
use std::ptr::{self, NonNull};

pub use self::file::MemoryFile;
pub use self::written::WrittenPages;
use crate::{Error, Result};

const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

pub fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Private, zeroed memory that takes no room until it is touched.
pub struct Pages {
    start: NonNull<u8>,
    bytes: usize,
}

// SAFETY: the pages belong to no thread, and this type only hands out their address.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub fn new(bytes: usize) -> Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the kernel chooses an unused range.
        let start = unsafe { libc::mmap(ptr::null_mut(), bytes, READ_WRITE, flags, -1, 0) };
        match NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED) {
            Some(start) => Ok(Self { start, bytes }),
            None => Err(Error::last(format_args!(
                "reserve {} MiB of address space",
                bytes.div_ceil(1 << 20)
            ))),
        }
    }

    #[inline]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Replaces whole pages with a private copy of the file's from `offset`. After a failure, the
    /// range must not be touched.
    ///
    /// # Panics
    ///
    /// If the range is not within both the pages and the file.
    pub fn map_file(
        &mut self,
        range: Range<usize>,
        file: &MemoryFile,
        offset: usize,
    ) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        assert!(range.end <= self.bytes && offset + range.len() <= file.bytes());
        let start = self.start.as_ptr().wrapping_add(range.start).cast();
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE;
        let descriptor = file.descriptor()?;
        // SAFETY: the range is within these pages.
        let mapped =
            unsafe { libc::mmap(start, range.len(), READ_WRITE, flags, descriptor, offset as _) };
        if mapped == start { Ok(()) } else { Err(Error::last("map a snapshot")) }
    }

    /// Ends all writing, and lets the pages run.
    pub fn make_executable(&mut self) -> Result<()> {
        let access = libc::PROT_READ | libc::PROT_EXEC;
        // SAFETY: these are the pages that `new` mapped.
        match unsafe { libc::mprotect(self.start.as_ptr().cast(), self.bytes, access) } {
            0 => Ok(()),
            _ => Err(Error::last("make memory executable")),
        }
    }

    /// Says whether the system agreed. It does not hold for a file that is mapped later.
    pub fn forbid_huge_pages(&self) -> bool {
        self.advise(libc::MADV_NOHUGEPAGE)
    }

    pub(crate) fn wipe_on_fork(&self) -> bool {
        // An emulator may agree to any advice, even to one that does not exist, and follow none.
        !self.advise(-1) && self.advise(libc::MADV_WIPEONFORK)
    }

    fn advise(&self, advice: c_int) -> bool {
        // SAFETY: none of the advice that is given changes any content in this process.
        unsafe { libc::madvise(self.start.as_ptr().cast(), self.bytes, advice) == 0 }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and its last owner is gone.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.bytes) };
    }
}

/// Gives the system back the whole pages in a range, and says which part of it now reads as zero.
///
/// # Safety
///
/// The range is private, anonymous memory that the caller may write.
pub unsafe fn discard(start: *mut u8, bytes: usize) -> Range<usize> {
    let page = page_bytes();
    let skipped = start.addr().next_multiple_of(page) - start.addr();
    let whole = bytes.saturating_sub(skipped) / page * page;
    let first = start.wrapping_add(skipped).cast();
    // SAFETY: the pages are within the caller's range.
    let is_discarded =
        whole > 0 && unsafe { libc::madvise(first, whole, libc::MADV_DONTNEED) } == 0;
    if is_discarded { skipped..skipped + whole } else { 0..0 }
}

/// Has the C library give the system back the pages that have been freed, which glibc would keep.
pub fn return_freed() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it changes no allocation that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}
