//! The functions that put strings together.

use seawall_vm::prelude::*;
use seawall_vm::string;

use super::{charge_pass, this_string};

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
pub(super) fn from_char_code(cx: &mut Context, call: Call) -> Completion<Value> {
    if call.count() == 1 {
        let unit = cx.to_uint32(call.argument(0))? as u16;
        return cx.code_unit_string(unit).map(Value::from);
    }
    from_codes(cx, call, |cx, code| Ok(cx.to_uint32(code)? & 0xFFFF))
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
pub(super) fn from_code_point(cx: &mut Context, call: Call) -> Completion<Value> {
    // The price must not depend on how a tier holds the number.
    if let (1, Some(unit)) = (call.count(), call.argument(0).as_number())
        && f64::from(unit as u16) == unit
    {
        return cx.code_unit_string(unit as u16).map(Value::from);
    }
    from_codes(cx, call, |cx, code| {
        let number = cx.to_number(code)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            let number = cx.describe(Value::number(number));
            return Err(cx.range_error(format_args!("Invalid code point {number}")));
        }
        Ok(number as u32)
    })
}

#[inline]
fn from_codes(
    cx: &mut Context,
    call: Call,
    convert: impl Fn(&mut Context, Value) -> Completion<u32>,
) -> Completion<Value> {
    cx.work(call.count().into())?;
    let mut text = StringBuilder::new();
    text.reserve(cx, call.count().into(), false)?;
    for argument in call.arguments() {
        let code_point = convert(cx, argument)?;
        text.push_code_point(cx, code_point)?;
    }
    text.finish(cx).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.raw>
pub(super) fn raw(cx: &mut Context, call: Call) -> Completion<Value> {
    let literals = cx.to_object(call.argument(0))?.get(cx, names::RAW)?;
    let literals = cx.to_object(literals)?;
    let count = literals.length_of_array_like(cx)?;
    let mut text = JsString::EMPTY;
    for index in 0..count {
        let substitution = u32::try_from(index).ok().and_then(|index| call.given_argument(index));
        if let Some(substitution) = substitution.filter(|_| index > 0) {
            text = append(cx, text, substitution)?;
        }
        let literal = literals.get_index(cx, index)?;
        text = append(cx, text, literal)?;
    }
    Ok(text.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
pub(super) fn concat(cx: &mut Context, call: Call) -> Completion<Value> {
    let first = this_string(cx, call)?;
    call.arguments().try_fold(first, |text, argument| append(cx, text, argument)).map(Value::from)
}

#[inline]
fn append(cx: &mut Context, text: JsString, value: Value) -> Completion<JsString> {
    cx.work(1)?;
    let more = cx.to_string(value)?;
    cx.concat(text, more)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
pub(super) fn repeat(cx: &mut Context, call: Call) -> Completion<Value> {
    let text = this_string(cx, call)?;
    let count = cx.to_integer_or_infinity(call.argument(0))?;
    if count < 0.0 || count == f64::INFINITY {
        let count = cx.describe(call.argument(0));
        return Err(cx.range_error(format_args!("Invalid count value: {count}")));
    }
    let length = string::check_string_length(cx, (count * f64::from(text.len(cx))) as u64)?;
    cycle(cx, text, length).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.padstart>
pub(super) fn pad_start(cx: &mut Context, call: Call) -> Completion<Value> {
    let (text, padding) = padding(cx, call)?;
    cx.concat(padding, text).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.padend>
pub(super) fn pad_end(cx: &mut Context, call: Call) -> Completion<Value> {
    let (text, padding) = padding(cx, call)?;
    cx.concat(text, padding).map(Value::from)
}

/// The receiver, and what it is to be padded with.
fn padding(cx: &mut Context, call: Call) -> Completion<(JsString, JsString)> {
    let text = this_string(cx, call)?;
    let wanted = cx.to_length(call.argument(0))?;
    if wanted <= text.len(cx).into() {
        return Ok((text, JsString::EMPTY));
    }
    let filler = match call.argument(1) {
        filler if filler.is_undefined() => JsString::from_latin1_unit(b' '),
        filler => cx.to_string(filler)?,
    };
    if filler.is_empty() {
        return Ok((text, filler));
    }
    let missing = string::check_string_length(cx, wanted)? - text.len(cx);
    Ok((text, cycle(cx, filler, missing)?))
}

/// The first `length` code units of `text` repeated. `text` is empty only if `length` is zero.
fn cycle(cx: &mut Context, text: JsString, length: u32) -> Completion<JsString> {
    if length <= text.len(cx) {
        return cx.substring(text, 0..length);
    }
    charge_pass(cx, length)?;
    let (text, wide) = (text.flatten(cx)?, text.is_wide(cx));
    let result = cx.heap.new_flat_string(length, wide)?;
    let (start, total) = (cx.heap.characters(result), length << u32::from(wide));
    let mut filled = text.len(cx) << u32::from(wide);
    cx.heap.copy(cx.heap.characters(text.cell()), start, filled);
    while filled < total {
        cx.poll()?;
        cx.heap.copy(start, start + filled, filled.min(total - filled));
        filled = total.min(2 * filled);
    }
    Ok(JsString::from_cell(result))
}
