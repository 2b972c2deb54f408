//! The jobs that wait for the compile threads.

use std::sync::mpsc::{self, Sender};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use seawall_vm::tier::Job;

#[derive(Default)]
pub(crate) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<Waiting>,
    is_closed: bool,
}

struct Waiting {
    job: Job,

    /// Dropped once the job is over, which wakes whoever waits for it.
    waiter: Option<Sender<()>>,
}

impl Waiting {
    /// Hot functions come first, and of those the small ones, which hold the others up least.
    fn priority(&self) -> u64 {
        const FIXED_COST: u64 = 200;
        ((u64::from(self.job.demand()) + 1) << 20) / (self.job.instructions() as u64 + FIXED_COST)
    }
}

impl Queue {
    pub(crate) fn push(&self, job: Job) {
        self.add(job, None);
    }

    pub(crate) fn push_and_wait(&self, job: Job) {
        let (waiter, over) = mpsc::channel();
        self.add(job, Some(waiter));
        over.recv().unwrap_or_default();
    }

    fn add(&self, job: Job, waiter: Option<Sender<()>>) {
        self.lock().waiting.push(Waiting { job, waiter });
        self.changed.notify_one();
    }

    pub(crate) fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    /// Runs jobs until the queue is closed.
    pub(crate) fn serve(&self, mut run: impl FnMut(Job)) {
        while let Some(Waiting { job, waiter }) = self.take_most_urgent() {
            if !job.is_orphaned() {
                run(job);
            }
            drop(waiter);
        }
    }

    fn take_most_urgent(&self) -> Option<Waiting> {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.is_closed;
        let mut state =
            self.changed.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        let urgent = (0..state.waiting.len()).max_by_key(|&index| state.waiting[index].priority());
        urgent.filter(|_| !state.is_closed).map(|index| state.waiting.swap_remove(index))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
