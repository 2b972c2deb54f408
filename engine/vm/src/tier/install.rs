//! Links code into one isolate, and takes it out of use again.

use std::sync::Arc;

use seawall_bytecode::{Instruction, SiteId};
use seawall_code::abi::EntryPoint;
use seawall_code::{Code, Entry, Tier};
use seawall_heap::Cage;
use seawall_layout::Ref;

use super::delivery::Runnable;
use super::store::Compilation;
use super::{State, enter, host, link, release, report, wasm};
use crate::prelude::*;
use crate::tier::link::LinkTable;
use crate::tier::profile::Witnesses;
use crate::values::function::Template;

/// An index into the entry table. The first item of a link table holds its code's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CodeIndex(pub(super) u32);

impl CodeIndex {
    /// Of a place in [`State::installed`].
    pub(super) fn of_place(place: usize) -> Self {
        Self(place as u32 + 1)
    }

    pub(super) fn of_links(cage: Cage, links: Ref) -> Self {
        Self(cage.get(links, link::OWNER))
    }
}

#[derive(Clone)]
pub(super) struct Installed {
    pub(super) compilation: Arc<Compilation>,
    pub(super) runnable: Runnable,
    pub(super) code: Arc<Code>,
    pub(super) template: Template,
    /// An index into [`State::records`].
    pub(super) record: usize,
    pub(super) links: LinkTable,
    /// New calls may enter it.
    pub(super) is_active: bool,
    /// The exits that linking again has cured, and those that it has not.
    pub(super) relinks: u32,
    pub(super) strikes: u32,
    /// The sites of its strikes.
    pub(super) blamed: Vec<SiteId>,
    /// The site of the last exit that linking again cured.
    pub(super) last_cured: Option<SiteId>,
}

impl State {
    pub(super) fn code_indices(&self) -> Vec<CodeIndex> {
        self.installed.entries().map(|(place, _)| CodeIndex::of_place(place)).collect()
    }

    #[inline]
    pub(super) fn code(&self, index: CodeIndex) -> &Installed {
        &self.installed[index.0 as usize - 1]
    }

    pub(super) fn code_mut(&mut self, index: CodeIndex) -> &mut Installed {
        &mut self.installed[index.0 as usize - 1]
    }
}

/// Gives `None` if the compilation was abandoned, or its code cannot run here.
pub(super) fn install(
    cx: &mut Context,
    record: usize,
    compilation: &Arc<Compilation>,
    witnesses: Option<&Witnesses>,
) -> Completion<Option<CodeIndex>> {
    let Some((code, runnable)) = compilation.runnable(cx)? else { return Ok(None) };
    let template = cx.tiers.records[record].template;
    let Some(links) = LinkTable::new(cx, code, template)? else { return Ok(None) };
    links.fill(cx, code, witnesses)?;
    let entry_point = match &runnable {
        Runnable::Machine(executable) => {
            cx.heap.charge_to(template.cell(), executable.bytes())?;
            executable.entry_point()
        }
        Runnable::Wasm(module, _) => {
            if !release::may_add_module(cx, template) || !wasm::admit(cx, module)? {
                return Ok(None);
            }
            // Machine code calls it through the runtime.
            enter::entry_zero as EntryPoint
        }
    };
    report::installed(cx, code, &runnable);
    release::keep_with(cx, template, links.cell())?;

    let place = cx.tiers.installed.insert(Installed {
        compilation: Arc::clone(compilation),
        runnable,
        code: Arc::clone(code),
        template,
        record,
        links,
        is_active: true,
        relinks: 0,
        strikes: 0,
        blamed: Vec::new(),
        last_cured: None,
    });
    let index = CodeIndex::of_place(place);
    cx.heap.set(links.cell(), link::OWNER, index.0);
    host::set_entry_point(cx, index, entry_point)?;
    match code.entry {
        Entry::Call => {
            if let draft @ 1.. = template.entry(cx.heap.cage()) {
                uninstall(cx, CodeIndex(draft));
            }
            template.set_entry(cx.heap.cage_mut(), index.0, links.cell());
        }
        Entry::At(label) => {
            cx.tiers.records[record].inner_entries.push((label, index));
            template.feedback(cx)?;
            if let Some(site) = resumption_site(cx, template, code.entry) {
                cx.heap.store_value_at(site, Value::cell(links.cell()));
            }
        }
    }
    count(cx, index);
    Ok(Some(index))
}

/// The `Suspend` after which an entry goes on.
pub(super) fn suspension_before(
    cx: &Context,
    template: Template,
    entry: Entry,
) -> Option<Instruction> {
    let Entry::At(label) = entry else { return None };
    let before = template.function(cx).code.get(label.index().checked_sub(1)?);
    before.copied().filter(|it| matches!(it, Instruction::Suspend { .. }))
}

/// The offset of that instruction's site.
fn resumption_site(cx: &Context, template: Template, entry: Entry) -> Option<u32> {
    let Instruction::Suspend { site, .. } = suspension_before(cx, template, entry)? else {
        return None;
    };
    template.existing_feedback(cx.heap.cage())?;
    Some(template.sites(cx.heap.cage()) + 8 * site.0)
}

/// Keeps suspended functions from going on in this code.
pub(super) fn clear_resumption_site(cx: &mut Context, index: CodeIndex) {
    let Installed { template, code, links, .. } = cx.tiers.code(index);
    if let Some(site) = resumption_site(cx, *template, code.entry)
        && cx.heap.value_at(site) == Value::cell(links.cell())
    {
        cx.heap.set_value_at(site, Value::from_bits(0));
    }
}

pub(super) fn count(cx: &mut Context, index: CodeIndex) {
    let is_stored = cx.tiers.code(index).compilation.delivery.is_stored();
    *if is_stored { &mut cx.stats.precompiled } else { &mut cx.stats.compiled } += 1;
}

/// Frames that are running the code go on.
pub(super) fn uninstall(cx: &mut Context, index: CodeIndex) {
    let installed = cx.tiers.code_mut(index);
    installed.is_active = false;
    let (template, record) = (installed.template, installed.record);
    if template.entry(cx.heap.cage()) == index.0 {
        template.set_entry(cx.heap.cage_mut(), 0, Ref::NULL);
    }
    clear_resumption_site(cx, index);
    cx.tiers.records[record].inner_entries.retain(|(_, entry)| *entry != index);
}

/// Takes a function's generic code out of use, so that the interpreter gathers feedback.
pub(super) fn uninstall_generic(cx: &mut Context, record: usize) {
    let record = &cx.tiers.records[record];
    let call_entry =
        Some(CodeIndex(record.template.entry(cx.heap.cage()))).filter(|index| index.0 != 0);
    for index in record.inner_entries.clone().into_iter().map(|(_, index)| index).chain(call_entry)
    {
        if cx.tiers.code(index).code.tier == Tier::Generic {
            uninstall(cx, index);
        }
    }
}

#[cold]
pub(super) fn uninstall_unmetered(cx: &mut Context) {
    for index in cx.tiers.code_indices() {
        let Installed { code, template, is_active, .. } = cx.tiers.code(index);
        if *is_active && !code.is_metered {
            template.set_budget(cx.heap.cage_mut(), 0);
            uninstall(cx, index);
        }
    }
    for record in cx.tiers.records.iter_mut() {
        record.pending = None;
    }
}
