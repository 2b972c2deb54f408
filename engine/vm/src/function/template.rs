//! What all closures of one function in one realm share.

use std::sync::Arc;

use seawall_bytecode::{ChildId, Function, FunctionId, FunctionKind, Register, Unit};
use seawall_heap::Cage;
use seawall_layout::function::{CLOSURE_TEMPLATE, TEMPLATE_BUDGET, TEMPLATE_ENTRY, TEMPLATE_LINKS};
use seawall_layout::{Ref, cell};

use crate::handle::define_handle;
use crate::object::Shape;
use crate::prelude::*;
use crate::program::{FunctionIndex, LoadedUnit};

// References, after `TEMPLATE_LINKS`.
const FEEDBACK: u32 = 8;
const REALM: u32 = 12;
const UNIT: u32 = 16;
const CLOSURE_SHAPE: u32 = 20;
const TIER: u32 = 24;
/// The realm, once a call needs nothing but a frame: the feedback vector exists, and the function has
/// no `new.target` and no argument list. One comparison then tests all of that.
const PLAIN_REALM: u32 = 28;
const REFERENCES: u8 = 7;

// Raw, around `TEMPLATE_ENTRY` and `TEMPLATE_BUDGET`.
const UNIT_INDEX: u32 = 32;
const FUNCTION_INDEX: u32 = 36;
const CALLS: u32 = 48;
const ROUTINE: u32 = 52;
const IS_CONSTRUCTOR: u32 = 56;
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
        let is_constructor = unit.unit(cx).functions[function as usize].is_constructor();
        let header = cell::header(CellKind::Template, REFERENCES, (BYTES / 8) as u8);
        let record = cx.heap.allocate_fixed(header, BYTES)?;
        cx.heap.store_ref(record, REALM, unit.realm(cx).cell());
        cx.heap.store_ref(record, UNIT, unit.cell());
        cx.heap.set_u32(record, UNIT_INDEX, unit.index(cx));
        cx.heap.set_u32(record, FUNCTION_INDEX, function);
        cx.heap.set_u8(record, IS_CONSTRUCTOR, is_constructor.into());
        let routine = cx.interpreter.units.routine_index(Self(record).index(cx.heap.cage()));
        cx.heap.set_u32(record, ROUTINE, routine);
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
        Self(cage.reference(closure.cell(), CLOSURE_TEMPLATE))
    }

    #[inline(always)]
    pub fn index(self, cage: Cage) -> FunctionIndex {
        FunctionIndex {
            unit: cage.u32(self.0, UNIT_INDEX),
            function: cage.u32(self.0, FUNCTION_INDEX),
        }
    }

    #[inline(always)]
    pub(crate) fn routine(self, cage: Cage) -> u32 {
        cage.u32(self.0, ROUTINE)
    }

    pub fn id(self, cx: &Context) -> FunctionId {
        self.unit(cx).function_id(self.index(cx.heap.cage()).function)
    }

    #[inline(always)]
    pub fn function(self, cx: &Context) -> &Function {
        cx.interpreter.units.function(self.index(cx.heap.cage()))
    }

    #[inline]
    pub fn unit(self, cx: &Context) -> &Arc<Unit> {
        cx.interpreter.units.unit(self.index(cx.heap.cage()).unit)
    }

    #[inline]
    pub fn loaded_unit(self, cx: &Context) -> LoadedUnit {
        LoadedUnit::from_cell(cx.heap.reference(self.0, UNIT))
    }

    #[inline(always)]
    pub fn realm(self, cx: &Context) -> Realm {
        Realm::from_cell(cx.heap.reference(self.0, REALM))
    }

    #[inline(always)]
    pub fn is_constructor(self, cx: &Context) -> bool {
        cx.heap.u8(self.0, IS_CONSTRUCTOR) != 0
    }

    #[inline(always)]
    pub fn layout(self, cx: &Context) -> Layout {
        let Function { parameter_count, register_count, new_target, argument_list, .. } =
            *self.function(cx);
        Layout {
            parameters: parameter_count.into(),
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
        cx.interpreter.units.locate(id)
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
        Some(cage.reference(self.0, FEEDBACK)).filter(|vector| !vector.is_null())
    }

    #[cold]
    fn make_feedback(self, cx: &mut Context) -> Completion<Ref> {
        let function = self.function(cx);
        let is_plain = function.new_target.is_none() && function.argument_list.is_none();
        let length = function.feedback_words + function.constants.len() as u32;
        let vector = cx.heap.new_fixed_values(length, Value::from_bits(0))?;
        cx.heap.store_ref(self.0, FEEDBACK, vector);
        if is_plain {
            cx.heap.store_ref(self.0, PLAIN_REALM, self.realm(cx).cell());
        }
        Ok(vector)
    }

    /// The cage offset of word 0 of the feedback vector, which must exist.
    #[inline(always)]
    pub fn sites(self, cage: Cage) -> u32 {
        cage.reference(self.0, FEEDBACK).offset().wrapping_add(cell::ITEMS)
    }

    /// Whether a call from `realm` is interpreted, and needs nothing but a frame.
    #[inline(always)]
    pub(crate) fn is_plain_in(self, cage: Cage, realm: Value) -> bool {
        cage.u32(self.0, PLAIN_REALM) == realm.payload() && self.entry(cage) == 0
    }

    /// The index of the compiled code that calls enter, or zero.
    #[inline(always)]
    pub fn entry(self, cage: Cage) -> u32 {
        cage.u32(self.0, TEMPLATE_ENTRY)
    }

    /// The link table of [`Self::entry`], or null.
    #[inline]
    pub fn links(self, cage: Cage) -> Ref {
        cage.reference(self.0, TEMPLATE_LINKS)
    }

    pub fn set_entry(self, cage: Cage, entry: u32, links: Ref) {
        cage.set_u32(self.0, TEMPLATE_ENTRY, entry);
        cage.store_ref(self.0, TEMPLATE_LINKS, links);
    }

    /// It starts at zero, so the first call asks the tiers for one.
    #[inline(always)]
    pub fn budget(self, cage: Cage) -> i32 {
        cage.u32(self.0, TEMPLATE_BUDGET) as i32
    }

    #[inline(always)]
    pub fn set_budget(self, cage: Cage, budget: i32) {
        cage.set_u32(self.0, TEMPLATE_BUDGET, budget as u32);
    }

    /// How often the interpreter has entered the function.
    pub fn calls(self, cage: Cage) -> u32 {
        cage.u32(self.0, CALLS)
    }

    pub(crate) fn set_calls(self, cage: Cage, calls: u32) {
        cage.set_u32(self.0, CALLS, calls);
    }

    #[inline(always)]
    pub(crate) fn count_call(self, cage: Cage) {
        cage.set_u32(self.0, CALLS, self.calls(cage).wrapping_add(1));
    }

    /// Whatever cell the tiers keep for this function, or null.
    #[inline]
    pub fn tier_state(self, cage: Cage) -> Ref {
        cage.reference(self.0, TIER)
    }

    pub fn set_tier_state(self, cage: Cage, state: Ref) {
        cage.store_ref(self.0, TIER, state);
    }

    /// The shape that this function's closures start with.
    #[inline]
    pub fn closure_shape(self, cx: &mut Context) -> Completion<Shape> {
        let shape = cx.heap.reference(self.0, CLOSURE_SHAPE);
        if shape.is_null() { self.find_closure_shape(cx) } else { Ok(Shape::from_cell(shape)) }
    }

    #[cold]
    fn find_closure_shape(self, cx: &mut Context) -> Completion<Shape> {
        let function = self.function(cx);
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
        cx.heap.store_ref(self.0, CLOSURE_SHAPE, shape.cell());
        Ok(shape)
    }

    #[inline]
    pub fn new_closure(self, cx: &mut Context, scope: Value) -> Completion<JsObject> {
        let shape = self.closure_shape(cx)?;
        JsObject::from_shape(cx, shape, &[self.value(), scope, Value::HOLE])
    }
}
