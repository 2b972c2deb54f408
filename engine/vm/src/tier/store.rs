//! The code that a program's isolates share, and the compiler that adds to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seawall_bytecode::FunctionId;
use seawall_code::Body;
use seawall_code::executable::Executable;
use seawall_code::{Code, Entry, Request, Tier};
use seawall_heap::WasmModule;
use seawall_sys::sync::{Mutex, MutexGuard, OnceLock};

use super::{Holding, Order, StoredModule, Waiter};
use crate::prelude::*;
use crate::regexp::MatcherJob;

/// About what a [`Compilation`] takes with no code, and what Wasmtime keeps beside a module's.
const COMPILATION_BYTES: usize = 512;
const MODULE_BYTES: usize = 8 << 10;

/// Turns requests into code, on this thread or another.
pub trait Compiler: Send + Sync {
    fn policy(&self) -> Policy;

    /// The job is abandoned if it is dropped unfinished.
    fn submit(&self, job: Job);

    /// Without this, the guest interprets every pattern.
    fn submit_matcher(&self, _: MatcherJob) {}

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
            earning_rate: 1,
            is_eager: false,
            stress_guards: false,
            stress_types: false,
        }
    }
}

/// A request for code, and the place where isolates look for the answer.
pub struct Job {
    instructions: usize,
    order: Arc<Order>,
    compilation: Arc<Compilation>,
}

impl Job {
    /// The request, with the freshest profile that it has been given. It can be taken only once.
    pub fn take_request(&self) -> Option<Request> {
        self.compilation.request().take()
    }

    /// Returns the request of a job that is to wait longer.
    pub fn put_back(&self, request: Request) {
        *self.compilation.request() = Some(request);
    }

    /// The length of the function's own bytecode.
    pub fn instructions(&self) -> usize {
        self.instructions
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
        // Each function can keep the whole module alive, but they mostly go together.
        let bytes =
            (module.bytes() + MODULE_BYTES) / module.function_count().saturating_sub(1).max(1);
        self.answer(Runnable::wasm(&code, module.clone()), bytes, code);
    }

    fn answer(self, runnable: Option<Runnable>, runnable_bytes: usize, code: Code) {
        self.compilation
            .ordered
            .iter()
            .for_each(|(_, held)| held.add(runnable_bytes + code.bytes()));
        self.compilation.runnable.get_or_init(|| runnable);
        self.compilation.code.get_or_init(|| Some(Arc::new(code)));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.take_request();
        self.order.queued.set(0);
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
    /// Unless it is stored: how it was asked for, and its part of the program's memory.
    ordered: Option<(Arc<Order>, Holding)>,
    /// Present while it waits for the compiler.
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
    /// # Safety
    ///
    /// The code is what this engine's compiler made for this machine.
    unsafe fn machine(code: &Code) -> Option<Self> {
        let Body::Machine(bytes) = &code.body else { return None };
        Executable::new(bytes).ok().map(Arc::new).map(Self::Machine)
    }

    fn wasm(code: &Code, module: WasmModule) -> Option<Self> {
        let Body::Wasm { export, .. } = code.body else { return None };
        Some(Self::Wasm(module, export))
    }
}

impl Compilation {
    pub(super) fn is_finished(&self) -> bool {
        self.code.get().is_some()
    }

    pub(super) fn is_refused(&self) -> bool {
        self.code.get().is_some_and(Option::is_none)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.ordered.as_ref().is_some_and(|(order, _)| order.is_cancelled())
    }

    /// Keeps it from being cancelled, unless it is stored.
    pub(super) fn waiter(&self) -> Option<Waiter> {
        self.ordered.as_ref().map(|(order, _)| Waiter::new(order))
    }

    pub(super) fn request(&self) -> MutexGuard<'_, Option<Request>> {
        self.request.lock()
    }

    /// The code, if it is finished and can run. Stored code is mapped when it is first wanted.
    pub(super) fn runnable(&self, cx: &mut Context) -> Completion<Option<(&Arc<Code>, Runnable)>> {
        let Some(Some(code)) = self.code.get() else { return Ok(None) };
        let runnable = match &self.module {
            Some(module) => {
                let module = module.load(cx)?;
                self.runnable.get_or_init(|| Runnable::wasm(code, module?))
            }
            // SAFETY: a job sets this before its code, so the code is what `CodeStore::add` was given.
            None => self.runnable.get_or_init(|| unsafe { Runnable::machine(code) }),
        };
        Ok(runnable.clone().map(|runnable| (code, runnable)))
    }
}

/// All of a program's compiled code, by function.
#[derive(Default)]
pub struct CodeStore(Mutex<FxHashMap<FunctionId, Vec<Arc<Compilation>>>>);

impl CodeStore {
    /// Adds machine code from an artifact.
    ///
    /// ```compile_fail,E0133
    /// fn add(store: &seawall_vm::tier::CodeStore, code: seawall_code::Code) {
    ///     store.add(code.into());
    /// }
    /// ```
    ///
    /// # Safety
    ///
    /// It will be run unchecked. It must be what this engine's compiler made for this machine.
    pub unsafe fn add(&self, code: Arc<Code>) {
        self.add_stored(code, None);
    }

    /// Adds a function of an artifact's module. It is trusted to poll and to count fuel. Machine code
    /// is never run this way.
    pub fn add_in(&self, module: &Arc<StoredModule>, code: Arc<Code>) {
        self.add_stored(code, Some(Arc::clone(module)));
    }

    fn add_stored(&self, code: Arc<Code>, module: Option<Arc<StoredModule>>) {
        let compilation = Compilation {
            entry: code.entry,
            tier: code.tier,
            is_metered: code.is_metered,
            is_stored: true,
            ordered: None,
            request: Mutex::new(None),
            code: OnceLock::from(Some(Arc::clone(&code))),
            module,
            runnable: OnceLock::new(),
        };
        self.lock().entry(code.function).or_default().push(Arc::new(compilation));
    }

    pub(super) fn newest(&self, function: FunctionId) -> Option<Arc<Compilation>> {
        self.lock().get(&function)?.iter().rfind(|it| !it.is_cancelled()).cloned()
    }

    /// The entries of a function that have finished code.
    pub(super) fn entries(&self, function: FunctionId) -> BTreeSet<Entry> {
        let all = self.lock();
        let finished = all
            .get(&function)
            .into_iter()
            .flatten()
            .filter(|it| it.is_finished() && !it.is_cancelled());
        finished.map(|compilation| compilation.entry).collect()
    }

    /// The best of a function's compilations that `is_wanted`: speculative first, then the newest.
    pub(super) fn find(
        &self,
        function: FunctionId,
        is_wanted: impl Fn(&Compilation) -> bool,
    ) -> Option<Arc<Compilation>> {
        let all = self.lock();
        let wanted = all.get(&function)?.iter().filter(|it| !it.is_cancelled() && is_wanted(it));
        wanted.max_by_key(|compilation| (compilation.tier, !compilation.is_metered)).cloned()
    }

    /// Promises the answer to a request, so that other isolates do not ask for the same.
    pub(super) fn start(&self, request: Request, order: &Arc<Order>) -> (Job, Arc<Compilation>) {
        let function = request.function;
        let instructions = request.bytecode(function).map_or(0, |function| function.code.len());
        let compilation = Arc::new(Compilation {
            entry: request.entry,
            tier: request.tier,
            is_metered: request.is_metered,
            is_stored: false,
            ordered: Some((Arc::clone(order), order.account.code.hold(COMPILATION_BYTES))),
            code: OnceLock::new(),
            module: None,
            runnable: OnceLock::new(),
            request: Mutex::new(Some(request)),
        });
        let mut all = self.lock();
        let of_function = all.entry(function).or_default();
        of_function.retain(|earlier| !earlier.is_cancelled());
        of_function.push(Arc::clone(&compilation));
        (
            Job { instructions, order: Arc::clone(order), compilation: Arc::clone(&compilation) },
            compilation,
        )
    }

    /// Frees the JIT's code that no isolate or snapshot has.
    pub(super) fn drop_unused(&self) {
        self.lock().retain(|_, all| {
            all.retain(|compilation| compilation.is_stored || Arc::strong_count(compilation) > 1);
            !all.is_empty()
        });
    }

    /// Keeps other isolates from installing code that has failed.
    pub(super) fn withdraw(&self, function: FunctionId, compilation: &Arc<Compilation>) {
        if let Some(all) = self.lock().get_mut(&function) {
            all.retain(|other| !Arc::ptr_eq(other, compilation));
        }
    }

    pub(crate) fn knows_of(&self, function: FunctionId) -> bool {
        self.lock().contains_key(&function)
    }

    /// Drops the code of a function that no isolate has.
    pub(crate) fn forget(&self, function: FunctionId) {
        self.lock().remove(&function);
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<FunctionId, Vec<Arc<Compilation>>>> {
        self.0.lock()
    }
}
