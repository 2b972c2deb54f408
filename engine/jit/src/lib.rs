//! Internal to Seawall: the tiering policy and the compile threads.
#![forbid(unsafe_code)]

mod compile;
mod policy;
mod queue;

use std::sync::{Arc, OnceLock};
use std::thread;

use seawall_codegen::Target;
use seawall_vm::regexp::MatcherJob;
use seawall_vm::tier::{Compiler, Job, Policy};

use crate::queue::Queue;
use crate::queue::Work;

/// The optimizer and Cranelift recurse, and the script's own thread may have little stack left.
const STACK_BYTES: usize = 64 << 20;
const MAX_THREADS: usize = 3;

/// Waiting functions share a module up to this many bytecode instructions. None of them can run until
/// all are compiled.
const WASM_BATCH_INSTRUCTIONS: usize = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JitOptions {
    /// Compile every function before it runs, and again as soon as it has feedback. The script waits.
    pub eager: bool,
    /// Make guards fail at random.
    pub stress_deopt: bool,
    /// Check every inferred type at run time.
    pub stress_types: bool,
    /// Compile to WebAssembly, which wasmtime confines to the cage.
    pub wasm: bool,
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

    fn push(&self, work: Work) {
        match self.queue.get_or_init(|| start_threads(self.options.wasm)) {
            Some(queue) if self.options.eager => queue.push_and_wait(work),
            Some(queue) => queue.push(work),
            None => {}
        }
    }
}

impl Compiler for Jit {
    fn policy(&self) -> Policy {
        policy::for_options(self.options)
    }

    fn submit(&self, job: Job) {
        self.push(Work::Function(job));
    }

    fn submit_matcher(&self, job: MatcherJob) {
        self.push(Work::Matcher(job));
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
fn start_threads(is_wasm: bool) -> Option<Arc<Queue>> {
    let queue = Arc::new(Queue::default());
    let spare_cores = thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
    let start_thread = |_: &usize| {
        let served = Arc::clone(&queue);
        let serve = move || {
            let target = (!is_wasm).then(Target::host);
            served.serve(if is_wasm { WASM_BATCH_INSTRUCTIONS } else { 0 }, |batch| {
                compile::all(batch, target.as_ref())
            });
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
