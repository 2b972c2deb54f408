//! `Proxy`. What a proxy does is in [`seawall_vm::object::proxy`].

use seawall_vm::object::proxy::Proxy;
use seawall_vm::prelude::*;

pub(crate) static GROUPS: &[Group] = &[
    Group::function(Intrinsic::Proxy, Native::new("Proxy", 2, construct).constructor())
        .global("Proxy")
        .statics(&[Member::method("revocable", 2, revocable)]),
    Group::natives(&[&REVOKE]),
];

/// Revokes the proxy that it captures.
static REVOKE: Native = Native::new("", 0, |cx, call| {
    if let Some(proxy) = call.captured(0).as_object().and_then(|object| Proxy::of(cx, object)) {
        proxy.revoke(cx);
        call.set_captured(cx, 0, Value::NULL);
    }
    Ok(Value::UNDEFINED)
});

/// <https://tc39.es/ecma262/#sec-proxy-target-handler>
fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    call.require_new_target(cx)?;
    create(cx, call)
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(cx: &mut Context, call: Call) -> Completion<Value> {
    let proxy = create(cx, call)?;
    let revoke = REVOKE.instantiate(cx, &[proxy])?;
    let result = JsObject::new(cx)?;
    for (name, value) in [("proxy", proxy), ("revoke", revoke.into())] {
        let key = cx.key(name)?;
        result.define_data(cx, key, value, Attributes::ALL)?;
    }
    Ok(result.into())
}

fn create(cx: &mut Context, call: Call) -> Completion<Value> {
    match (call.argument(0).as_object(), call.argument(1).as_object()) {
        (Some(target), Some(handler)) => JsObject::new_proxy(cx, target, handler).map(Value::from),
        _ => Err(cx.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}
