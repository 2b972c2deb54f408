//! Takes batches of seeds to a worker process, and shrinks those that fail there.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, bail};
use seawall_conformance::worker::Worker;

use crate::compare::{Question, Tally, Verdict};
use crate::program::{Program, script};
use crate::shrink::shrink;
use crate::tier::TIERS;

/// A worker that is silent for this long has hung.
const PATIENCE: Duration = Duration::from_secs(300);
/// Few programs are unfit, so a batch that has this many shows a fault in the interpreter.
const MAX_REPLACEMENTS: u64 = 200;

pub enum Outcome {
    Agree(Vec<Tally>),
    /// A shrunk script, the seed of its last program, and what goes wrong with it.
    Fail {
        seed: u64,
        script: String,
        how: String,
    },
}

#[derive(Default)]
pub struct Supervisor {
    worker: Option<Worker>,
}

impl Supervisor {
    /// The inner error is a panic, a crash or a hang.
    fn ask(&mut self, script: &str, tiers: &[usize]) -> Result<Result<Verdict, String>> {
        let mut worker = self.worker.take().map_or_else(Worker::start, Ok)?;
        let answer = worker.ask(&Question { script: script.into(), tiers: tiers.into() }, PATIENCE);
        self.worker = answer.is_ok().then_some(worker);
        Ok(answer)
    }

    /// What goes wrong with a script, if anything.
    pub fn failure(&mut self, script: &str, tiers: &[usize]) -> Result<Option<String>> {
        match self.ask(script, tiers)? {
            Ok(Verdict::Agree(_)) => Ok(None),
            Ok(Verdict::Differ { tier, how }) => Ok(Some(format!("{}: {how}", TIERS[tier].name))),
            Ok(Verdict::Unfit(seed)) => bail!("program {seed} does not finish in the interpreter"),
            Ok(Verdict::Invalid(why)) => bail!("the interpreter cannot run the script: {why}"),
            Err(last_words) => Ok(Some(last_words)),
        }
    }

    pub fn run(&mut self, seeds: Range<u64>, size: u32, tiers: &[usize]) -> Result<Outcome> {
        let mut programs: Vec<_> = seeds.clone().map(|it| Program::generate(it, 0, size)).collect();
        let mut attempts = vec![0; programs.len()];
        for _ in 0..MAX_REPLACEMENTS {
            match self.ask(&script(&programs), tiers)? {
                Ok(Verdict::Agree(tallies)) => return Ok(Outcome::Agree(tallies)),
                Ok(Verdict::Unfit(seed)) => {
                    let index = (seed - seeds.start) as usize;
                    attempts[index] += 1;
                    programs[index] = Program::generate(seed, attempts[index], size);
                }
                Ok(Verdict::Invalid(why)) => {
                    let how = format!("the interpreter cannot run it: {why}");
                    return Ok(Outcome::Fail { seed: seeds.start, script: script(&programs), how });
                }
                Ok(Verdict::Differ { tier, .. }) => return self.shrink(programs, &[tier]),
                Err(_) => return self.shrink(programs, tiers),
            }
        }
        bail!("the programs for seeds {seeds:?} keep failing to finish in the interpreter")
    }

    fn shrink(&mut self, programs: Vec<Program>, tiers: &[usize]) -> Result<Outcome> {
        let shrunk = shrink(programs, &mut |text| matches!(self.failure(text, tiers), Ok(Some(_))));
        let (seed, script) = (shrunk.last().map_or(0, |program| program.seed), script(&shrunk));
        let how = self.failure(&script, tiers)?;
        let how = how.unwrap_or_else(|| "it failed once, and then passed".to_owned());
        Ok(Outcome::Fail { seed, script, how })
    }
}
