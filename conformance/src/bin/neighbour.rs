//! Times a tenant's hot loop alone, and beside tenants that do their worst to the JIT.
//!
//! Each trial has a new engine. The loop is loaded once its neighbour is at work, so its time includes
//! its wait for the compiler.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use seawall::{Engine, Plugin};

const COSTLY: &str = include_str!("../../costly.js");

const HOT_LOOP: &str = "
const mix = (hash, value) => Math.imul(hash ^ value, 16777619) ^ hash >>> 15;
export function handle(turns) {
  const table = new Int32Array(256);
  let hash = 0;
  for (let i = 0; i < turns; i++) table[i & 255] = hash = mix(hash, table[hash & 255] + i);
  return hash;
}";

/// It keeps all that it makes and keeps calling it, so that nothing it asks for is cancelled.
const HOSTILE: &str = "
const made = [];
export function handle([kinds, width, length, count]) {
  const start = Date.now();
  for (let i = 0; i < count && made.length < count * 8; i++) made.push(costly[kinds[made.length % kinds.length]](width, length));
  while (Date.now() - start < 100) {
    const f = made.shift();
    made.push(f);
    for (let x = 0; x < 3000 && (x & 63 || Date.now() - start < 100); x++) f(x);
  }
}";

#[derive(Clone, Copy)]
struct Neighbour {
    name: &'static str,
    /// Makers in `costly.js`, their width and length, and how many functions a call makes.
    input: (&'static [&'static str], u32, u32, u32),
    /// Whether each call has a new instance, so that there is priming too.
    is_fresh: bool,
}

const fn neighbour(
    name: &'static str,
    input: (&'static [&'static str], u32, u32, u32),
) -> Neighbour {
    Neighbour { name, input, is_fresh: false }
}

const NEIGHBOURS: [Neighbour; 7] = [
    neighbour("functions far over the budget", (&["branches"], 900, 5000, 1)),
    neighbour("functions near the budget", (&["branches", "shapes", "handlers"], 12, 400, 2)),
    neighbour("many live variables", (&["doubles", "breaks", "rotation", "cells"], 120, 60, 2)),
    neighbour("loops and switches", (&["nest", "loops", "dispatch", "yields"], 10, 90, 2)),
    neighbour("a flood of small functions", (&["guards", "literals"], 4, 20, 100)),
    neighbour("patterns", (&["words", "choices", "captures", "looks"], 1, 100, 10)),
    Neighbour {
        is_fresh: true,
        ..neighbour("fresh instances", (&["shapes", "words"], 12, 100, 2))
    },
];

#[derive(Parser)]
struct Options {
    /// Compile to machine code.
    #[arg(long)]
    native: bool,
    /// The iterations of the hot loop.
    #[arg(long, default_value_t = 50_000_000)]
    turns: u32,
    /// Each time is the median of so many.
    #[arg(long, default_value_t = 5)]
    trials: usize,
    /// The ratio above which it fails.
    #[arg(long, default_value_t = 2.0)]
    most: f64,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let alone = median(&options, None)?;
    println!("{:6} ms        alone", alone.as_millis());
    let mut worst = 0_f64;
    for neighbour in NEIGHBOURS {
        let time = median(&options, Some(neighbour))?;
        let ratio = time.as_secs_f64() / alone.as_secs_f64();
        println!("{:6} ms {ratio:5.2}x beside {}", time.as_millis(), neighbour.name);
        worst = worst.max(ratio);
    }
    ensure!(worst <= options.most, "the loop was {worst:.2} times as slow");
    println!("the loop was at most {worst:.2} times as slow");
    Ok(())
}

fn median(options: &Options, neighbour: Option<Neighbour>) -> Result<Duration> {
    let times = (0..options.trials.max(1)).map(|index| trial(options, neighbour, index as u32));
    let mut times = times.collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}

fn trial(options: &Options, neighbour: Option<Neighbour>, index: u32) -> Result<Duration> {
    let builder =
        Engine::builder().limits(seawall::Limits::default().timeout(Duration::from_secs(60)));
    let engine = if options.native { builder.native_jit() } else { builder }.build();
    let hostile = engine.load("hostile.mjs", &format!("{COSTLY}{HOSTILE}"))?;
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let pest = neighbour.map(|neighbour| {
            scope.spawn({
                let (hostile, is_over) = (&hostile, &is_over);
                move || pester(hostile, neighbour, is_over)
            })
        });
        // Each trial meets the neighbour at another stage.
        thread::sleep(Duration::from_millis(400) + Duration::from_millis(170) * index);
        let time = time_hot_loop(&engine, options.turns);
        is_over.store(true, Relaxed);
        pest.map(|pest| pest.join().expect("the neighbour does not panic")).transpose()?;
        time
    })
}

fn pester(plugin: &Plugin, neighbour: Neighbour, is_over: &AtomicBool) -> Result<()> {
    let mut instance = plugin.instantiate()?;
    while !is_over.load(Relaxed) {
        match instance.call::<()>("handle", &neighbour.input) {
            Ok(()) | Err(seawall::Error::Stopped { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        if neighbour.is_fresh || instance.is_spent() {
            instance = plugin.instantiate()?;
        }
    }
    Ok(())
}

fn time_hot_loop(engine: &Engine, turns: u32) -> Result<Duration> {
    let mut instance = engine.load("hot-loop.mjs", HOT_LOOP)?.instantiate()?;
    let start = Instant::now();
    instance.call::<i32>("handle", &turns)?;
    Ok(start.elapsed())
}
