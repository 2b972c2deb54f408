//! Internal to Seawall: the tiering policy and the compile threads.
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
const MAX_THREADS: usize = 3;

/// The environment variable that has abandoned compilations reported on standard error.
const REPORT_VARIABLE: &str = "SEAWALL_REPORT_ABANDONED";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JitOptions {
    /// Compile every function before it runs, and again as soon as it has feedback. The script waits.
    pub eager: bool,
    /// Make guards fail at random.
    pub stress_deopt: bool,
    /// Check every inferred type at run time.
    pub stress_types: bool,
}

/// Compiles for any number of isolates, on threads that start with the first request and end
/// when this is dropped.
pub struct Jit {
    options: JitOptions,
    /// `None` if no thread could be started.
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
        match self.queue.get_or_init(start_threads) {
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

/// One core is left to the script.
fn start_threads() -> Option<Arc<Queue>> {
    let queue = Arc::new(Queue::default());
    let spare_cores = thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
    let start_thread = |_: &usize| {
        let served = Arc::clone(&queue);
        let serve = move || {
            let target = Target::host();
            served.serve(|job| compile(job, &target));
        };
        thread::Builder::new()
            .name("seawall-jit".into())
            .stack_size(STACK_BYTES)
            .spawn(serve)
            .is_ok()
    };
    let started = (0..spare_cores.clamp(1, MAX_THREADS)).filter(start_thread).count();
    (started > 0).then_some(queue)
}

/// A failed assertion in the compiler abandons that one compilation, and the function is interpreted.
fn compile(job: Job, target: &Target) {
    let Some(request) = job.take_request() else { return };
    match panic::catch_unwind(AssertUnwindSafe(|| seawall_codegen::compile(&request, target))) {
        Ok(Ok(code)) => job.finish(code),
        Ok(Err(error)) => report_abandoned(&request, &error),
        Err(_) => report_abandoned(&request, &"the compiler panicked"),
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
