//! Tests the containment of the WebAssembly tier: runs the test scripts miscompiled and with words of
//! their cages overwritten, beside healthy instances whose answers must not change.

mod compiler;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, bail, ensure};
use clap::Parser;

use crate::trial::{Ending, Subject};

/// A run that has not ended by now has hung. Its time limit is a small part of this.
const HANG: Duration = Duration::from_secs(60);
const RUNS_PER_SCRIPT: u64 = 100;

/// Runs scripts with injected faults, and fails if one hangs or a healthy instance goes wrong.
#[derive(Parser)]
#[command(name = "faults")]
struct Arguments {
    /// A folder of scripts
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/answers"))]
    scripts: PathBuf,
    /// The first seed. Each hundred of them shares a script and its compilation
    #[arg(long, default_value = "0")]
    from: u64,
    #[arg(long, default_value = "1000")]
    runs: u64,
    /// Print each seed before it runs, to find the one that crashes
    #[arg(long)]
    verbose: bool,
}

fn main() -> ExitCode {
    // A damaged heap makes the runtime panic, and each of those is caught.
    std::panic::set_hook(Box::new(|_| {}));
    supervise(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("faults: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn supervise(arguments: Arguments) -> Result<()> {
    let (sender, endings) = mpsc::channel();
    let (from, runs) = (arguments.from, arguments.runs);
    let worker = thread::spawn(move || run_all(&arguments, &sender));
    let (mut tally, mut longest) = (BTreeMap::<Ending, u64>::new(), (Duration::ZERO, from));
    for seed in from.. {
        match endings.recv_timeout(HANG) {
            Ok((ending, time)) => {
                *tally.entry(ending).or_default() += 1;
                longest = longest.max((time, seed));
            }
            Err(RecvTimeoutError::Timeout) => bail!("seed {seed} hangs"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let Ok(result) = worker.join() else {
        bail!("a panic escaped at seed {}", from + tally.values().sum::<u64>())
    };
    result?;
    println!("{runs} runs with faults, and every healthy instance was right: {tally:?}");
    println!("the longest took {:.0?}, at seed {}", longest.0, longest.1);
    ensure!(runs < RUNS_PER_SCRIPT || tally.contains_key(&Ending::Damaged), "no fault took effect");
    Ok(())
}

fn run_all(arguments: &Arguments, endings: &mpsc::Sender<(Ending, Duration)>) -> Result<()> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(&arguments.scripts)? {
        scripts.extend(
            Some(entry?.path()).filter(|path| path.extension().is_some_and(|it| it == "js")),
        );
    }
    scripts.sort();
    let mut subject = None;
    for seed in arguments.from..arguments.from + arguments.runs {
        let group = seed / RUNS_PER_SCRIPT;
        if seed % RUNS_PER_SCRIPT == 0 {
            subject = None;
        }
        let subject = match &mut subject {
            Some(subject) => subject,
            empty => empty.insert(Subject::choose(&scripts, group)?),
        };
        if arguments.verbose {
            eprintln!("seed {seed}: {}", subject.name);
        }
        endings.send(subject.try_faults(seed)?)?;
    }
    Ok(())
}
