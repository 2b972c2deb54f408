//! The iterator protocol, as bytecode and builtins use it.

use seawall_bytecode::ResumeMode;
use seawall_layout::object::{SHAPE, SLOTS};

use crate::cache;
use crate::coroutine::{Coroutine, Resumed};
use crate::object::Shape;
use crate::prelude::*;

/// <https://tc39.es/ecma262/#sec-iterator-records>
///
/// If `next` is an int32, the iterator is an array whose iteration nobody has changed, and `next` is
/// the index to read. Only [`Context::open_iterator`] makes such a record.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: JsObject,
    pub next: Value,
}

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(cx: &mut Context, iterator: JsObject) -> Completion<Self> {
        let next = iterator.get(cx, names::NEXT)?;
        Ok(Self {
            iterator,
            next: next.as_int32().map_or(next, |number| Value::double(number.into())),
        })
    }

    /// The inverse of [`Self::slots`].
    #[inline]
    pub fn from_slots([iterator, next]: [Value; 2]) -> Self {
        Self { iterator: JsObject::from_cell(seawall_layout::Ref::new(iterator.payload())), next }
    }

    /// The two values in which to store it.
    #[inline]
    pub fn slots(self) -> [Value; 2] {
        [self.iterator.into(), self.next]
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    ///
    /// It charges no fuel, so a builtin that loops over it must.
    pub fn step(&mut self, cx: &mut Context) -> Completion<Option<Value>> {
        if let Some(index) = self.next.as_int32() {
            if index as u32 >= self.iterator.array_length(cx) {
                return Ok(None);
            }
            self.next = Value::int32(index.wrapping_add(1));
            return self.iterator.get(cx, PropertyKey::index(index as u32)).map(Some);
        }
        if self.iterator.kind(cx) == CellKind::ArrayIterator
            && cx.is_intrinsic(self.next, Intrinsic::ArrayIteratorNext)
        {
            return crate::collection::step_array_iterator(cx, self.iterator);
        }
        let own_next = match self.iterator.kind(cx) {
            CellKind::MapIterator => Some(Intrinsic::MapIteratorNext),
            CellKind::SetIterator => Some(Intrinsic::SetIteratorNext),
            _ => None,
        };
        if own_next.is_some_and(|next| cx.is_intrinsic(self.next, next)) {
            return crate::collection::step(cx, self.iterator);
        }
        let result = if self.iterator.kind(cx) == CellKind::Generator
            && cx.is_intrinsic(self.next, Intrinsic::GeneratorNext)
        {
            match Coroutine::from_cell(self.iterator.cell()).resume(
                cx,
                ResumeMode::Next,
                Value::UNDEFINED,
            )? {
                Resumed::Yielded(value) => return Ok(Some(value)),
                Resumed::Returned(_) => return Ok(None),
                Resumed::Delegated(result) => result,
            }
        } else {
            cx.call(self.next, self.iterator, &[])?
        };
        let result = cx.require_iterator_result(result)?;
        if cx.is_iteration_done(result)? { Ok(None) } else { cx.iteration_value(result).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstep>: returns whether there was a value, and leaves it
    /// unread. The record is no array's.
    pub fn skip(self, cx: &mut Context) -> Completion<bool> {
        let result = cx.call(self.next, self.iterator, &[])?;
        let result = cx.require_iterator_result(result)?;
        Ok(!cx.is_iteration_done(result)?)
    }

    /// <https://tc39.es/ecma262/#sec-iteratorclose>, after a normal completion.
    pub fn close(self, cx: &mut Context) -> Completion<()> {
        if !self.next.is_int32()
            && let Some(method) = cx.get_method(self.iterator.into(), names::RETURN)?
        {
            let result = cx.call(method, self.iterator, &[])?;
            cx.require_iterator_result(result)?;
        }
        Ok(())
    }

    /// Closes the iterator, and ignores whatever that throws.
    pub fn close_quietly(self, cx: &mut Context) -> Completion<()> {
        let closed = self.close(cx);
        cx.attempt(closed).map(drop)
    }

    /// <https://tc39.es/ecma262/#sec-ifabruptcloseiterator>
    #[inline]
    pub fn close_if_thrown<T>(self, cx: &mut Context, result: Completion<T>) -> Completion<T> {
        if result.is_err() {
            let exception = cx.catch()?;
            self.close_quietly(cx)?;
            return Err(cx.throw(exception));
        }
        result
    }

    /// Visits the remaining values, and closes the iterator if `visit` throws.
    pub fn for_each(
        mut self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, Value) -> Completion<()>,
    ) -> Completion<()> {
        while let Some(value) = self.step(cx)? {
            cx.work(1)?;
            let visited = visit(cx, value);
            self.close_if_thrown(cx, visited)?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>
    pub fn into_async(self, cx: &mut Context) -> Completion<Self> {
        let wrapper = cx.create_from_intrinsic(
            Intrinsic::AsyncFromSyncIteratorPrototype,
            CellKind::AsyncFromSyncIterator,
            &self.slots(),
        )?;
        Self::direct(cx, wrapper)
    }
}

// An iterator result's inline properties.
const RESULT_VALUE: u32 = SLOTS;
const RESULT_DONE: u32 = SLOTS + 8;

impl Context {
    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn get_iterator(&mut self, iterable: Value) -> Completion<IteratorRecord> {
        let method = self.iterator_method(iterable)?;
        self.get_iterator_from_method(iterable, method)
    }

    /// As [`Self::get_iterator`], for a caller that never shows the iterator to a script.
    pub fn open_iterator(&mut self, iterable: Value) -> Completion<IteratorRecord> {
        if cache::iterates_as_array(self, iterable)? {
            return Ok(IteratorRecord::from_slots([iterable, Value::int32(0)]));
        }
        self.get_iterator(iterable)
    }

    /// As [`Self::get_iterator_from_method`], for such a caller.
    pub fn open_iterator_from_method(
        &mut self,
        iterable: Value,
        method: impl Into<Value> + Copy,
    ) -> Completion<IteratorRecord> {
        if self.is_intrinsic(method, Intrinsic::ArrayPrototypeValues)
            && cache::iterates_as_array(self, iterable)?
        {
            return Ok(IteratorRecord::from_slots([iterable, Value::int32(0)]));
        }
        self.get_iterator_from_method(iterable, method)
    }

    fn iterator_method(&mut self, iterable: Value) -> Completion<Value> {
        let method =
            if iterable.is_nullish() { iterable } else { self.get(iterable, symbols::ITERATOR)? };
        if self.is_callable(method) {
            Ok(method)
        } else {
            Err(self.value_error(iterable, "is not iterable"))
        }
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn get_iterator_from_method(
        &mut self,
        iterable: Value,
        method: impl Into<Value>,
    ) -> Completion<IteratorRecord> {
        match self.call(method, iterable, &[])?.as_object() {
            Some(iterator) => IteratorRecord::direct(self, iterator),
            None => Err(self.type_error("Result of the Symbol.iterator method is not an object")),
        }
    }

    /// Visits all that `iterable` yields. It charges fuel, and closes the iterator if `visit` throws.
    pub fn iterate(
        &mut self,
        iterable: Value,
        visit: impl FnMut(&mut Self, Value) -> Completion<()>,
    ) -> Completion<()> {
        self.open_iterator(iterable)?.for_each(self, visit)
    }

    /// All that `iterable` yields.
    pub fn iterable_to_list(&mut self, iterable: Value) -> Completion<ValueList> {
        let mut list = ValueList::new();
        self.iterate(iterable, |cx, value| list.push(cx, value))?;
        Ok(list)
    }

    /// <https://tc39.es/ecma262/#sec-createiterresultobject>
    #[inline]
    pub fn iterator_result(&mut self, value: Value, is_done: bool) -> Completion<Value> {
        let shape = match self.realm().slot(self, RealmSlot::IteratorResultShape).as_reference() {
            Some(shape) => Shape::from_cell(shape),
            None => self.make_iterator_result_shape()?,
        };
        JsObject::from_shape(self, shape, &[value, is_done.into()]).map(Value::from)
    }

    /// The result of a `next` that gives this value, or is done.
    #[inline]
    pub fn next_result(&mut self, value: Option<Value>) -> Completion<Value> {
        self.iterator_result(value.unwrap_or(Value::UNDEFINED), value.is_none())
    }

    #[cold]
    fn make_iterator_result_shape(&mut self) -> Completion<Shape> {
        let prototype = self.intrinsic(Intrinsic::ObjectPrototype)?;
        let shape = Shape::root(self, CellKind::Object, Some(prototype), 0, 2)?
            .with_property(self, names::VALUE, Attributes::all())?
            .with_property(self, names::DONE, Attributes::all())?;
        self.realm().set_slot(self, RealmSlot::IteratorResultShape, shape.value());
        Ok(shape)
    }

    #[inline]
    pub fn require_iterator_result(&mut self, result: Value) -> Completion<JsObject> {
        result.as_object().ok_or_else(|| {
            self.type_error(format_args!(
                "Iterator result {} is not an object",
                self.describe(result)
            ))
        })
    }

    /// <https://tc39.es/ecma262/#sec-iteratorcomplete>
    #[inline]
    pub fn is_iteration_done(&mut self, result: JsObject) -> Completion<bool> {
        let done = self.read_iterator_result(result, names::DONE, RESULT_DONE)?;
        Ok(self.to_boolean(done))
    }

    /// <https://tc39.es/ecma262/#sec-iteratorvalue>
    #[inline]
    pub fn iteration_value(&mut self, result: JsObject) -> Completion<Value> {
        self.read_iterator_result(result, names::VALUE, RESULT_VALUE)
    }

    #[inline]
    fn read_iterator_result(
        &mut self,
        result: JsObject,
        key: PropertyKey,
        field: u32,
    ) -> Completion<Value> {
        let shape = Value::cell(self.heap.reference(result.cell(), SHAPE));
        if shape == self.realm().slot(self, RealmSlot::IteratorResultShape) {
            return Ok(self.heap.value(result.cell(), field));
        }
        result.get(self, key)
    }
}
