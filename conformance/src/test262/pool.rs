//! Runs tests in worker processes, so that a crash or a hang fails only the test that caused it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;
use std::{panic, thread};

use anyhow::Result;
use seawall_conformance::worker::Worker;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// The selection leaves the test out.
    NotCounted,
    Failed(String),
    /// The engine panicked, died, did not stop when told to, or gave up a compilation.
    Broke(String),
}

/// Runs the tests on `jobs` workers, and passes each outcome to `report` as it arrives.
pub fn run(
    names: &[String],
    jobs: usize,
    patience: Duration,
    mut report: impl FnMut(&str, Outcome),
) -> Result<()> {
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, outcomes) = channel();
        let spawn = |sender: std::sync::mpsc::Sender<_>| {
            scope.spawn(move || -> Result<()> {
                let mut idle = None;
                while let Some(name) = names.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let mut worker = idle.take().map_or_else(Worker::start, Ok)?;
                    let answer = worker.ask(name, patience);
                    idle = answer.is_ok().then_some(worker);
                    sender.send((name, answer.unwrap_or_else(Outcome::Broke))).ok();
                }
                Ok(())
            })
        };
        let supervisors: Vec<_> = std::iter::repeat_n(sender, jobs).map(spawn).collect();
        outcomes.iter().for_each(|(name, outcome)| report(name, outcome));
        supervisors.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        })
    })
}
