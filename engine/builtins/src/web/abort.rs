//! `AbortController` and `AbortSignal`. <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use seawall_vm::prelude::*;

use super::exception::new_dom;
use super::listeners::{Listener, Listeners, Options};
use super::{
    Class, accessor, coded_error, event, getter, instantiate, method, object_slot, wrong_argument,
};
use crate::collections::{Collection, WeakList};
use crate::tasks::{self, TimerKind};

/// A controller's slot.
const OWN_SIGNAL: u32 = 1;

// A signal's slots, after those of an event target.
/// `undefined` until it is aborted.
const REASON: u32 = 2;
/// `onabort`, or `undefined` if that has never been set.
const HANDLER: u32 = 3;
// Each of the rest is `undefined` until it is needed.
/// A weak list of the signals that `AbortSignal.any` made to follow this one.
const FOLLOWERS: u32 = 4;
/// A Set of the followers that have listeners, which are to hear of an abort even if nothing else
/// refers to them. <https://dom.spec.whatwg.org/#abort-signal-garbage-collection>
const HEEDED_FOLLOWERS: u32 = 5;
/// A weak list of the signals that this one follows. Those follow none.
const LEADERS: u32 = 6;
/// Whether it is among its leaders' heeded followers.
const IS_HEEDED: u32 = 7;
/// A weak list of the listeners that are removed when it is aborted.
const REMOVALS: u32 = 8;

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
    let mut slots = [Value::UNDEFINED; REMOVALS as usize + 1];
    slots[0] = Class::AbortSignal.tag();
    cx.create_from_intrinsic(Intrinsic::AbortSignalPrototype, CellKind::HostObject, &slots)
}

/// Visits the weak list in a slot, if there is one.
fn for_each_in(
    cx: &mut Context,
    (signal, slot): (JsObject, u32),
    visit: impl FnMut(&mut Context, JsObject) -> Completion<()>,
) -> Completion<()> {
    WeakList::of(signal.slot(cx, slot)).map_or(Ok(()), |list| list.for_each(cx, visit))
}

pub fn remove_on_abort(cx: &mut Context, signal: JsObject, listener: Listener) -> Completion<()> {
    WeakList::in_slot(cx, signal, REMOVALS)?.push(cx, listener.0)
}

/// Has a follower's leaders keep it alive for just as long as something listens for its abort.
pub fn note_listeners(cx: &mut Context, target: JsObject) -> Completion<()> {
    let signal = Class::AbortSignal.instance(cx, target.into());
    let Some(signal) = signal.filter(|signal| !signal.slot(cx, LEADERS).is_undefined()) else {
        return Ok(());
    };
    let kind = event_type(cx)?;
    let count = Listeners::existing(cx, signal, kind)?.map_or(0, |all| all.in_order(cx).size(cx));
    // The listener that stands for `onabort` stays when that is cleared.
    let idle = u32::from(signal.slot(cx, HANDLER).is_null());
    let is_heeded = count > idle && reason(cx, signal).is_none();
    if is_heeded == (signal.slot(cx, IS_HEEDED) == Value::TRUE) {
        return Ok(());
    }
    signal.set_slot(cx, IS_HEEDED, is_heeded.into());
    for_each_in(cx, (signal, LEADERS), |cx, leader| {
        let heeded = Collection::in_slot(cx, leader, HEEDED_FOLLOWERS, CellKind::Set)?;
        match is_heeded {
            true => heeded.add(cx, signal.into()),
            false => heeded.delete(cx, signal.into()).map(drop),
        }
    })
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
    let mut aborted = ValueList::new();
    let mut mark = |cx: &mut Context, signal: JsObject| {
        if reason(cx, signal).is_some() {
            return Ok(());
        }
        signal.set_slot(cx, REASON, why);
        note_listeners(cx, signal)?;
        aborted.push(cx, signal.into())
    };
    mark(cx, signal)?;
    for_each_in(cx, (signal, FOLLOWERS), mark)?;
    signal.set_slot(cx, FOLLOWERS, Value::UNDEFINED);
    for index in 0..aborted.len() {
        aborted.get(cx, index).as_object().map_or(Ok(()), |signal| run_abort_steps(cx, signal))?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://dom.spec.whatwg.org/#run-the-abort-steps>
fn run_abort_steps(cx: &mut Context, signal: JsObject) -> Completion<()> {
    cx.poll()?;
    for_each_in(cx, (signal, REMOVALS), |cx, listener| Listener(listener).remove(cx))?;
    signal.set_slot(cx, REMOVALS, Value::UNDEFINED);
    let kind = event_type(cx)?;
    match Listeners::existing(cx, signal, kind)? {
        Some(_) => event::fire(cx, signal, kind),
        None => Ok(()),
    }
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
    let mut sources = ValueList::new();
    cx.iterate(call.argument(0), |cx, item| {
        require_signal(cx, item)?;
        sources.push(cx, item)
    })?;
    let follower = new_signal(cx)?;
    let aborted = sources.values(cx).iter().find_map(|source| reason(cx, source.as_object()?));
    if let Some(why) = aborted {
        follower.set_slot(cx, REASON, why);
        return Ok(follower.into());
    }
    let (leaders, known) =
        (WeakList::in_slot(cx, follower, LEADERS)?, Collection::new(cx, CellKind::Set)?);
    let follow = |cx: &mut Context, leader: JsObject| {
        if known.has(cx, leader.into())? {
            return Ok(());
        }
        known.add(cx, leader.into())?;
        leaders.push(cx, leader)?;
        WeakList::in_slot(cx, leader, FOLLOWERS)?.push(cx, follower)
    };
    for index in 0..sources.len() {
        let source = require_signal(cx, sources.get(cx, index))?;
        match WeakList::of(source.slot(cx, LEADERS)) {
            Some(indirect) => indirect.for_each(cx, follow)?,
            None => follow(cx, source)?,
        }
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
        Listener::add(cx, signal, kind, listener, Options::default())?;
    }
    signal.set_slot(cx, HANDLER, call.argument(0).as_object().map_or(Value::NULL, Value::from));
    note_listeners(cx, signal).map(|()| Value::UNDEFINED)
}
