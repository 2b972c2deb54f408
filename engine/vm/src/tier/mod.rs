//! Moves functions between the interpreter and compiled code.
//!
//! A template's budget counts down at entries and back edges. When it runs out, [`promote`] installs
//! code from the program's [`CodeStore`], or asks the [`Compiler`] for some. [`enter`] runs it,
//! [`runtime`] serves its calls, [`deoptimize`] takes its frames back, and [`exits`] decides whether
//! the code is then linked again or discarded. A hot [`pattern`] gets its code from the same store and
//! the same compiler.
//!
//! # Invariants
//!
//! - Installed code stays mapped, and keeps its index, for as long as its function's template lives.
//!   Discarding it only stops new calls from entering.
//! - Only one realm's functions are compiled, because a call between compiled functions does not
//!   switch realms.

mod account;
mod compiler;
mod delivery;
mod deoptimize;
mod draft;
mod enter;
mod exits;
mod host;
mod install;
pub mod link;
mod order;
pub(crate) mod pattern;
pub(crate) mod prime;
pub mod profile;
mod promote;
mod release;
mod report;
mod request;
mod runtime;
mod saved;
pub mod snapshot;
mod store;
mod walk;
pub(crate) mod wasm;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use seawall_bytecode::Label;
use seawall_bytecode::profile::Profile;
use seawall_code::Entry;
use seawall_heap::{Cage, Charge, Heap};
use seawall_layout::{Ref, cage};
use smallvec::SmallVec;

pub use self::account::{Account, Shares};
pub(crate) use self::account::{Holding, earn, start_earning};
pub use self::compiler::{Compiler, Job, Policy};
pub(crate) use self::enter::{call_compiled, call_in_registers, enter_at, resume_at};
use self::host::EntryTable;
pub(crate) use self::host::{finish_entry, prepare_entry};
pub(crate) use self::install::CodeIndex;
use self::install::Installed;
pub use self::order::Order;
pub(crate) use self::order::Waiter;
use self::promote::Pending;
pub(crate) use self::promote::{budget_spent, entry_of_site, loop_entry, resumption_entry};
pub(crate) use self::release::{
    is_recorded_and_transient, keep_with, release_records, unlink_dead_modules,
};
pub use self::report::{list_deopts, write_perf_map};
pub(crate) use self::saved::{Kept, Saved};
pub use self::store::CodeStore;
pub(crate) use self::walk::{
    calls_in_frame, compiled_calls, compiled_frames, has_marks, is_genuine_frame,
};
pub use self::wasm::{MAX_WASM_MODULES, StoredModule};
use crate::base::copy_on_write::CopyOnWrite;
use crate::base::slab::Slab;
use crate::prelude::*;
use crate::values::function::Template;
use crate::values::program::FunctionIndex;

/// One isolate's compiled code, and what it knows of its hot functions.
#[derive(Default)]
pub(crate) struct State {
    compiler: Option<Arc<dyn Compiler>>,
    /// The compiler's, or the default with none.
    policy: Policy,
    entries: EntryTable,
    /// Entry 1 comes first.
    installed: CopyOnWrite<Slab<Installed>>,
    records: CopyOnWrite<Slab<Record>>,
    /// The sizes of the modules that have been installed, by their ids.
    wasm_modules: CopyOnWrite<FxHashMap<u64, usize>>,
    /// The machine code of those modules, and of the compiled patterns in use.
    module_code: Charge,
    /// How many of those have no live function.
    dead_modules: usize,
    patterns: pattern::Heats,
    /// Whether code must count fuel.
    is_metered: bool,
    /// The realm of the first function that ran.
    realm: Option<Rooted<Ref>>,
    handover: enter::Handover,
    stress_random: exits::StressRandom,
    /// Where compiled functions have been resumed in the interpreter, which a primer wants to know.
    resumed: BTreeSet<(FunctionIndex, Label)>,
    /// If the statistics count the snapshot's code: for each entry, whether it is yet to be counted.
    uncounted: Option<Box<[bool]>>,
    /// By the coarse clock, the time up to which the program has been paid for this isolate's running.
    earned_until: Duration,
    /// Whether it has been entered since it was last paid in full.
    is_earning: bool,
    /// By the same clock, when it may next look for unused code to free.
    next_clearing: Duration,
    /// If it runs no script and so earns nothing: the shares of the isolates that it works for.
    background: Option<Shares>,
}

impl State {
    pub(crate) fn compiler(&self) -> Option<&dyn Compiler> {
        self.compiler.as_deref()
    }

    pub(crate) fn shares(&self, heap: &Heap) -> Shares {
        self.background.unwrap_or_else(|| Shares::beside(heap.memory_limit()))
    }

    #[inline]
    pub(crate) fn is_eager(&self) -> bool {
        self.policy.is_eager
    }
}

/// A function that is hot or has stored code.
#[derive(Clone)]
struct Record {
    template: Template,
    /// The installed code for loop headers and resumption points.
    inner_entries: SmallVec<[(Label, CodeIndex); 2]>,
    pending: Option<Pending>,
    /// Code that has exited, and is to be linked again once the interpreter has filled its caches.
    exited: Option<exits::Unsettled>,
    /// How often its speculative code has been discarded.
    discards: u32,
    /// How often the JIT has been asked for its inner entries.
    inner_requests: u32,
    /// The back edges for which a hot loop has looked for code that it could enter.
    searched_edges: u32,
    /// How often its budget has run out with no code to be had.
    fruitless_polls: u32,
    /// The interpreter has run it, so speculation is worth waiting for.
    has_feedback: bool,
    /// The entries that the JIT has given up. Others may be smaller.
    refused: Vec<Entry>,
    /// The JIT is not to be asked again.
    is_abandoned: bool,
}

/// What a template's tier state is once it has been entered, until it needs a [`Record`].
const UNRECORDED: Ref = cage::EMPTY_VALUES;

#[inline]
fn record_index(cage: Cage, template: Template) -> Option<usize> {
    let state = template.tier_state(cage);
    (!state.is_null() && state != UNRECORDED).then(|| cage.get(state, release::RECORD) as usize)
}

fn ensure_record(cx: &mut Context, template: Template) -> Completion<usize> {
    if let Some(index) = record_index(cx.heap.cage(), template) {
        return Ok(index);
    }
    let index = release::tether_record(cx, template)?;
    cx.tiers.records.insert(Record {
        template,
        inner_entries: SmallVec::new(),
        pending: None,
        exited: None,
        discards: 0,
        inner_requests: 0,
        searched_edges: 0,
        fruitless_polls: 0,
        has_feedback: true,
        refused: Vec::new(),
        is_abandoned: false,
    });
    Ok(index)
}

impl Context {
    /// Sets what compiles hot functions. With none, only the program's stored code runs natively.
    pub fn set_compiler(&mut self, compiler: Option<Arc<dyn Compiler>>) {
        self.tiers.policy =
            compiler.as_ref().map_or_else(Policy::default, |compiler| compiler.policy());
        self.tiers.compiler = compiler;
        exits::restart_stress_countdown(self);
    }

    /// Has the statistics count the code that came with the snapshot, when the runtime first enters
    /// it. What only other compiled code calls is not seen.
    pub fn count_inherited_code(&mut self) {
        let entries = self.tiers.installed.places() + 1;
        self.tiers.uncounted.get_or_insert_with(|| vec![true; entries].into());
    }

    /// Merges the feedback of the current realm into the program's profile. Calling it twice counts
    /// the same calls twice.
    pub fn save_profile(&mut self) -> Completion<()> {
        let templates = self.templates_with_feedback()?;
        let collected: Profile = profile::collect_all(self, &templates)?;
        self.program.profile().merge(&collected);
        Ok(())
    }
}
