//! Tiering in an isolate that runs no script, on behalf of those that start from its snapshots.

use std::sync::Arc;

use seawall_bytecode::{Label, SiteId};
use seawall_code::{Entry, Tier};
use seawall_layout::Ref;

use super::install::{self, CodeIndex, Installed};
use super::promote::{self, has_entry, may_speculate, set_budget};
use super::{Shares, UNRECORDED, draft, ensure_record, exits, record_index};
use crate::prelude::*;
use crate::values::function::Template;

/// Whether the isolate's last entry counted fuel.
pub(crate) fn is_metered(cx: &Context) -> bool {
    cx.tiers.is_metered
}

/// Has the isolate earn nothing, and ask for code as one with these shares would.
pub(crate) fn move_to_background(cx: &mut Context, shares: Shares) {
    cx.tiers.background = Some(shares);
}

/// The calls and back edges from which a function is compiled.
pub(crate) fn threshold(cx: &Context, template: Template) -> u64 {
    promote::warm_up(cx, template).into()
}

/// The calls and back edges that the donor counted in its twin of `template`.
pub(crate) fn activity(
    cx: &mut Context,
    template: Template,
    donor: &Context,
    twin: Template,
) -> u64 {
    let donor_cage = donor.heap.cage();
    if twin.tier_state(donor_cage).is_null() {
        return 0;
    } else if template.tier_state(cx.heap.cage()).is_null() {
        template.set_tier_state(cx.heap.cage_mut(), UNRECORDED);
        set_budget(cx, template, promote::warm_up(cx, template));
    }
    (i64::from(template.budget(cx.heap.cage())) - i64::from(twin.budget(donor_cage).max(0))).max(0)
        as u64
}

/// Whether isolates that make so many calls and back edges would gain from any code.
pub(crate) fn repays_linking(cx: &Context, activity: u64) -> bool {
    activity >= cx.tiers.policy.link_cost.into() || !cx.tiers.wasm_modules.is_empty()
}

/// Whether the donor linked code for a function by itself.
pub(crate) fn has_code(donor: &Context, twin: Template) -> bool {
    let cage = donor.heap.cage();
    let has_inner_entry = |record: usize| !donor.tiers.records[record].inner_entries.is_empty();
    twin.entry(cage) != 0 || record_index(cage, twin).is_some_and(has_inner_entry)
}

/// Links what the program has for a function, and says whether any of that is new.
pub(crate) fn adopt(cx: &mut Context, template: Template) -> Completion<bool> {
    let (entries, before) = (cx.program.code.entries(template.id(cx)), cx.tiers.installed.len());
    if entries.is_empty() || !promote::is_in_compiled_realm(cx, template) {
        return Ok(false);
    }
    let record = ensure_record(cx, template)?;
    if template.budget(cx.heap.cage()) == 0 {
        cx.tiers.records[record].has_feedback = false;
    }
    for entry in entries {
        // Stored speculative code that cannot be linked gives way to generic code.
        for _ in [Tier::Speculative, Tier::Generic] {
            if !has_entry(cx, record, entry) && cx.tiers.records[record].pending.is_none() {
                promote::adopt_shared(cx, record, entry)?;
            }
        }
    }
    restore_budget(cx, record);
    Ok(cx.tiers.installed.len() > before)
}

/// Takes a hot function's next step towards speculative code, and says whether there was one.
pub(crate) fn promote(cx: &mut Context, template: Template) -> Completion<bool> {
    if cx.tiers.compiler.is_none() || !promote::is_in_compiled_realm(cx, template) {
        return Ok(false);
    }
    let record = ensure_record(cx, template)?;
    let entry = template.entry(cx.heap.cage());
    let state = &cx.tiers.records[record];
    if state.pending.is_some() || state.is_abandoned || state.refused.contains(&Entry::Call) {
        return Ok(false);
    } else if entry == 0 {
        promote::advance(cx, record, Entry::Call, false)?;
    } else if cx.tiers.code(CodeIndex(entry)).code.tier == Tier::Generic
        && may_speculate(cx, record)
    {
        install::uninstall_generic(cx, record);
        cx.tiers.records[record].has_feedback = true;
    } else {
        return Ok(false);
    }
    restore_budget(cx, record);
    Ok(true)
}

/// Asks for code at one more of the places where the donor resumed a compiled function in the interpreter.
pub(crate) fn promote_resumption(
    cx: &mut Context,
    template: Template,
    donor: &Context,
    twin: Template,
) -> Completion<bool> {
    let (cage, index) = (cx.heap.cage(), twin.index(donor.heap.cage()));
    let is_compiled = cx.tiers.compiler.is_some() && template.entry(cage) != 0;
    let Some(record) = record_index(cage, template).filter(|_| is_compiled) else {
        return Ok(false);
    };
    let state = &cx.tiers.records[record];
    let resumed = donor.tiers.resumed.range((index, Label(0))..=(index, Label(u32::MAX)));
    let lacking = resumed.map(|&(_, label)| Entry::At(label)).find(|&entry| {
        !has_entry(cx, record, entry)
            && !state.refused.contains(&entry)
            && install::suspension_before(cx, template, entry).is_some()
    });
    let Some(entry) = lacking.filter(|_| state.pending.is_none() && !state.is_abandoned) else {
        return Ok(false);
    };
    promote::advance(cx, record, entry, false)?;
    restore_budget(cx, record);
    Ok(cx.tiers.records[record].pending.is_some() || has_entry(cx, record, entry))
}

/// Links the code that has arrived while there is room, and says whether any had been asked for.
pub(crate) fn receive(cx: &mut Context, memory_limit: usize) -> Completion<bool> {
    let mut was_waiting = false;
    for record in 0..cx.tiers.records.places() {
        if cx.tiers.records.get(record).is_some_and(|state| state.pending.is_some())
            && cx.heap.memory_used() < memory_limit
        {
            cx.poll()?;
            was_waiting = true;
            promote::receive(cx, record)?;
            restore_budget(cx, record);
        }
    }
    Ok(was_waiting)
}

/// Fills every link table again, replaces drafts, and discards the code that would still fail as it did
/// in the donor. Says whether anything changed.
pub(crate) fn review(cx: &mut Context, donor: &Context) -> Completion<bool> {
    let mut has_changed = false;
    for index in cx.tiers.code_indices() {
        let Installed { code, links, is_active: true, compilation, record, .. } =
            cx.tiers.code(index)
        else {
            continue;
        };
        if code.tier == Tier::Generic {
            continue;
        }
        let (code, links, record) = (Arc::clone(code), *links, *record);
        let twin = donor.tiers.installed.get(index.0 as usize - 1);
        let twin = twin.filter(|twin| Arc::ptr_eq(&twin.compilation, compilation));
        let is_cured = links.fill(cx, &code, None)?.changed;
        has_changed |= is_cured;
        cx.poll()?;
        if draft::is_installed(cx, record) && cx.tiers.records[record].pending.is_none() {
            draft::replace(cx, record)?;
            has_changed |= !draft::is_installed(cx, record);
        }

        let Some(twin) = twin.filter(|_| cx.tiers.compiler.is_some()) else { continue };
        let mut blamed: Vec<SiteId> = twin.blamed.clone();
        if !is_cured {
            let unsettled = donor.tiers.records[twin.record].exited.filter(|it| it.index == index);
            blamed.extend(unsettled.map(|exit| exit.blame).into_iter().chain(twin.last_cured));
        }
        if !blamed.is_empty() {
            exits::discard(cx, index, &blamed);
            restore_budget(cx, record);
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// Forgets the exits of the top level, so that a donor's are all its own.
pub(crate) fn forget_exits(cx: &mut Context) {
    for installed in cx.tiers.installed.iter_mut() {
        (installed.blamed, installed.last_cured) = (Vec::new(), None);
    }
    cx.tiers.records.iter_mut().for_each(|record| record.exited = None);
}

/// Leaves no trace of code in the heap, so that it can be stored.
pub(crate) fn forget_code(cx: &mut Context) -> Completion<()> {
    let templates = cx.templates_with_feedback()?;
    cx.release_dead_code();
    for index in cx.tiers.code_indices() {
        super::install::clear_resumption_site(cx, index);
    }
    let recorded = cx.tiers.records.iter().map(|record| record.template);
    for template in templates.iter().copied().chain(recorded) {
        template.set_entry(cx.heap.cage_mut(), 0, Ref::NULL);
        template.set_tier_state(cx.heap.cage_mut(), Ref::NULL);
        template.set_budget(cx.heap.cage_mut(), 0);
    }
    Ok(())
}

/// A full budget keeps each short-lived isolate from asking for code by itself. A loop that has code
/// is to enter it at once.
fn restore_budget(cx: &mut Context, record: usize) {
    let state = &cx.tiers.records[record];
    let is_awaited = !state.inner_entries.is_empty() && !has_entry(cx, record, Entry::Call);
    set_budget(
        cx,
        state.template,
        if is_awaited { 0 } else { promote::warm_up(cx, state.template) },
    );
}
