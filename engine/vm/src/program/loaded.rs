//! The units that one isolate has loaded, and the templates that each has in a realm.

use std::sync::Arc;

use bincode::{Decode, Encode};
use rustc_hash::FxHashMap;
use seawall_bytecode::{Function, FunctionId, Unit, UnitId};
use seawall_layout::Ref;

use super::verify;
use crate::copy_on_write::CopyOnWrite;
use crate::function::Template;
use crate::handle::define_handle;
use crate::interpreter::Routine;
use crate::prelude::*;

/// Names a function within one isolate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct FunctionIndex {
    /// An index into [`Units`].
    pub unit: u32,
    pub function: u32,
}

/// The units that the cage names by index. None is ever removed: the interpreter points into them.
#[derive(Clone, Default)]
pub struct Units {
    all: CopyOnWrite<Vec<Arc<Unit>>>,
    /// One for each function of each unit, and where each unit's start.
    routines: CopyOnWrite<Vec<Routine>>,
    first_routines: CopyOnWrite<Vec<u32>>,
    /// Files with the same text have the same id; this is the latest of them.
    by_id: CopyOnWrite<FxHashMap<UnitId, u32>>,
}

impl Units {
    /// In the order in which they were loaded.
    pub fn all(&self) -> &[Arc<Unit>] {
        &self.all
    }

    #[inline(always)]
    pub fn unit(&self, index: u32) -> &Arc<Unit> {
        &self.all[index as usize]
    }

    pub fn find(&self, id: UnitId) -> Option<&Arc<Unit>> {
        self.by_id.get(&id).map(|&index| self.unit(index))
    }

    pub fn locate(&self, id: FunctionId) -> Option<FunctionIndex> {
        let unit = *self.by_id.get(&id.unit)?;
        let exists = (id.index as usize) < self.unit(unit).functions.len();
        exists.then_some(FunctionIndex { unit, function: id.index })
    }

    #[inline(always)]
    pub fn function(&self, index: FunctionIndex) -> &Function {
        &self.unit(index.unit).functions[index.function as usize]
    }

    #[inline(always)]
    pub(crate) fn routine(&self, index: u32) -> Option<Routine> {
        self.routines.get(index as usize).copied()
    }

    pub(crate) fn routine_index(&self, index: FunctionIndex) -> u32 {
        self.first_routines[index.unit as usize] + index.function
    }

    /// Gives the unit's index, or `None` if its bytecode is damaged.
    pub fn add(&mut self, unit: &Arc<Unit>) -> Option<u32> {
        if let Some(&index) = self.by_id.get(&unit.id)
            && self.unit(index).name == unit.name
        {
            return Some(index);
        }
        if unit.functions.is_empty() || !unit.functions.iter().all(verify::stays_in_bounds) {
            return None;
        }
        let index = self.all.len() as u32;
        self.all.push(Arc::clone(unit));
        self.first_routines.push(self.routines.len() as u32);
        self.routines.extend(unit.functions.iter().map(Routine::of));
        self.by_id.insert(unit.id, index);
        Some(index)
    }
}

define_handle! {
    /// A unit in one realm: a `Values` cell of its index, the realm, and the templates made so far.
    LoadedUnit, Cell
}

const INDEX: u32 = 0;
const REALM: u32 = 1;
const TEMPLATES: u32 = 2;

impl LoadedUnit {
    pub fn index(self, cx: &Context) -> u32 {
        cx.heap.item(self.0, INDEX).payload()
    }

    pub fn unit(self, cx: &Context) -> &Arc<Unit> {
        cx.interpreter.units.unit(self.index(cx))
    }

    pub fn realm(self, cx: &Context) -> Realm {
        Realm::from_cell(Ref::new(cx.heap.item(self.0, REALM).payload()))
    }

    /// The template of one of [`Unit::functions`].
    #[inline]
    pub fn template(self, cx: &mut Context, function: u32) -> Completion<Template> {
        if let Some(template) = self.existing_template(cx, function) {
            return Ok(template);
        }
        let template = Template::new(cx, self, function)?;
        cx.heap.store_item(self.0, TEMPLATES + function, template.value());
        Ok(template)
    }

    #[inline]
    pub fn existing_template(self, cx: &Context, function: u32) -> Option<Template> {
        let word = cx.heap.values(self.0).get(TEMPLATES as usize + function as usize)?;
        word.as_reference().map(Template::from_cell)
    }

    /// The templates that have been made. They never move, and live as long as `self`.
    pub fn templates(self, cx: &Context) -> Vec<Template> {
        let words = &cx.heap.values(self.0)[TEMPLATES as usize..];
        words.iter().filter_map(|word| word.as_reference().map(Template::from_cell)).collect()
    }

    /// A closure of the unit's first function, over `scope` or `undefined`.
    pub fn top_level(self, cx: &mut Context, scope: Value) -> Completion<JsObject> {
        self.template(cx, 0)?.new_closure(cx, scope)
    }

    /// The unit with this index in [`Units`], if the realm has loaded it.
    pub fn existing(cx: &Context, realm: Realm, index: u32) -> Option<Self> {
        let table = realm.slot(cx, RealmSlot::Units).as_reference()?;
        cx.heap.values(table).get(index as usize)?.as_reference().map(Self)
    }

    /// The unit with this index in [`Units`].
    pub fn in_realm(cx: &mut Context, realm: Realm, index: u32) -> Completion<Self> {
        Self::existing(cx, realm, index).map_or_else(|| Self::new(cx, realm, index), Ok)
    }

    fn new(cx: &mut Context, realm: Realm, index: u32) -> Completion<Self> {
        let functions = cx.interpreter.units.unit(index).functions.len() as u32;
        let loaded = Self(cx.heap.new_values(TEMPLATES + functions, Value::UNDEFINED)?);
        cx.heap.set_item(loaded.0, INDEX, Value::int32(index as i32));
        cx.heap.set_item(loaded.0, REALM, realm.value());

        let table = realm.slot(cx, RealmSlot::Units).as_reference();
        let mut table = table.unwrap_or(seawall_layout::cage::EMPTY_VALUES);
        if index >= cx.heap.length(table) {
            table = cx.heap.resized_values(table, index * 2 + 4, Value::UNDEFINED)?;
            realm.set_slot(cx, RealmSlot::Units, Value::cell(table));
        }
        cx.heap.store_item(table, index, loaded.value());
        Ok(loaded)
    }
}

impl Context {
    /// The templates of the current realm's functions that have run. They never move.
    pub(crate) fn templates_with_feedback(&self) -> Vec<Template> {
        let units = 0..self.interpreter.units.all().len() as u32;
        let loaded = units.filter_map(|index| LoadedUnit::existing(self, self.realm(), index));
        let templates = loaded.flat_map(|unit| unit.templates(self));
        templates
            .filter(|template| template.existing_feedback(self.heap.cage()).is_some())
            .collect()
    }

    /// The template of a function of one of [`Units`], in the current realm.
    pub(crate) fn template_at(&mut self, index: FunctionIndex) -> Completion<Template> {
        LoadedUnit::in_realm(self, self.realm(), index.unit)?.template(self, index.function)
    }

    /// Makes a unit's functions available in the current realm. A unit that is loaded again keeps its
    /// templates, unless its tagged templates need objects of their own.
    pub fn load_unit(&mut self, unit: &Arc<Unit>) -> Completion<LoadedUnit> {
        let Some(index) = self.interpreter.units.add(unit) else {
            return Err(self.syntax_error(format_args!("The bytecode of {} is damaged", unit.name)));
        };
        match LoadedUnit::existing(self, self.realm(), index) {
            Some(loaded) if !unit.has_tagged_template() => Ok(loaded),
            _ => LoadedUnit::new(self, self.realm(), index),
        }
    }

    /// Runs a script or an indirect `eval` in the current realm, and gives its completion value.
    pub fn run_script(&mut self, unit: &Arc<Unit>) -> Completion<Value> {
        let top_level = self.load_unit(unit)?.top_level(self, Value::UNDEFINED)?;
        self.call(top_level, Value::UNDEFINED, &[])
    }
}
