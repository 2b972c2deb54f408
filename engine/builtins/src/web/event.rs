//! `Event` and `EventTarget`. Targets form no tree, so an event is only ever at its target.
//! <https://dom.spec.whatwg.org/#events>

use seawall_vm::prelude::*;

use super::exception::throw_dom;
use super::listeners::{Listener, Listeners, Options};
use super::{
    Class, abort, flag, getter, instantiate, method, option, platform, require_arguments,
    wrong_argument,
};

// An event's slots.
const TYPE: u32 = 1;
const FLAGS: u32 = 2;
const TARGET: u32 = 3;
const TIME_STAMP: u32 = 4;

// Its flags.
const BUBBLES: u32 = 1;
const CANCELABLE: u32 = 2;
const COMPOSED: u32 = 4;
const TRUSTED: u32 = 8;
const CANCELED: u32 = 16;
const STOPPED: u32 = 32;
const STOPPED_AT_ONCE: u32 = 64;
const DISPATCHING: u32 = 128;

const AT_TARGET: i32 = 2;

pub const EVENT: Group = Group::class(
    Intrinsic::Event,
    Intrinsic::EventPrototype,
    Native::new("Event", 1, construct_event),
)
.statics(&[
    Member::constant("NONE", 0.0).enumerable(),
    Member::constant("CAPTURING_PHASE", 1.0).enumerable(),
    Member::constant("AT_TARGET", AT_TARGET as f64).enumerable(),
    Member::constant("BUBBLING_PHASE", 3.0).enumerable(),
])
.members(&[
    method("stopImmediatePropagation", 0, |cx, call| raise(cx, call, 0, STOPPED | STOPPED_AT_ONCE)),
    method("preventDefault", 0, |cx, call| raise(cx, call, CANCELABLE, CANCELED)),
    getter("target", |cx, call| Class::Event.slot_of_this(cx, call, TARGET)),
    getter("currentTarget", |cx, call| Ok(current_target(cx, call)?.unwrap_or(Value::NULL))),
    getter("type", |cx, call| Class::Event.slot_of_this(cx, call, TYPE)),
    getter("cancelable", |cx, call| this_has(cx, call, CANCELABLE)),
    getter("defaultPrevented", |cx, call| this_has(cx, call, CANCELED)),
    getter("timeStamp", |cx, call| Class::Event.slot_of_this(cx, call, TIME_STAMP)),
    method("composedPath", 0, composed_path),
    getter("bubbles", |cx, call| this_has(cx, call, BUBBLES)),
    getter("composed", |cx, call| this_has(cx, call, COMPOSED)),
    getter("eventPhase", |cx, call| Ok(current_target(cx, call)?.map_or(0, |_| AT_TARGET).into())),
    getter("cancelBubble", |cx, call| this_has(cx, call, STOPPED)),
    method("stopPropagation", 0, |cx, call| raise(cx, call, 0, STOPPED)),
    getter("isTrusted", |cx, call| this_has(cx, call, TRUSTED)),
    Member::tag("Event"),
]);

pub const EVENT_TARGET: Group = Group::class(
    Intrinsic::EventTarget,
    Intrinsic::EventTargetPrototype,
    Native::new("EventTarget", 0, |cx, call| {
        let slots = [Class::EventTarget.tag(), Value::UNDEFINED];
        Ok(instantiate(cx, call, Intrinsic::EventTargetPrototype, &slots)?.into())
    }),
)
.members(&[
    method("addEventListener", 2, add_event_listener),
    method("removeEventListener", 2, remove_event_listener),
    method("dispatchEvent", 1, dispatch_event),
    Member::tag("EventTarget"),
]);

pub const NATIVES: Group = Group::natives(const { &[&RETHROW] });

/// The job that reports what a listener threw.
static RETHROW: Native = Native::new("", 1, |cx, call| Err(cx.throw(call.argument(0))));

fn event_slots(cx: &Context, kind: Value, flags: u32) -> [Value; 5] {
    let time_stamp = platform::milliseconds(cx.ambient.elapsed());
    [Class::Event.tag(), kind, flags.into(), Value::NULL, time_stamp]
}

fn construct_event(cx: &mut Context, call: Call) -> Completion<Value> {
    require_arguments(cx, call, &["type"])?;
    let kind = cx.to_string(call.argument(0))?;
    let mut flags = 0;
    for (name, bit) in [("bubbles", BUBBLES), ("cancelable", CANCELABLE), ("composed", COMPOSED)] {
        flags |= if flag(cx, call.argument(1), name)? { bit } else { 0 };
    }
    let slots = event_slots(cx, kind.into(), flags);
    Ok(instantiate(cx, call, Intrinsic::EventPrototype, &slots)?.into())
}

fn has(cx: &Context, event: JsObject, bits: u32) -> bool {
    event.slot(cx, FLAGS).payload() & bits == bits
}

fn change_flags(cx: &mut Context, event: JsObject, cleared: u32, set: u32) {
    event.set_slot(cx, FLAGS, (event.slot(cx, FLAGS).payload() & !cleared | set).into());
}

fn this_has(cx: &mut Context, call: Call, bit: u32) -> Completion<Value> {
    Class::Event.this(cx, call).map(|event| has(cx, event, bit).into())
}

/// Sets flags of an event that has those in `required`.
fn raise(cx: &mut Context, call: Call, required: u32, bits: u32) -> Completion<Value> {
    let event = Class::Event.this(cx, call)?;
    if has(cx, event, required) {
        change_flags(cx, event, 0, bits);
    }
    Ok(Value::UNDEFINED)
}

fn current_target(cx: &mut Context, call: Call) -> Completion<Option<Value>> {
    Class::Event
        .this(cx, call)
        .map(|event| has(cx, event, DISPATCHING).then(|| event.slot(cx, TARGET)))
}

fn composed_path(cx: &mut Context, call: Call) -> Completion<Value> {
    let target = current_target(cx, call)?;
    Ok(JsObject::new_array(cx, target.as_slice())?.into())
}

fn this_target(cx: &mut Context, call: Call) -> Completion<JsObject> {
    let signal = Class::AbortSignal.instance(cx, call.this());
    signal.map_or_else(|| Class::EventTarget.this(cx, call), Ok)
}

/// The target and the type that a call names, and whether it is about a listener that captures.
fn addressed(cx: &mut Context, call: Call) -> Completion<(JsObject, Value, bool)> {
    let target = this_target(cx, call)?;
    require_arguments(cx, call, &["type", "listener"])?;
    let kind = cx.to_string(call.argument(0))?;
    let (callback, options) = (call.argument(1), call.argument(2));
    if !callback.is_object() && !callback.is_nullish() {
        return Err(wrong_argument(cx, "listener", "an instance of EventListener", callback));
    }
    let captures =
        if options.is_object() { flag(cx, options, "capture")? } else { cx.to_boolean(options) };
    Ok((target, kind.into(), captures))
}

/// <https://dom.spec.whatwg.org/#dom-eventtarget-addeventlistener>
fn add_event_listener(cx: &mut Context, call: Call) -> Completion<Value> {
    let (target, kind, captures) = addressed(cx, call)?;
    let options = if call.argument(2).is_object() { call.argument(2) } else { Value::UNDEFINED };
    let (once, signal) = (flag(cx, options, "once")?, option(cx, options, "signal")?);
    let signal = (!signal.is_undefined()).then(|| abort::require_signal(cx, signal)).transpose()?;
    if call.argument(1).is_object() {
        Listener::add(cx, target, kind, call.argument(1), Options { captures, once, signal })?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://dom.spec.whatwg.org/#dom-eventtarget-removeeventlistener>
fn remove_event_listener(cx: &mut Context, call: Call) -> Completion<Value> {
    let (target, kind, captures) = addressed(cx, call)?;
    if let Some(listeners) = Listeners::existing(cx, target, kind)?
        && let Some(listener) = listeners.find(cx, call.argument(1), captures)?
    {
        listener.remove(cx)?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://dom.spec.whatwg.org/#dom-eventtarget-dispatchevent>
fn dispatch_event(cx: &mut Context, call: Call) -> Completion<Value> {
    let target = this_target(cx, call)?;
    let Some(event) = Class::Event.instance(cx, call.argument(0)) else {
        return Err(wrong_argument(cx, "event", "an instance of Event", call.argument(0)));
    };
    if has(cx, event, DISPATCHING) {
        return Err(throw_dom(cx, "InvalidStateError", "The event is already being dispatched"));
    }
    dispatch(cx, target, event)?;
    Ok((!has(cx, event, CANCELED)).into())
}

/// Dispatches an event of the engine's own.
pub fn fire(cx: &mut Context, target: JsObject, kind: Value) -> Completion<()> {
    let slots = event_slots(cx, kind, TRUSTED);
    let event =
        cx.create_from_intrinsic(Intrinsic::EventPrototype, CellKind::HostObject, &slots)?;
    dispatch(cx, target, event)
}

fn dispatch(cx: &mut Context, target: JsObject, event: JsObject) -> Completion<()> {
    event.set_slot(cx, TARGET, target.into());
    change_flags(cx, event, 0, DISPATCHING);
    if let Some(listeners) = Listeners::existing(cx, target, event.slot(cx, TYPE))? {
        notify_all(cx, listeners, target, event)?;
    }
    change_flags(cx, event, DISPATCHING | STOPPED | STOPPED_AT_ONCE, 0);
    Ok(())
}

/// A listener that is added meanwhile is not called, nor is one that is removed.
fn notify_all(
    cx: &mut Context,
    listeners: Listeners,
    target: JsObject,
    event: JsObject,
) -> Completion<()> {
    let mut cursor = listeners.in_order(cx).copy(cx)?.cursor();
    while !has(cx, event, STOPPED_AT_ONCE)
        && let Some(listener) = cursor.step(cx)?.and_then(|(key, _)| key.as_object()).map(Listener)
    {
        if !listeners.in_order(cx).has(cx, listener.0.into())? {
            continue;
        } else if listener.is_once(cx) {
            listener.remove(cx)?;
        }
        if notify(cx, listener.callback(cx), target, event).is_err() {
            let exception = cx.catch()?;
            let report = RETHROW.instantiate(cx, &[])?;
            cx.enqueue_job(report, exception)?;
        }
    }
    Ok(())
}

fn notify(
    cx: &mut Context,
    callback: Value,
    target: JsObject,
    event: JsObject,
) -> Completion<Value> {
    if cx.is_callable(callback) {
        return cx.call(callback, target, &[event.into()]);
    }
    let handler = option(cx, callback, "handleEvent")?;
    cx.call(handler, callback, &[event.into()])
}
