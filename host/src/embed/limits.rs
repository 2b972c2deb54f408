//! What a call may use, and how another thread stops it.

use std::sync::Arc;
use std::time::Duration;

use seawall_sys::sync::Mutex;
use seawall_vm::limits::{self as vm, InterruptHandle};

/// The limits of one call. The default is 5 seconds, 128 MiB, and no limit on CPU time or fuel.
///
/// Each setter takes a value, or `None` for no limit.
///
/// ```
/// # use std::time::Duration;
/// let limits = seawall::Limits::default().timeout(Duration::from_millis(50)).fuel(1_000_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limits(pub(crate) vm::Limits);

impl Default for Limits {
    fn default() -> Self {
        Self(vm::Limits::default()).timeout(Duration::from_secs(5)).memory(128 << 20)
    }
}

impl Limits {
    /// The version of the prices in `docs/fuel.md`. While it stands, a call's fuel does too.
    pub const FUEL_SCHEDULE: u32 = 1;

    /// Wall time, waiting for timers and host functions included.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self(vm::Limits { timeout: timeout.into(), ..self.0 })
    }

    /// Time spent running, synchronous host functions included.
    pub fn cpu_time(self, cpu_time: impl Into<Option<Duration>>) -> Self {
        Self(vm::Limits { cpu_time: cpu_time.into(), ..self.0 })
    }

    /// The bytes of the whole instance, including what earlier calls left in it.
    pub fn memory(self, bytes: impl Into<Option<usize>>) -> Self {
        Self(vm::Limits { memory: bytes.into(), ..self.0 })
    }

    /// Work, counted the same in every tier and on every CPU. It is counted only when limited.
    pub fn fuel(self, fuel: impl Into<Option<u64>>) -> Self {
        Self(vm::Limits { fuel: fuel.into(), ..self.0 })
    }
}

/// Stops, from any thread, the calls that were given it through [`crate::CallOptions::interrupt`].
///
/// Once triggered it stays so, and a call that starts later stops at once. Clones are the same
/// interrupt.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Mutex<Listeners>>);

#[derive(Default)]
struct Listeners {
    is_triggered: bool,
    running: Vec<Arc<InterruptHandle>>,
}

impl Interrupt {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn trigger(&self) {
        let mut listeners = self.0.lock();
        listeners.is_triggered = true;
        listeners.running.iter().for_each(|call| call.interrupt());
    }

    /// Applies to a running call until the result is dropped.
    pub(super) fn attach(&self, call: InterruptHandle) -> Attached<'_> {
        let (mut listeners, call) = (self.0.lock(), Arc::new(call));
        if listeners.is_triggered {
            call.interrupt();
        }
        listeners.running.push(Arc::clone(&call));
        Attached { interrupt: self, call }
    }
}

impl std::fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interrupt").field("is_triggered", &self.0.lock().is_triggered).finish()
    }
}

pub(super) struct Attached<'a> {
    interrupt: &'a Interrupt,
    call: Arc<InterruptHandle>,
}

impl Drop for Attached<'_> {
    fn drop(&mut self) {
        self.interrupt.0.lock().running.retain(|call| !Arc::ptr_eq(call, &self.call));
    }
}
