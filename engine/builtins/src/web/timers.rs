//! Timers and `queueMicrotask`. <https://html.spec.whatwg.org/#timers>

use seawall_vm::prelude::*;

use super::{method, wrong_argument};
use crate::tasks::{self, TimerKind};

pub const GLOBALS: Group = Group::globals(&[
    method("setTimeout", 2, |cx, call| set(cx, call, TimerKind::Once)),
    method("setInterval", 2, |cx, call| set(cx, call, TimerKind::Repeating)),
    method("clearTimeout", 1, clear),
    method("clearInterval", 1, clear),
    method("queueMicrotask", 1, queue_microtask),
]);

pub const NATIVES: Group = Group::natives(const { &[&CALL_BARE] });

/// A job is given one argument, and a microtask's callback must see none.
static CALL_BARE: Native =
    Native::new("", 1, |cx, call| cx.call(call.argument(0), Value::UNDEFINED, &[]));

fn callback(cx: &mut Context, call: Call) -> Completion<JsObject> {
    let function = call.argument(0).as_object().filter(|object| object.is_callable(cx));
    function.ok_or_else(|| wrong_argument(cx, "callback", "of type function", call.argument(0)))
}

fn set(cx: &mut Context, call: Call, kind: TimerKind) -> Completion<Value> {
    let callback = callback(cx, call)?;
    let delay = cx.to_number(call.argument(1))?.trunc();
    // As in Node, a delay that is out of range means the shortest one.
    let delay = if (1.0..=i32::MAX.into()).contains(&delay) { delay } else { 1.0 };
    let words = (1..call.count().max(2))
        .map(|at| if at == 1 { callback.into() } else { call.argument(at) });
    tasks::schedule(cx, kind, delay, words)
}

fn clear(cx: &mut Context, call: Call) -> Completion<Value> {
    let id = call.argument(0);
    let id = if id.is_string() { cx.to_number(id)?.into() } else { id };
    tasks::cancel(cx, id).map(|()| Value::UNDEFINED)
}

/// <https://html.spec.whatwg.org/#microtask-queuing>
fn queue_microtask(cx: &mut Context, call: Call) -> Completion<Value> {
    let callback = callback(cx, call)?;
    let job = CALL_BARE.instantiate(cx, &[])?;
    cx.enqueue_job(job, callback.into()).map(|()| Value::UNDEFINED)
}
