//! The methods that call a function for each element.

use seawall_vm::prelude::*;

use super::access::{ArrayLike, index_value};
use super::output::Output;

/// The receiver and the arguments that these methods share.
#[derive(Clone, Copy)]
pub(super) struct Visitor<const TYPED: bool = false> {
    pub array: ArrayLike,
    callback: Value,
    this: Value,
}

impl<const TYPED: bool> Visitor<TYPED> {
    #[inline]
    pub fn new(cx: &mut Context, call: &Call) -> Completion<Self> {
        let array = ArrayLike::of_receiver::<TYPED>(cx, call)?;
        let callback = cx.require_callable(call.argument(0))?.into();
        Ok(Self { array, callback, this: call.argument(1) })
    }

    #[inline]
    pub fn call(self, cx: &mut Context, value: Value, index: u64) -> Completion<Value> {
        cx.call(self.callback, self.this, &[value, index_value(index), self.array.object.into()])
    }

    /// Gives `visit` each element's index, value and result until it answers `false`, and says
    /// whether it never did.
    #[inline]
    fn visit_while(
        self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, u64, Value, Value) -> Completion<bool>,
    ) -> Completion<bool> {
        for index in 0..self.array.length {
            cx.work(1)?;
            if let Some(value) = self.array.visit::<TYPED>(cx, index)? {
                let result = self.call(cx, value, index)?;
                if !visit(cx, index, value, result)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.foreach>
pub(crate) fn for_each<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Visitor::<TYPED>::new(cx, &call)?.visit_while(cx, |_, _, _, _| Ok(true))?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.every>
pub(crate) fn every<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let visitor = Visitor::<TYPED>::new(cx, &call)?;
    Ok(visitor.visit_while(cx, |cx, _, _, result| Ok(cx.to_boolean(result)))?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.some>
pub(crate) fn some<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let visitor = Visitor::<TYPED>::new(cx, &call)?;
    let none = visitor.visit_while(cx, |cx, _, _, result| Ok(!cx.to_boolean(result)))?;
    Ok((!none).into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
pub(super) fn map(cx: &mut Context, call: Call) -> Completion<Value> {
    let visitor = Visitor::<false>::new(cx, &call)?;
    let output = Output::like(cx, visitor.array.object, visitor.array.length)?;
    visitor.visit_while(cx, |cx, index, _, result| output.put(cx, index, result).map(|()| true))?;
    output.finish_as_made(cx, visitor.array.length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
pub(super) fn filter(cx: &mut Context, call: Call) -> Completion<Value> {
    let visitor = Visitor::<false>::new(cx, &call)?;
    let output = Output::like(cx, visitor.array.object, 0)?;
    let mut count = 0;
    visitor.visit_while(cx, |cx, _, value, result| {
        if cx.to_boolean(result) {
            output.put(cx, count, value)?;
            count += 1;
        }
        Ok(true)
    })?;
    output.finish_as_made(cx, count)
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    #[inline]
    fn indices(self, length: u64) -> impl Iterator<Item = u64> {
        (0..length).map(move |step| match self {
            Self::Forward => step,
            Self::Backward => length - 1 - step,
        })
    }
}

/// The index and the value that were found, or -1 and `undefined`.
///
/// <https://tc39.es/ecma262/#sec-findviapredicate>
fn find_via_predicate<const TYPED: bool>(
    cx: &mut Context,
    call: &Call,
    direction: Direction,
) -> Completion<(Value, Value)> {
    let visitor = Visitor::<TYPED>::new(cx, call)?;
    for index in direction.indices(visitor.array.length) {
        cx.work(1)?;
        let value = visitor.array.get(cx, index)?;
        let result = visitor.call(cx, value, index)?;
        if cx.to_boolean(result) {
            return Ok((index_value(index), value));
        }
    }
    Ok((Value::int32(-1), Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.find>
pub(crate) fn find<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(find_via_predicate::<TYPED>(cx, &call, Direction::Forward)?.1)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findindex>
pub(crate) fn find_index<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(find_via_predicate::<TYPED>(cx, &call, Direction::Forward)?.0)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlast>
pub(crate) fn find_last<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(find_via_predicate::<TYPED>(cx, &call, Direction::Backward)?.1)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlastindex>
pub(crate) fn find_last_index<const TYPED: bool>(
    cx: &mut Context,
    call: Call,
) -> Completion<Value> {
    Ok(find_via_predicate::<TYPED>(cx, &call, Direction::Backward)?.0)
}

fn fold<const TYPED: bool>(
    cx: &mut Context,
    call: &Call,
    direction: Direction,
) -> Completion<Value> {
    let Visitor { array, callback, .. } = Visitor::<TYPED>::new(cx, call)?;
    let mut accumulator = call.given_argument(1);
    for index in direction.indices(array.length) {
        cx.work(1)?;
        let Some(value) = array.visit::<TYPED>(cx, index)? else { continue };
        accumulator = Some(match accumulator {
            Some(so_far) => {
                let arguments = [so_far, value, index_value(index), array.object.into()];
                cx.call(callback, Value::UNDEFINED, &arguments)?
            }
            None => value,
        });
    }
    accumulator.ok_or_else(|| cx.type_error("Reduce of empty array with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
pub(crate) fn reduce<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    fold::<TYPED>(cx, &call, Direction::Forward)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduceright>
pub(crate) fn reduce_right<const TYPED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    fold::<TYPED>(cx, &call, Direction::Backward)
}
