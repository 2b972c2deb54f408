//! What one program may have the engine spend on it in the background.
//!
//! It earns time by running, and the JIT and priming spend it. Its memory outside any isolate's limit
//! is counted here too.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use seawall_sys::clock;

use crate::prelude::*;

/// What a program has before it has run.
const GRANT: Duration = Duration::from_millis(250);
const MAX_SAVINGS: Duration = Duration::from_secs(10);

pub struct Account {
    /// In microseconds. Work that has begun may overdraw it.
    balance: AtomicI64,
    /// In microseconds.
    time_run: AtomicU64,
    /// The bytes of the requests that wait for the compiler.
    pub(crate) queued: Tally,
    /// Their number.
    pub(crate) backlog: Tally,
    /// The bytes of the JIT's code, and of its tables.
    pub(crate) code: Tally,
    /// The same for patterns.
    pub(crate) matchers: Tally,
}

impl Default for Account {
    fn default() -> Self {
        let [queued, backlog, code, matchers] = Default::default();
        let (balance, time_run) = (AtomicI64::new(microseconds(GRANT)), AtomicU64::new(0));
        Self { balance, time_run, queued, backlog, code, matchers }
    }
}

fn microseconds(time: Duration) -> i64 {
    time.as_micros().min(1 << 40) as i64
}

impl Account {
    pub fn has(&self, time: Duration) -> bool {
        self.balance.load(Relaxed) > microseconds(time)
    }

    pub fn spend(&self, time: Duration) {
        self.balance.fetch_sub(microseconds(time), Relaxed);
    }

    /// About how long the program's isolates have run, in all.
    pub fn time_run(&self) -> Duration {
        Duration::from_micros(self.time_run.load(Relaxed))
    }

    fn earn(&self, time: Duration) {
        let most = microseconds(MAX_SAVINGS);
        _ = self
            .balance
            .fetch_update(Relaxed, Relaxed, |it| Some(most.min(it + microseconds(time))));
    }
}

/// The memory that the JIT may use for a program, beside its isolates' own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shares {
    /// For one compilation, while it lasts.
    pub working_bytes: usize,
    pub queued_bytes: usize,
    pub code_bytes: usize,
    pub matcher_bytes: usize,
}

impl Shares {
    const MIB: usize = 1 << 20;
    pub const UNLIMITED: Self = Self {
        working_bytes: 1024 * Self::MIB,
        queued_bytes: 256 * Self::MIB,
        code_bytes: usize::MAX,
        matcher_bytes: usize::MAX,
    };

    /// `usize::MAX` is no limit.
    pub fn beside(memory_limit: usize) -> Self {
        if memory_limit == usize::MAX {
            return Self::UNLIMITED;
        }
        let part = memory_limit.clamp(32 * Self::MIB, 128 * Self::MIB) / 32;
        let working_bytes = (memory_limit / 2).clamp(24 * Self::MIB, 96 * Self::MIB);
        Self { working_bytes, queued_bytes: 2 * part, code_bytes: 8 * part, matcher_bytes: part }
    }
}

/// A sum of [`Holding`]s.
#[derive(Clone, Default)]
pub(crate) struct Tally(Arc<AtomicUsize>);

impl Tally {
    pub fn sum(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub fn hold(&self, bytes: usize) -> Holding {
        let holding = Holding { tally: self.clone(), bytes: AtomicUsize::new(0) };
        holding.add(bytes);
        holding
    }
}

/// Bytes that count in a [`Tally`] until this is dropped.
pub(crate) struct Holding {
    tally: Tally,
    bytes: AtomicUsize,
}

impl Holding {
    pub fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.tally.0.fetch_add(bytes, Relaxed);
    }

    pub fn set(&self, bytes: usize) {
        self.tally.0.fetch_add(bytes.wrapping_sub(self.bytes.swap(bytes, Relaxed)), Relaxed);
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// Forgets the time since the isolate last earned, in which it has not run.
#[inline]
pub(crate) fn start_earning(cx: &mut Context) {
    (cx.tiers.earned_until, cx.tiers.is_earning) = (clock::coarse(), true);
}

/// Pays the program for the time that the isolate has run.
///
/// The clock is cheap, and ticks every few milliseconds. Most short calls so earn nothing, and the
/// rest a whole tick.
#[inline]
pub(crate) fn earn(cx: &mut Context) {
    let now = clock::coarse();
    if now != cx.tiers.earned_until {
        pay(cx, now);
    }
}

#[cold]
fn pay(cx: &mut Context, now: Duration) {
    let time = now.saturating_sub(std::mem::replace(&mut cx.tiers.earned_until, now));
    let (time, account) = (time.saturating_sub(cx.take_time_waited()), &cx.program.account);
    if cx.tiers.background.is_none() {
        account.time_run.fetch_add(microseconds(time) as u64, Relaxed);
        account.earn(time * cx.tiers.policy.earning_rate);
    }
    if let Some(compiler) = cx.tiers.compiler().filter(|_| account.queued.sum() > 0) {
        compiler.nudge();
    }
}
