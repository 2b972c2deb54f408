//! The iterators of arrays, typed arrays and other objects with a `length`.

use seawall_vm::buffer::TypedArray;
pub(crate) use seawall_vm::collection::IterationKind;
use seawall_vm::prelude::*;

use super::access::{ArrayLike, index_value};

/// The object, or `undefined` once the end has been reached.
const SOURCE: u32 = 0;
const NEXT_INDEX: u32 = 1;
const KIND: u32 = 2;

pub(super) const GROUP: Group = Group::object(Intrinsic::ArrayIteratorPrototype)
    .inherits(Intrinsic::IteratorPrototype)
    .members(&[
        Member::method("next", 0, next).saved_as(Intrinsic::ArrayIteratorNext),
        Member::tag("Array Iterator"),
    ]);

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub(crate) fn new_array_iterator(
    cx: &mut Context,
    source: JsObject,
    kind: IterationKind,
) -> Completion<Value> {
    let slots = [source.into(), Value::int32(0), kind.to_slot()];
    Ok(cx
        .create_from_intrinsic(Intrinsic::ArrayIteratorPrototype, CellKind::ArrayIterator, &slots)?
        .into())
}

fn iterate_this(cx: &mut Context, call: &Call, kind: IterationKind) -> Completion<Value> {
    let source = cx.to_object(call.this())?;
    new_array_iterator(cx, source, kind)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.keys>
pub(super) fn keys(cx: &mut Context, call: Call) -> Completion<Value> {
    iterate_this(cx, &call, IterationKind::Keys)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.values>
pub(super) fn values(cx: &mut Context, call: Call) -> Completion<Value> {
    iterate_this(cx, &call, IterationKind::Values)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.entries>
pub(super) fn entries(cx: &mut Context, call: Call) -> Completion<Value> {
    iterate_this(cx, &call, IterationKind::Entries)
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
fn next(cx: &mut Context, call: Call) -> Completion<Value> {
    let iterator = call.this_of_kind(cx, CellKind::ArrayIterator)?;
    let value = step(cx, iterator)?;
    cx.next_result(value)
}

#[inline]
fn step(cx: &mut Context, iterator: JsObject) -> Completion<Option<Value>> {
    let Some(object) = iterator.slot(cx, SOURCE).as_object() else { return Ok(None) };
    let index = iterator.slot(cx, NEXT_INDEX).as_number().unwrap_or_default() as u64;
    let source = match TypedArray::of(cx, object).map(|typed| typed.checked_length(cx)) {
        None => ArrayLike::of(cx, object)?,
        Some(Some(length)) => ArrayLike { object, length: length.into() },
        Some(None) => {
            return Err(cx.type_error(
                "Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer",
            ));
        }
    };
    if index >= source.length {
        iterator.set_slot(cx, SOURCE, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_slot(cx, NEXT_INDEX, index_value(index + 1));
    let kind = iterator.slot(cx, KIND).payload();
    if kind == IterationKind::Keys as u32 {
        return Ok(Some(index_value(index)));
    }
    let value = source.get(cx, index)?;
    if kind == IterationKind::Values as u32 {
        return Ok(Some(value));
    }
    Ok(Some(JsObject::new_array(cx, &[index_value(index), value])?.into()))
}
