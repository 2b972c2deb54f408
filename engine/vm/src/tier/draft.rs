//! Drafts: code with little inlining, which takes a fraction of the time to compile.
//!
//! While the compiler is behind, more functions leave the interpreter if each first gets a draft. One
//! that stays hot is replaced once the compiler has caught up.

use seawall_code::Entry;

use super::install::CodeIndex;
use super::promote;
use crate::prelude::*;

/// Whether a function's next code is to be a draft. A loop that is entered could not leave one.
pub(super) fn is_due(cx: &Context, record: usize, entry: Entry) -> bool {
    entry == Entry::Call
        && !is_installed(cx, record)
        && !runs_long(cx, record)
        && cx.tiers.background.is_none()
        && is_compiler_behind(cx)
}

/// Inner entries need a budget that has run out, at which a draft would exit in every call.
fn runs_long(cx: &Context, record: usize) -> bool {
    cx.tiers.records[record].inner_requests > 0
}

pub(super) fn is_compiler_behind(cx: &Context) -> bool {
    cx.program.account.backlog.sum() >= cx.tiers.policy.draft_backlog
}

pub(super) fn is_installed(cx: &Context, record: usize) -> bool {
    let entry = cx.tiers.records[record].template.entry(cx.heap.cage());
    entry != 0 && cx.tiers.code(CodeIndex(entry)).compilation.is_draft
}

/// Takes the next step towards replacing a function's draft, which has used up its budget.
pub(super) fn replace(cx: &mut Context, record: usize) -> Completion<()> {
    if !is_installed(cx, record) {
        return Ok(());
    }
    let has_caught_up = cx.program.account.backlog.sum() <= cx.tiers.policy.draft_backlog;
    if (has_caught_up || runs_long(cx, record)) && promote::may_speculate(cx, record) {
        promote::advance(cx, record, Entry::Call, false)?;
    } else {
        promote::receive(cx, record)?;
    }
    let state = &cx.tiers.records[record];
    let budget = if state.inner_entries.is_empty() { cx.tiers.policy.draft_poll } else { 0 };
    promote::set_budget(cx, state.template, budget);
    Ok(())
}
