//! The compile threads.
//!
//! There is one more than any program may use at once, so no program can keep another waiting. The
//! first takes every kind of task, and the others start only when it is busy.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use seawall_codegen::Target;
use seawall_sys::clock::{self, CpuClock};
use seawall_sys::fork::{self, Process};
use seawall_sys::sync::{Condvar, LazyLock, Mutex};
use seawall_sys::thread::{self, Thread};

use crate::JitOptions;
use crate::compile::Turn;
use crate::queue::{Appetite, Queue};
use crate::task::{Task, Work};

/// The optimizer and Cranelift recurse, and the script's own thread may have little stack left.
const STACK_BYTES: usize = 64 << 20;
const MAX_PER_PROGRAM: usize = 3;

/// Waiting functions share a module up to this many bytecode instructions. None of them can run until
/// all are compiled.
const WASM_BATCH_INSTRUCTIONS: usize = 600;

/// How often tasks that cannot start are looked at, to free those that nothing waits for.
const TIDYING_INTERVAL: Duration = Duration::from_secs(1);

/// The most threads that work for one program at once. One core is left to its script.
pub(crate) fn per_program() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| (thread::cores() - 1).clamp(1, MAX_PER_PROGRAM));
    *THREADS
}

pub(crate) struct Workers {
    pub options: JitOptions,
    state: Mutex<State>,
    calls: [Condvar; MAX_PER_PROGRAM + 1],
    is_closed: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    queue: Queue,
    workers: Vec<Worker>,
    /// Where they run. A fork waits for their turns to end, so its child has the whole queue and no worker.
    process: Option<Process>,
}

struct Worker {
    thread: Thread<()>,
    is_idle: bool,
}

impl Workers {
    pub fn new(options: JitOptions) -> Self {
        Self {
            options,
            state: Mutex::default(),
            calls: Default::default(),
            is_closed: Arc::default(),
        }
    }

    pub fn submit(self: &Arc<Self>, work: Work) {
        let (waiter, over) = self.options.eager.then(mpsc::channel).unzip();
        let mut state = self.state.lock();
        state.queue.push(Task::new(work, waiter));
        self.call_one(&mut state);
        let has_worker = !state.workers.is_empty();
        drop(state);
        if let Some(over) = over.filter(|_| has_worker) {
            over.recv().unwrap_or_default();
        }
    }

    pub fn nudge(self: &Arc<Self>) {
        self.call_one(&mut self.state.lock());
    }

    pub fn close(&self) {
        let mut state = self.state.lock();
        self.is_closed.store(true, Relaxed);
        let State { queue, workers, .. } = std::mem::take(&mut *state);
        drop(state);
        self.calls.iter().for_each(Condvar::notify_all);
        workers.into_iter().for_each(|worker| _ = worker.thread.join());
        queue.into_tasks().for_each(Task::cancel);
    }

    /// Wakes or starts a thread. If none can be started the tasks stay, and the next call tries again.
    fn call_one(self: &Arc<Self>, state: &mut State) {
        if state.process.replace(Process::current()) != state.process {
            state.workers.clear();
        }
        if !state.queue.has_work(per_program()) {
            return;
        }
        if let Some(index) = state.workers.iter().position(|worker| worker.is_idle) {
            state.workers[index].is_idle = false;
            self.calls[index].notify_one();
        } else if state.workers.len() <= per_program() {
            let (this, index) = (Arc::clone(self), state.workers.len());
            let thread = thread::spawn(c"seawall-jit", STACK_BYTES, move || this.serve(index));
            state.workers.extend(thread.map(|thread| Worker { thread, is_idle: false }));
        }
    }

    fn serve(self: &Arc<Self>, index: usize) {
        let target = (!self.options.wasm).then(|| {
            let _hold = fork::hold();
            Target::host()
        });
        while !self.is_closed.load(Relaxed) {
            let Err(due) = self.take_turn(index, target.as_ref()) else { continue };
            let state = self.state.lock();
            let mut rest = if state.queue.is_empty() { Duration::MAX } else { TIDYING_INTERVAL };
            rest = due.map_or(rest, |due| rest.min(due.saturating_duration_since(clock::now())));
            let is_idle = |state: &mut State| state.workers.get(index).is_some_and(|it| it.is_idle);
            drop(self.calls[index].wait_timeout_while(state, rest, is_idle));
        }
    }

    /// With nothing to do, marks the thread as idle and says when a task is next due.
    fn take_turn(
        self: &Arc<Self>,
        index: usize,
        target: Option<&Target>,
    ) -> Result<(), Option<Instant>> {
        let _postponed_fork = fork::postpone();
        let batch = if self.options.wasm { WASM_BATCH_INSTRUCTIONS } else { 0 };
        let appetite = Appetite { takes_heavy: index == 0, batch, per_program: per_program() };
        let mut state = self.state.lock();
        let unwanted = state.queue.take_unwanted();
        let tasks = state.queue.start_turn(appetite, clock::now());
        if let Some(worker) = state.workers.get_mut(index) {
            worker.is_idle = tasks.is_err();
        }
        if tasks.is_ok() {
            self.call_one(&mut state);
        }
        drop(state);
        unwanted.into_iter().for_each(Task::cancel);

        let tasks = tasks?;
        let (account, clock) = (Arc::clone(&tasks[0].order().account), CpuClock::of_this_thread());
        let start = clock.read();
        let postponed = Turn::new(target, appetite.takes_heavy, &self.is_closed).compile(tasks);
        let mut state = self.state.lock();
        state.queue.end_turn(&account, clock.read().saturating_sub(start), postponed);
        // What this thread has left may be for the first alone.
        if index > 0 && state.workers.first().is_some_and(|first| first.is_idle) {
            self.call_one(&mut state);
        }
        Ok(())
    }
}
