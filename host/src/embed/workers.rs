//! The threads that run async calls. There is one for each running call, so none waits for another.

use std::collections::VecDeque;
use std::time::Duration;

use seawall_sys::fork::PerProcess;
use seawall_sys::sync::{Condvar, Mutex};
use seawall_sys::thread;

const STACK_BYTES: usize = 8 << 20;
/// A thread that has had no job for this long ends.
const IDLE_TIME: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// There are never more jobs than idle threads.
#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    idle_threads: usize,
}

#[derive(Default)]
struct Workers {
    queue: Mutex<Queue>,
    job_added: Condvar,
}

fn workers() -> &'static Workers {
    static WORKERS: PerProcess<Workers> = PerProcess::new();
    WORKERS.get_or_init(Workers::default)
}

pub(super) fn spawn(job: Job) -> seawall_sys::Result<()> {
    let mut queue = workers().queue.lock();
    if queue.jobs.len() < queue.idle_threads {
        queue.jobs.push_back(job);
        workers().job_added.notify_one();
        return Ok(());
    }
    drop(queue);
    let work = move || {
        job();
        while let Some(job) = next_job() {
            job();
        }
    };
    thread::spawn(c"seawall-call", STACK_BYTES, work).map(drop)
}

fn next_job() -> Option<Job> {
    let mut queue = workers().queue.lock();
    queue.idle_threads += 1;
    queue = workers().job_added.wait_timeout_while(queue, IDLE_TIME, |queue| queue.jobs.is_empty());
    queue.idle_threads -= 1;
    queue.jobs.pop_front()
}
