//! What all closures of one function in one realm share.

use std::sync::Arc;

use seawall_bytecode::{ChildId, Function, FunctionId, FunctionKind, Header, Register, Unit};
use seawall_heap::{Cage, CageMut};
use seawall_layout::function::{TEMPLATE_BUDGET, TEMPLATE_ENTRY, TEMPLATE_LINKS};
use seawall_layout::{Ref, cell};

use crate::prelude::*;
use crate::values::handle::define_handle;
use crate::values::object::Shape;
use crate::values::program::{FunctionIndex, LoadedUnit};

const LINKS: CellField<Ref> = CellField::at(TEMPLATE_LINKS);
const FEEDBACK: CellField<Option<Ref>> = CellField::at(8);
const REALM: CellField<Realm> = CellField::at(12);
const UNIT: CellField<LoadedUnit> = CellField::at(16);
const CLOSURE_SHAPE: CellField<Option<Shape>> = CellField::at(20);
const TIER: CellField<Ref> = CellField::at(24);
/// The realm, once a call needs nothing but a frame: the feedback vector exists, and the function has
/// no `new.target` and no argument list. One comparison then tests all of that.
const PLAIN_REALM: CellField<Realm> = CellField::at(28);
/// A blank object that has the shapes of instances ready, for the next `prototype` of this function.
const SPARE_PROTOTYPE: CellField<Option<JsObject>> = CellField::at(32);
const REFERENCES: u8 = 8;

const FUNCTION_INDEX: CellField<u32> = CellField::at(36);
const ENTRY: CellField<u32> = CellField::at(TEMPLATE_ENTRY);
const BUDGET: CellField<i32> = CellField::at(TEMPLATE_BUDGET);
const CALLS: CellField<u32> = CellField::at(48);
const ROUTINE: CellField<u32> = CellField::at(52);
const IS_CONSTRUCTOR: CellField<bool> = CellField::at(56);
const UNIT_INDEX: CellField<u32> = CellField::at(60);
const BYTES: u32 = 64;

const CLOSURE_SLOTS: u8 = 3;

define_handle! {
    /// A record that never moves.
    Template, Cell
}

/// What a call must know to make a function's frame.
#[derive(Clone, Copy)]
pub struct Layout {
    pub parameters: u32,
    /// The size of all the registers.
    pub bytes: u32,
    pub new_target: Option<Register>,
    pub argument_list: Option<Register>,
}

impl Template {
    pub(crate) fn new(cx: &mut Context, unit: LoadedUnit, function: u32) -> Completion<Self> {
        let is_constructor = unit.unit(cx).functions.header(function as usize).is_constructor();
        let header = cell::header(CellKind::Template, REFERENCES, (BYTES / 8) as u8);
        let record = cx.heap.allocate_fixed(header, BYTES)?;
        cx.heap.set(record, REALM, unit.realm(cx));
        cx.heap.set(record, UNIT, unit);
        cx.heap.set(record, UNIT_INDEX, unit.index(cx));
        cx.heap.set(record, FUNCTION_INDEX, function);
        cx.heap.set(record, IS_CONSTRUCTOR, is_constructor);
        let routine = cx.units.routine_index(Self(record).index(cx.heap.cage()));
        cx.heap.set(record, ROUTINE, routine);
        Ok(Self(record))
    }

    /// The template of a value that is a closure.
    #[inline(always)]
    pub fn of(cx: &Context, value: Value) -> Option<Self> {
        let closure = value.as_object().filter(|object| object.kind(cx) == CellKind::Closure)?;
        Some(Self::of_closure(cx.heap.cage(), closure))
    }

    #[inline(always)]
    pub fn of_closure(cage: Cage, closure: JsObject) -> Self {
        cage.get(closure.cell(), cells::CLOSURE_TEMPLATE)
    }

    #[inline(always)]
    pub fn index(self, cage: Cage) -> FunctionIndex {
        FunctionIndex {
            unit: cage.get(self.0, UNIT_INDEX),
            function: cage.get(self.0, FUNCTION_INDEX),
        }
    }

    #[inline(always)]
    pub(crate) fn routine(self, cage: Cage) -> u32 {
        cage.get(self.0, ROUTINE)
    }

    pub fn id(self, cx: &Context) -> FunctionId {
        self.unit(cx).function_id(self.index(cx.heap.cage()).function)
    }

    #[inline(always)]
    pub fn function(self, cx: &Context) -> &Function {
        cx.units.function(self.index(cx.heap.cage()))
    }

    /// Unlike [`Self::function`], it makes no bytecode.
    #[inline]
    pub fn header(self, cx: &Context) -> &Header {
        cx.units.header(self.index(cx.heap.cage()))
    }

    #[inline]
    pub fn unit(self, cx: &Context) -> &Arc<Unit> {
        cx.units.unit(self.index(cx.heap.cage()).unit)
    }

    #[inline]
    pub fn loaded_unit(self, cx: &Context) -> LoadedUnit {
        cx.heap.get(self.0, UNIT)
    }

    #[inline(always)]
    pub fn realm(self, cx: &Context) -> Realm {
        cx.heap.get(self.0, REALM)
    }

    #[inline(always)]
    pub fn is_constructor(self, cx: &Context) -> bool {
        cx.heap.get(self.0, IS_CONSTRUCTOR)
    }

    #[inline(always)]
    pub fn layout(self, cx: &Context) -> Layout {
        let Function { ref header, register_count, new_target, argument_list, .. } =
            *self.function(cx);
        Layout {
            parameters: header.parameter_count.into(),
            bytes: u32::from(register_count) * 8,
            new_target,
            argument_list,
        }
    }

    /// Where the function that this one's code calls `id` is, if the isolate has loaded it.
    pub fn locate(self, cx: &Context, id: FunctionId) -> Option<FunctionIndex> {
        let unit = self.unit(cx);
        if unit.id == id.unit && (id.index as usize) < unit.functions.len() {
            return Some(FunctionIndex { function: id.index, ..self.index(cx.heap.cage()) });
        }
        cx.units.locate(id)
    }

    /// That function's template in this one's realm.
    pub fn resolve(self, cx: &mut Context, id: FunctionId) -> Completion<Option<Self>> {
        cx.release_dead_code();
        let Some(index) = self.locate(cx, id) else { return Ok(None) };
        let mut unit = self.loaded_unit(cx);
        if unit.index(cx) != index.unit {
            unit = LoadedUnit::in_realm(cx, self.realm(cx), index.unit)?;
        }
        unit.template(cx, index.function).map(Some)
    }

    #[inline]
    pub fn child(self, cx: &mut Context, child: ChildId) -> Completion<Self> {
        let function = self.function(cx).children[child.index()];
        self.loaded_unit(cx).template(cx, function)
    }

    /// The feedback vector, which is made if the function has not run yet.
    #[inline(always)]
    pub fn feedback(self, cx: &mut Context) -> Completion<Ref> {
        self.existing_feedback(cx.heap.cage()).map_or_else(|| self.make_feedback(cx), Ok)
    }

    #[inline(always)]
    pub fn existing_feedback(self, cage: Cage) -> Option<Ref> {
        cage.get(self.0, FEEDBACK)
    }

    #[cold]
    fn make_feedback(self, cx: &mut Context) -> Completion<Ref> {
        let index = self.index(cx.heap.cage());
        cx.units.prepare(index).map_err(|error| cx.compile_error(&error))?;
        cx.charge_excess(index.unit)?;
        let function = self.function(cx);
        let is_plain = function.new_target.is_none() && function.argument_list.is_none();
        let length = function.feedback_words + function.constants.len() as u32;
        let vector = cx.heap.new_fixed_values(length, Value::from_bits(0))?;
        cx.heap.set(self.0, FEEDBACK, Some(vector));
        if is_plain {
            cx.heap.set(self.0, PLAIN_REALM, self.realm(cx));
        }
        Ok(vector)
    }

    /// The cage offset of word 0 of the feedback vector, which must exist.
    #[inline(always)]
    pub fn sites(self, cage: Cage) -> u32 {
        cage.get(self.0, FEEDBACK).unwrap_or_default().offset().wrapping_add(cell::ITEMS)
    }

    /// Whether a call from `realm` is interpreted, and needs nothing but a frame.
    #[inline(always)]
    pub(crate) fn is_plain_in(self, cage: Cage, realm: Value) -> bool {
        cage.get(self.0, PLAIN_REALM).cell().offset() == realm.payload() && self.entry(cage) == 0
    }

    /// The index of the compiled code that calls enter, or zero.
    #[inline(always)]
    pub fn entry(self, cage: Cage) -> u32 {
        cage.get(self.0, ENTRY)
    }

    /// The link table of [`Self::entry`], or null.
    #[inline]
    pub fn links(self, cage: Cage) -> Ref {
        cage.get(self.0, LINKS)
    }

    pub fn set_entry(self, cage: CageMut, entry: u32, links: Ref) {
        cage.set(self.0, ENTRY, entry);
        cage.set(self.0, LINKS, links);
    }

    /// It starts at zero, so the first call asks the tiers for one.
    #[inline(always)]
    pub fn budget(self, cage: Cage) -> i32 {
        cage.get(self.0, BUDGET)
    }

    #[inline(always)]
    pub fn set_budget(self, cage: CageMut, budget: i32) {
        cage.set(self.0, BUDGET, budget);
    }

    /// How often the interpreter has entered the function.
    pub fn calls(self, cage: Cage) -> u32 {
        cage.get(self.0, CALLS)
    }

    pub(crate) fn set_calls(self, cage: CageMut, calls: u32) {
        cage.set(self.0, CALLS, calls);
    }

    #[inline(always)]
    pub(crate) fn count_call(self, cage: CageMut) {
        cage.set(self.0, CALLS, self.calls(cage).wrapping_add(1));
    }

    /// Whatever cell the tiers keep for this function, or null.
    #[inline]
    pub fn tier_state(self, cage: Cage) -> Ref {
        cage.get(self.0, TIER)
    }

    pub fn set_tier_state(self, cage: CageMut, state: Ref) {
        cage.set(self.0, TIER, state);
    }

    pub(crate) fn spare_prototype(self, cx: &Context) -> Option<JsObject> {
        cx.heap.get(self.0, SPARE_PROTOTYPE)
    }

    /// The spare prototype if it has this parent, which is made if there is none.
    pub(crate) fn reserve_prototype(
        self,
        cx: &mut Context,
        parent: Option<JsObject>,
    ) -> Completion<Option<JsObject>> {
        if self.spare_prototype(cx).is_none() {
            let spare = JsObject::with_prototype(cx, parent)?;
            cx.heap.set(self.0, SPARE_PROTOTYPE, Some(spare));
        }
        Ok(self.spare_prototype(cx).filter(|spare| spare.prototype(cx) == parent))
    }

    /// An empty object that nothing else has, for the `prototype` of one of this function's closures.
    pub(super) fn blank_prototype(
        self,
        cx: &mut Context,
        parent: Option<JsObject>,
    ) -> Completion<JsObject> {
        match self.spare_prototype(cx).filter(|spare| spare.prototype(cx) == parent) {
            Some(spare) => {
                cx.heap.set(self.0, SPARE_PROTOTYPE, None);
                Ok(spare)
            }
            None => JsObject::with_prototype(cx, parent),
        }
    }

    /// The shape that this function's closures start with.
    #[inline]
    pub fn closure_shape(self, cx: &mut Context) -> Completion<Shape> {
        cx.heap.get(self.0, CLOSURE_SHAPE).map_or_else(|| self.find_closure_shape(cx), Ok)
    }

    #[cold]
    fn find_closure_shape(self, cx: &mut Context) -> Completion<Shape> {
        let function = self.header(cx);
        let prototype = match (function.is_async, function.is_generator) {
            (false, false) => Intrinsic::FunctionPrototype,
            (false, true) => Intrinsic::GeneratorFunctionPrototype,
            (true, false) => Intrinsic::AsyncFunctionPrototype,
            (true, true) => Intrinsic::AsyncGeneratorFunctionPrototype,
        };
        let property = match function.kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                Some(Attributes::empty())
            }
            _ => {
                (function.is_generator || function.is_constructor()).then_some(Attributes::WRITABLE)
            }
        };
        let prototype = self.realm(cx).intrinsic(cx, prototype)?;
        let shape = Shape::for_function(cx, CellKind::Closure, prototype, CLOSURE_SLOTS, property)?;
        cx.heap.set(self.0, CLOSURE_SHAPE, Some(shape));
        Ok(shape)
    }

    #[inline]
    pub fn new_closure(self, cx: &mut Context, scope: Value) -> Completion<JsObject> {
        let shape = self.closure_shape(cx)?;
        JsObject::from_shape(cx, shape, &[self.value(), scope, Value::HOLE])
    }
}
