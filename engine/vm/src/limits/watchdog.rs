//! The one thread that stops scripts whose time is up.
//!
//! An alarm stays in the queue after its script has returned, and is looked at once more when its
//! time comes. So a run of short calls takes only its own isolate's lock.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use seawall_sys::clock::{self, CpuClock};
use seawall_sys::fork::{PerProcess, Process};
use seawall_sys::sync::{Condvar, Mutex, MutexGuard};
use seawall_sys::thread;

use super::Termination;

const STACK_BYTES: usize = 256 << 10;

/// How often a script that has not yet stopped is interrupted again, and CPU time is read at most.
const TICK: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Watchdog {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Keyed by when to look, and by the alarm's address.
    alarms: BTreeMap<(Instant, usize), Weak<Alarm>>,
    wakes_at: Option<Instant>,
    has_thread: bool,
}

fn watchdog() -> &'static Watchdog {
    static WATCHDOG: PerProcess<Watchdog> = PerProcess::new();
    WATCHDOG.get_or_init(Watchdog::default)
}

/// The clocks of a running script.
#[derive(Clone, Copy, Default)]
pub(super) struct Deadlines {
    pub wall: Option<Instant>,
    pub cpu: Option<(CpuClock, Duration)>,
}

impl super::Context {
    /// The time that it has slept since this was last called.
    pub(crate) fn take_time_waited(&self) -> Duration {
        std::mem::take(&mut self.limits.alarm.state().waited)
    }

    /// The earliest that a time limit can stop the running script.
    pub(crate) fn earliest_stop(&self) -> Option<Instant> {
        let Deadlines { wall, cpu } = self.limits.armed?;
        let by_cpu =
            cpu.and_then(|(cpu, end)| clock::now().checked_add(end.saturating_sub(cpu.read())));
        wall.into_iter().chain(by_cpu).min()
    }
}

/// What other threads can see of an isolate.
pub(super) struct Alarm {
    state: Mutex<AlarmState>,
    rung: Condvar,
    heap: seawall_heap::InterruptHandle,
}

#[derive(Default)]
struct AlarmState {
    /// The one that `deadlines` and `queued_for` are true of.
    process: Option<Process>,
    /// Present while the isolate is entered.
    deadlines: Option<Deadlines>,
    reason: Option<Termination>,
    queued_for: Option<Instant>,
    /// The next wait is to end at once.
    is_woken: bool,
    /// By the coarse clock, since it was last asked for.
    waited: Duration,
}

impl Alarm {
    pub fn new(heap: seawall_heap::InterruptHandle) -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), rung: Condvar::new(), heap })
    }

    fn state(&self) -> MutexGuard<'_, AlarmState> {
        let (mut state, process) = (self.state.lock(), Some(Process::current()));
        if state.process != process {
            (state.process, state.deadlines, state.queued_for) = (process, None, None);
        }
        state
    }

    pub fn arm(self: &Arc<Self>, deadlines: Deadlines) {
        let mut state = self.state();
        state.deadlines = Some(deadlines);
        let is_watched =
            state.queued_for.zip(deadlines.wall).is_some_and(|(queued, wall)| queued <= wall);
        if !is_watched || deadlines.cpu.is_some() || state.reason.is_some() {
            self.review(&mut state);
        }
    }

    pub fn disarm(&self) {
        self.state().deadlines = None;
    }

    pub fn ring(self: &Arc<Self>, reason: Termination) {
        let mut state = self.state();
        state.reason.get_or_insert(reason);
        self.review(&mut state);
    }

    pub fn reason(&self) -> Option<Termination> {
        self.state().reason.clone()
    }

    pub fn reset(&self, heap: &mut seawall_heap::Heap) {
        // The heap is only interrupted under this lock, so no old interrupt can arrive later.
        let mut state = self.state();
        state.reason = None;
        heap.clear_interrupt();
    }

    pub fn wake(&self) {
        self.state().is_woken = true;
        self.rung.notify_all();
    }

    /// Waits until `duration` has passed, the alarm has rung, or it is woken.
    pub fn wait(&self, duration: Duration) {
        let is_quiet = |state: &mut AlarmState| state.reason.is_none() && !state.is_woken;
        let start = clock::coarse();
        let mut state = self.rung.wait_timeout_while(self.state(), duration, is_quiet);
        state.is_woken = false;
        state.waited += clock::coarse().saturating_sub(start);
    }

    /// Interrupts the script if it is to stop, and makes sure of a next look where one is needed.
    fn review(self: &Arc<Self>, state: &mut AlarmState) {
        let mut next_look =
            state.deadlines.and_then(|deadlines| deadlines.check(&mut state.reason));
        if state.reason.is_some() {
            self.heap.interrupt();
            self.rung.notify_all();
            next_look = state.deadlines.map(|_| clock::now() + TICK);
        }
        let Some(time) = next_look else { return };
        if state.queued_for.is_some_and(|queued| queued <= time) {
            return;
        }
        let mut queue = watchdog().queue.lock();
        if !queue.has_thread
            && let Err(error) = thread::spawn(c"seawall-watchdog", STACK_BYTES, watch)
        {
            let reason = format!("the time limit cannot be kept: {error}");
            state.reason.get_or_insert(Termination::Fault(reason));
            return self.heap.interrupt();
        }
        queue.has_thread = true;
        if let Some(queued) = state.queued_for.replace(time) {
            queue.alarms.remove(&(queued, self.address()));
        }
        queue.alarms.insert((time, self.address()), Arc::downgrade(self));
        if queue.wakes_at.is_none_or(|wakes_at| time < wakes_at) {
            queue.wakes_at = Some(time);
            watchdog().changed.notify_one();
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some(queued) = self.state().queued_for {
            watchdog().queue.lock().alarms.remove(&(queued, self.address()));
        }
    }
}

impl Deadlines {
    /// Sets `reason` if a deadline has passed, and returns the earliest time at which one can.
    fn check(self, reason: &mut Option<Termination>) -> Option<Instant> {
        if self.wall.is_none() && self.cpu.is_none() {
            return None;
        }
        let now = clock::now();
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

fn watch() {
    loop {
        let (time, alarm) = next_due_alarm();
        if let Some(alarm) = alarm.upgrade() {
            let mut state = alarm.state();
            state.queued_for.take_if(|queued| *queued == time);
            alarm.review(&mut state);
        }
    }
}

fn next_due_alarm() -> (Instant, Weak<Alarm>) {
    let mut queue = watchdog().queue.lock();
    loop {
        let now = clock::now();
        if let Some(first) = queue.alarms.first_entry().filter(|first| first.key().0 <= now) {
            return (first.key().0, first.remove());
        }
        // Keeping a promised time spares isolates that come and go from waking this thread each.
        let promised = queue.wakes_at.filter(|&time| time > now);
        queue.wakes_at =
            queue.alarms.keys().next().map(|&(time, _)| time).into_iter().chain(promised).min();
        let wait = queue.wakes_at.map_or(Duration::MAX, |time| time - now);
        queue = watchdog().changed.wait_timeout(queue, wait);
    }
}
