//! Asks Linux which pages of a mapping the process has written, through `PAGEMAP_SCAN` (Linux 6.7).

use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::LazyLock;

const PAGEMAP_SCAN: libc::Ioctl = 0xC060_6610_u32 as libc::Ioctl;
const IS_FILE: u64 = 1 << 2;
const IS_PRESENT: u64 = 1 << 3;
const IS_SWAPPED: u64 = 1 << 4;
const MAX_RUNS: usize = 512;

/// The kernel's `pm_scan_arg`.
#[derive(Default)]
#[repr(C)]
struct Scan {
    size: u64,
    flags: u64,
    start: u64,
    end: u64,
    walk_end: u64,
    runs: u64,
    run_capacity: u64,
    max_pages: u64,
    inverted: u64,
    all_of: u64,
    any_of: u64,
    returned: u64,
}

/// The kernel's `page_region`.
#[repr(C)]
struct Run {
    start: u64,
    end: u64,
    categories: u64,
}

/// With the process that opened it. After a fork, it still describes the parent.
static PAGEMAP: LazyLock<Option<(File, u32)>> =
    LazyLock::new(|| Some((File::open("/proc/self/pagemap").ok()?, std::process::id())));

/// Every run of addresses in one range that is backed by neither a file nor nothing.
#[derive(Default)]
pub(crate) struct PrivateRuns {
    runs: Vec<Range<usize>>,
    /// The process's page faults before the runs were found.
    faults: Option<libc::c_long>,
}

impl PrivateRuns {
    /// `range` is always the same. `None` if there are too many runs, or the system will not say.
    pub(crate) fn find(&mut self, range: Range<usize>) -> Option<&[Range<usize>]> {
        let (file, _) = PAGEMAP.as_ref().filter(|(_, process)| *process == std::process::id())?;
        // Only a fault makes a page private, and counting those is far quicker than a scan.
        let faults = page_faults();
        if faults.is_none() || faults != self.faults {
            (self.runs, self.faults) = (scan(file, range)?, faults);
        }
        Some(&self.runs)
    }
}

/// Those of all threads, if the system counts them.
fn page_faults() -> Option<libc::c_long> {
    // SAFETY: zeroes are a valid `rusage`, and the kernel writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)?
    };
    Some(usage.ru_minflt + usage.ru_majflt).filter(|&faults| faults > 0)
}

fn scan(file: &File, range: Range<usize>) -> Option<Vec<Range<usize>>> {
    let mut runs: Vec<Run> = Vec::with_capacity(MAX_RUNS);
    let mut scan = Scan {
        size: size_of::<Scan>() as u64,
        start: range.start as u64,
        end: range.end as u64,
        runs: runs.as_mut_ptr() as u64,
        run_capacity: MAX_RUNS as u64,
        inverted: IS_FILE,
        all_of: IS_FILE,
        any_of: IS_PRESENT | IS_SWAPPED,
        ..Scan::default()
    };
    // SAFETY: the kernel writes only to `scan` and to the room that it names.
    let count =
        usize::try_from(unsafe { libc::ioctl(file.as_raw_fd(), PAGEMAP_SCAN, &mut scan) }).ok()?;
    if count >= MAX_RUNS || scan.walk_end != scan.end {
        return None;
    }
    // SAFETY: the kernel has written this many.
    unsafe { runs.set_len(count) };
    Some(runs.iter().map(|run| run.start as usize..run.end as usize).collect())
}
