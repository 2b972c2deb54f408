//! Limits on time, memory, fuel and the stacks, and the termination that no script can catch.
//!
//! A host calls [`Context::start_limits`] once for each job that it measures, and runs the job in
//! one or more [`Context::enter`]s, which may be on different threads.

mod containment;
mod fork;
mod watchdog;

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use seawall_heap::{Fault, Heap, native_stack};
use seawall_layout::{Ref, cage};
use seawall_sys::clock::{self, CpuClock};
use seawall_sys::thread;

use self::watchdog::{Alarm, Deadlines};
use crate::context::{Completion, Context, Thrown, take_unwinding_fault};
use crate::trace::{ActiveCall, StackFrame};

/// The native stack that is kept for what runs between two checks: a builtin, a guest call, a
/// collection, or the making of the RangeError.
const NATIVE_STACK_RESERVE: usize = 80 << 10;
/// The most native stack that one entry uses. The rest is for WebAssembly to trap in.
const MAX_NATIVE_STACK: usize = 6 << 20;

/// How often a script polls while another thread works for it.
const OFFLOAD_POLL: Duration = Duration::from_millis(2);
const OFFLOAD_STACK_BYTES: usize = 8 << 20;

/// How many frames of a terminated script are kept.
const STOPPED_CALLS: usize = 10;

/// `None` means no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Wall time, waiting included.
    pub timeout: Option<Duration>,
    pub cpu_time: Option<Duration>,
    pub memory: Option<usize>,
    pub fuel: Option<u64>,
}

/// Why a script was stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Termination {
    #[error("the time limit was reached")]
    Timeout,
    #[error("the CPU time limit was reached")]
    CpuTime,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the fuel limit was reached")]
    Fuel,
    #[error("the script was interrupted")]
    Interrupted,
    /// The console's sink failed.
    #[error("the script's output cannot be written: {0}")]
    Output(io::ErrorKind),
    /// WebAssembly trapped, or the heap is inconsistent. Nothing of the isolate can be relied on.
    #[error("the instance is damaged: {0}")]
    Damaged(String),
    /// The engine or the system failed.
    #[error("{0}")]
    Fault(String),
}

impl From<Fault> for Termination {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::OutOfMemory => Self::Memory,
            Fault::Interrupted => Self::Interrupted,
            Fault::Trap => Self::Damaged(fault.to_string()),
            Fault::Unavailable(_) => Self::Fault(fault.to_string()),
        }
    }
}

/// Stops an isolate's script from any thread.
#[derive(Clone)]
pub struct InterruptHandle(Arc<Alarm>);

impl InterruptHandle {
    /// It holds until the next [`Context::start_limits`].
    pub fn interrupt(&self) {
        self.0.ring(Termination::Interrupted);
    }

    /// Ends the current or the next [`Context::sleep`] early, and stops nothing.
    pub fn wake(&self) {
        self.0.wake();
    }
}

pub(crate) struct State {
    alarm: Arc<Alarm>,
    termination: Option<Termination>,
    /// The innermost calls when it was terminated.
    stopped_calls: Vec<ActiveCall>,
    deadline: Option<Instant>,
    cpu_time_left: Option<Duration>,
    fuel: Option<i64>,
    /// Present while the isolate is entered.
    armed: Option<Deadlines>,
    native_stack_limit: usize,
}

impl State {
    pub fn new(heap: &Heap) -> Self {
        set_fuel(heap, i64::MAX);
        Self {
            alarm: Alarm::new(heap.interrupt_handle()),
            termination: None,
            stopped_calls: Vec::new(),
            deadline: None,
            cpu_time_left: None,
            fuel: None,
            armed: None,
            native_stack_limit: native_stack_limit(),
        }
    }

    pub fn stopped_calls(&self) -> &[ActiveCall] {
        &self.stopped_calls
    }

    fn arm(&mut self) {
        let cpu = self.cpu_time_left.map(|left| {
            let clock = CpuClock::of_this_thread();
            (clock, clock.read().saturating_add(left))
        });
        let deadlines = Deadlines { wall: self.deadline, cpu };
        self.armed = Some(deadlines);
        self.alarm.arm(deadlines);
    }

    fn charge_cpu_time(&mut self, time: Duration) {
        if self.armed.is_some() && self.cpu_time_left.is_some() {
            self.disarm();
            self.cpu_time_left = self.cpu_time_left.map(|left| left.saturating_sub(time));
            self.arm();
        }
    }

    fn disarm(&mut self) {
        self.alarm.disarm();
        if let Some((clock, end)) = self.armed.take().and_then(|deadlines| deadlines.cpu) {
            self.cpu_time_left = Some(end.saturating_sub(clock.read()));
        }
    }
}

#[inline(always)]
fn fuel(heap: &Heap) -> i64 {
    heap.u64(Ref::NULL, cage::FUEL) as i64
}

#[inline(always)]
fn set_fuel(heap: &Heap, fuel: i64) {
    heap.set_u64(Ref::NULL, cage::FUEL, fuel as u64);
}

fn native_stack_limit() -> usize {
    let lowest = native_stack::bounds().start + NATIVE_STACK_RESERVE;
    lowest.max(native_stack::pointer().saturating_sub(MAX_NATIVE_STACK))
}

impl Context {
    /// Starts the clocks, fills the fuel, and forgets any earlier termination.
    pub fn start_limits(&mut self, limits: &Limits) {
        self.start_limits_at(limits, clock::now());
    }

    pub fn start_limits_at(&mut self, limits: &Limits, now: Instant) {
        take_unwinding_fault();
        let state = &mut self.limits;
        let is_entered = state.armed.is_some();
        if is_entered {
            state.disarm();
        }
        state.alarm.reset(&mut self.heap);
        state.termination = None;
        state.deadline = limits.timeout.and_then(|timeout| now.checked_add(timeout));
        state.cpu_time_left = limits.cpu_time;
        state.fuel = limits.fuel.map(|fuel| i64::try_from(fuel).unwrap_or(i64::MAX));
        set_fuel(&self.heap, state.fuel.unwrap_or(i64::MAX));
        self.heap.set_memory_limit(limits.memory);
        if is_entered {
            state.arm();
            crate::tier::prepare_entry(self);
        }
    }

    /// Runs `body` on this thread, under the limits. All script runs inside an entry.
    pub fn enter<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.limits.armed.is_some() {
            return body(self);
        }
        let result = native_stack::on_own_stack(|| {
            self.limits.native_stack_limit = native_stack_limit();
            self.limits.arm();
            crate::tier::prepare_entry(self);
            body(self)
        });
        self.limits.disarm();
        self.absorb_fault();
        result
    }

    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(Arc::clone(&self.limits.alarm))
    }

    /// Whether fuel has a limit, so that compiled code must count it.
    #[inline]
    pub fn is_metered(&self) -> bool {
        self.limits.fuel.is_some()
    }

    /// The fuel used since [`Self::start_limits`], if it has a limit.
    pub fn fuel_used(&self) -> Option<u64> {
        self.limits.fuel.map(|granted| (granted - fuel(&self.heap).max(0)) as u64)
    }

    /// Stops the script. The first reason stands.
    #[cold]
    pub fn terminate(&mut self, reason: Termination) -> Thrown {
        if self.limits.termination.is_none() {
            self.limits.termination = Some(reason);
            self.limits.stopped_calls = self.active_calls().take(STOPPED_CALLS).collect();
        }
        Thrown
    }

    /// Where the script was when it was last terminated.
    pub fn termination_frames(&self) -> Vec<StackFrame> {
        self.limits
            .stopped_calls
            .iter()
            .map(|call| self.stack_frame(call.function, call.pc, false))
            .collect()
    }

    /// Why the script was stopped, if it was.
    pub fn termination(&mut self) -> Option<Termination> {
        self.absorb_fault();
        self.limits.termination.clone()
    }

    #[inline]
    pub fn is_terminating(&mut self) -> bool {
        self.absorb_fault();
        self.limits.termination.is_some()
    }

    #[inline]
    fn absorb_fault(&mut self) {
        if let Some(fault) = take_unwinding_fault() {
            let rung = self.limits.alarm.reason().filter(|_| fault == Fault::Interrupted);
            let Thrown = self.terminate(rung.unwrap_or_else(|| fault.into()));
        }
    }

    /// Charges `units` of fuel, about one for each item that a builtin handles, and polls.
    #[inline(always)]
    pub fn work(&mut self, units: u64) -> Completion<()> {
        // Unmetered fuel starts so high that only charges for absurd sizes could spend it.
        let left = fuel(&self.heap).wrapping_sub(units.min(1 << 32) as i64);
        set_fuel(&self.heap, left);
        if left < 0 || self.heap.wants_poll() { self.poll_slowly() } else { Ok(()) }
    }

    /// Does work that an isolate does only once, and so may have been spared by its snapshot or its
    /// compiled code. It costs no fuel, so that a call always costs the same.
    pub(crate) fn unmetered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let left = fuel(&self.heap);
        set_fuel(&self.heap, i64::MAX);
        let result = work(self);
        set_fuel(&self.heap, left);
        result
    }

    /// Fails if the script is to stop. It charges nothing.
    #[inline(always)]
    pub fn poll(&mut self) -> Completion<()> {
        if self.heap.wants_poll() { self.poll_slowly() } else { Ok(()) }
    }

    /// A poll of native code may collect, which one of compiled code may not.
    #[cold]
    #[inline(never)]
    fn poll_slowly(&mut self) -> Completion<()> {
        self.check_limits()?;
        self.heap.may_collect();
        self.release_dead_code();
        Ok(())
    }

    /// The slow path of a poll, for when the poll word is zero or the fuel is negative.
    #[cold]
    #[inline(never)]
    pub fn check_limits(&mut self) -> Completion<()> {
        if fuel(&self.heap) < 0 {
            if self.is_metered() {
                return Err(self.terminate(Termination::Fuel));
            }
            set_fuel(&self.heap, i64::MAX);
        }
        if self.heap.is_interrupted() {
            let reason = self.limits.alarm.reason().unwrap_or(Termination::Interrupted);
            return Err(self.terminate(reason));
        }
        Ok(())
    }

    /// Polls, and lets frames on the JavaScript stack end at `end`, or throws the RangeError.
    #[cold]
    #[inline(never)]
    pub fn grow_stack(&mut self, end: u32) -> Completion<()> {
        self.check_limits()?;
        if self.heap.raise_stack_limit(end) { Ok(()) } else { Err(self.stack_overflow()) }
    }

    /// Throws a RangeError if the native stack is nearly used up. Every recursion calls it.
    #[inline(always)]
    pub fn check_stack(&mut self) -> Completion<()> {
        if native_stack::pointer() < self.limits.native_stack_limit {
            return Err(self.stack_overflow());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn native_stack_limit(&self) -> usize {
        self.limits.native_stack_limit
    }

    #[cold]
    #[inline(never)]
    pub fn stack_overflow(&mut self) -> Thrown {
        // Making the error may check the stack too.
        let limit = std::mem::take(&mut self.limits.native_stack_limit);
        let thrown = self.range_error("Maximum call stack size exceeded");
        self.limits.native_stack_limit = limit;
        thrown
    }

    /// Does work that cannot poll on another thread, so that a limit still stops the script on time.
    /// The work then runs to its end unheeded, so it must be trusted. The wait counts as CPU time.
    pub(crate) fn offload<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Completion<T> {
        let (sender, receiver) = mpsc::channel();
        let work = move || drop(sender.send(work()));
        if let Err(error) = thread::spawn(c"seawall-load", OFFLOAD_STACK_BYTES, work) {
            return Err(self.terminate(Termination::Fault(error.to_string())));
        }
        loop {
            match receiver.recv_timeout(OFFLOAD_POLL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => self.limits.charge_cpu_time(OFFLOAD_POLL),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.terminate(Termination::Fault("a helper thread failed".into())));
                }
            }
            self.poll()?;
        }
    }

    /// Waits, and fails at the wall deadline or on an interrupt.
    pub fn sleep(&mut self, duration: Duration) -> Completion<()> {
        self.limits.alarm.wait(duration);
        self.check_limits()
    }
}
