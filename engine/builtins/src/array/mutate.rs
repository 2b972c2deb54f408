//! The methods that change an array in place.

use seawall_vm::prelude::*;

use super::access::{ArrayLike, check_safe_length, index_value};
use super::copy::copy_of_range;

/// With more elements than this behind it, the front of an array is cut off and nothing is moved.
const MAX_SHIFTED: u64 = 48;
const MAX_PUSHED_ONE_BY_ONE: u32 = 8;

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub(super) fn push(cx: &mut Context, call: Call) -> Completion<Value> {
    if call.count() <= MAX_PUSHED_ONE_BY_ONE
        && let Some(dense) = call.this().as_object().and_then(|this| this.as_dense_array(cx))
    {
        let length = dense.len(cx) + call.count();
        (0..call.count()).try_for_each(|index| dense.push(cx, call.argument(index)))?;
        return Ok(length.into());
    }
    let array = ArrayLike::of_this(cx, &call)?;
    let splice = Splice::new(cx, array, array.length, 0, call.count())?;
    splice.apply(cx, array, &call, 0)?;
    Ok(index_value(splice.new_length))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub(super) fn pop(cx: &mut Context, call: Call) -> Completion<Value> {
    if let Some(dense) = call.this().as_object().and_then(|this| this.as_dense_array(cx)) {
        return Ok(dense.pop(cx));
    }
    let array = ArrayLike::of_this(cx, &call)?;
    let Some(last) = array.length.checked_sub(1) else { return leave_empty(cx, array) };
    let value = array.get(cx, last)?;
    array.delete(cx, last)?;
    array.set_length(cx, last)?;
    Ok(value)
}

fn leave_empty(cx: &mut Context, array: ArrayLike) -> Completion<Value> {
    if array.as_dense(cx).is_none() {
        array.set_length(cx, 0)?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub(super) fn shift(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    if array.length == 0 {
        return leave_empty(cx, array);
    }
    let first = array.get(cx, 0)?;
    Splice::new(cx, array, 0, 1, 0)?.apply(cx, array, &call, 0)?;
    Ok(first)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub(super) fn unshift(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    let splice = Splice::new(cx, array, 0, 0, call.count())?;
    splice.apply(cx, array, &call, 0)?;
    Ok(index_value(splice.new_length))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub(super) fn splice(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    let splice = Splice::from_arguments(cx, &call, array)?;
    let removed = copy_of_range(cx, array, splice.start, splice.removed)?;
    splice.apply(cx, array, &call, 2)?;
    Ok(removed)
}

/// The replacement of some elements with some of a call's arguments.
#[derive(Clone, Copy)]
pub(super) struct Splice {
    pub start: u64,
    pub removed: u64,
    pub added: u64,
    pub new_length: u64,
}

impl Splice {
    #[inline]
    fn new(
        cx: &mut Context,
        array: ArrayLike,
        start: u64,
        removed: u64,
        added: u32,
    ) -> Completion<Self> {
        let added = u64::from(added);
        let new_length = check_safe_length(cx, array.length - removed + added)?;
        Ok(Self { start, removed, added, new_length })
    }

    #[inline]
    pub fn from_arguments(cx: &mut Context, call: &Call, array: ArrayLike) -> Completion<Self> {
        let start = cx.to_relative_index(call.argument(0), array.length, 0)?;
        let removed = match call.count() {
            0 => 0,
            1 => array.length - start,
            _ => cx.to_length(call.argument(1))?.min(array.length - start),
        };
        Self::new(cx, array, start, removed, call.count().saturating_sub(2))
    }

    /// The new elements are the arguments from `first_argument`.
    #[inline]
    fn apply(
        self,
        cx: &mut Context,
        array: ArrayLike,
        call: &Call,
        first_argument: u32,
    ) -> Completion<()> {
        let Self { start, removed, added, new_length } = self;
        let moved = if added == removed { 0 } else { array.length - start - removed };
        let items = call.arguments_from(first_argument).take(added as usize);
        if let Some(dense) =
            array.as_dense(cx).filter(|_| start == 0 && added == 0 && moved > MAX_SHIFTED)
        {
            dense.drop_front(cx, removed as u32);
            return cx.work(removed);
        }
        if let Some(dense) = array.as_dense(cx)
            && (added <= removed || dense.resize_to_fill(cx, new_length as u32)?)
        {
            let tail = (start + removed) as u32;
            dense.copy_within(cx, tail..tail + moved as u32, (start + added) as u32);
            (start as u32..).zip(items).for_each(|(index, item)| dense.set(cx, index, item));
            dense.resize(cx, new_length as u32)?;
            return cx.work(moved + removed.saturating_sub(added));
        }
        array.move_elements(cx, start + removed, start + added, moved, added > removed)?;
        for index in (new_length..array.length).rev() {
            cx.work(1)?;
            array.delete(cx, index)?;
        }
        for (index, item) in (start..).zip(items) {
            array.set(cx, index, item)?;
        }
        array.set_length(cx, new_length)
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub(super) fn copy_within(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    let to = cx.to_relative_index(call.argument(0), array.length, 0)?;
    let from = cx.to_relative_index(call.argument(1), array.length, 0)?;
    let end = cx.to_relative_index(call.argument(2), array.length, array.length)?;
    let count = end.saturating_sub(from).min(array.length - to);
    if let Some(dense) = array.as_dense(cx) {
        cx.work(count)?;
        dense.copy_within(cx, from as u32..(from + count) as u32, to as u32);
    } else {
        array.move_elements(cx, from, to, count, from < to && to < from + count)?;
    }
    Ok(array.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub(super) fn fill(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    let start = cx.to_relative_index(call.argument(1), array.length, 0)?;
    let end = cx.to_relative_index(call.argument(2), array.length, array.length)?.max(start);
    if let Some(dense) = array.as_dense(cx) {
        cx.work(end - start)?;
        dense.fill(cx, start as u32..end as u32, call.argument(0));
        return Ok(array.object.into());
    }
    for index in start..end {
        cx.work(1)?;
        array.set(cx, index, call.argument(0))?;
    }
    Ok(array.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub(super) fn reverse(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = ArrayLike::of_this(cx, &call)?;
    if let Some(dense) = array.as_dense(cx) {
        cx.work(array.length / 2)?;
        dense.reverse(cx);
        return Ok(array.object.into());
    }
    for lower in 0..array.length / 2 {
        cx.work(1)?;
        let upper = array.length - 1 - lower;
        let (lower_value, upper_value) = (array.find(cx, lower)?, array.find(cx, upper)?);
        if lower_value.is_some() || upper_value.is_some() {
            array.set_or_delete(cx, lower, upper_value)?;
            array.set_or_delete(cx, upper, lower_value)?;
        }
    }
    Ok(array.object.into())
}
