//! Iteration over a string's code points.

use seawall_vm::prelude::*;

use super::this_flat;

const TEXT: u32 = 0;
const INDEX: u32 = 1;

pub(super) const GROUP: Group = Group::object(Intrinsic::StringIteratorPrototype)
    .inherits(Intrinsic::IteratorPrototype)
    .members(&[Member::method("next", 0, next), Member::tag("String Iterator")]);

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
pub(super) fn iterate(cx: &mut Context, call: Call) -> Completion<Value> {
    let slots = [this_flat(cx, call)?.into(), Value::int32(0)];
    let prototype = Intrinsic::StringIteratorPrototype;
    Ok(cx.create_from_intrinsic(prototype, CellKind::StringIterator, &slots)?.into())
}

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%.next>
fn next(cx: &mut Context, call: Call) -> Completion<Value> {
    let iterator = call.this_of_kind(cx, CellKind::StringIterator)?;
    let text = cx.to_flat_string(iterator.slot(cx, TEXT))?;
    let start = iterator.slot(cx, INDEX).payload();
    let Some(code_point) = text.units(cx).code_point_at(start as usize) else {
        return cx.iterator_result(Value::UNDEFINED, true);
    };
    let end = start + 1 + u32::from(code_point > 0xFFFF);
    iterator.set_slot(cx, INDEX, Value::uint32(end));
    let character = text.substring(cx, start..end)?;
    cx.iterator_result(character.into(), false)
}
