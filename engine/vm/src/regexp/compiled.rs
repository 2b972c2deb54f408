//! Finds the patterns that are worth compiling to WebAssembly, and links what has been compiled.
//!
//! An isolate looks for a pattern's compiled form once it has spent about as long on the pattern as
//! linking would take. When a program's isolates have looked often enough, the JIT is asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use seawall_bytecode::profile::HotPattern;
use seawall_heap::{Charge, WasmModule};
use seawall_sys::sync::{Mutex, OnceLock};

use super::pattern::{Pattern, Program};
use crate::prelude::*;
use crate::tier::{self, Holding, Order, StoredModule, Waiter};

/// Heat is counted in the matcher's steps, and a search adds this much besides.
const SEARCH_HEAT: u64 = 4;
const HEAT_PER_LOOK: u64 = 1500;
const LOOKS_BEFORE_COMPILING: u32 = 12;
/// About what a [`Matcher`] takes with no bytecode, and what Wasmtime keeps beside a module's code.
const MATCHER_BYTES: usize = 256;
const MODULE_BYTES: usize = 8 << 10;

/// A program's patterns that have been warm, by their bytecode.
#[derive(Default)]
pub struct MatcherStore(Mutex<FxHashMap<Arc<[u32]>, Arc<Matcher>>>);

#[derive(Default)]
struct Matcher {
    looks: AtomicU32,
    stored: Option<(Arc<StoredModule>, u32)>,
    compiled: OnceLock<(WasmModule, u32)>,
    /// The last time that the JIT was asked for it.
    order: Mutex<Option<Arc<Order>>>,
    /// Its part of the program's memory, unless it is stored.
    held: Option<Holding>,
}

/// Asks for one pattern's bytecode to be compiled. It may be dropped unfinished.
pub struct MatcherJob {
    pub words: Arc<[u32]>,
    pub order: Arc<Order>,
    matcher: Arc<Matcher>,
}

impl MatcherJob {
    pub fn finish(self, module: &WasmModule, export: u32) {
        let bytes = (module.bytes() + MODULE_BYTES) / module.function_count().max(1);
        self.matcher.held.iter().for_each(|held| held.add(bytes));
        self.matcher.compiled.get_or_init(|| (module.clone(), export));
    }
}

impl Drop for MatcherJob {
    fn drop(&mut self) {
        self.order.queued.set(0);
    }
}

impl MatcherStore {
    /// Adds an artifact's compiled form of this bytecode.
    pub fn add(&self, words: Vec<u32>, module: &Arc<StoredModule>, export: u32) {
        let matcher = Matcher { stored: Some((Arc::clone(module), export)), ..Matcher::default() };
        self.0.lock().insert(words.into(), Arc::new(matcher));
    }

    /// `None` if the store is full.
    fn find(&self, cx: &Context, words: &Arc<[u32]>) -> Option<Arc<Matcher>> {
        let (mut all, tally) = (self.0.lock(), &cx.program.account.matchers);
        if let Some(known) = all.get(words) {
            return Some(Arc::clone(known));
        } else if all.len() >= HotPattern::MAX_COUNT
            || tally.bytes() >= cx.tiers.shares(&cx.heap).matcher_bytes
        {
            return None;
        }
        let held = Some(tally.hold(MATCHER_BYTES + size_of_val(&words[..])));
        Some(Arc::clone(
            all.entry(Arc::clone(words))
                .or_insert(Arc::new(Matcher { held, ..Matcher::default() })),
        ))
    }
}

/// What one isolate knows of its patterns, by their identities.
#[derive(Default)]
pub(crate) struct Heats {
    interpreted: FxHashMap<u64, u64>,
    compiled: FxHashMap<u64, (WasmModule, u32)>,
    awaited: FxHashMap<u64, Waiter>,
    machine_code: Charge,
}

impl Heats {
    pub fn stop_waiting(&mut self) {
        self.awaited.drain().for_each(|(_, waiter)| waiter.leave_at_once());
    }
}

/// What the guest knows the program's compiled form by, or zero if it has none.
#[inline]
pub(super) fn linked(cx: &mut Context, program: Program) -> Completion<u32> {
    match cx.pattern_heats.compiled.get(&program.identity(cx)) {
        Some((module, export)) => Ok(cx.heap.linked_matcher(module, *export)?),
        None => Ok(0),
    }
}

/// Counts a search that the guest has interpreted.
#[inline]
pub(super) fn note_search(
    cx: &mut Context,
    pattern: Pattern,
    program: Program,
    steps: u64,
) -> Completion<()> {
    let (identity, heats) = (program.identity(cx), &mut cx.pattern_heats.interpreted);
    if heats.len() > 4 * HotPattern::MAX_COUNT {
        heats.clear();
    }
    let heat = heats.entry(identity).or_default();
    *heat = heat.saturating_add(steps).saturating_add(SEARCH_HEAT);
    if *heat < HEAT_PER_LOOK && !cx.tiers.is_eager() {
        return Ok(());
    }
    let looks = (std::mem::take(heat) / HEAT_PER_LOOK).clamp(1, LOOKS_BEFORE_COMPILING.into());
    look(
        cx,
        pattern,
        program,
        if cx.tiers.is_eager() { LOOKS_BEFORE_COMPILING } else { looks as u32 },
    )
}

#[cold]
fn look(cx: &mut Context, pattern: Pattern, program: Program, looks: u32) -> Completion<()> {
    let is_short = pattern.source(cx).len(cx) as usize <= HotPattern::MAX_LENGTH;
    let Some(words) = program.words(cx, HotPattern::MAX_WORDS).filter(|_| is_short) else {
        return Ok(());
    };
    let Some(matcher) = cx.program.matchers.find(cx, &words) else { return Ok(()) };
    let earlier_looks =
        matcher.looks.fetch_update(Relaxed, Relaxed, |it| Some(it.saturating_add(looks)));
    if earlier_looks
        .is_ok_and(|it| (it..it.saturating_add(looks)).contains(&(LOOKS_BEFORE_COMPILING - 1)))
    {
        let source: Vec<_> = pattern.source(cx).flatten(cx)?.units(cx).iter().collect();
        let hot = HotPattern {
            source,
            flags: pattern.flags(cx).to_string(),
            is_wide: program.is_wide(cx),
        };
        matcher.held.iter().for_each(|held| held.add(size_of_val(&hot.source[..])));
        cx.program.profile().hot_patterns.insert(hot);
    }
    let is_hot = matcher.looks.load(Relaxed) >= LOOKS_BEFORE_COMPILING;
    if is_hot && matcher.stored.is_none() && matcher.compiled.get().is_none() {
        wait_for(cx, program.identity(cx), words, &matcher);
    }
    let compiled = match &matcher.stored {
        Some((module, export)) => module.load(cx)?.map(|module| (module, *export)),
        None => matcher.compiled.get().cloned(),
    };
    if let Some((module, export)) = compiled {
        let (identity, heats) = (program.identity(cx), &mut cx.pattern_heats);
        let charged = heats.machine_code.bytes() + module.addresses(export).len();
        heats.machine_code.resize(&mut cx.heap, charged)?;
        heats.compiled.insert(identity, (module, export));
        heats.awaited.remove(&identity);
    }
    Ok(())
}

/// Waits for the pattern's compiled form, and asks the JIT for it unless another isolate has.
fn wait_for(cx: &mut Context, identity: u64, words: Arc<[u32]>, matcher: &Arc<Matcher>) {
    tier::earn(cx);
    let (account, room) = (&cx.program.account, cx.tiers.shares(&cx.heap).matcher_bytes);
    let Some(compiler) = cx.tiers.compiler().filter(|_| account.matchers.bytes() < room) else {
        return;
    };
    let mut last = matcher.order.lock();
    let waiter = match last.as_ref().filter(|order| !order.is_cancelled()) {
        Some(order) => Waiter::new(order),
        None => {
            let waiter = Order::place(cx, MATCHER_BYTES, &account.matchers, room);
            let order = Arc::clone(last.insert(Arc::clone(&waiter.order)));
            drop(last);
            // It is as hot as a function that has been polled so often.
            order.note_demand(8);
            compiler.submit_matcher(MatcherJob { words, order, matcher: Arc::clone(matcher) });
            waiter
        }
    };
    cx.pattern_heats.awaited.insert(identity, waiter);
}
