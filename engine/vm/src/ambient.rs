//! What a script can sense of the world: clocks and chance. No heap image holds any of it.

use std::time::{Duration, Instant, SystemTime};

pub struct Ambient {
    random: fastrand::Rng,
    origin: Instant,
}

impl Default for Ambient {
    fn default() -> Self {
        Self { random: fastrand::Rng::new(), origin: Instant::now() }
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

    /// The time since 1970.
    pub fn wall_clock(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }
}
