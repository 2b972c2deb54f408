//! `AbortController` and `AbortSignal`. <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use seawall_vm::prelude::*;

use super::event::{self, Listeners};
use super::exception::new_dom;
use super::{
    Class, accessor, coded_error, getter, instantiate, method, object_slot, wrong_argument,
};
use crate::collections::Collection;
use crate::tasks::{self, TimerKind};

/// A controller's slot.
const OWN_SIGNAL: u32 = 1;

// A signal's slots, after those of an event target.
/// `undefined` until it is aborted.
const REASON: u32 = 2;
/// `onabort`, or `undefined` if that has never been set.
const HANDLER: u32 = 3;
/// A Set of the signals that `AbortSignal.any` made to follow this one.
const FOLLOWERS: u32 = 4;
/// A Set of the signals that this one follows. Those follow none.
const LEADERS: u32 = 5;

pub const CONTROLLER: Group = Group::class(
    Intrinsic::AbortController,
    Intrinsic::AbortControllerPrototype,
    Native::new("AbortController", 0, construct_controller),
)
.members(&[
    getter("signal", |cx, call| Class::AbortController.slot_of_this(cx, call, OWN_SIGNAL)),
    method("abort", 0, abort_controller),
    Member::tag("AbortController"),
]);

pub const SIGNAL: Group = Group::class(
    Intrinsic::AbortSignal,
    Intrinsic::AbortSignalPrototype,
    Native::new("AbortSignal", 0, |cx, _| {
        Err(coded_error(cx, ErrorKind::Type, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor"))
    }),
)
.constructor_inherits(Intrinsic::EventTarget)
.inherits(Intrinsic::EventTargetPrototype)
.statics(&[
    method("abort", 0, already_aborted),
    method("timeout", 1, timeout),
    method("any", 1, any),
])
.members(&[
    getter("aborted", |cx, call| Ok((!this_reason(cx, call)?.is_undefined()).into())),
    getter("reason", this_reason),
    method("throwIfAborted", 0, |cx, call| match this_reason(cx, call)? {
        Value::UNDEFINED => Ok(Value::UNDEFINED),
        reason => Err(cx.throw(reason)),
    }),
    accessor("onabort", get_handler, set_handler),
    Member::tag("AbortSignal"),
]);

pub const NATIVES: Group = Group::natives(const { &[&CALL_HANDLER, &TIME_OUT] });

/// The listener that stands for `onabort`.
static CALL_HANDLER: Native = Native::new("", 1, |cx, call| match get_handler(cx, call)? {
    Value::NULL => Ok(Value::UNDEFINED),
    handler => cx.call(handler, call.this(), &[call.argument(0)]),
});

static TIME_OUT: Native = Native::new("", 1, |cx, call| {
    let signal = require_signal(cx, call.argument(0))?;
    let reason = new_dom(cx, "TimeoutError", "The operation was aborted due to timeout")?;
    abort(cx, signal, reason)
});

pub fn reason(cx: &Context, signal: JsObject) -> Option<Value> {
    Some(signal.slot(cx, REASON)).filter(|reason| !reason.is_undefined())
}

pub fn require_signal(cx: &mut Context, value: Value) -> Completion<JsObject> {
    let signal = Class::AbortSignal.instance(cx, value);
    signal.ok_or_else(|| wrong_argument(cx, "signal", "an instance of AbortSignal", value))
}

fn this_reason(cx: &mut Context, call: Call) -> Completion<Value> {
    Class::AbortSignal.slot_of_this(cx, call, REASON)
}

fn new_signal(cx: &mut Context) -> Completion<JsObject> {
    let mut slots = [Value::UNDEFINED; LEADERS as usize + 1];
    slots[0] = Class::AbortSignal.tag();
    for slot in [FOLLOWERS, LEADERS] {
        slots[slot as usize] = Collection::new(cx, CellKind::Set)?.0.into();
    }
    cx.create_from_intrinsic(Intrinsic::AbortSignalPrototype, CellKind::HostObject, &slots)
}

fn set_in(cx: &Context, signal: JsObject, slot: u32) -> Collection {
    Collection(object_slot(cx, signal, slot))
}

fn for_each_in(
    cx: &mut Context,
    signals: Collection,
    mut visit: impl FnMut(&mut Context, JsObject) -> Completion<()>,
) -> Completion<()> {
    let mut cursor = signals.cursor();
    while let Some(signal) = cursor.step(cx)?.and_then(|(signal, _)| signal.as_object()) {
        visit(cx, signal)?;
    }
    Ok(())
}

fn event_type(cx: &mut Context) -> Completion<Value> {
    Ok(cx.key("abort")?.raw())
}

/// <https://dom.spec.whatwg.org/#abortsignal-signal-abort>
fn abort(cx: &mut Context, signal: JsObject, why: Value) -> Completion<Value> {
    if reason(cx, signal).is_some() {
        return Ok(Value::UNDEFINED);
    }
    let why = if why.is_undefined() {
        new_dom(cx, "AbortError", "This operation was aborted")?
    } else {
        why
    };
    signal.set_slot(cx, REASON, why);
    let followers = set_in(cx, signal, FOLLOWERS).copy(cx)?;
    for_each_in(cx, followers, |cx, follower| {
        follower.set_slot(cx, REASON, why);
        for_each_in(cx, set_in(cx, follower, LEADERS), |cx, leader| {
            set_in(cx, leader, FOLLOWERS).delete(cx, follower.into()).map(drop)
        })
    })?;
    let kind = event_type(cx)?;
    event::fire(cx, signal, kind)?;
    for_each_in(cx, followers, |cx, follower| event::fire(cx, follower, kind))?;
    Ok(Value::UNDEFINED)
}

fn construct_controller(cx: &mut Context, call: Call) -> Completion<Value> {
    let slots = [Class::AbortController.tag(), new_signal(cx)?.into()];
    Ok(instantiate(cx, call, Intrinsic::AbortControllerPrototype, &slots)?.into())
}

fn abort_controller(cx: &mut Context, call: Call) -> Completion<Value> {
    let controller = Class::AbortController.this(cx, call)?;
    abort(cx, object_slot(cx, controller, OWN_SIGNAL), call.argument(0))
}

/// <https://dom.spec.whatwg.org/#dom-abortsignal-abort>
fn already_aborted(cx: &mut Context, call: Call) -> Completion<Value> {
    let signal = new_signal(cx)?;
    abort(cx, signal, call.argument(0)).map(|_| signal.into())
}

/// <https://dom.spec.whatwg.org/#dom-abortsignal-timeout>
fn timeout(cx: &mut Context, call: Call) -> Completion<Value> {
    let delay =
        call.argument(0).as_number().filter(|delay| (0.0..=u32::MAX.into()).contains(delay));
    let delay = delay
        .ok_or_else(|| wrong_argument(cx, "delay", "a number of milliseconds", call.argument(0)))?;
    let signal = new_signal(cx)?;
    let words = [TIME_OUT.instantiate(cx, &[])?.into(), signal.into()];
    tasks::schedule(cx, TimerKind::Background, delay.max(1.0), words.into_iter())?;
    Ok(signal.into())
}

/// <https://dom.spec.whatwg.org/#dom-abortsignal-any>
fn any(cx: &mut Context, call: Call) -> Completion<Value> {
    let follower = new_signal(cx)?;
    let leaders = set_in(cx, follower, LEADERS);
    cx.iterate(call.argument(0), |cx, item| {
        let source = require_signal(cx, item)?;
        if reason(cx, follower).is_none() {
            follower.set_slot(cx, REASON, source.slot(cx, REASON));
        }
        match set_in(cx, source, LEADERS) {
            indirect if indirect.size(cx) == 0 => leaders.add(cx, item),
            indirect => for_each_in(cx, indirect, |cx, leader| leaders.add(cx, leader.into())),
        }
    })?;
    if reason(cx, follower).is_none() {
        for_each_in(cx, leaders, |cx, leader| {
            set_in(cx, leader, FOLLOWERS).add(cx, follower.into())
        })?;
    }
    Ok(follower.into())
}

fn get_handler(cx: &mut Context, call: Call) -> Completion<Value> {
    let handler = Class::AbortSignal.slot_of_this(cx, call, HANDLER)?;
    Ok(if cx.is_callable(handler) { handler } else { Value::NULL })
}

fn set_handler(cx: &mut Context, call: Call) -> Completion<Value> {
    let signal = Class::AbortSignal.this(cx, call)?;
    if signal.slot(cx, HANDLER).is_undefined() {
        let (kind, listener) = (event_type(cx)?, CALL_HANDLER.instantiate(cx, &[])?.into());
        Listeners::of(cx, signal, kind)?.add(cx, listener, false, false, Value::UNDEFINED)?;
    }
    signal.set_slot(cx, HANDLER, call.argument(0).as_object().map_or(Value::NULL, Value::from));
    Ok(Value::UNDEFINED)
}
