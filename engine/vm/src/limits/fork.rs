//! Keeps the limits of a script whose host function forks, and returns in the child too.

use seawall_sys::fork::Process;

use crate::context::Context;

impl Context {
    /// Runs the host's code from inside an entry.
    #[inline]
    pub fn call_host<T>(&mut self, host_code: impl FnOnce(&mut Self) -> T) -> T {
        let process = Process::current();
        let result = host_code(self);
        // The parent's watchdog is gone, and so is the CPU clock that this entry was measured by.
        if !process.is_current() && self.limits.armed.is_some() {
            self.limits.arm();
        }
        result
    }
}
