//! Keeps a plugin's snapshot up with what its instances learn, so that a fresh one starts fast.
//!
//! Now and then an instance that is being dropped is handed to the plugin's [`Primer`], on another
//! thread. That happens ever less often, and least once there is nothing new to learn. A lesson is
//! paid for from the plugin's account, is limited like a call, and ends with the plugin.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use seawall_sys::clock::{self, CpuClock};
use seawall_sys::fork::{self, PerProcess};
use seawall_sys::sync::{Condvar, Mutex};
use seawall_vm::limits::InterruptHandle;
use seawall_vm::prelude::*;
use seawall_vm::snapshot::{Primer, Snapshot};
use seawall_vm::tier::Shares;

use super::engine::Engine;
use super::workers;

/// The fewest and the most instances that are dropped from one lesson to the next.
const SHORTEST_INTERVAL: u64 = 4;
const LONGEST_INTERVAL: u64 = 2048;
/// A lesson is followed by a rest of so many times its length, and by more as lessons add up.
const SHORTEST_REST: u32 = 3;
const LONGEST_REST: u32 = 200;
const LESSONS_PER_FURTHER_REST: u32 = 4;
/// The CPU time at which a lesson is given up. A debug build is several times as slow.
const LONGEST_LESSON: Duration = Duration::from_secs(if cfg!(debug_assertions) { 10 } else { 1 });
/// Hints may take this part of the engine's memory limit, and a donor may have grown by as much.
const BUDGET_DIVISOR: usize = 8;
const LARGEST_BUDGET: usize = 64 << 20;
/// A lesson has the heap in the primer, in the donor and in a new snapshot. So that all of this fits
/// the memory limit, a heap is primed only if it takes at most this part of it, or is small anyway.
const HEAP_DIVISOR: usize = 5;
const SMALL_HEAP_BYTES: usize = 2 << 20;

/// An engine has one lesson at a time. A plugin that finds it busy tries again with its next instance.
#[derive(Default)]
pub(super) struct Classroom(PerProcess<Arc<AtomicBool>>);

/// The use of a [`Classroom`].
struct Booking(Arc<AtomicBool>);

impl Classroom {
    fn book(&self) -> Option<Booking> {
        let is_booked = self.0.get_or_init(Arc::default);
        (!is_booked.swap(true, Relaxed)).then(|| Booking(Arc::clone(is_booked)))
    }
}

impl Drop for Booking {
    fn drop(&mut self) {
        self.0.store(false, Relaxed);
    }
}

/// A plugin and its instances share it. Dropping it stops the lesson that is under way, and waits for that.
pub(super) struct Snapshots {
    /// The instances dropped since the last lesson.
    dropped: AtomicU64,
    course: Arc<Course>,
}

struct Course {
    engine: Engine,
    /// The heap as the top level left it.
    first: Arc<Snapshot>,
    latest: Mutex<Arc<Snapshot>>,
    /// The number of dropped instances at which the next lesson is due.
    interval: AtomicU64,
    progress: Mutex<Progress>,
    lesson_ended: Condvar,
}

#[derive(Default)]
struct Progress {
    /// A lesson takes it, and gives it back if all went well.
    primer: Option<Primer>,
    lessons: u32,
    rests_until: Option<Instant>,
    /// Present during a lesson. A fork waits for that to end.
    lesson: Option<InterruptHandle>,
    is_closed: bool,
}

impl Snapshots {
    pub fn new(engine: &Engine, first: Snapshot) -> Arc<Self> {
        let first = Arc::new(first);
        let largest_heap = SMALL_HEAP_BYTES.max(memory_limit(engine) / HEAP_DIVISOR);
        let interval =
            if first.counted_bytes() <= largest_heap { SHORTEST_INTERVAL } else { u64::MAX };
        let course = Course {
            engine: engine.clone(),
            latest: Mutex::new(Arc::clone(&first)),
            first,
            interval: AtomicU64::new(interval),
            progress: Mutex::default(),
            lesson_ended: Condvar::new(),
        };
        Arc::new(Self { dropped: AtomicU64::new(0), course: Arc::new(course) })
    }

    #[cfg(feature = "compiler")]
    pub fn first(&self) -> &Snapshot {
        &self.course.first
    }

    pub fn latest(&self) -> Arc<Snapshot> {
        Arc::clone(&self.course.latest.lock())
    }

    /// Disposes of an isolate that no limit has stopped.
    pub fn retire(&self, mut donor: Box<Context>) {
        let course = &self.course;
        let has_rested =
            |progress: &Progress| progress.rests_until.is_none_or(|end| clock::now() >= end);
        if self.dropped.fetch_add(1, Relaxed) + 1 < course.interval.load(Relaxed)
            || donor.heap.memory_used() > course.first.counted_bytes() + budget(&course.engine)
            || !donor.program.account.has(Duration::ZERO)
            || !course.progress.try_lock().is_some_and(|progress| has_rested(&progress))
        {
            return;
        }
        let Some(booking) = course.engine.0.classroom.book() else { return };
        let (course, weight) = (Arc::clone(course), self.dropped.swap(0, Relaxed));
        let lesson = move || {
            course.teach(&mut donor, weight);
            // This can run the host's code, which a lesson may not.
            drop((donor, booking));
        };
        // If no thread can be started, a later instance tries again.
        workers::spawn(Box::new(lesson)).ok();
    }
}

impl Drop for Snapshots {
    fn drop(&mut self) {
        let mut progress = self.course.progress.lock();
        progress.is_closed = true;
        progress.lesson.iter().for_each(InterruptHandle::interrupt);
        drop(self.course.lesson_ended.wait_while(progress, |progress| progress.lesson.is_some()));
    }
}

impl Course {
    fn teach(&self, donor: &mut Context, weight: u64) {
        let _postponed_fork = fork::postpone();
        let cpu = CpuClock::of_this_thread();
        let (start, cpu_start) = (clock::now(), cpu.read());
        let Some(mut primer) = self.start_lesson() else { return };
        let learned = donor
            .contain(|donor| primer.learn(donor, weight)?.then(|| primer.snapshot()).transpose());
        let (interval, primer) = match learned.flatten() {
            Ok(Some(snapshot)) => {
                let _freed_after_the_lock =
                    std::mem::replace(&mut *self.latest.lock(), Arc::new(snapshot));
                (SHORTEST_INTERVAL, Some(primer))
            }
            Ok(None) => (LONGEST_INTERVAL.min(self.interval.load(Relaxed) * 2), Some(primer)),
            // A limit or a damaged donor has cut it short. The next starts from the first snapshot.
            Err(_) => {
                drop(primer);
                (LONGEST_INTERVAL, None)
            }
        };
        self.interval.store(interval, Relaxed);
        donor.program.account.spend(cpu.read().saturating_sub(cpu_start));

        let mut progress = self.progress.lock();
        let lessons = progress.lessons.saturating_add(1);
        let rest = LONGEST_REST.min(SHORTEST_REST + lessons / LESSONS_PER_FURTHER_REST);
        let rests_until = Some(clock::now() + clock::since(start) * rest);
        *progress =
            Progress { primer, lessons, rests_until, lesson: None, is_closed: progress.is_closed };
        self.lesson_ended.notify_all();
    }

    fn start_lesson(&self) -> Option<Primer> {
        let mut progress = Some(self.progress.lock()).filter(|progress| !progress.is_closed)?;
        let mut primer =
            progress.primer.take().or_else(|| new_primer(&self.engine, &self.first).ok())?;
        let (spare_bytes, shares) =
            (budget(&self.engine), Shares::beside(memory_limit(&self.engine)));
        progress.lesson = Some(primer.start_limits(LONGEST_LESSON, spare_bytes, shares));
        Some(primer)
    }
}

pub(super) fn new_primer(engine: &Engine, first: &Snapshot) -> Result<Primer, Termination> {
    let mut primer = Primer::new(first, engine.0.runtime.restore(first)?, budget(engine));
    if engine.0.limits.0.fuel.is_some() {
        primer.meter();
    }
    Ok(primer)
}

fn memory_limit(engine: &Engine) -> usize {
    engine.0.limits.0.memory.unwrap_or(usize::MAX)
}

fn budget(engine: &Engine) -> usize {
    LARGEST_BUDGET.min(memory_limit(engine) / BUDGET_DIVISOR)
}
