//! The iterator methods that run an iterator at once.

use seawall_vm::prelude::*;

use super::{call_back, check_count, pull, require_whole, this_with, this_with_callback};

/// The first value whose callback result `is_wanted`, after which the iterator is closed.
fn search(cx: &mut Context, call: Call, is_wanted: fn(bool) -> bool) -> Completion<Option<Value>> {
    let (mut source, callback) = this_with_callback(cx, call)?;
    let mut index = 0.0;
    while let Some(value) = pull(cx, &mut source)? {
        let answer = call_back(cx, source, callback, &[value, Value::number(index)])?;
        if is_wanted(cx.to_boolean(answer)) {
            return source.close(cx).map(|()| Some(value));
        }
        index += 1.0;
    }
    Ok(None)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.every>
pub(super) fn every(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(search(cx, call, |answer| !answer)?.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.some>
pub(super) fn some(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(search(cx, call, |answer| answer)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.find>
pub(super) fn find(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(search(cx, call, |answer| answer)?.unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.foreach>
pub(super) fn for_each(cx: &mut Context, call: Call) -> Completion<Value> {
    search(cx, call, |_| false).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.includes>
pub(super) fn includes(cx: &mut Context, call: Call) -> Completion<Value> {
    let (mut source, mut to_skip) = this_with(cx, call, |cx| {
        let count = if call.argument(1).is_undefined() {
            0.0
        } else {
            require_whole(cx, call.argument(1))?
        };
        check_count(cx, count)
    })?;
    while let Some(value) = pull(cx, &mut source)? {
        if to_skip > 0.0 {
            to_skip -= 1.0;
        } else if cx.same_value_zero(value, call.argument(0))? {
            return source.close(cx).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub(super) fn reduce(cx: &mut Context, call: Call) -> Completion<Value> {
    let (mut source, reducer) = this_with_callback(cx, call)?;
    let (mut total, mut index) = (call.given_argument(1), 0.0);
    while let Some(value) = pull(cx, &mut source)? {
        total = Some(match total {
            Some(total) => call_back(cx, source, reducer, &[total, value, Value::number(index)])?,
            None => value,
        });
        index += 1.0;
    }
    total.ok_or_else(|| cx.type_error("Reduce of a done iterator with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub(super) fn to_array(cx: &mut Context, call: Call) -> Completion<Value> {
    let ((source, ()), mut values) = (this_with(cx, call, |_| Ok(()))?, ValueList::new());
    source.for_each(cx, |cx, value| values.push(cx, value))?;
    values.to_array(cx).map(Value::from)
}
