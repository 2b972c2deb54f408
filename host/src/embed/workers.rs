//! The threads that run async calls. There is one for each running call, so none waits for another.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use crate::lock;

const STACK_BYTES: usize = 8 << 20;
/// A thread that has had no job for this long ends.
const IDLE_TIME: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// There are never more jobs than idle threads.
struct Queue {
    jobs: VecDeque<Job>,
    idle_threads: usize,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), idle_threads: 0 });
static JOB_ADDED: Condvar = Condvar::new();

pub(super) fn spawn(job: Job) -> io::Result<()> {
    let mut queue = lock(&QUEUE);
    if queue.jobs.len() < queue.idle_threads {
        queue.jobs.push_back(job);
        JOB_ADDED.notify_one();
        return Ok(());
    }
    drop(queue);
    let work = move || {
        job();
        while let Some(job) = next_job() {
            job();
        }
    };
    thread::Builder::new()
        .name("seawall-call".to_owned())
        .stack_size(STACK_BYTES)
        .spawn(work)
        .map(drop)
}

fn next_job() -> Option<Job> {
    let mut queue = lock(&QUEUE);
    queue.idle_threads += 1;
    let waited = JOB_ADDED.wait_timeout_while(queue, IDLE_TIME, |queue| queue.jobs.is_empty());
    let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
    queue.idle_threads -= 1;
    queue.jobs.pop_front()
}
