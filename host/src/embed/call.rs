//! One call: its options, the wait for its answer, and what it used.

use std::any::Any;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::{Duration, Instant, SystemTime};

use seawall_builtins::tasks::{self, Next};
use seawall_sys::clock;
use seawall_vm::limits::InterruptHandle;
use seawall_vm::prelude::*;
use seawall_vm::promise::JsPromise;

use super::console::{DEFAULT_BYTES_PER_CALL, Sink};
use super::engine::{Console, Level};
use super::error::{Error, Failed};
use super::host_function::{settle, state};
use super::limits::{Interrupt, Limits};
use super::mailbox::{Mailbox, Task};

/// What can differ from call to call.
#[derive(Clone, Default)]
#[must_use]
pub struct CallOptions {
    limits: Option<Limits>,
    state: Option<Arc<dyn Any + Send + Sync>>,
    console: Option<Console>,
    console_bytes: Option<usize>,
    interrupts: Vec<Interrupt>,
    repeatable: Option<(u64, SystemTime)>,
    /// For an async call, where its own future collects the host's futures to poll.
    pub(super) mailbox: Option<Arc<Mailbox>>,
}

/// A call's result, and what it used even if it failed.
#[derive(Debug)]
#[must_use]
#[non_exhaustive]
pub struct Outcome<T> {
    pub result: Result<T, Error>,
    pub usage: Usage,
}

/// What one call used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Wall time.
    pub time: Duration,
    /// `None` unless fuel had a limit.
    pub fuel: Option<u64>,
    /// The most bytes that counted against the memory limit.
    pub peak_memory: usize,
    /// The timers that were still waiting when the answer came.
    pub cancelled_timers: usize,
    /// The async host functions that were still running then.
    pub cancelled_host_calls: usize,
}

impl CallOptions {
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the engine's limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// What host functions get from [`crate::Caller::state`], such as the tenant.
    pub fn state<T: Any + Send + Sync>(self, state: Arc<T>) -> Self {
        Self { state: Some(state), ..self }
    }

    /// Replaces the engine's console.
    pub fn console(self, console: impl Fn(Level, &str) + Send + Sync + 'static) -> Self {
        Self { console: Some(Arc::new(console)), ..self }
    }

    /// How many bytes of messages the console is given in this call; 1 MiB by default. One warning
    /// stands for the rest.
    pub fn console_bytes(self, bytes: usize) -> Self {
        Self { console_bytes: Some(bytes), ..self }
    }

    /// Adds an interrupt that stops the call.
    pub fn interrupt(mut self, interrupt: &Interrupt) -> Self {
        self.interrupts.push(interrupt.clone());
        self
    }

    /// Makes the call repeatable: `Math.random` and `crypto` follow from `seed`, so they keep no
    /// secret, and `Date` and `performance` stand still at `now`.
    pub fn repeatable(self, seed: u64, now: SystemTime) -> Self {
        Self { repeatable: Some((seed, now)), ..self }
    }
}

impl std::fmt::Debug for CallOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallOptions").field("limits", &self.limits).finish_non_exhaustive()
    }
}

impl<T> Outcome<T> {
    /// Of a call that never started.
    pub(crate) fn refused(error: Error) -> Self {
        Self { result: Err(error), usage: Usage::default() }
    }
}

/// Runs `body` under a call's limits, and then cancels whatever it has left waiting.
pub(super) fn run<T>(
    cx: &mut Context,
    options: &CallOptions,
    body: impl FnOnce(&mut Context) -> Result<T, Failed>,
) -> Outcome<T> {
    let start = clock::now();
    cx.contain(|cx| measure(cx, options, start, body)).unwrap_or_else(|damage| Outcome {
        result: Err(Error::stopped(damage, Vec::new())),
        usage: Usage { time: clock::since(start), ..Usage::default() },
    })
}

fn measure<T>(
    cx: &mut Context,
    options: &CallOptions,
    start: Instant,
    body: impl FnOnce(&mut Context) -> Result<T, Failed>,
) -> Outcome<T> {
    let host = state(cx);
    (host.call_state, host.mailbox) = (options.state.clone(), options.mailbox.clone());
    let limits = options.limits.unwrap_or(host.engine.0.limits);
    let console = options.console.as_ref().or(host.engine.0.console.as_ref()).cloned();
    let console_bytes = options.console_bytes.unwrap_or(DEFAULT_BYTES_PER_CALL);
    cx.console = console.map(|console| Box::new(Sink::new(console, console_bytes)) as _);
    let since_1970 =
        |now: SystemTime| now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    cx.ambient.set_repeatable(options.repeatable.map(|(seed, now)| (seed, since_1970(now))));
    cx.heap.reset_peak_memory();
    cx.start_limits_at(&limits.0, start);

    let attached: Vec<_> = options
        .interrupts
        .iter()
        .map(|interrupt| interrupt.attach(cx.interrupt_handle()))
        .collect();
    let result = cx.enter(|cx| {
        let ready = cx.poll().and_then(|()| tasks::finalize(cx));
        let result = ready.map_err(Failed::from).and_then(|()| body(cx));
        // A type that ignores errors could have hidden a termination.
        let result = if cx.is_terminating() { Err(Failed::Thrown) } else { result };
        result.map_err(|failed| failed.into_error(cx))
    });
    drop(attached);

    cx.clear_jobs();
    cx.console = None;
    let host = state(cx);
    (host.call_state, host.mailbox) = (None, None);
    let usage = Usage {
        cancelled_host_calls: host.pending.drain().count(),
        cancelled_timers: tasks::cancel_all(cx) as usize,
        fuel: cx.fuel_used(),
        peak_memory: cx.heap.peak_memory(),
        time: clock::since(start),
    };
    Outcome { result, usage }
}

/// Runs the jobs, and if `value` is a promise or like one, also timers and host futures until it
/// settles.
pub(super) fn await_value(
    cx: &mut Context,
    value: Value,
    options: &CallOptions,
) -> Completion<Value> {
    let promise = match value.as_object() {
        Some(object) if object.has_property(cx, names::THEN)? => {
            Some(JsPromise::coerce(cx, value)?)
        }
        _ => None,
    };
    promise.iter().for_each(|promise| promise.mark_handled(cx));
    let mut futures = Vec::new();
    loop {
        crate::isolate::run_jobs(cx)?;
        match promise.map_or(Some(Ok(value)), |promise| promise.settlement(cx)) {
            Some(settlement) => return settlement.map_err(|reason| cx.throw(reason)),
            None => advance(cx, options.mailbox.is_none().then_some(&mut futures))?,
        }
    }
}

/// Takes one step towards an answer. With `futures`, the host's futures are polled here.
fn advance(cx: &mut Context, futures: Option<&mut Vec<Task>>) -> Completion<()> {
    if let Some(mailbox) = state(cx).mailbox.clone() {
        if let Some(futures) = futures {
            mailbox.poll(futures, &Waker::from(Arc::new(Script(cx.interrupt_handle()))));
        }
        let answers = mailbox.take_answers();
        if !answers.is_empty() {
            return answers
                .into_iter()
                .try_for_each(|(promise, answer)| settle(cx, promise, answer));
        }
    }
    match tasks::run_next(cx)? {
        Next::Ran => Ok(()),
        Next::Wait(duration) => cx.sleep(duration),
        Next::Idle if !state(cx).pending.is_empty() => cx.sleep(Duration::MAX),
        Next::Idle => Err(cx.terminate(Termination::Timeout)),
    }
}

/// Ends a script's sleep.
struct Script(InterruptHandle);

impl Wake for Script {
    fn wake(self: Arc<Self>) {
        self.0.wake();
    }
}
