//! The threads that compile.
//!
//! There is one more than any program may use at once, so no program can keep another waiting. The
//! first is the engine's own, and takes every kind of task. While it is busy, *helpers* take the
//! light ones. They are errands of the process's workers, and end when they find nothing to do
//! or the first is free.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use seawall_codegen::Target;
use seawall_sys::clock::{self, CpuClock};
use seawall_sys::fork::{self, Process};
use seawall_sys::sync::{Condvar, LazyLock, Mutex};
use seawall_sys::thread::{self, Thread};
use seawall_sys::workers::{Errand, STACK_BYTES};
use seawall_vm::tier::Job;

use crate::JitOptions;
use crate::compile::Turn;
use crate::queue::{Appetite, Queue};
use crate::task::Task;

const MAX_PER_PROGRAM: usize = 3;

/// Waiting functions share a module up to this many bytecode instructions. None of them can run until
/// all are compiled.
const WASM_BATCH_INSTRUCTIONS: usize = 300;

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
    call: Condvar,
    is_closed: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    queue: Queue,
    first: Option<Thread<()>>,
    is_first_idle: bool,
    helpers: Vec<Errand<()>>,
    /// Those that will look at the queue again.
    busy_helpers: usize,
    /// Where they run. A fork waits for their turns to end, so its child has the whole queue and no thread.
    process: Option<Process>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    First,
    Helper,
}

impl Workers {
    pub fn new(options: JitOptions) -> Self {
        Self { options, state: Mutex::default(), call: Condvar::new(), is_closed: Arc::default() }
    }

    pub fn submit(self: &Arc<Self>, job: Job) {
        let (waiter, over) = self.options.eager.then(mpsc::channel).unzip();
        let mut state = self.state.lock();
        state.queue.push(Task::new(job, waiter));
        self.call_one(&mut state);
        let has_worker = state.first.is_some();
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
        let State { queue, first, helpers, .. } = std::mem::take(&mut *state);
        drop(state);
        self.call.notify_all();
        first.and_then(Thread::join);
        helpers.into_iter().for_each(|helper| _ = helper.recall());
        queue.into_tasks().for_each(Task::cancel);
    }

    /// Wakes or starts a thread. If none can be started the tasks stay, and the next call tries again.
    fn call_one(self: &Arc<Self>, state: &mut State) {
        if state.process.replace(Process::current()) != state.process {
            (state.first, state.is_first_idle) = (None, false);
            (state.helpers, state.busy_helpers) = (Vec::new(), 0);
        }
        if !state.queue.has_work(per_program()) {
            return;
        }
        let this = Arc::clone(self);
        if state.first.is_none() {
            state.first = thread::spawn(c"seawall-jit", STACK_BYTES, move || this.serve()).ok();
        } else if std::mem::take(&mut state.is_first_idle) {
            self.call.notify_one();
        } else if state.busy_helpers < per_program()
            && let Ok(helper) = Errand::start(move || this.help())
        {
            state.helpers.retain(|helper| !helper.ends_within(Duration::ZERO));
            state.helpers.push(helper);
            state.busy_helpers += 1;
        }
    }

    fn serve(self: &Arc<Self>) {
        while !self.is_closed.load(Relaxed) {
            let Err(due) = self.take_turn(Role::First) else { continue };
            let state = self.state.lock();
            let mut rest = if state.queue.is_empty() { Duration::MAX } else { TIDYING_INTERVAL };
            rest = due.map_or(rest, |due| rest.min(due.saturating_duration_since(clock::now())));
            let is_idle = |state: &mut State| state.is_first_idle && !self.is_closed.load(Relaxed);
            drop(self.call.wait_timeout_while(state, rest, is_idle));
        }
    }

    fn help(self: &Arc<Self>) {
        while self.take_turn(Role::Helper).is_ok() {}
    }

    /// With nothing to do, marks the thread as idle and says when a task is next due.
    fn take_turn(self: &Arc<Self>, role: Role) -> Result<(), Option<Instant>> {
        static HOST: LazyLock<Target> = LazyLock::new(Target::host);
        let _postponed_fork = fork::postpone();
        let batch = if self.options.wasm { WASM_BATCH_INSTRUCTIONS } else { 0 };
        let appetite =
            Appetite { takes_heavy: role == Role::First, batch, per_program: per_program() };
        let mut state = self.state.lock();
        let unwanted = state.queue.take_unwanted();
        let tasks = state.queue.start_turn(appetite, clock::now());
        match role {
            Role::First => state.is_first_idle = tasks.is_err(),
            Role::Helper if tasks.is_err() => {
                state.busy_helpers = state.busy_helpers.saturating_sub(1);
            }
            Role::Helper => {}
        }
        if tasks.is_ok() {
            self.call_one(&mut state);
        }
        drop(state);
        unwanted.into_iter().for_each(Task::cancel);

        let tasks = tasks?;
        let (account, clock) = (Arc::clone(&tasks[0].order().account), CpuClock::of_this_thread());
        let (start, target) = (clock.read(), (!self.options.wasm).then(|| &*HOST));
        let postponed = Turn::new(target, appetite.takes_heavy, &self.is_closed).compile(tasks);
        let mut state = self.state.lock();
        state.queue.end_turn(&account, clock.read().saturating_sub(start), postponed);
        // A helper that went on would keep its program's turn from the heavy tasks.
        if role == Role::Helper && state.is_first_idle {
            self.call_one(&mut state);
            state.busy_helpers = state.busy_helpers.saturating_sub(1);
            return Err(None);
        }
        Ok(())
    }
}
