//! Runs tests in worker processes, so that a crash or a hang fails only the test that caused it.
//!
//! A worker is this program again. It reads a test's name on each line, and answers with a line of
//! JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, io, panic, process, thread};

use anyhow::{Context, Result};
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
                    let answer = worker.run(name, patience);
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

/// The worker's side.
pub fn serve(mut run: impl FnMut(&str) -> Outcome) -> Result<()> {
    // A panic may be on the compile thread, or under frames that cannot unwind.
    panic::set_hook(Box::new(|panic| {
        answer(&Err(panic.to_string())).ok();
        process::exit(1);
    }));
    for name in io::stdin().lines() {
        answer(&Ok(run(&name?)))?;
    }
    Ok(())
}

/// An `Err` is a worker's last words.
type Answer = Result<Outcome, String>;

fn answer(answer: &Answer) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(answer)?)?)
}

struct Worker {
    process: Child,
    names: ChildStdin,
    answers: Receiver<Answer>,
}

impl Worker {
    fn start() -> Result<Self> {
        let mut process = Command::new(env::current_exe()?)
            .arg("--worker")
            .args(env::args_os().skip(1))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start a worker")?;
        let names = process.stdin.take().context("the worker has no input")?;
        let output = BufReader::new(process.stdout.take().context("the worker has no output")?);
        let (sender, answers) = channel();
        thread::spawn(move || {
            let lines = output.lines().map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|answer| sender.send(answer))
        });
        Ok(Self { process, names, answers })
    }

    /// After an `Err` the worker is of no more use.
    fn run(&mut self, name: &str, patience: Duration) -> Answer {
        // If the write fails the worker has died, which the wait below reports.
        self.names.write_all(format!("{name}\n").as_bytes()).ok();
        match self.answers.recv_timeout(patience) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) => Err("hung past its time limit".to_owned()),
            Err(RecvTimeoutError::Disconnected) => Err(match self.process.wait() {
                Ok(status) => format!("crashed with {status}"),
                Err(error) => format!("crashed: {error}"),
            }),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
