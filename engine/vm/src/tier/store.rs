//! The code that a program's isolates share, and the compiler that adds to it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use seawall_bytecode::FunctionId;
use seawall_code::Body;
use seawall_code::executable::Executable;
use seawall_code::{Code, Entry, Request, Tier};
use seawall_heap::WasmModule;

use super::StoredModule;
use crate::prelude::*;
use crate::regexp::MatcherJob;

/// Turns requests into code, on this thread or another.
pub trait Compiler: Send + Sync {
    fn policy(&self) -> Policy;

    /// The job is abandoned if it is dropped unfinished.
    fn submit(&self, job: Job);

    /// Without this, the guest interprets every pattern.
    fn submit_matcher(&self, _: MatcherJob) {}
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
    /// The calls and back edges that take the interpreter as long as an isolate's first link takes.
    pub link_cost: u32,
    /// Compile generic code before a function first runs.
    pub is_eager: bool,
    /// Make guards fail at random.
    pub stress_guards: bool,
    /// Check every inferred type at run time.
    pub stress_types: bool,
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
            link_cost: 0,
            is_eager: false,
            stress_guards: false,
            stress_types: false,
        }
    }
}

/// A request for code, and the place where isolates look for the answer.
pub struct Job {
    instructions: usize,
    compilation: Arc<Compilation>,
}

impl Job {
    /// The request, with the freshest profile that it has been given. It can be taken only once.
    pub fn take_request(&self) -> Option<Request> {
        self.compilation.request().take()
    }

    /// The length of the function's own bytecode.
    pub fn instructions(&self) -> usize {
        self.instructions
    }

    /// How often isolates have looked for the answer, which tells how hot the function is.
    pub fn demand(&self) -> u32 {
        self.compilation.demand.load(Relaxed)
    }

    /// Whether the program that asked is gone.
    pub fn is_orphaned(&self) -> bool {
        Arc::strong_count(&self.compilation) == 1
    }

    /// Answers with machine code.
    pub fn finish(self, code: Code) {
        self.answer(Runnable::new(&code, None), code);
    }

    /// Answers with a function of `module`.
    pub fn finish_in(self, module: &WasmModule, code: Code) {
        self.answer(Runnable::new(&code, Some(module.clone())), code);
    }

    fn answer(self, runnable: Option<Runnable>, code: Code) {
        self.compilation.runnable.get_or_init(|| runnable);
        self.compilation.code.get_or_init(|| Some(Arc::new(code)));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.compilation.code.get_or_init(|| None);
    }
}

/// Code for one entry of a function, or the promise of it.
pub(super) struct Compilation {
    pub(super) entry: Entry,
    pub(super) tier: Tier,
    pub(super) is_metered: bool,
    /// It came from an artifact, not from the JIT.
    pub(super) is_stored: bool,
    demand: AtomicU32,
    /// Present until the compiler starts on it.
    request: Mutex<Option<Request>>,
    /// `None` if it was abandoned.
    code: OnceLock<Option<Arc<Code>>>,
    /// What stored WebAssembly is in.
    module: Option<Arc<StoredModule>>,
    /// `None` if the system or wasmtime refused.
    runnable: OnceLock<Option<Runnable>>,
}

/// Code's instructions, in memory that can run.
#[derive(Clone)]
pub(super) enum Runnable {
    Machine(Arc<Executable>),
    Wasm(WasmModule, u32),
}

impl Runnable {
    fn new(code: &Code, module: Option<WasmModule>) -> Option<Self> {
        match &code.body {
            Body::Machine(bytes) => Executable::new(bytes).ok().map(Arc::new).map(Self::Machine),
            Body::Wasm { export, .. } => module.map(|module| Self::Wasm(module, *export)),
        }
    }
}

impl Compilation {
    pub(super) fn is_finished(&self) -> bool {
        self.code.get().is_some()
    }

    /// Gives the demand so far.
    pub(super) fn note_demand(&self) -> u32 {
        self.demand.fetch_add(1, Relaxed).wrapping_add(1)
    }

    pub(super) fn request(&self) -> MutexGuard<'_, Option<Request>> {
        self.request.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The code, if it is finished and can run. Stored code is mapped when it is first wanted.
    pub(super) fn runnable(&self, cx: &mut Context) -> Completion<Option<(&Arc<Code>, Runnable)>> {
        let Some(Some(code)) = self.code.get() else { return Ok(None) };
        let module = self.module.as_ref().map_or(Ok(None), |module| module.load(cx))?;
        let runnable = self.runnable.get_or_init(|| Runnable::new(code, module));
        Ok(runnable.clone().map(|runnable| (code, runnable)))
    }
}

/// All of a program's compiled code, by function.
#[derive(Default)]
pub struct CodeStore(Mutex<FxHashMap<FunctionId, Vec<Arc<Compilation>>>>);

impl CodeStore {
    /// Adds code from an artifact. It is trusted like an executable, and must be for this machine.
    pub fn add(&self, code: Arc<Code>) {
        self.add_stored(code, None);
    }

    /// Adds a function of an artifact's module. It is trusted to poll and to count fuel.
    pub fn add_in(&self, module: &Arc<StoredModule>, code: Arc<Code>) {
        self.add_stored(code, Some(Arc::clone(module)));
    }

    fn add_stored(&self, code: Arc<Code>, module: Option<Arc<StoredModule>>) {
        let compilation = Compilation {
            entry: code.entry,
            tier: code.tier,
            is_metered: code.is_metered,
            is_stored: true,
            demand: AtomicU32::new(0),
            request: Mutex::new(None),
            code: OnceLock::from(Some(Arc::clone(&code))),
            module,
            runnable: OnceLock::new(),
        };
        self.lock().entry(code.function).or_default().push(Arc::new(compilation));
    }

    pub(super) fn newest(&self, function: FunctionId) -> Option<Arc<Compilation>> {
        self.lock().get(&function)?.last().cloned()
    }

    /// The entries of a function that have finished code.
    pub(super) fn entries(&self, function: FunctionId) -> BTreeSet<Entry> {
        let all = self.lock();
        let finished = all.get(&function).into_iter().flatten().filter(|it| it.is_finished());
        finished.map(|compilation| compilation.entry).collect()
    }

    /// The best of a function's compilations that `is_wanted`: speculative first, then the newest.
    pub(super) fn find(
        &self,
        function: FunctionId,
        is_wanted: impl Fn(&Compilation) -> bool,
    ) -> Option<Arc<Compilation>> {
        let all = self.lock();
        let wanted = all.get(&function)?.iter().filter(|compilation| is_wanted(compilation));
        wanted.max_by_key(|compilation| (compilation.tier, !compilation.is_metered)).cloned()
    }

    /// Promises the answer to a request, so that other isolates do not ask for the same.
    pub(super) fn start(&self, request: Request) -> (Job, Arc<Compilation>) {
        let function = request.function;
        let instructions = request.bytecode(function).map_or(0, |function| function.code.len());
        let compilation = Arc::new(Compilation {
            entry: request.entry,
            tier: request.tier,
            is_metered: request.is_metered,
            is_stored: false,
            demand: AtomicU32::new(0),
            code: OnceLock::new(),
            module: None,
            runnable: OnceLock::new(),
            request: Mutex::new(Some(request)),
        });
        self.lock().entry(function).or_default().push(Arc::clone(&compilation));
        (Job { instructions, compilation: Arc::clone(&compilation) }, compilation)
    }

    /// Keeps other isolates from installing code that has failed.
    pub(super) fn withdraw(&self, function: FunctionId, compilation: &Arc<Compilation>) {
        if let Some(all) = self.lock().get_mut(&function) {
            all.retain(|other| !Arc::ptr_eq(other, compilation));
        }
    }

    /// A panic in another thread leaves the table whole, so poisoning is ignored.
    fn lock(&self) -> MutexGuard<'_, FxHashMap<FunctionId, Vec<Arc<Compilation>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
