//! The steady clock, the calendar's, and each thread's CPU clock.

use std::time::{Duration, Instant, SystemTime};

/// The time by a clock that never goes back.
#[inline]
pub fn now() -> Instant {
    Instant::now()
}

#[inline]
pub fn since(start: Instant) -> Duration {
    start.elapsed()
}

/// A steady clock that ticks every few milliseconds, and is several times cheaper to read than [`now`].
#[inline]
pub fn coarse() -> Duration {
    read(libc::CLOCK_MONOTONIC_COARSE)
}

/// The time since 1970. It jumps when the system's clock is set.
pub fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The name of the zone that `TZ` or else `/etc/localtime` asks for, whether or not it has a file.
pub fn zone_name() -> Option<String> {
    let linked = |path: &str| std::fs::read_link(path).ok()?.into_os_string().into_string().ok();
    let setting = std::env::var("TZ").unwrap_or_else(|_| "/etc/localtime".to_owned());
    let setting = setting.strip_prefix(':').unwrap_or(&setting);
    let target = setting.starts_with('/').then(|| linked(setting)).flatten();
    target.as_deref().unwrap_or(setting).rsplit("zoneinfo/").next().map(str::to_owned)
}

/// A thread's CPU clock, which another thread of its process can read.
#[derive(Clone, Copy)]
pub struct CpuClock(libc::clockid_t);

impl CpuClock {
    pub fn of_this_thread() -> Self {
        let mut clock = 0;
        // SAFETY: the thread is running, and the pointer is to a local.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self(clock)
    }

    /// The CPU time that the thread has used, or zero if it has ended.
    pub fn read(self) -> Duration {
        read(self.0)
    }
}

#[inline]
fn read(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
