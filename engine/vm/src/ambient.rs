//! What a script can sense of the world: clocks and chance. No heap image holds any of it.

use std::time::{Duration, Instant, SystemTime};

pub struct Ambient {
    /// Whether `Atomics.wait` may hold up the thread.
    pub may_block: bool,
    random: fastrand::Rng,
    origin: Instant,
    started_at: Duration,
}

impl Default for Ambient {
    fn default() -> Self {
        Self {
            may_block: true,
            random: fastrand::Rng::new(),
            origin: Instant::now(),
            started_at: since_1970(),
        }
    }
}

impl Ambient {
    /// A number from 0 up to 1, of no use for secrets.
    #[inline]
    pub fn random(&mut self) -> f64 {
        (self.random.u64(..) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// The age of the isolate. It never goes back.
    pub fn elapsed(&self) -> Duration {
        self.origin.elapsed()
    }

    /// The time from 1970 to the isolate's start.
    pub fn started_at(&self) -> Duration {
        self.started_at
    }

    /// The time since 1970.
    pub fn wall_clock(&self) -> Duration {
        since_1970()
    }
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
