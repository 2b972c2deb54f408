//! `Boolean`

use seawall_vm::prelude::*;

pub(crate) static GROUPS: &[Group] = &[Group::class(
    Intrinsic::Boolean,
    Intrinsic::BooleanPrototype,
    Native::new("Boolean", 1, construct).known(KnownFunction::BooleanConstructor),
)
.allocate(|cx, parent| JsObject::with_slots(cx, CellKind::BooleanObject, parent, &[Value::FALSE]))
.members(&[Member::method("toString", 0, to_string), Member::method("valueOf", 0, value_of)])];

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let boolean = cx.to_boolean(call.argument(0)).into();
    let Some(new_target) = call.new_target() else { return Ok(boolean) };
    let (prototype, kind) = (Intrinsic::BooleanPrototype, CellKind::BooleanObject);
    Ok(cx.create_from_constructor(new_target, prototype, kind, &[boolean])?.into())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.tostring>
fn to_string(cx: &mut Context, call: Call) -> Completion<Value> {
    let boolean = value_of(cx, call)?;
    Ok(cx.to_string(boolean)?.into())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.valueof>
fn value_of(cx: &mut Context, call: Call) -> Completion<Value> {
    call.this_primitive(cx, CellKind::BooleanObject)
}
