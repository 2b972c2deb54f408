//! The compiled code that a program's isolates share.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seawall_bytecode::FunctionId;
use seawall_code::{Body, Code, Entry, Request, Tier};
use seawall_sys::sync::{Mutex, MutexGuard, OnceLock};

use super::compiler::Subject;
use super::delivery::{Delivery, Runnable};
use super::pattern::WarmPatterns;
use super::{Job, Order, StoredModule};
use crate::prelude::*;

/// About what a [`Compilation`] takes with no code.
const COMPILATION_BYTES: usize = 512;

/// Code for one entry of a function, or the promise of it.
pub(super) struct Compilation {
    pub(super) entry: Entry,
    pub(super) tier: Tier,
    pub(super) is_metered: bool,
    pub(super) is_draft: bool,
    pub(super) delivery: Arc<Delivery>,
    /// Present while it waits for the compiler.
    request: Mutex<Option<Request>>,
    /// Its links and exits. They are there before it is delivered, unless it was given up.
    pub(super) code: OnceLock<Arc<Code>>,
}

impl Compilation {
    pub(super) fn is_refused(&self) -> bool {
        self.delivery.is_finished() && self.code.get().is_none()
    }

    pub(super) fn request(&self) -> MutexGuard<'_, Option<Request>> {
        self.request.lock()
    }

    /// The code, if it is finished and can run.
    pub(super) fn runnable(&self, cx: &mut Context) -> Completion<Option<(&Arc<Code>, Runnable)>> {
        Ok(self.delivery.runnable(cx)?.and_then(|runnable| Some((self.code.get()?, runnable))))
    }
}

/// All of a program's compiled code.
#[derive(Default)]
pub struct CodeStore {
    functions: Mutex<FxHashMap<FunctionId, Vec<Arc<Compilation>>>>,
    pub(super) patterns: WarmPatterns,
}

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
        // SAFETY: the caller vouches for the code.
        self.add_stored(unsafe { Delivery::stored(&code) }, code);
    }

    /// Adds a function of an artifact's module. It is trusted to poll and to count fuel. Machine code
    /// is never run this way.
    pub fn add_in(&self, module: &Arc<StoredModule>, code: Arc<Code>) {
        if let Body::Wasm { export, .. } = code.body {
            self.add_stored(Delivery::stored_in(module, export), code);
        }
    }

    /// Adds an artifact's compiled form of a pattern's bytecode.
    pub fn add_pattern(&self, module: &Arc<StoredModule>, words: Vec<u32>, export: u32) {
        self.patterns.add(words, Delivery::stored_in(module, export));
    }

    fn add_stored(&self, delivery: Arc<Delivery>, code: Arc<Code>) {
        let compilation = Compilation {
            entry: code.entry,
            tier: code.tier,
            is_metered: code.is_metered,
            is_draft: false,
            delivery,
            request: Mutex::new(None),
            code: OnceLock::from(Arc::clone(&code)),
        };
        self.lock().entry(code.function).or_default().push(Arc::new(compilation));
    }

    pub(super) fn newest(&self, function: FunctionId) -> Option<Arc<Compilation>> {
        self.lock().get(&function)?.iter().rfind(|it| !it.delivery.is_cancelled()).cloned()
    }

    /// The entries of a function that have finished code.
    pub(super) fn entries(&self, function: FunctionId) -> BTreeSet<Entry> {
        let all = self.lock();
        let finished = all
            .get(&function)
            .into_iter()
            .flatten()
            .filter(|it| it.delivery.is_finished() && !it.delivery.is_cancelled());
        finished.map(|compilation| compilation.entry).collect()
    }

    /// The best of a function's compilations that `is_wanted`: speculative first, drafts last of those, then the newest.
    pub(super) fn find(
        &self,
        function: FunctionId,
        is_wanted: impl Fn(&Compilation) -> bool,
    ) -> Option<Arc<Compilation>> {
        let all = self.lock();
        let wanted =
            all.get(&function)?.iter().filter(|it| !it.delivery.is_cancelled() && is_wanted(it));
        wanted.max_by_key(|it| (it.tier, !it.is_draft, !it.is_metered)).cloned()
    }

    /// Promises the answer to a request, so that other isolates do not ask for the same.
    pub(super) fn start(&self, request: Request, order: &Arc<Order>) -> (Job, Arc<Compilation>) {
        let function = request.function;
        let size = request.bytecode(function).map_or(0, |function| function.code.len());
        let compilation = Arc::new(Compilation {
            entry: request.entry,
            tier: request.tier,
            is_metered: request.is_metered,
            is_draft: request.is_draft,
            delivery: Delivery::ordered(order, COMPILATION_BYTES),
            code: OnceLock::new(),
            request: Mutex::new(Some(request)),
        });
        let mut all = self.lock();
        let of_function = all.entry(function).or_default();
        of_function.retain(|earlier| !earlier.delivery.is_cancelled());
        of_function.push(Arc::clone(&compilation));
        let (subject, delivery) =
            (Subject::Function(Arc::clone(&compilation)), Arc::clone(&compilation.delivery));
        (Job { subject, size, order: Arc::clone(order), delivery }, compilation)
    }

    /// Frees the JIT's code that no isolate or snapshot has.
    pub(super) fn drop_unused(&self) {
        self.lock().retain(|_, all| {
            all.retain(|compilation| {
                compilation.delivery.is_stored() || Arc::strong_count(compilation) > 1
            });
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
        self.functions.lock()
    }
}
