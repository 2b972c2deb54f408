//! Runs a fuzz target under libFuzzer, which owns the command line. `conformance/fuzz.sh` starts it.
//!
//! `FUZZ_TARGET` names the target. If `FUZZ_SEEDS` names a folder, the seeds are first written there.
#![no_main]

use std::cell::RefCell;
use std::path::Path;
use std::{env, fs, process};

use anyhow::{Context, Result};
use seawall_conformance::fuzz::{self, CountingAllocator, Target};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

thread_local! {
    static TARGET: RefCell<Option<Box<dyn Target>>> = const { RefCell::new(None) };
}

fn start() -> Result<()> {
    let target = fuzz::target(&env::var("FUZZ_TARGET").context("FUZZ_TARGET")?)?;
    if let Some(folder) = env::var_os("FUZZ_SEEDS") {
        for (index, seed) in target.seeds()?.iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{index}")), seed)?;
        }
    }
    fuzz::judge_time();
    TARGET.set(Some(target));
    Ok(())
}

libfuzzer_sys::fuzz_target!(
    init: {
        if let Err(error) = start() {
            eprintln!("fuzz: {error:#}");
            process::exit(2);
        }
    },
    |input: &[u8]| {
        let checked = TARGET.with_borrow_mut(|target| target.as_mut().map(|it| it.check(input)));
        if let Some(Err(fault)) = checked {
            panic!("{fault:#}");
        }
    }
);
