//! Characters and parts of a string.

use seawall_vm::prelude::*;
use seawall_vm::string::is_white_space;

use super::{charge_pass, clamped_index, this_flat};

/// The receiver, and its first argument as an index that may be out of range.
#[inline(always)]
fn this_and_index(cx: &mut Context, call: Call) -> Completion<(FlatString, i64)> {
    let string = this_flat(cx, call)?;
    match call.argument(0).as_int32() {
        Some(index) => Ok((string, index.into())),
        None => Ok((string, cx.to_integer_or_infinity(call.argument(0))? as i64)),
    }
}

#[inline(always)]
fn unit_at(cx: &Context, string: FlatString, index: i64) -> Option<u16> {
    string.units(cx).get(usize::try_from(index).ok()?)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
pub(super) fn at(cx: &mut Context, call: Call) -> Completion<Value> {
    let (string, index) = this_and_index(cx, call)?;
    let index = if index < 0 { index + i64::from(string.len(cx)) } else { index };
    unit_at(cx, string, index)
        .map_or(Ok(Value::UNDEFINED), |unit| cx.code_unit_string(unit).map(Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
pub(super) fn char_at(cx: &mut Context, call: Call) -> Completion<Value> {
    let (string, index) = this_and_index(cx, call)?;
    unit_at(cx, string, index)
        .map_or(Ok(JsString::EMPTY), |unit| cx.code_unit_string(unit))
        .map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
pub(super) fn char_code_at(cx: &mut Context, call: Call) -> Completion<Value> {
    let (string, index) = this_and_index(cx, call)?;
    Ok(unit_at(cx, string, index).map_or(Value::NAN, |unit| Value::int32(unit.into())))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
pub(super) fn code_point_at(cx: &mut Context, call: Call) -> Completion<Value> {
    let (string, index) = this_and_index(cx, call)?;
    let code_point =
        usize::try_from(index).ok().and_then(|index| string.units(cx).code_point_at(index));
    Ok(code_point.map_or(Value::UNDEFINED, Value::uint32))
}

#[inline]
fn relative_index(cx: &mut Context, value: Value, length: u32, default: u32) -> Completion<u32> {
    Ok(cx.to_relative_index(value, length.into(), default.into())? as u32)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
pub(super) fn slice(cx: &mut Context, call: Call) -> Completion<Value> {
    let string = this_flat(cx, call)?;
    let length = string.len(cx);
    let start = relative_index(cx, call.argument(0), length, 0)?;
    let end = relative_index(cx, call.argument(1), length, length)?;
    string.substring(cx, start..end.max(start)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
pub(super) fn substring(cx: &mut Context, call: Call) -> Completion<Value> {
    let string = this_flat(cx, call)?;
    let length = string.len(cx);
    let first = clamped_index(cx, call.argument(0), length, 0)?;
    let second = clamped_index(cx, call.argument(1), length, length)?;
    string.substring(cx, first.min(second)..first.max(second)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
pub(super) fn substr(cx: &mut Context, call: Call) -> Completion<Value> {
    let string = this_flat(cx, call)?;
    let start = relative_index(cx, call.argument(0), string.len(cx), 0)?;
    let left = string.len(cx) - start;
    let count = clamped_index(cx, call.argument(1), left, left)?;
    string.substring(cx, start..start + count).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-trimstring>
#[inline]
pub(super) fn trim(
    cx: &mut Context,
    call: Call,
    at_start: bool,
    at_end: bool,
) -> Completion<Value> {
    let string = this_flat(cx, call)?;
    let (units, length) = (string.units(cx), string.len(cx));
    let leading = units.iter().take_while(|&unit| at_start && is_white_space(unit)).count();
    let rest = units.slice(leading..units.len());
    let trailing = rest.iter().rev().take_while(|&unit| at_end && is_white_space(unit)).count();
    charge_pass(cx, (leading + trailing) as u32)?;
    string.substring(cx, leading as u32..length - trailing as u32).map(Value::from)
}
