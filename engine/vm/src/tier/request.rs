//! Describes a function to the compiler.

use std::collections::BTreeMap;
use std::sync::Arc;

use seawall_bytecode::profile::Profile;
use seawall_code::{Entry, Request, Tier};

use super::profile::{self, Reach, Witnesses};
use super::promote::Pending;
use super::store::Compilation;
use super::{Compiler, Order, draft, report};
use crate::prelude::*;

pub(super) fn submit(
    cx: &mut Context,
    compiler: &dyn Compiler,
    record: usize,
    entry: Entry,
    tier: Tier,
) -> Completion<()> {
    let (request, witnesses) =
        describe(cx, record, (entry, tier), draft::is_due(cx, record, entry))?;
    report::trace(format_args!("request {} {entry:?}", report::place(cx, request.function, None)));
    let room = cx.tiers.shares(&cx.heap).code_bytes;
    let waiter = Order::place(cx, request.bytes(), &cx.program.account.code, room);
    let (job, compilation) = cx.program.code.start(request, &waiter.order);
    cx.tiers.records[record].pending =
        Some(Pending { compilation, waiter: Some(waiter), witnesses });
    compiler.submit(job);
    Ok(())
}

/// Gives a request that is still queued what the interpreter has seen since it was made.
pub(super) fn refresh(
    cx: &mut Context,
    record: usize,
    compilation: Arc<Compilation>,
) -> Completion<()> {
    // A profile can grow, and a full queue is where a fresh one matters most.
    let has_room = cx.program.account.queued.sum() / 3 < cx.tiers.shares(&cx.heap).queued_bytes / 2;
    if compilation.request().is_none() || compilation.is_metered != cx.tiers.is_metered || !has_room
    {
        return Ok(());
    }
    let Compilation { entry, tier, is_draft, .. } = *compilation;
    let (fresh, witnesses) = describe(cx, record, (entry, tier), is_draft)?;
    let fresh = Request { is_draft, ..fresh };
    if let Some(queued) = compilation.request().as_mut()
        && let Some(Pending { waiter: Some(waiter), witnesses: kept, .. }) =
            &mut cx.tiers.records[record].pending
    {
        waiter.order.queued.set(fresh.bytes());
        (*queued, *kept) = (fresh, witnesses);
    }
    Ok(())
}

/// It is no draft if nothing has had to be left out.
fn describe(
    cx: &mut Context,
    record: usize,
    (entry, tier): (Entry, Tier),
    wants_draft: bool,
) -> Completion<(Request, Option<Witnesses>)> {
    let template = cx.tiers.records[record].template;
    let function = template.id(cx);
    let (profile, witnesses, is_draft) = match tier {
        Tier::Generic => (Profile::default(), None, false),
        Tier::Speculative => {
            let reach = if wants_draft { Reach::DRAFT } else { Reach::FULL };
            let profile::Collected { mut profile, witnesses, is_partial } =
                profile::collect(cx, template, reach)?;
            profile.merge(&shared_part(cx, &profile));
            (profile, Some(witnesses), wants_draft && is_partial)
        }
    };
    let ids = profile.functions.keys().chain([&function]).map(|function| function.unit);
    let units: BTreeMap<_, _> =
        ids.filter_map(|id| Some((id, Arc::clone(cx.units.find(id)?)))).collect();
    let request = Request {
        function,
        entry,
        tier,
        is_metered: cx.tiers.is_metered,
        is_draft,
        stress_guards: cx.tiers.policy.stress_guards,
        stress_types: cx.tiers.policy.stress_types,
        marks_sites: cx.tiers.policy.marks_sites,
        profile: Arc::new(profile),
        units: Arc::new(units),
    };
    Ok((request, witnesses))
}

/// What the program's profile says of the functions in `collected`, their failures included.
fn shared_part(cx: &Context, collected: &Profile) -> Profile {
    let shared = cx.program.profile();
    let functions =
        collected.functions.keys().filter_map(|id| Some((*id, shared.functions.get(id)?.clone())));
    Profile { functions: functions.collect(), ..Profile::default() }
}
