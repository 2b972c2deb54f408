//! Internal to Seawall: the tiering policy and the compile thread.
#![forbid(unsafe_code)]

mod policy;
mod queue;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};
use std::thread;

use seawall_code::Request;
use seawall_codegen::Target;
use seawall_vm::tier::{Compiler, Job, Policy};

use crate::queue::Queue;

/// The optimizer and Cranelift recurse, and the script's own thread may have little stack left.
const STACK_BYTES: usize = 64 << 20;

/// The environment variable that has abandoned compilations reported on standard error.
const REPORT_VARIABLE: &str = "SEAWALL_REPORT_ABANDONED";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JitOptions {
    /// Compile every function before it runs, and again as soon as it has feedback. The script waits.
    pub eager: bool,
    /// Make guards fail at random.
    pub stress_deopt: bool,
}

/// Compiles for any number of isolates, on one thread that starts with the first request and ends
/// when this is dropped.
pub struct Jit {
    options: JitOptions,
    /// `None` if the thread could not be started.
    queue: OnceLock<Option<Arc<Queue>>>,
}

impl Jit {
    pub fn new(options: JitOptions) -> Arc<Self> {
        Arc::new(Self { options, queue: OnceLock::new() })
    }
}

impl Compiler for Jit {
    fn policy(&self) -> Policy {
        policy::for_options(self.options)
    }

    fn submit(&self, job: Job) {
        match self.queue.get_or_init(start_thread) {
            Some(queue) if self.options.eager => queue.push_and_wait(job),
            Some(queue) => queue.push(job),
            None => {}
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        if let Some(Some(queue)) = self.queue.get() {
            queue.close();
        }
    }
}

fn start_thread() -> Option<Arc<Queue>> {
    let queue = Arc::new(Queue::default());
    let served = Arc::clone(&queue);
    let builder = thread::Builder::new().name("seawall-jit".into()).stack_size(STACK_BYTES);
    let serve = move || {
        let target = Target::host();
        served.serve(|job| compile(job, &target));
    };
    builder.spawn(serve).ok().map(|_| queue)
}

/// A failed assertion in the compiler abandons that one compilation, and the function is interpreted.
fn compile(job: Job, target: &Target) {
    match panic::catch_unwind(AssertUnwindSafe(|| seawall_codegen::compile(job.request(), target))) {
        Ok(Ok(code)) => job.finish(code),
        Ok(Err(error)) => report_abandoned(job.request(), &error),
        Err(_) => report_abandoned(job.request(), &"the compiler panicked"),
    }
}

fn report_abandoned(request: &Request, reason: &dyn std::fmt::Display) {
    if std::env::var_os(REPORT_VARIABLE).is_some()
        && let Some(function) = request.bytecode(request.function)
    {
        let Request { function: id, entry, tier, .. } = request;
        eprintln!("abandoned {id:?} {:?} ({entry:?}, {tier:?}): {reason}", function.name);
    }
}
