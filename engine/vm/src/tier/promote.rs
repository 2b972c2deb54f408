//! What happens when a function's budget runs out.

use std::sync::Arc;
use std::time::Duration;

use seawall_bytecode::{FunctionId, Label};
use seawall_code::{Entry, Tier};
use seawall_layout::cage;
use seawall_sys::stack;

use super::install::{self, CodeIndex};
use super::store::Compilation;
use super::{UNRECORDED, Waiter, draft, earn, ensure_record, exits, record_index, request};
use crate::interpreter::cache::Site;
use crate::prelude::*;
use crate::tier::profile::Witnesses;
use crate::values::function::Template;

/// Each inner entry is a compilation of all that follows it, so a function gets only so many.
const MAX_INNER_REQUESTS: u32 = 48;

/// How many places an isolate notes at which it resumed in the interpreter.
const MAX_NOTED_RESUMPTIONS: usize = 256;

/// A function that cannot get code looks for it less and less often.
const MAX_POLL_DOUBLINGS: u32 = 5;

/// How often a program whose code has filled its share looks for some that is unused.
const CLEARING_INTERVAL: Duration = Duration::from_millis(100);

/// A queued request gets a fresh profile after this many polls, and whenever they have doubled.
const FIRST_REFRESH_DEMAND: u32 = 8;
/// A huge function is compiled whole once it has had a call for each so many instructions.
const INSTRUCTIONS_PER_CALL: usize = 200;
/// The least that an instruction's profile and liveness take of a compilation's memory.
const BYTES_PER_INSTRUCTION: usize = 256;

/// A compilation that a function is waiting for.
pub(super) struct Pending {
    pub compilation: Arc<Compilation>,
    pub waiter: Option<Waiter>,
    /// The shapes and callees that were profiled, if it was this isolate that asked.
    pub witnesses: Option<Witnesses>,
}

impl Pending {
    fn new(compilation: Arc<Compilation>, witnesses: Option<Witnesses>) -> Self {
        Self { waiter: compilation.delivery.waiter(), compilation, witnesses }
    }
}

/// Witnesses are rooted in one heap. Without them, links are filled from the sites' caches.
impl Clone for Pending {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.compilation), None)
    }
}

/// The interpreter is about to call a function that has no compiled entry and no budget.
#[cold]
pub(crate) fn budget_spent(cx: &mut Context, template: Template) -> Completion<()> {
    let is_first_call = template.tier_state(cx.heap.cage()).is_null();
    if !is_in_compiled_realm(cx, template) {
        return Ok(());
    }
    if is_first_call {
        template.set_tier_state(cx.heap.cage_mut(), UNRECORDED);
        set_budget(cx, template, warm_up(cx, template));
        match cx.program.code.newest(template.id(cx)) {
            _ if cx.tiers.policy.is_eager => {}
            Some(compilation) if compilation.delivery.is_stored() => {}
            // Another isolate found it hot. Its code can be linked once the caches have been filled.
            Some(_) => {
                set_budget(cx, template, cx.tiers.policy.poll);
                return Ok(());
            }
            None => return Ok(()),
        }
    }
    let record = ensure_record(cx, template)?;
    exits::settle(cx, record)?;
    advance(cx, record, Entry::Call, is_first_call)
}

/// The interpreter is at a back edge with no budget. Gives the code to go on in, if there is some.
#[cold]
pub(crate) fn loop_entry(
    cx: &mut Context,
    template: Template,
    header: Label,
) -> Completion<Option<CodeIndex>> {
    if !is_in_compiled_realm(cx, template) || !has_ample_stack(cx) {
        return Ok(None);
    }
    let record = ensure_record(cx, template)?;
    exits::settle(cx, record)?;
    if inner_entry(cx, record, header).is_none() {
        // With no budget, every call and back edge comes here. One of them may soon be the function's
        // next call, or a loop that has code, and then this loop needs none of its own.
        let patience = patience(cx, template);
        let state = &mut cx.tiers.records[record];
        if state.pending.is_none() && state.searched_edges < patience {
            state.searched_edges += 1;
            if state.searched_edges == 1 {
                adopt_shared(cx, record, Entry::At(header))?;
            }
            return Ok(inner_entry(cx, record, header));
        }
        advance(cx, record, Entry::At(header), false)?;
    }
    cx.tiers.records[record].searched_edges = 0;
    Ok(inner_entry(cx, record, header))
}

/// A compiler that is behind does better to compile the call of a function that will be called again.
fn patience(cx: &Context, template: Template) -> u32 {
    const WHILE_BEHIND: u32 = 32;
    let awaits_code = template.calls(cx.heap.cage()) > 2 && template.entry(cx.heap.cage()) == 0;
    let factor = if awaits_code && draft::is_compiler_behind(cx) { WHILE_BEHIND } else { 1 };
    cx.tiers.policy.patience * factor
}

/// The code that a `Suspend`'s site leads to.
#[inline]
pub(crate) fn entry_of_site(cx: &Context, site: Site) -> Option<CodeIndex> {
    let links = cx.heap.value_at(site.offset()).as_reference().filter(|_| has_ample_stack(cx))?;
    Some(CodeIndex::of_links(cx.heap.cage(), links))
}

/// A suspended function whose site leads to no code is about to go on at `label`. Gives the code to do so in,
/// if there is some after all.
pub(crate) fn resumption_entry(
    cx: &mut Context,
    template: Template,
    label: Label,
) -> Completion<Option<CodeIndex>> {
    let cage = cx.heap.cage();
    if let budget @ 1.. = template.budget(cage) {
        if cx.tiers.resumed.len() < MAX_NOTED_RESUMPTIONS && template.entry(cage) != 0 {
            cx.tiers.resumed.insert((template.index(cage), label));
        }
        template.set_budget(cx.heap.cage_mut(), budget - 1);
        return Ok(None);
    }
    if !is_in_compiled_realm(cx, template) || !has_ample_stack(cx) {
        return Ok(None);
    }
    let record = ensure_record(cx, template)?;
    exits::settle(cx, record)?;
    advance(cx, record, Entry::At(label), false)?;
    Ok(inner_entry(cx, record, label))
}

/// Generic code has used up its budget. Says whether it is to exit, so that feedback is gathered.
pub(super) fn generic_budget_spent(cx: &mut Context, template: Template) -> bool {
    let record = record_index(cx.heap.cage(), template).filter(|&record| may_speculate(cx, record));
    let Some(record) = record else {
        template.set_budget(cx.heap.cage_mut(), i32::MAX);
        return false;
    };
    install::uninstall_generic(cx, record);
    warm_up_again(cx, record);
    true
}

/// Lets the interpreter gather feedback, for longer each time that it has proved too little.
pub(super) fn warm_up_again(cx: &mut Context, record: usize) {
    let state = &mut cx.tiers.records[record];
    state.has_feedback = true;
    let (template, discards) = (state.template, state.discards);
    // With no compiler there is nothing to learn, and other stored code may be waiting.
    let budget = if cx.tiers.compiler.is_some() {
        warm_up(cx, template) * discards.div_ceil(2).max(1)
    } else {
        0
    };
    set_budget(cx, template, budget);
}

pub(super) fn warm_up(cx: &Context, template: Template) -> u32 {
    let policy = &cx.tiers.policy;
    policy.warm_up
        + policy.warm_up_per_instruction * template.function(cx).code.len().min(1000) as u32
}

pub(super) fn set_budget(cx: &mut Context, template: Template, budget: u32) {
    template.set_budget(cx.heap.cage_mut(), budget as i32);
}

/// An inner entry that overflowed a stack would throw past its own frame's handlers.
#[inline]
fn has_ample_stack(cx: &Context) -> bool {
    const NATIVE_BYTES: usize = 48 << 10;
    const JAVASCRIPT_BYTES: u32 = 1 << 20;
    stack::pointer() > cx.native_stack_limit() + NATIVE_BYTES
        && cx.heap.word(cage::STACK_TOP) < cage::STACK_END - JAVASCRIPT_BYTES
}

/// Any other realm's functions get a budget that seldom runs out.
pub(super) fn is_in_compiled_realm(cx: &mut Context, template: Template) -> bool {
    let realm = template.realm(cx).cell();
    let is_in = cx.tiers.realm.get_or_insert_with(|| cx.heap.root_value(realm)).get() == realm;
    if !is_in {
        template.set_budget(cx.heap.cage_mut(), i32::MAX);
    }
    is_in
}

#[inline]
fn inner_entry(cx: &Context, record: usize, label: Label) -> Option<CodeIndex> {
    let entries = &cx.tiers.records[record].inner_entries;
    entries.iter().find(|(at, _)| *at == label).map(|&(_, index)| index)
}

pub(super) fn has_entry(cx: &Context, record: usize, entry: Entry) -> bool {
    match entry {
        Entry::Call => cx.tiers.records[record].template.entry(cx.heap.cage()) != 0,
        Entry::At(label) => inner_entry(cx, record, label).is_some(),
    }
}

pub(super) fn may_speculate(cx: &Context, record: usize) -> bool {
    let state = &cx.tiers.records[record];
    cx.tiers.compiler.is_some()
        && !state.is_abandoned
        && state.discards < cx.tiers.policy.max_discards
}

/// Takes the next step towards code for `entry`, and sets the budget until the step after.
pub(super) fn advance(
    cx: &mut Context,
    record: usize,
    entry: Entry,
    is_first_call: bool,
) -> Completion<()> {
    let template = cx.tiers.records[record].template;
    // Feedback that has been gathered is not wasted by going back to generic code.
    cx.tiers.records[record].has_feedback = !is_first_call;
    if !is_first_call {
        set_budget(cx, template, cx.tiers.policy.poll);
    }
    receive(cx, record)?;
    let is_replacement = entry == Entry::Call && draft::is_installed(cx, record);
    if has_entry(cx, record, entry) && !is_replacement || cx.tiers.records[record].pending.is_some()
    {
        return Ok(());
    }
    if let Entry::At(label) = entry {
        note_hot_entry(cx, template.id(cx), label);
    }
    if adopt_shared(cx, record, entry)? || (is_first_call && !cx.tiers.policy.is_eager) {
        return Ok(());
    }
    if entry == Entry::Call && is_huge_and_seldom_called(cx, template) {
        // Its loops find their own code at their first back edge.
        set_budget(cx, template, 0);
        return Ok(());
    }
    let tier =
        if may_speculate(cx, record) && !is_first_call { Tier::Speculative } else { Tier::Generic };
    match cx.tiers.compiler.clone().filter(|_| may_request(cx, record, entry)) {
        Some(compiler) => {
            cx.tiers.records[record].inner_requests += u32::from(entry != Entry::Call);
            request::submit(cx, &*compiler, record, entry, tier)?;
            receive(cx, record)
        }
        None => {
            let state = &mut cx.tiers.records[record];
            state.fruitless_polls = MAX_POLL_DOUBLINGS.min(state.fruitless_polls + 1);
            let budget = cx.tiers.policy.poll << state.fruitless_polls;
            set_budget(cx, template, budget);
            Ok(())
        }
    }
}

/// Whether the function may be asked for, and its program has room for the request and for more code.
fn may_request(cx: &mut Context, record: usize, entry: Entry) -> bool {
    let (state, shares) = (&cx.tiers.records[record], cx.tiers.shares(&cx.heap));
    if state.is_abandoned
        || state.refused.contains(&entry)
        || entry != Entry::Call && state.inner_requests >= MAX_INNER_REQUESTS
    {
        return false;
    } else if state.template.function(cx).code.len() > shares.working_bytes / BYTES_PER_INSTRUCTION
    {
        abandon(cx, record);
        return false;
    }
    earn(cx);
    let (account, now) = (&cx.program.account, cx.tiers.earned_until);
    if account.code.sum() >= shares.code_bytes && now >= cx.tiers.next_clearing {
        cx.tiers.next_clearing = now + CLEARING_INTERVAL;
        cx.program.code.drop_unused();
    }
    account.code.sum() < shares.code_bytes && account.queued.sum() < shares.queued_bytes
}

fn abandon(cx: &mut Context, record: usize) {
    cx.tiers.records[record].is_abandoned = true;
    cx.stats.abandoned += 1;
}

/// A limit has stopped the script, so what only it has asked for is cancelled.
#[cold]
pub(super) fn stop_waiting(cx: &mut Context) {
    cx.tiers.patterns.stop_waiting();
    if cx.tiers.records.iter().any(|record| record.pending.is_some()) {
        let waiters =
            cx.tiers.records.iter_mut().filter_map(|record| record.pending.take()?.waiter);
        waiters.for_each(Waiter::leave_at_once);
    }
}

fn is_huge_and_seldom_called(cx: &Context, template: Template) -> bool {
    let (function, calls) = (template.function(cx), template.calls(cx.heap.cage()) as usize);
    function.is_huge()
        && calls < function.code.len() / INSTRUCTIONS_PER_CALL
        && !cx.tiers.is_eager()
}

/// Installs the pending code if it has arrived.
pub(super) fn receive(cx: &mut Context, record: usize) -> Completion<()> {
    let state = &mut cx.tiers.records[record];
    if let Some(Pending { compilation, waiter: Some(Waiter { order, .. }), .. }) =
        state.pending.as_ref().filter(|pending| !pending.compilation.delivery.is_finished())
    {
        let (demand, compilation) = (order.note_demand(1), Arc::clone(compilation));
        earn(cx);
        let is_stale = demand >= FIRST_REFRESH_DEMAND && demand.is_power_of_two();
        return if is_stale { request::refresh(cx, record, compilation) } else { Ok(()) };
    }
    let Some(pending) = state.pending.take() else {
        return Ok(());
    };
    if pending.compilation.delivery.is_cancelled() {
        let was_inner = pending.compilation.entry != Entry::Call;
        state.inner_requests = state.inner_requests.saturating_sub(was_inner.into());
        return Ok(());
    }
    let template = state.template;
    if install::install(cx, record, &pending.compilation, pending.witnesses.as_ref())?.is_none() {
        let state = &mut cx.tiers.records[record];
        if pending.compilation.delivery.is_stored() && pending.compilation.tier == Tier::Speculative
        {
            // It has inlined a function that is not loaded. Generic code names no other.
            state.discards += 1;
            set_budget(cx, template, 0);
        } else if pending.compilation.is_refused() {
            state.refused.push(pending.compilation.entry);
            cx.stats.abandoned += 1;
        } else {
            abandon(cx, record);
        }
        return Ok(());
    }
    // Generic code counts towards speculation. An inner entry is taken only with no budget, and its
    // function's next call is to ask for code too.
    let is_counted =
        pending.compilation.tier == Tier::Generic || pending.compilation.entry == Entry::Call;
    let budget = match is_counted {
        _ if pending.compilation.is_draft => cx.tiers.policy.draft_poll,
        true => warm_up(cx, template),
        false => 0,
    };
    set_budget(cx, template, budget);
    Ok(())
}

/// Installs, or waits for, code that is stored or that another isolate has asked for.
pub(super) fn adopt_shared(cx: &mut Context, record: usize, entry: Entry) -> Completion<bool> {
    let state = &cx.tiers.records[record];
    let (template, rejects_generic) =
        (state.template, state.has_feedback && may_speculate(cx, record));
    let has_draft = draft::is_installed(cx, record);
    let is_wanted = |compilation: &Compilation| {
        let is_rejected = match compilation.tier {
            Tier::Generic => rejects_generic,
            Tier::Speculative if compilation.is_draft => has_draft,
            Tier::Speculative => compilation.delivery.is_stored() && state.discards > 0,
        };
        compilation.entry == entry
            && (compilation.is_metered || !cx.tiers.is_metered)
            && !is_rejected
    };
    if state.is_abandoned || state.refused.contains(&entry) {
        return Ok(false);
    }
    let Some(compilation) = cx.program.code.find(template.id(cx), is_wanted) else {
        return Ok(false);
    };
    cx.tiers.records[record].pending = Some(Pending::new(compilation, None));
    receive(cx, record)?;
    Ok(true)
}

fn note_hot_entry(cx: &Context, function: FunctionId, label: Label) {
    let mut profile = cx.program.profile();
    let entries = &mut profile.functions.entry(function).or_default().hot_entries;
    if let Err(position) = entries.binary_search(&label) {
        entries.insert(position, label);
    }
}
