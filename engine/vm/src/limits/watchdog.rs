//! The one thread that stops scripts whose time is up.
//!
//! An alarm stays in the queue after its script has returned, and is looked at once more when its
//! time comes. So a run of short calls takes only its own isolate's lock.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::Termination;
use super::clock::CpuClock;

/// How often a script that has not yet stopped is interrupted again, and CPU time is read at most.
const TICK: Duration = Duration::from_millis(1);

/// Keyed by when to look, and by the alarm's address.
static QUEUE: Mutex<Queue> = Mutex::new(Queue { alarms: BTreeMap::new(), wakes_at: None });
static QUEUE_CHANGED: Condvar = Condvar::new();

struct Queue {
    alarms: BTreeMap<(Instant, usize), Weak<Alarm>>,
    wakes_at: Option<Instant>,
}

/// The clocks of a running script.
#[derive(Clone, Copy, Default)]
pub(super) struct Deadlines {
    pub wall: Option<Instant>,
    pub cpu: Option<(CpuClock, Duration)>,
}

/// What other threads can see of an isolate.
pub(super) struct Alarm {
    state: Mutex<AlarmState>,
    rung: Condvar,
    heap: seawall_heap::InterruptHandle,
}

#[derive(Default)]
struct AlarmState {
    /// Present while the isolate is entered.
    deadlines: Option<Deadlines>,
    reason: Option<Termination>,
    queued_for: Option<Instant>,
    /// The next wait is to end at once.
    is_woken: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Alarm {
    pub fn new(heap: seawall_heap::InterruptHandle) -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), rung: Condvar::new(), heap })
    }

    pub fn arm(self: &Arc<Self>, deadlines: Deadlines) {
        let mut state = lock(&self.state);
        state.deadlines = Some(deadlines);
        let is_watched =
            state.queued_for.zip(deadlines.wall).is_some_and(|(queued, wall)| queued <= wall);
        if !is_watched || deadlines.cpu.is_some() || state.reason.is_some() {
            self.review(&mut state);
        }
    }

    pub fn disarm(&self) {
        lock(&self.state).deadlines = None;
    }

    pub fn ring(self: &Arc<Self>, reason: Termination) {
        let mut state = lock(&self.state);
        state.reason.get_or_insert(reason);
        self.review(&mut state);
    }

    pub fn reason(&self) -> Option<Termination> {
        lock(&self.state).reason.clone()
    }

    pub fn reset(&self, heap: &mut seawall_heap::Heap) {
        // The heap is only interrupted under this lock, so no old interrupt can arrive later.
        let mut state = lock(&self.state);
        state.reason = None;
        heap.clear_interrupt();
    }

    pub fn wake(&self) {
        lock(&self.state).is_woken = true;
        self.rung.notify_all();
    }

    /// Waits until `duration` has passed, the alarm has rung, or it is woken.
    pub fn wait(&self, duration: Duration) {
        let state = lock(&self.state);
        let waited = self
            .rung
            .wait_timeout_while(state, duration, |state| state.reason.is_none() && !state.is_woken);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_woken = false;
    }

    /// Interrupts the script if it is to stop, and makes sure of a next look where one is needed.
    fn review(self: &Arc<Self>, state: &mut AlarmState) {
        let mut next_look =
            state.deadlines.and_then(|deadlines| deadlines.check(&mut state.reason));
        if state.reason.is_some() {
            self.heap.interrupt();
            self.rung.notify_all();
            next_look = state.deadlines.map(|_| Instant::now() + TICK);
        }
        let Some(time) = next_look else { return };
        if state.queued_for.is_some_and(|queued| queued <= time) {
            return;
        }
        if !start_thread() {
            state
                .reason
                .get_or_insert(Termination::Fault("the watchdog thread cannot start".into()));
            return self.heap.interrupt();
        }
        let mut queue = lock(&QUEUE);
        if let Some(queued) = state.queued_for.replace(time) {
            queue.alarms.remove(&(queued, self.address()));
        }
        queue.alarms.insert((time, self.address()), Arc::downgrade(self));
        if queue.wakes_at.is_none_or(|wakes_at| time < wakes_at) {
            queue.wakes_at = Some(time);
            QUEUE_CHANGED.notify_one();
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some(queued) = lock(&self.state).queued_for {
            lock(&QUEUE).alarms.remove(&(queued, self.address()));
        }
    }
}

impl Deadlines {
    /// Sets `reason` if a deadline has passed, and returns the earliest time at which one can.
    fn check(self, reason: &mut Option<Termination>) -> Option<Instant> {
        if self.wall.is_none() && self.cpu.is_none() {
            return None;
        }
        let now = Instant::now();
        let cpu_left = self.cpu.map(|(clock, end)| end.saturating_sub(clock.read()));
        if self.wall.is_some_and(|wall| wall <= now) {
            reason.get_or_insert(Termination::Timeout);
        } else if cpu_left == Some(Duration::ZERO) {
            reason.get_or_insert(Termination::CpuTime);
        }
        // One thread uses CPU time no faster than wall time passes.
        let cpu_end = cpu_left.and_then(|left| now.checked_add(left.max(TICK)));
        self.wall.into_iter().chain(cpu_end).min()
    }
}

fn start_thread() -> bool {
    static IS_STARTED: OnceLock<bool> = OnceLock::new();
    let spawn = || thread::Builder::new().name("seawall-watchdog".into()).spawn(watch).is_ok();
    *IS_STARTED.get_or_init(spawn)
}

fn watch() {
    loop {
        let (time, alarm) = next_due_alarm();
        if let Some(alarm) = alarm.upgrade() {
            let mut state = lock(&alarm.state);
            state.queued_for.take_if(|queued| *queued == time);
            alarm.review(&mut state);
        }
    }
}

fn next_due_alarm() -> (Instant, Weak<Alarm>) {
    let mut queue = lock(&QUEUE);
    loop {
        let now = Instant::now();
        if let Some(first) = queue.alarms.first_entry().filter(|first| first.key().0 <= now) {
            return (first.key().0, first.remove());
        }
        // Keeping a promised time spares isolates that come and go from waking this thread each.
        let promised = queue.wakes_at.filter(|&time| time > now);
        queue.wakes_at =
            queue.alarms.keys().next().map(|&(time, _)| time).into_iter().chain(promised).min();
        let wait = queue.wakes_at.map_or(Duration::MAX, |time| time - now);
        queue = QUEUE_CHANGED.wait_timeout(queue, wait).unwrap_or_else(PoisonError::into_inner).0;
    }
}
