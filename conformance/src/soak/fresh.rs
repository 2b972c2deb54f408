//! Calls fresh instances among timeouts, memory errors, host panics and replacements of the plugin.
//! Every well-behaved call must be answered rightly, and the process must not grow.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use seawall::{CallOptions, Engine, Error, HostResult, Limits, Plugin, Pool, Stop};
use seawall_conformance::memory::status_kib;

const PLUGIN: &str = "
import { double, explode } from 'host:soak';
class Tally { sum = 0; add(n) { this.sum += n; return this } }
let calls = 0;
export async function handle({ n, words }) {
  if (calls++ || Object.prototype.mark) throw new Error('an earlier call shows');
  Object.prototype.mark = n + 1;
  const tally = words.reduce((tally, word) => tally.add(word.replace(/a+/g, '').length), new Tally());
  return [VERSION, tally.sum + (await double(n))];
}
export const spin = () => { for (;;); };
export const leak = () => { for (const kept = []; ; ) kept.push(new Array(1e4).fill(0.5)); };
export const panic = () => explode();";

const THREADS: NonZeroUsize = NonZeroUsize::new(2).unwrap();
const ROUNDS: u64 = 10;
/// What the allocator and the plugins that are being replaced may hold at any one time.
const TOLERATED_KIB: usize = 16 << 10;

struct Host {
    engine: Engine,
    pool: Pool,
    version: AtomicU64,
}

fn load(engine: &Engine, version: u64) -> Result<Plugin> {
    Ok(engine.load("plugin.mjs", &PLUGIN.replace("VERSION", &version.to_string()))?)
}

impl Host {
    fn step(&self, random: &mut fastrand::Rng) -> Result<()> {
        let limits = Limits::default().timeout(None);
        match random.u32(..2_000) {
            0 => self.pool.replace(load(&self.engine, self.version.fetch_add(1, SeqCst) + 1)?),
            1..10 => self.misbehave(
                "spin",
                limits.timeout(Duration::from_millis(1)),
                Some(Stop::Timeout),
            )?,
            10..20 => self.misbehave("leak", limits.memory(2 << 20), Some(Stop::Memory))?,
            20..30 => self.misbehave("spin", limits.fuel(10_000), Some(Stop::Fuel))?,
            30..50 => self.misbehave("panic", limits, None)?,
            _ => {
                let n = random.u64(..1 << 40);
                let words: Vec<String> = (0..random.usize(..8))
                    .map(|_| (0..6).map(|_| random.char('a'..'d')).collect())
                    .collect();
                let expected = 2 * n + words.concat().replace('a', "").len() as u64;
                let input = serde_json::json!({ "n": n, "words": words });
                let (version, answer): (u64, u64) =
                    self.pool.call("handle", &input, &CallOptions::new().limits(limits)).result?;
                ensure!(
                    answer == expected && version <= self.version.load(SeqCst),
                    "{input} gave {answer}"
                );
            }
        }
        Ok(())
    }

    /// `None` expects a panic.
    fn misbehave(&self, export: &str, limits: Limits, expected: Option<Stop>) -> Result<()> {
        match self.pool.call::<()>(export, &(), &CallOptions::new().limits(limits)).result {
            Err(Error::Stopped { reason, .. }) if Some(reason) == expected => Ok(()),
            Err(Error::Panic(_)) if expected.is_none() => Ok(()),
            other => bail!("{export} gave {other:?}"),
        }
    }
}

/// Holds instances until the system refuses one, which must be an error and nothing worse.
fn exhaust(engine: &Engine) -> Result<()> {
    let (plugin, mut instances) = (load(engine, 0)?, Vec::new());
    let refusal = loop {
        match plugin.instantiate() {
            Ok(instance) => instances.push(instance),
            Err(error) => break error,
        }
    };
    let count = instances.len();
    drop(instances);
    ensure!(matches!(refusal, Error::System(_)), "{refusal}");
    println!("after {count} live instances, {refusal}");
    Ok(plugin.instantiate().map(drop)?)
}

pub fn check(instances: u64, seed: u64) -> Result<()> {
    let engine = Engine::builder()
        .async_function("host:soak/double", |_, n: u64| async move { Ok(2 * n) })
        .function("host:soak/explode", |_, ()| -> HostResult<()> {
            std::panic::resume_unwind(Box::new("boom"))
        })
        .build();
    let host =
        Host { pool: Pool::new(load(&engine, 0)?, THREADS), engine, version: AtomicU64::new(0) };

    let (mut random, mut sizes) = (fastrand::Rng::with_seed(seed), Vec::new());
    let steps = instances.div_ceil(ROUNDS * THREADS.get() as u64);
    for round in 1..=ROUNDS {
        thread::scope(|scope| {
            let start = |_| {
                let (mut random, host) = (random.fork(), &host);
                scope.spawn(move || (0..steps).try_for_each(|_| host.step(&mut random)))
            };
            let threads: Vec<_> = (0..THREADS.get()).map(start).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().ok().context("a thread panicked")?)
        })?;
        let (kib, mappings) =
            (status_kib("VmRSS:")?, fs::read_to_string("/proc/self/maps")?.lines().count());
        println!("round {round}: {kib} KiB resident, {mappings} mappings");
        sizes.push(kib);
    }
    let (early, late) = sizes.split_at(sizes.len() / 2);
    let [early, late] = [early, late].map(|sizes| sizes.iter().copied().max().unwrap_or(0));
    ensure!(late <= early + TOLERATED_KIB, "the process grew from {early} KiB to {late} KiB");
    exhaust(&host.engine)?;
    println!("every call was answered rightly, and memory is flat");
    Ok(())
}
