//! Frees the code that has no file, such as that of `eval`, once nothing can reach it.
//!
//! Such a unit is *transient*, and has an *anchor*: a cell that its templates, the stacks of errors and
//! the compiled code that has inlined it all refer to. The unit is tethered to that cell, as the tiers'
//! record of a function is to its template.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use seawall_bytecode::{Goal, Unit};
use seawall_heap::damaged;

use super::DYNAMIC_NAME;
use super::lease::Lease;
use super::units::Mortality;
use crate::prelude::*;
use crate::tier;

/// What stack traces call a script that the host evaluates in an instance.
pub const EVALUATED_NAME: &str = "<eval>";

/// What a tether's name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Tethered {
    Unit(u32),
    Record(u32),
}

impl Tethered {
    pub fn name(self) -> u64 {
        match self {
            Self::Unit(index) => u64::from(index) << 1,
            Self::Record(index) => u64::from(index) << 1 | 1,
        }
    }

    fn named(name: u64) -> Self {
        let index = (name >> 1) as u32;
        if name & 1 == 0 { Self::Unit(index) } else { Self::Record(index) }
    }
}

/// A file's unit stays, since a profile is taken of it when the script has ended.
pub(super) fn has_no_file(unit: &Unit) -> bool {
    unit.goal == Goal::Repl || [DYNAMIC_NAME, EVALUATED_NAME].contains(&unit.name.as_str())
}

/// The memory that a unit takes outside the cage.
pub(super) fn approximate_size(unit: &Unit) -> usize {
    /// Its entries in the isolate's and the program's tables.
    const LISTING_BYTES: usize = 256;
    LISTING_BYTES + unit.source.len() + unit.size()
}

impl Context {
    /// Finds or adds a unit, and gives its keeper. `None` means that its bytecode is damaged.
    pub(super) fn add_unit(&mut self, unit: &Arc<Unit>) -> Completion<Option<Value>> {
        self.release_dead_code();
        tier::unlink_dead_modules(self);
        if let Some(index) = self.interpreter.units.namesake(unit) {
            return Ok(Some(self.unit_keeper(index)));
        } else if !has_no_file(unit) || self.program.unit(unit.id).is_some() {
            return Ok(self.interpreter.units.add(unit, None).map(Value::uint32));
        }
        let anchor = self.heap.new_fixed_values(1, Value::UNDEFINED)?;
        let mortality = Mortality { anchor, _lease: Arc::new(Lease::new(&self.program, unit)) };
        let Some(index) = self.interpreter.units.add(unit, Some(mortality)) else {
            return Ok(None);
        };
        self.heap.set_item(anchor, 0, Value::uint32(index));
        self.heap.tether(anchor, Tethered::Unit(index).name());
        self.heap.charge_to(anchor, approximate_size(unit))?;
        Ok(Some(Value::cell(anchor)))
    }

    /// What the heap holds in place of a live unit's index. It keeps the unit alive.
    pub(crate) fn unit_keeper(&self, index: u32) -> Value {
        self.interpreter.units.anchor(index).map_or(Value::uint32(index), Value::cell)
    }

    /// The index of the unit that a [`Self::unit_keeper`] stands for.
    #[inline]
    pub(crate) fn kept_unit(&self, keeper: Value) -> u32 {
        keeper.as_reference().map_or(keeper, |anchor| self.heap.item(anchor, 0)).payload()
    }

    /// Frees what collections have found dead. It allocates no cell, and so never collects. Until it
    /// has run, the tables of units and of code may name cells that are gone.
    #[inline(always)]
    pub(crate) fn release_dead_code(&mut self) {
        if self.heap.has_severed() {
            self.release_severed();
        }
    }

    #[cold]
    #[inline(never)]
    fn release_severed(&mut self) {
        let (mut units, mut records) = (Vec::new(), FxHashSet::default());
        for name in self.heap.take_severed() {
            match Tethered::named(name) {
                Tethered::Unit(index) => units.push(index),
                Tethered::Record(index) => drop(records.insert(index as usize)),
            }
        }
        if !records.is_empty() {
            tier::release_records(self, &records);
        }
        if !units.is_empty() {
            self.release_units(units);
        }
    }

    fn release_units(&mut self, mut dead: Vec<u32>) {
        let state = &mut self.interpreter;
        // The interpreter points into bytecode, so the heap's word is not taken for it.
        if state.is_running_any(dead.iter().flat_map(|&index| &state.units.unit(index).functions)) {
            damaged();
        }
        dead.iter().for_each(|&index| state.units.retire(index));

        // The host may yet ask where the script threw or was stopped.
        dead.append(&mut state.retired_units);
        let reported = state.last_throw.iter().chain(self.limits.stopped_calls());
        let reported: FxHashSet<u32> = reported.map(|call| call.function.unit).collect();
        for index in dead {
            if reported.contains(&index) {
                state.retired_units.push(index);
            } else {
                state.units.remove(index);
            }
        }
    }
}
