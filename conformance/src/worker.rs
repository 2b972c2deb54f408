//! A process that runs scripts for its parent, so that a crash or a hang ends only that process.
//!
//! A worker is the same program again, with `--worker`. Each question and answer is a line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, io, panic, process, thread};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An `Err` is a worker's last words.
pub type Answer<T> = Result<T, String>;

/// The worker's side.
pub fn serve<Q: DeserializeOwned, A: Serialize>(mut run: impl FnMut(Q) -> A) -> Result<()> {
    // A panic may be on the compile thread, or under frames that cannot unwind.
    panic::set_hook(Box::new(|panic| {
        answer::<()>(&Err(panic.to_string())).ok();
        process::exit(1);
    }));
    for question in io::stdin().lines() {
        answer(&Ok(run(serde_json::from_str(&question?)?)))?;
    }
    Ok(())
}

fn answer<A: Serialize>(answer: &Answer<A>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(answer)?)?)
}

pub struct Worker {
    process: Child,
    questions: ChildStdin,
    answers: Receiver<Answer<Value>>,
}

impl Worker {
    pub fn start() -> Result<Self> {
        let mut process = Command::new(env::current_exe()?)
            .arg("--worker")
            .args(env::args_os().skip(1))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start a worker")?;
        let questions = process.stdin.take().context("the worker has no input")?;
        let output = BufReader::new(process.stdout.take().context("the worker has no output")?);
        let (sender, answers) = channel();
        thread::spawn(move || {
            let lines = output.lines().map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|answer| sender.send(answer))
        });
        Ok(Self { process, questions, answers })
    }

    /// After an `Err` the worker is of no more use.
    pub fn ask<A: DeserializeOwned>(
        &mut self,
        question: &impl Serialize,
        patience: Duration,
    ) -> Answer<A> {
        let line = serde_json::to_string(question).map_err(|error| error.to_string())? + "\n";
        // If the write fails the worker has died, which the wait below reports.
        self.questions.write_all(line.as_bytes()).ok();
        match self.answers.recv_timeout(patience) {
            Ok(answer) => serde_json::from_value(answer?).map_err(|error| error.to_string()),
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
