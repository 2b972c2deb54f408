//! Stops Cranelift, and so Wasmtime, between two passes.
//!
//! Cranelift tells its thread's profiler of each pass that it starts, and this one unwinds from there.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use cranelift_codegen::timing::{Pass, Profiler, set_thread_profiler};
use seawall_optimizer::{Budget, Overrun};

struct Watcher(Budget);

impl Profiler for Watcher {
    fn start_pass(&self, _: Pass) -> Box<dyn Any> {
        if cfg!(panic = "unwind")
            && let Err(overrun) = self.0.check(0)
        {
            // Unlike a panic, this calls no hook.
            panic::resume_unwind(Box::new(overrun));
        }
        Box::new(())
    }
}

/// Runs `compile`, unless the budget is spent at the start of one of Cranelift's passes.
pub fn between_passes<T>(budget: &Budget, compile: impl FnOnce() -> T) -> Result<T, Overrun> {
    let outer = set_thread_profiler(Box::new(Watcher(budget.clone())));
    let result = panic::catch_unwind(AssertUnwindSafe(compile));
    set_thread_profiler(outer);
    result.map_err(|cause| *cause.downcast().unwrap_or_else(|other| panic::resume_unwind(other)))
}
