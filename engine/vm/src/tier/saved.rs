//! The tiers' part of a snapshot. The templates and link tables that it names are immortal there.

use rustc_hash::FxHashMap;
use seawall_layout::Ref;

use super::Record;
use super::host::{self, EntryTable};
use super::install::Installed;
use crate::copy_on_write::CopyOnWrite;
use crate::prelude::*;
use crate::slab::Slab;

#[derive(Default)]
pub(crate) struct Saved {
    entries: EntryTable,
    installed: CopyOnWrite<Slab<Installed>>,
    records: CopyOnWrite<Slab<Record>>,
    wasm_modules: CopyOnWrite<FxHashMap<u64, usize>>,
    is_metered: bool,
    realm: Option<Ref>,
}

impl Saved {
    pub(crate) fn of(cx: &Context) -> Self {
        let tiers = &cx.tiers;
        Self {
            entries: tiers.entries.clone(),
            installed: tiers.installed.clone(),
            // Its witnesses stay with the isolate that they are rooted in.
            records: tiers.records.detached(),
            wasm_modules: tiers.wasm_modules.clone(),
            is_metered: tiers.is_metered,
            realm: tiers.realm.as_ref().map(Rooted::get),
        }
    }

    pub(crate) fn restore(&self, cx: &mut Context) {
        let tiers = &mut cx.tiers;
        tiers.installed.clone_from(&self.installed);
        tiers.records.clone_from(&self.records);
        tiers.wasm_modules.clone_from(&self.wasm_modules);
        tiers.is_metered = self.is_metered;
        tiers.realm = self.realm.map(|realm| cx.heap.root_value(realm));
        host::set_entry_table(cx, self.entries.clone());
    }
}
