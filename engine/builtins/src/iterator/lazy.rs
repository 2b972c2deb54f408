//! The iterator methods that make one iterator from another, each with the step that it takes.

use seawall_vm::iterator::IteratorRecord;
use seawall_vm::prelude::*;

use super::helper::{Helper, Kind, Slot};
use super::{
    call_back, check_count, flattenable, pull, require_whole, this_with, this_with_callback,
};

type Step = Completion<Option<Value>>;

fn with_callback(cx: &mut Context, call: Call, kind: Kind) -> Completion<Value> {
    let (source, callback) = this_with_callback(cx, call)?;
    Helper::create(cx, kind, Some(source), callback, Value::UNDEFINED)
}

fn with_limit(cx: &mut Context, call: Call, kind: Kind) -> Completion<Value> {
    let (source, limit) = this_with(cx, call, |cx| {
        let limit = cx.to_number(call.argument(0))?;
        check_count(cx, limit)
    })?;
    Helper::create(cx, kind, Some(source), Value::number(limit), Value::UNDEFINED)
}

/// The next value, and what the callback makes of it.
fn pull_mapped(
    cx: &mut Context,
    helper: Helper,
    mut source: IteratorRecord,
) -> Completion<Option<(Value, Value)>> {
    let Some(value) = pull(cx, &mut source)? else { return Ok(None) };
    let index = Value::number(helper.count(cx));
    Ok(Some((value, call_back(cx, source, helper.get(cx, Slot::Argument), &[value, index])?)))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.map>
pub(super) fn map(cx: &mut Context, call: Call) -> Completion<Value> {
    with_callback(cx, call, Kind::Map)
}

pub(super) fn step_map(cx: &mut Context, helper: Helper, source: IteratorRecord) -> Step {
    Ok(pull_mapped(cx, helper, source)?.map(|(_, mapped)| mapped))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.filter>
pub(super) fn filter(cx: &mut Context, call: Call) -> Completion<Value> {
    with_callback(cx, call, Kind::Filter)
}

pub(super) fn step_filter(cx: &mut Context, helper: Helper, source: IteratorRecord) -> Step {
    while let Some((value, answer)) = pull_mapped(cx, helper, source)? {
        if cx.to_boolean(answer) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.flatmap>
pub(super) fn flat_map(cx: &mut Context, call: Call) -> Completion<Value> {
    with_callback(cx, call, Kind::FlatMap)
}

pub(super) fn step_flat_map(cx: &mut Context, helper: Helper, source: IteratorRecord) -> Step {
    loop {
        if let Some(mut inner) = helper.record(cx, Slot::Inner) {
            let value = pull(cx, &mut inner);
            if let Some(value) = source.close_if_thrown(cx, value)? {
                return Ok(Some(value));
            }
        }
        let Some((_, mapped)) = pull_mapped(cx, helper, source)? else { return Ok(None) };
        let inner = flattenable(cx, mapped);
        let inner = source.close_if_thrown(cx, inner)?;
        helper.set_record(cx, Slot::Inner, Some(inner));
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub(super) fn take(cx: &mut Context, call: Call) -> Completion<Value> {
    with_limit(cx, call, Kind::Take)
}

pub(super) fn step_take(cx: &mut Context, helper: Helper, mut source: IteratorRecord) -> Step {
    if helper.count(cx) < helper.number(cx, Slot::Argument) {
        pull(cx, &mut source)
    } else {
        source.close(cx).map(|()| None)
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub(super) fn drop(cx: &mut Context, call: Call) -> Completion<Value> {
    with_limit(cx, call, Kind::Drop)
}

pub(super) fn step_drop(cx: &mut Context, helper: Helper, mut source: IteratorRecord) -> Step {
    while helper.count(cx) < helper.number(cx, Slot::Argument) {
        cx.work(1)?;
        if !source.skip(cx)? {
            return Ok(None);
        }
    }
    pull(cx, &mut source)
}

fn check_size(cx: &mut Context, size: Value) -> Completion<Value> {
    match require_whole(cx, size)? {
        whole if whole.is_infinite() => Err(cx.value_error(size, "is not an integer")),
        whole if (1.0..=f64::from(u32::MAX)).contains(&whole) => Ok(size),
        whole => {
            Err(cx.range_error(format_args!("The size {whole} is not between 1 and {}", u32::MAX)))
        }
    }
}

/// Adds values until the list has the helper's size, and returns whether it got there.
fn fill(
    cx: &mut Context,
    helper: Helper,
    mut source: IteratorRecord,
    values: &mut ValueList,
) -> Completion<bool> {
    while f64::from(values.len()) < helper.number(cx, Slot::Argument) {
        let Some(value) = pull(cx, &mut source)? else {
            helper.set_record(cx, Slot::Source, None);
            return Ok(false);
        };
        values.push(cx, value)?;
    }
    Ok(true)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.chunks>
pub(super) fn chunks(cx: &mut Context, call: Call) -> Completion<Value> {
    let (source, size) = this_with(cx, call, |cx| check_size(cx, call.argument(0)))?;
    Helper::create(cx, Kind::Chunks, Some(source), size, Value::UNDEFINED)
}

pub(super) fn step_chunks(cx: &mut Context, helper: Helper, source: IteratorRecord) -> Step {
    let mut chunk = ValueList::new();
    fill(cx, helper, source, &mut chunk)?;
    if chunk.is_empty() { Ok(None) } else { Ok(Some(chunk.to_array(cx)?.into())) }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.windows>
///
/// The extra slot says whether a short window is allowed, until it holds the last full one.
pub(super) fn windows(cx: &mut Context, call: Call) -> Completion<Value> {
    let (source, (size, allows_partial)) = this_with(cx, call, |cx| {
        let size = check_size(cx, call.argument(0))?;
        Ok((size, super::choice(cx, call.argument(1), &["only-full", "allow-partial"])? == 1))
    })?;
    Helper::create(cx, Kind::Windows, Some(source), size, allows_partial.into())
}

pub(super) fn step_windows(cx: &mut Context, helper: Helper, source: IteratorRecord) -> Step {
    let (extra, mut window) = (helper.get(cx, Slot::Extra), ValueList::new());
    if let Some(previous) = extra.as_reference() {
        let size = helper.number(cx, Slot::Argument) as u32;
        cx.work(size.into())?;
        (1..size).try_for_each(|index| window.push(cx, cx.heap.item(previous, index)))?;
    }
    if !fill(cx, helper, source, &mut window)? && (extra != Value::TRUE || window.is_empty()) {
        return Ok(None);
    }
    helper.set(cx, Slot::Extra, Value::cell(window.cell()));
    Ok(Some(window.to_array(cx)?.into()))
}
