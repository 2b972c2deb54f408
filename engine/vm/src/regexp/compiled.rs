//! Finds the patterns that are worth compiling to WebAssembly, and links what has been compiled.
//!
//! An isolate looks for a pattern's compiled form once it has spent about as long on the pattern as
//! linking would take. When a program's isolates have looked often enough, the JIT is asked.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use seawall_bytecode::profile::HotPattern;
use seawall_heap::{Charge, WasmModule};

use super::pattern::{Pattern, Program};
use crate::prelude::*;
use crate::tier::StoredModule;

/// Heat is counted in the matcher's steps, and a search adds this much besides.
const SEARCH_HEAT: u64 = 4;
const HEAT_PER_LOOK: u64 = 1500;
const LOOKS_BEFORE_COMPILING: u32 = 12;

/// A program's patterns that have been warm, by their bytecode.
#[derive(Default)]
pub struct MatcherStore(Mutex<FxHashMap<Arc<[u32]>, Arc<Matcher>>>);

#[derive(Default)]
struct Matcher {
    looks: AtomicU32,
    stored: Option<(Arc<StoredModule>, u32)>,
    compiled: OnceLock<(WasmModule, u32)>,
}

/// Asks for one pattern's bytecode to be compiled. It may be dropped unfinished.
pub struct MatcherJob {
    pub words: Arc<[u32]>,
    matcher: Arc<Matcher>,
}

impl MatcherJob {
    pub fn finish(self, module: &WasmModule, export: u32) {
        self.matcher.compiled.get_or_init(|| (module.clone(), export));
    }
}

impl MatcherStore {
    /// Adds an artifact's compiled form of this bytecode.
    pub fn add(&self, words: Vec<u32>, module: &Arc<StoredModule>, export: u32) {
        let matcher = Matcher { stored: Some((Arc::clone(module), export)), ..Matcher::default() };
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(words.into(), Arc::new(matcher));
    }

    /// `None` if the store is full.
    fn find(&self, words: &Arc<[u32]>) -> Option<Arc<Matcher>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = all.len() < HotPattern::MAX_COUNT || all.contains_key(words);
        has_room.then(|| Arc::clone(all.entry(Arc::clone(words)).or_default()))
    }
}

/// What one isolate knows of its patterns, by their identities.
#[derive(Default)]
pub(crate) struct Heats {
    interpreted: FxHashMap<u64, u64>,
    compiled: FxHashMap<u64, (WasmModule, u32)>,
    machine_code: Charge,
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
    let Some(matcher) = cx.program.matchers.find(&words) else { return Ok(()) };
    let earlier_looks =
        matcher.looks.fetch_update(Relaxed, Relaxed, |it| Some(it.saturating_add(looks)));
    if earlier_looks
        .is_ok_and(|it| (it..it.saturating_add(looks)).contains(&(LOOKS_BEFORE_COMPILING - 1)))
    {
        let source = pattern.source(cx).flatten(cx)?.units(cx).iter().collect();
        let hot = HotPattern {
            source,
            flags: pattern.flags(cx).to_string(),
            is_wide: program.is_wide(cx),
        };
        cx.program.profile().hot_patterns.insert(hot);
        if let Some(compiler) = cx.tiers.compiler().filter(|_| matcher.stored.is_none()) {
            compiler.submit_matcher(MatcherJob { words, matcher: Arc::clone(&matcher) });
        }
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
    }
    Ok(())
}
