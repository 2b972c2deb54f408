//! Finishes an array method with a callback that compiled code began, at the same price in fuel.

use seawall_layout::{CallbackMethod, Ref, progress};

use crate::object::Shape;
use crate::prelude::*;

/// A longer output grows as it is filled.
const MAX_CAPACITY: u32 = 1 << 24;

/// Serves [`seawall_code::abi::RuntimeCall::NewArrayLike`]. It runs no script.
pub(crate) fn new_array_like(
    cx: &mut Context,
    original: JsObject,
    capacity: u32,
) -> Completion<Value> {
    if capacity > MAX_CAPACITY || original.shape(cx) != Shape::array(cx)? {
        return Ok(Value::HOLE);
    }
    let (prototype, array) =
        (cx.intrinsic(Intrinsic::ArrayPrototype)?, cx.intrinsic(Intrinsic::Array)?);
    let constructor = prototype.get_own_property(cx, names::CONSTRUCTOR)?;
    let species = array.get_own_property(cx, symbols::SPECIES)?;
    match (constructor, species) {
        (Some(Property::Data { value, .. }), Some(Property::Accessor { getter, .. }))
            if value == array.value() && cx.is_intrinsic(getter, Intrinsic::ArraySpeciesGetter) =>
        {
            JsObject::new_array_with_capacity(cx, capacity).map(Value::from)
        }
        _ => Ok(Value::HOLE),
    }
}

/// `answer` is what the callback gave for the current element, if it has been called for that one.
#[cold]
#[inline(never)]
pub(crate) fn finish(cx: &mut Context, cell: Ref, mut answer: Option<Value>) -> Completion<Value> {
    let mut visit = Visit::read(cx, cell);
    while visit.index < visit.length {
        if answer.is_none() {
            answer = visit.call_back(cx)?;
        }
        if let Some(answer) = answer.take()
            && let Some(result) = visit.accept(cx, answer)?
        {
            return Ok(result);
        }
        visit.index = visit.index.wrapping_add_signed(visit.method.step());
    }
    if visit.method == CallbackMethod::Map {
        visit.output().set(cx, names::LENGTH, visit.length.into(), true)?;
    }
    Ok(visit.result)
}

struct Visit {
    method: CallbackMethod,
    array: JsObject,
    length: u32,
    callback: Value,
    this: Value,
    result: Value,
    index: u32,
    element: Value,
}

impl Visit {
    fn read(cx: &Context, cell: Ref) -> Self {
        let item = |index| cx.heap.item(cell, index);
        let method = item(progress::METHOD).payload() as usize;
        Self {
            method: CallbackMethod::ALL[method % CallbackMethod::ALL.len()],
            array: JsObject::from_cell(Ref::new(item(progress::ARRAY).payload())),
            length: item(progress::LENGTH).payload(),
            callback: item(progress::CALLBACK),
            this: item(progress::THIS),
            result: item(progress::RESULT),
            index: item(progress::INDEX).payload(),
            element: item(progress::ELEMENT),
        }
    }

    fn output(&self) -> JsObject {
        JsObject::from_cell(Ref::new(self.result.payload()))
    }

    /// `None` at a hole that the method skips.
    fn call_back(&mut self, cx: &mut Context) -> Completion<Option<Value>> {
        cx.work(1)?;
        let key = PropertyKey::index(self.index);
        self.element = match self.array.dense_element(cx, self.index) {
            Some(element) => element,
            None if self.method.visits_holes() || self.array.has_property(cx, key)? => {
                self.array.get(cx, key)?
            }
            None => return Ok(None),
        };
        let arguments = [self.result, self.element, self.index.into(), self.array.into()];
        let first = usize::from(!self.method.is_fold());
        cx.call(self.callback, self.this, &arguments[first..]).map(Some)
    }

    /// Gives the method's result if the answer ends it.
    fn accept(&mut self, cx: &mut Context, answer: Value) -> Completion<Option<Value>> {
        use CallbackMethod as Method;
        match (self.method, cx.to_boolean(answer)) {
            (Method::Every, false) => return Ok(Some(Value::FALSE)),
            (Method::Some, true) => return Ok(Some(Value::TRUE)),
            (Method::Find | Method::FindLast, true) => return Ok(Some(self.element)),
            (Method::FindIndex | Method::FindLastIndex, true) => {
                return Ok(Some(self.index.into()));
            }
            (Method::Filter, true) => self.output().push(cx, self.element)?,
            (Method::Map, _) if self.output().array_length(cx) == self.index => {
                self.output().push(cx, answer)?
            }
            (Method::Map, _) => self.output().create_data_property_or_throw(
                cx,
                PropertyKey::index(self.index),
                answer,
            )?,
            (Method::Reduce | Method::ReduceRight, _) => self.result = answer,
            _ => {}
        }
        Ok(None)
    }
}
