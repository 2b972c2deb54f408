//! Finds the patterns that are worth compiling to WebAssembly, and links what has been compiled.
//!
//! An isolate looks for a pattern's compiled form once it has spent about as long on the pattern as
//! linking would take. When a program's isolates have looked often enough, the JIT is asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use seawall_bytecode::profile::HotPattern;
use seawall_heap::WasmModule;
use seawall_sys::sync::Mutex;

use super::compiler::Subject;
use super::delivery::{Delivery, Runnable};
use super::{Holding, Job, Order, Waiter};
use crate::prelude::*;
use crate::values::regexp::{Pattern, Program};

/// Heat is counted in the matcher's steps, and a search adds this much besides.
const SEARCH_HEAT: u64 = 4;
const HEAT_PER_LOOK: u64 = 1500;
const LOOKS_BEFORE_COMPILING: u32 = 12;
/// So many words of a pattern cost as much to compile as one instruction of a function.
const WORDS_PER_INSTRUCTION: usize = 4;
/// About what a [`Matcher`] takes with no bytecode.
const MATCHER_BYTES: usize = 256;

/// A program's patterns that have been warm, by their bytecode.
#[derive(Default)]
pub(super) struct WarmPatterns(Mutex<FxHashMap<Arc<[u32]>, Arc<Matcher>>>);

#[derive(Default)]
struct Matcher {
    looks: AtomicU32,
    /// What is stored, or was last ordered.
    delivery: Mutex<Option<Arc<Delivery>>>,
    /// Its part of the program's memory, unless it is stored.
    held: Option<Holding>,
}

impl WarmPatterns {
    pub(super) fn add(&self, words: Vec<u32>, stored: Arc<Delivery>) {
        let matcher = Matcher { delivery: Mutex::new(Some(stored)), ..Matcher::default() };
        self.0.lock().insert(words.into(), Arc::new(matcher));
    }

    /// `None` if the store is full.
    fn find(&self, cx: &Context, words: &Arc<[u32]>) -> Option<Arc<Matcher>> {
        let (mut all, tally) = (self.0.lock(), &cx.program.account.matchers);
        if let Some(known) = all.get(words) {
            return Some(Arc::clone(known));
        } else if all.len() >= HotPattern::MAX_COUNT
            || tally.sum() >= cx.tiers.shares(&cx.heap).matcher_bytes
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
pub(super) struct Heats {
    interpreted: FxHashMap<u64, u64>,
    compiled: FxHashMap<u64, Compiled>,
    awaited: FxHashMap<u64, Waiter>,
}

struct Compiled {
    module: WasmModule,
    export: u32,
    /// The store that it was last linked into, and what the guest there knows it by.
    linked: Option<(u32, u32)>,
}

impl Heats {
    pub fn stop_waiting(&mut self) {
        self.awaited.drain().for_each(|(_, waiter)| waiter.leave_at_once());
    }
}

/// What the guest knows the program's compiled form by, or zero if it has none.
#[inline]
pub(crate) fn linked(cx: &mut Context, program: Program) -> Completion<u32> {
    let identity = program.identity(cx);
    let Some(compiled) = cx.tiers.patterns.compiled.get_mut(&identity) else { return Ok(0) };
    let store = cx.heap.store_id()?;
    if let Some((_, place)) = compiled.linked.filter(|linked| linked.0 == store) {
        return Ok(place);
    }
    let place = cx.heap.linked_matcher(&compiled.module, compiled.export)?;
    compiled.linked = Some((store, place));
    Ok(place)
}

/// Counts a search that the guest has interpreted.
#[inline]
pub(crate) fn note_search(
    cx: &mut Context,
    pattern: Pattern,
    program: Program,
    steps: u64,
) -> Completion<()> {
    let (identity, is_eager) = (program.identity(cx), cx.tiers.is_eager());
    let heats = &mut cx.tiers.patterns.interpreted;
    if heats.len() > 4 * HotPattern::MAX_COUNT {
        heats.clear();
    }
    let heat = heats.entry(identity).or_default();
    *heat = heat.saturating_add(steps).saturating_add(SEARCH_HEAT);
    if *heat < HEAT_PER_LOOK && !is_eager {
        return Ok(());
    }
    let looks = (std::mem::take(heat) / HEAT_PER_LOOK).clamp(1, LOOKS_BEFORE_COMPILING.into());
    look(cx, pattern, program, if is_eager { LOOKS_BEFORE_COMPILING } else { looks as u32 })
}

#[cold]
fn look(cx: &mut Context, pattern: Pattern, program: Program, looks: u32) -> Completion<()> {
    let is_short = pattern.source(cx).len(cx) as usize <= HotPattern::MAX_LENGTH;
    let Some(words) = program.words(cx, HotPattern::MAX_WORDS).filter(|_| is_short) else {
        return Ok(());
    };
    let Some(matcher) = cx.program.code.patterns.find(cx, &words) else { return Ok(()) };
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
    let identity = program.identity(cx);
    if matcher.looks.load(Relaxed) >= LOOKS_BEFORE_COMPILING {
        wait_for(cx, identity, words, &matcher);
    }
    let Some(delivery) = matcher.delivery.lock().clone() else { return Ok(()) };
    if let Some(Runnable::Wasm(module, export)) = delivery.runnable(cx)? {
        super::wasm::charge(cx, module.addresses(export).len())?;
        cx.tiers.patterns.compiled.insert(identity, Compiled { module, export, linked: None });
        cx.tiers.patterns.awaited.remove(&identity);
    }
    Ok(())
}

/// Waits for the pattern's compiled form if it has none, and asks the JIT unless another isolate has.
fn wait_for(cx: &mut Context, identity: u64, words: Arc<[u32]>, matcher: &Matcher) {
    super::earn(cx);
    let (account, room) = (&cx.program.account, cx.tiers.shares(&cx.heap).matcher_bytes);
    let Some(compiler) = cx.tiers.compiler().filter(|_| account.matchers.sum() < room) else {
        return;
    };
    let mut last = matcher.delivery.lock();
    let waiter = match last.as_ref().filter(|delivery| !delivery.is_cancelled()) {
        Some(delivery) => delivery.waiter().filter(|_| !delivery.is_finished()),
        None => {
            let waiter = Order::place(cx, MATCHER_BYTES, &account.matchers, room);
            let order = Arc::clone(&waiter.order);
            let delivery = Arc::clone(last.insert(Delivery::ordered(&order, 0)));
            drop(last);
            // It is as hot as a function that has been polled so often.
            order.note_demand(8);
            let size = words.len() / WORDS_PER_INSTRUCTION;
            compiler.submit(Job { subject: Subject::Pattern(words), size, order, delivery });
            Some(waiter)
        }
    };
    cx.tiers.patterns.awaited.extend(waiter.map(|waiter| (identity, waiter)));
}
