//! The jobs that wait for the compile threads.

use std::sync::mpsc::{self, Sender};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use seawall_vm::regexp::MatcherJob;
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

pub(crate) enum Work {
    Function(Job),
    Matcher(MatcherJob),
}

impl Work {
    /// In bytecode instructions, or what costs as much to compile.
    fn size(&self) -> usize {
        match self {
            Self::Function(job) => job.instructions(),
            Self::Matcher(job) => job.words.len() / 4,
        }
    }

    fn demand(&self) -> u32 {
        /// A pattern is asked for only once, when it is as hot as a function that has been polled so often.
        const MATCHER_DEMAND: u32 = 8;
        match self {
            Self::Function(job) => job.demand(),
            Self::Matcher(_) => MATCHER_DEMAND,
        }
    }
}

struct Waiting {
    job: Work,

    /// Dropped once the job is over, which wakes whoever waits for it.
    waiter: Option<Sender<()>>,
}

impl Waiting {
    /// Hot functions come first, and of those the small ones, which hold the others up least.
    fn priority(&self) -> u64 {
        const FIXED_COST: u64 = 200;
        ((u64::from(self.job.demand()) + 1) << 20) / (self.job.size() as u64 + FIXED_COST)
    }
}

impl Queue {
    pub(crate) fn push(&self, job: Work) {
        self.add(job, None);
    }

    pub(crate) fn push_and_wait(&self, job: Work) {
        let (waiter, over) = mpsc::channel();
        self.add(job, Some(waiter));
        over.recv().unwrap_or_default();
    }

    fn add(&self, job: Work, waiter: Option<Sender<()>>) {
        self.lock().waiting.push(Waiting { job, waiter });
        self.changed.notify_one();
    }

    pub(crate) fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    /// Runs jobs until the queue is closed, as many at once as have at most `batch` instructions.
    pub(crate) fn serve(&self, batch: usize, mut run: impl FnMut(Vec<Work>)) {
        while let Some(taken) = self.take_most_urgent(batch) {
            let (mut jobs, waiters): (Vec<_>, Vec<_>) =
                taken.into_iter().map(|it| (it.job, it.waiter)).unzip();
            jobs.retain(|job| !matches!(job, Work::Function(job) if job.is_orphaned()));
            run(jobs);
            drop(waiters);
        }
    }

    /// Gives at least one.
    fn take_most_urgent(&self, batch: usize) -> Option<Vec<Waiting>> {
        let is_idle = |state: &mut State| state.waiting.is_empty() && !state.is_closed;
        let mut state =
            self.changed.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        let (mut taken, mut instructions) = (Vec::new(), 0);
        while let Some(urgent) =
            (0..state.waiting.len()).max_by_key(|&index| state.waiting[index].priority())
        {
            instructions += state.waiting[urgent].job.size();
            if instructions > batch && !taken.is_empty() {
                break;
            }
            taken.push(state.waiting.swap_remove(urgent));
        }
        (!state.is_closed).then_some(taken)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
