//! Holds a piece of work to a budget of CPU time and memory, over all threads of the process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use anyhow::{Result, ensure};

/// Work that passes its budget is tried again, since a first use fills tables and a busy machine
/// inflates even CPU time.
const ATTEMPTS: usize = 3;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);
static JUDGES_TIME: AtomicBool = AtomicBool::new(false);

/// Memory is judged only in a program that makes this its global allocator.
pub struct CountingAllocator;

fn count_growth(bytes: usize) {
    PEAK_BYTES.fetch_max(LIVE_BYTES.fetch_add(bytes, Relaxed).wrapping_add(bytes), Relaxed);
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_growth(layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count_growth(layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count_growth(size.wrapping_sub(layout.size()));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Makes too much CPU time a fault. The ordinary tests leave this off.
pub fn judge_time() {
    JUDGES_TIME.store(true, Relaxed);
}

/// A fixed allowance, and more for each byte of input. The times are for an instrumented debug build.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub milliseconds: u64,
    pub microseconds_per_byte: u64,
    pub mebibytes: usize,
    pub bytes_per_byte: usize,
}

impl Budget {
    pub fn run<T>(self, input_bytes: usize, mut work: impl FnMut() -> T) -> Result<T> {
        let time = Duration::from_millis(self.milliseconds)
            + Duration::from_micros(self.microseconds_per_byte * input_bytes as u64);
        let memory = (self.mebibytes << 20) + self.bytes_per_byte * input_bytes;
        let mut attempt = || {
            let (start, live) = (cpu_time(), LIVE_BYTES.load(Relaxed));
            PEAK_BYTES.store(live, Relaxed);
            let result = work();
            let (spent, used) = (cpu_time() - start, PEAK_BYTES.load(Relaxed).saturating_sub(live));
            ensure!(
                used <= memory,
                "{input_bytes} bytes took {used} of memory; {memory} are allowed"
            );
            ensure!(
                spent <= time || !JUDGES_TIME.load(Relaxed),
                "{input_bytes} bytes took {spent:?}; {time:?} are allowed"
            );
            Ok(result)
        };
        (1..ATTEMPTS).fold(attempt(), |result, _| result.or_else(|_| attempt()))
    }
}

fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
