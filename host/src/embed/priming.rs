//! Keeps a plugin's snapshot up with what its instances learn, so that a fresh one starts fast.
//!
//! Now and then an instance that is being dropped is handed to the plugin's [`Primer`], on another
//! thread. That happens ever less often, and least once there is nothing new to learn.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use seawall_vm::prelude::*;
use seawall_vm::snapshot::{Primer, Snapshot};

use super::engine::Engine;
use super::workers;
use crate::lock;

/// The fewest and the most instances that are dropped from one lesson to the next.
const SHORTEST_INTERVAL: u64 = 4;
const LONGEST_INTERVAL: u64 = 2048;
/// A lesson is followed by a rest of so many times its length, and by more as lessons add up.
const SHORTEST_REST: u32 = 3;
const LONGEST_REST: u32 = 200;
const LESSONS_PER_FURTHER_REST: u32 = 4;
/// Hints may take this part of the engine's memory limit, and a donor may have grown by as much.
const BUDGET_DIVISOR: usize = 8;
const LARGEST_BUDGET: usize = 64 << 20;

pub(super) struct Snapshots {
    engine: Engine,
    /// The heap as the top level left it.
    first: Arc<Snapshot>,
    latest: Mutex<Arc<Snapshot>>,
    /// The instances dropped since the last lesson, and the number at which the next is due.
    dropped: AtomicU64,
    due: AtomicU64,
    course: Mutex<Course>,
}

struct Course {
    primer: Option<Primer>,
    lessons: u32,
    interval: u64,
    rests_until: Instant,
}

impl Snapshots {
    pub fn new(engine: &Engine, first: Snapshot) -> Arc<Self> {
        let first = Arc::new(first);
        let course = Course {
            primer: None,
            lessons: 0,
            interval: SHORTEST_INTERVAL,
            rests_until: Instant::now(),
        };
        Arc::new(Self {
            engine: engine.clone(),
            latest: Mutex::new(Arc::clone(&first)),
            first,
            dropped: AtomicU64::new(0),
            due: AtomicU64::new(SHORTEST_INTERVAL),
            course: Mutex::new(course),
        })
    }

    #[cfg(feature = "compiler")]
    pub fn first(&self) -> &Snapshot {
        &self.first
    }

    pub fn latest(&self) -> Arc<Snapshot> {
        Arc::clone(&lock(&self.latest))
    }

    /// Disposes of an isolate that no limit has stopped.
    pub fn retire(self: &Arc<Self>, mut donor: Box<Context>) {
        if self.dropped.fetch_add(1, Relaxed) + 1 < self.due.load(Relaxed)
            || donor.heap.memory_used() > self.first.counted_bytes() + budget(&self.engine)
            || !self.course.try_lock().is_ok_and(|course| Instant::now() >= course.rests_until)
            || self.due.swap(u64::MAX, Relaxed) == u64::MAX
        {
            return;
        }
        let (snapshots, weight) = (Arc::clone(self), self.dropped.swap(0, Relaxed));
        // After a failure no lesson is ever due again, and the latest snapshot stays as it is.
        workers::spawn(Box::new(move || drop(snapshots.teach(&mut donor, weight)))).ok();
    }

    fn teach(&self, donor: &mut Context, weight: u64) -> Result<(), Termination> {
        let (mut course, start) = (lock(&self.course), Instant::now());
        let mut primer =
            course.primer.take().map_or_else(|| new_primer(&self.engine, &self.first), Ok)?;
        let Ok(has_learned) = donor.contain(|donor| primer.learn(donor, weight)) else {
            // A damaged donor has cut the lesson short. The next one starts from the first snapshot.
            self.due.store(LONGEST_INTERVAL, Relaxed);
            return Ok(());
        };
        course.interval = if has_learned? {
            let snapshot = Arc::new(primer.snapshot()?);
            let _freed_after_the_lock = std::mem::replace(&mut *lock(&self.latest), snapshot);
            SHORTEST_INTERVAL
        } else {
            LONGEST_INTERVAL.min(course.interval * 2)
        };
        course.primer = Some(primer);
        course.lessons = course.lessons.saturating_add(1);
        let rest = LONGEST_REST.min(SHORTEST_REST + course.lessons / LESSONS_PER_FURTHER_REST);
        course.rests_until = Instant::now() + start.elapsed() * rest;
        self.due.store(course.interval, Relaxed);
        Ok(())
    }
}

pub(super) fn new_primer(engine: &Engine, first: &Snapshot) -> Result<Primer, Termination> {
    let mut primer = Primer::new(first, engine.0.runtime.restore(first)?, budget(engine));
    if engine.0.limits.0.fuel.is_some() {
        primer.meter();
    }
    Ok(primer)
}

fn budget(engine: &Engine) -> usize {
    engine
        .0
        .limits
        .0
        .memory
        .map_or(LARGEST_BUDGET, |limit| LARGEST_BUDGET.min(limit / BUDGET_DIVISOR))
}
