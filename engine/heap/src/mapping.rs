//! The address space of one heap.
//!
//! ```text
//! mark bits | line marks | host words | the cage, 4 GiB | slack
//! ```
//!
//! The slack is as large as the cage, so a cell's offset plus a field's reaches nothing else. It can
//! be read and written: compiled code may load a field before it knows that it has a cell, and a
//! damaged heap must not make the runtime fault.

use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::ptr::{self, NonNull};

use crate::space::Mortal;
use crate::{Fault, pagemap};

pub(crate) const CAGE_BYTES: usize = 1 << 32;
/// A multiple of every supported page size.
pub(crate) const MAX_PAGE_BYTES: u32 = 1 << 16;
const HOST_BYTES: usize = MAX_PAGE_BYTES as usize;
const SLACK_BYTES: usize = CAGE_BYTES + HOST_BYTES;
const MARK_BYTES: usize = CAGE_BYTES / 64;
const LINE_MARK_BYTES: usize = CAGE_BYTES / crate::space::LINE_BYTES as usize;

/// How far below the cage's base each side table starts.
pub(crate) const LINE_MARKS_BELOW: usize = HOST_BYTES + LINE_MARK_BYTES;
pub(crate) const MARKS_BELOW: usize = LINE_MARKS_BELOW + MARK_BYTES;

/// A mapping with more written pages than this is not worth restoring, nor keeping.
const MAX_RESTORED_BYTES: usize = 8 << 20;

const TOTAL_BYTES: usize = MARKS_BELOW + CAGE_BYTES + SLACK_BYTES;

/// Zeroed memory that takes no room until it is touched.
pub(crate) struct Mapping {
    start: NonNull<u8>,
    /// How many heaps have finished with it.
    pub(crate) uses: u32,
    written: pagemap::PrivateRuns,
}

// SAFETY: the mapping belongs to no thread, and this type only hands out its address.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub(crate) fn new() -> Result<Self, Fault> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel chooses an unused range.
        let start = unsafe { libc::mmap(ptr::null_mut(), TOTAL_BYTES, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(Fault::Unavailable);
        }
        let mapping = Self {
            start: NonNull::new(start.cast()).ok_or(Fault::Unavailable)?,
            uses: 0,
            written: Default::default(),
        };

        // With huge pages, each region that a small heap touches would cost megabytes.
        // SAFETY: the advice changes no content.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start, TOTAL_BYTES, libc::MADV_NOHUGEPAGE)
        };
        Ok(mapping)
    }

    /// Replaces whole pages of a cage that is not yet in use with a private copy of the file's.
    pub(crate) fn map_file(&self, file: &File, range: Range<u32>) -> Result<(), Fault> {
        if range.is_empty() {
            return Ok(());
        }
        let start = self.base().as_ptr().wrapping_add(range.start as usize).cast();
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE,
        );
        // SAFETY: the range is within this mapping.
        let mapped = unsafe {
            libc::mmap(start, range.len(), access, flags, file.as_raw_fd(), range.start.into())
        };
        if mapped == start { Ok(()) } else { Err(Fault::Unavailable) }
    }

    /// Undoes every write to a mapping of `file`, which is zero in `empty`, or says that it cannot.
    ///
    /// The kernel tells which pages were written, so even a stray write of a faulty heap's is undone.
    pub(crate) fn restore(&mut self, file: &File, empty: Mortal) -> bool {
        let (start, base) = (self.start.addr().get(), self.base().addr().get());
        let Some(runs) = self.written.find(start..start + TOTAL_BYTES) else { return false };
        let restore = |run: &Range<usize>| {
            // SAFETY: the run is in this mapping, to which nothing else refers.
            let bytes = unsafe {
                std::slice::from_raw_parts_mut(
                    self.start.as_ptr().add(run.start - start),
                    run.len(),
                )
            };
            let (tables, cage) = bytes.split_at_mut(base.clamp(run.start, run.end) - run.start);
            let at = run.start.saturating_sub(base);
            tables.fill(0);
            if at >= CAGE_BYTES
                || (empty.start() as usize <= at && at + cage.len() <= empty.end() as usize)
            {
                cage.fill(0);
                return true;
            }
            file.read_exact_at(cage, at as u64).is_ok()
        };
        runs.iter().map(Range::len).sum::<usize>() <= MAX_RESTORED_BYTES && runs.iter().all(restore)
    }

    /// The address of the cage's first byte.
    pub(crate) fn base(&self) -> NonNull<u8> {
        // SAFETY: the cage is within the mapping.
        unsafe { self.start.add(MARKS_BELOW) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and its last owner is gone.
        unsafe { libc::munmap(self.start.as_ptr().cast(), TOTAL_BYTES) };
    }
}

/// A file of zeroes that has no name, and takes memory only where it is written.
pub(crate) fn new_memory_file(bytes: usize) -> Result<File, Fault> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"seawall-image".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(Fault::Unavailable);
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let file = unsafe { File::from_raw_fd(descriptor) };
    file.set_len(bytes as u64).map_err(|_| Fault::Unavailable)?;
    Ok(file)
}

/// Zeroes a range of the cage that no image is mapped in, and gives the whole pages in it back to the system.
pub(crate) fn release(cage: crate::Cage, range: Range<u32>) {
    // SAFETY: `sysconf` has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u32;
    let pages = range.start.next_multiple_of(page)..range.end / page * page;
    let is_released = !pages.is_empty() && {
        let start = cage.base().wrapping_add(pages.start as usize);
        // SAFETY: the pages are in the cage, which is private and anonymous, so they read as zero.
        unsafe { libc::madvise(start.cast(), pages.len(), libc::MADV_DONTNEED) == 0 }
    };
    if is_released {
        cage.fill(range.start, pages.start - range.start, 0);
        cage.fill(pages.end, range.end - pages.end, 0);
    } else {
        cage.fill(range.start, range.end - range.start, 0);
    }
}
