//! Ends an isolate whose heap has made the runtime panic, and nothing else with it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use seawall_heap::Damage;
use seawall_layout::cage;

use super::Termination;
use crate::context::{Context, take_unwinding_fault};

impl Context {
    /// Runs `body`, which is not inside an entry of this isolate. After an error, the isolate is fit
    /// only to be dropped.
    ///
    /// Compiled WebAssembly can leave anything in the cage, so all that reads it afterwards runs here.
    pub fn contain<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Result<T, Termination> {
        let run = || {
            crate::tier::start_earning(self);
            let result = body(self);
            crate::tier::finish_entry(self);
            result
        };
        panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
            take_unwinding_fault();
            self.interpreter.abandon_frames();
            self.heap.set_word(cage::COMPILED_FRAME, 0);
            self.limits.disarm();
            self.limits.stopped_calls.clear();
            self.limits.termination.insert(Termination::Damaged(describe(&*payload))).clone()
        })
    }
}

fn describe(payload: &(dyn Any + Send)) -> String {
    let message = payload
        .downcast_ref::<&str>()
        .copied()
        .or(payload.downcast_ref::<String>().map(String::as_str));
    let unexplained =
        if payload.is::<Damage>() { "its heap is inconsistent" } else { "the engine panicked" };
    message.unwrap_or(unexplained).to_owned()
}
