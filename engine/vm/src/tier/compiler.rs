//! What the VM asks of a compiler, for functions and for patterns alike.

use std::sync::Arc;

use seawall_code::{Body, Code, Request};
use seawall_heap::WasmModule;

use super::Order;
use super::delivery::{Delivery, Runnable};
use super::store::Compilation;

/// About what Wasmtime keeps beside a module's code.
const MODULE_BYTES: usize = 8 << 10;

/// Turns requests into code, on this thread or another.
pub trait Compiler: Send + Sync {
    fn policy(&self) -> Policy;

    /// The job is abandoned if it is dropped unfinished.
    fn submit(&self, job: Job);

    /// A program that has jobs waiting has earned more time. It is called every few milliseconds.
    fn nudge(&self) {}
}

/// When functions are compiled. Budgets count entries and back edges.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// The budget in which a function gathers feedback, and a further one for each instruction.
    pub warm_up: u32,
    pub warm_up_per_instruction: u32,
    /// The budget between two looks at a compilation that is under way.
    pub poll: u32,
    /// The back edges for which a hot loop waits to meet existing code, before it asks for its own.
    pub patience: u32,
    /// A function whose speculative code was discarded this often is compiled generically.
    pub max_discards: u32,
    /// With so many of its program's requests waiting, a function first gets a [draft](Request::is_draft).
    pub draft_backlog: usize,
    /// The budget of a draft, between two looks for its replacement.
    pub draft_poll: u32,
    /// The calls and back edges that take the interpreter as long as an isolate's first link takes.
    pub link_cost: u32,
    /// The background time that a program earns, as a multiple of the time that it runs.
    pub earning_rate: u32,
    /// Compile generic code before a function first runs.
    pub is_eager: bool,
    /// Make guards fail at random.
    pub stress_guards: bool,
    /// Check every inferred type at run time.
    pub stress_types: bool,
    /// See [`Request::marks_sites`].
    pub marks_sites: bool,
}

/// With no compiler, budgets only find the hot loops for a profile, and the entries of stored code.
impl Default for Policy {
    fn default() -> Self {
        Self {
            warm_up: 1000,
            warm_up_per_instruction: 0,
            poll: 1000,
            patience: 16,
            max_discards: 0,
            draft_backlog: usize::MAX,
            draft_poll: 0,
            link_cost: 0,
            earning_rate: 1,
            is_eager: false,
            stress_guards: false,
            stress_types: false,
            marks_sites: false,
        }
    }
}

/// A request for code, and the place where isolates look for the answer.
pub struct Job {
    pub(super) subject: Subject,
    pub(super) size: usize,
    pub(super) order: Arc<Order>,
    pub(super) delivery: Arc<Delivery>,
}

pub(super) enum Subject {
    Function(Arc<Compilation>),
    /// The matcher's bytecode.
    Pattern(Arc<[u32]>),
}

impl Job {
    fn compilation(&self) -> Option<&Compilation> {
        if let Subject::Function(compilation) = &self.subject { Some(compilation) } else { None }
    }

    /// A function's request, with the freshest profile that it has been given. It can be taken only once.
    pub fn take_request(&self) -> Option<Request> {
        self.compilation()?.request().take()
    }

    /// Returns the request of a job that is to wait longer.
    pub fn put_back(&self, request: Request) {
        if let Some(compilation) = self.compilation() {
            *compilation.request() = Some(request);
        }
    }

    /// The bytecode to compile, if the job is for a pattern.
    pub fn pattern(&self) -> Option<&Arc<[u32]>> {
        if let Subject::Pattern(words) = &self.subject { Some(words) } else { None }
    }

    /// The length of the function's own bytecode, or of a function that costs as much to compile.
    pub fn instructions(&self) -> usize {
        self.size
    }

    pub fn order(&self) -> &Arc<Order> {
        &self.order
    }

    /// Answers with machine code.
    ///
    /// ```compile_fail,E0133
    /// fn answer(job: seawall_vm::tier::Job, code: seawall_code::Code) {
    ///     job.finish(code);
    /// }
    /// ```
    ///
    /// # Safety
    ///
    /// It will be run unchecked. It must be what this engine's compiler made for this machine.
    pub unsafe fn finish(self, code: Code) {
        // SAFETY: the caller vouches for the code.
        let runnable = unsafe { Runnable::machine(&code) };
        let bytes = if let Some(Runnable::Machine(pages)) = &runnable { pages.bytes() } else { 0 };
        self.answer(runnable, bytes, code);
    }

    /// Answers with a function of `module`, which Wasmtime confines. Machine code is never run this way.
    pub fn finish_in(self, module: &WasmModule, code: Code) {
        let runnable = match code.body {
            Body::Wasm { export, .. } => Some(Runnable::Wasm(module.clone(), export)),
            Body::Machine(_) => None,
        };
        self.answer(runnable, share(module, module.function_count().saturating_sub(1)), code);
    }

    /// Answers for a pattern with an export of `module`.
    pub fn finish_pattern(self, module: &WasmModule, export: u32) {
        let runnable = Runnable::Wasm(module.clone(), export);
        self.delivery.deliver(Some(runnable), share(module, module.function_count()));
    }

    fn answer(self, runnable: Option<Runnable>, runnable_bytes: usize, code: Code) {
        if let Some(compilation) = self.compilation() {
            let code = compilation.code.get_or_init(|| Arc::new(code));
            self.delivery.deliver(runnable, runnable_bytes + code.bytes());
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.take_request();
        self.order.queued.set(0);
        self.order.backlog.set(0);
        self.delivery.deliver(None, 0);
    }
}

/// Each of a module's members can keep all of it alive, but they mostly go together.
fn share(module: &WasmModule, members: usize) -> usize {
    (module.bytes() + MODULE_BYTES) / members.max(1)
}
