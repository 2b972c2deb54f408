//! What a script can sense of the world: clocks and chance. No heap image holds any of it.

use std::time::{Duration, Instant, SystemTime};

pub struct Ambient {
    /// Whether `Atomics.wait` may hold up the thread.
    pub may_block: bool,
    random: fastrand::Rng,
    origin: Instant,
    started_at: Duration,
    /// The time from 1970 at which the clocks stand, while chance follows from a seed.
    frozen_at: Option<Duration>,
}

impl Default for Ambient {
    fn default() -> Self {
        Self {
            may_block: true,
            random: fastrand::Rng::new(),
            origin: Instant::now(),
            started_at: since_1970(),
            frozen_at: None,
        }
    }
}

impl Ambient {
    /// With a seed and a time from 1970, makes chance and the clocks repeatable. `None` undoes that.
    pub fn set_repeatable(&mut self, seed_and_time: Option<(u64, Duration)>) {
        match seed_and_time {
            Some((seed, _)) => self.random.seed(seed),
            None if self.frozen_at.is_some() => self.random = fastrand::Rng::new(),
            None => {}
        }
        self.frozen_at = seed_and_time.map(|(_, time)| time);
    }

    /// Fills `bytes` from the seed and returns `true`, if there is one.
    pub fn fill_repeatably(&mut self, bytes: &mut [u8]) -> bool {
        self.frozen_at.map(|_| self.random.fill(bytes)).is_some()
    }

    /// A number from 0 up to 1, of no use for secrets.
    #[inline]
    pub fn random(&mut self) -> f64 {
        (self.random.u64(..) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// The age of the isolate as a script reads it.
    pub fn elapsed(&self) -> Duration {
        if self.frozen_at.is_some() { Duration::ZERO } else { self.age() }
    }

    /// The real age of the isolate, which timers go by. It never goes back.
    pub fn age(&self) -> Duration {
        self.origin.elapsed()
    }

    /// The time from 1970 to the isolate's start.
    pub fn started_at(&self) -> Duration {
        self.frozen_at.unwrap_or(self.started_at)
    }

    /// The time since 1970.
    pub fn wall_clock(&self) -> Duration {
        self.frozen_at.unwrap_or_else(since_1970)
    }
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
