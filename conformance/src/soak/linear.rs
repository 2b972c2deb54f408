//! Calls each export of `linear.mjs` with two sizes. Its time must not grow much faster than they do.

use std::fs;

use anyhow::{Context, Result, ensure};
use seawall::{Engine, Handle, Limits, Plugin};

use crate::exports;

const PLUGIN: &str = include_str!("../../linear.mjs");
const SCALE: u32 = 16;
/// Caches and logarithms take more than the scale. A square would take 256 times as long.
const TOLERATED_RATIO: f64 = 80.0;
/// A shorter time is counted as this, since the clock moves in steps.
const LEAST_NANOSECONDS: f64 = 2e6;
const TRIES: usize = 3;

pub fn check(filter: &str) -> Result<()> {
    let limits = Limits::default().timeout(None).memory(1 << 30);
    let engine = Engine::builder().jit(false).limits(limits).console(|_, _| {}).build();
    let (plugin, mut failures) = (engine.load("linear.mjs", PLUGIN)?, Vec::new());
    for export in exports(PLUGIN).filter(|export| export.contains(filter)) {
        let mut ratio = f64::INFINITY;
        for _ in 0..TRIES {
            if ratio > TOLERATED_RATIO {
                let small = nanoseconds(&plugin, export, 1)?.max(LEAST_NANOSECONDS);
                ratio = ratio.min(nanoseconds(&plugin, export, SCALE)? / small);
            }
        }
        println!("{export}: {SCALE} times the work takes {ratio:.0} times as long");
        failures.extend((ratio > TOLERATED_RATIO).then_some(export));
    }
    ensure!(failures.is_empty(), "time grows faster than the work in {}", failures.join(", "));
    Ok(())
}

/// The CPU time of one call.
fn nanoseconds(plugin: &Plugin, export: &str, scale: u32) -> Result<f64> {
    let read = || {
        // Yielding brings the kernel's count up to date.
        std::thread::yield_now();
        let counts = fs::read_to_string("/proc/thread-self/schedstat")?;
        Ok::<f64, anyhow::Error>(counts.split(' ').next().unwrap_or_default().parse()?)
    };
    let (mut instance, start) = (plugin.instantiate()?, read()?);
    instance.call::<Handle>(export, &scale).with_context(|| format!("{export}({scale})"))?;
    Ok(read()? - start)
}
