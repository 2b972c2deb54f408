//! `exec`, and the methods that do little more than call it.

use seawall_vm::prelude::*;
use seawall_vm::regexp::{Flags, LastMatch, Matches, RegExp};

use super::{FlagLetters, this_and_subject, this_regexp};

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
pub(super) fn exec(cx: &mut Context, call: Call) -> Completion<Value> {
    let regexp = this_regexp(cx, call)?;
    let subject = cx.to_flat_string(call.argument(0))?;
    builtin_exec(cx, regexp, subject).map(or_null)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub(super) fn test(cx: &mut Context, call: Call) -> Completion<Value> {
    let (object, subject) = this_and_subject(cx, call)?;
    let is_found = match RegExp::unmodified(cx, object) {
        Some(regexp) => regexp.find(cx, subject)?.is_some(),
        None => regexp_exec(cx, object, subject)?.is_some(),
    };
    Ok(is_found.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn match_(cx: &mut Context, call: Call) -> Completion<Value> {
    let (object, subject) = this_and_subject(cx, call)?;
    if let Some(regexp) = RegExp::unmodified(cx, object) {
        return match_unmodified(cx, regexp, subject);
    }
    let flags = FlagLetters::of(cx, object)?;
    if !flags.has(cx, b'g') {
        return regexp_exec(cx, object, subject).map(or_null);
    }
    let (is_unicode, mut texts) = (flags.is_unicode(cx), ValueList::new());
    set_last_index(cx, object, 0)?;
    while let Some(result) = regexp_exec(cx, object, subject)? {
        let text = step_past_match(cx, object, result, subject, is_unicode)?;
        texts.push(cx, text.into())?;
    }
    array_or_null(cx, &texts)
}

pub(crate) fn match_unmodified(
    cx: &mut Context,
    regexp: RegExp,
    subject: FlatString,
) -> Completion<Value> {
    let pattern = regexp.pattern(cx);
    let flags = pattern.flags(cx);
    if !flags.contains(Flags::GLOBAL) {
        return builtin_exec(cx, regexp, subject).map(or_null);
    }
    regexp.set_last_index(cx, 0)?;
    let mut matches = Matches::new(pattern, subject, flags.contains(Flags::STICKY));
    let mut texts = ValueList::new();
    while let Some(groups) = matches.next(cx)? {
        LastMatch::record(cx, groups);
        let text = groups.text(cx, 0)?;
        texts.push(cx, text)?;
    }
    array_or_null(cx, &texts)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(cx: &mut Context, call: Call) -> Completion<Value> {
    let (object, subject) = this_and_subject(cx, call)?;
    if let Some(regexp) = RegExp::unmodified(cx, object) {
        return search_unmodified(cx, regexp, subject);
    }
    let exchange_last_index = |cx: &mut Context, wanted| -> Completion<Value> {
        let current = object.get(cx, names::LAST_INDEX)?;
        if !cx.same_value(current, wanted)? {
            object.set(cx, names::LAST_INDEX, wanted, true)?;
        }
        Ok(current)
    };
    let previous = exchange_last_index(cx, Value::int32(0))?;
    let result = regexp_exec(cx, object, subject)?;
    exchange_last_index(cx, previous)?;
    result.map_or(Ok(Value::int32(-1)), |result| result.get(cx, names::INDEX))
}

pub(crate) fn search_unmodified(
    cx: &mut Context,
    regexp: RegExp,
    subject: FlatString,
) -> Completion<Value> {
    let pattern = regexp.pattern(cx);
    let sticky = pattern.flags(cx).contains(Flags::STICKY);
    let Some(groups) = pattern.find(cx, subject, 0, sticky)? else { return Ok(Value::int32(-1)) };
    LastMatch::record(cx, groups);
    Ok(Value::uint32(groups.span(cx).start))
}

fn or_null(result: Option<JsObject>) -> Value {
    result.map_or(Value::NULL, Value::from)
}

fn array_or_null(cx: &mut Context, texts: &ValueList) -> Completion<Value> {
    if texts.is_empty() { Ok(Value::NULL) } else { texts.to_array(cx).map(Value::from) }
}

#[inline]
fn builtin_exec(
    cx: &mut Context,
    regexp: RegExp,
    subject: FlatString,
) -> Completion<Option<JsObject>> {
    regexp.find(cx, subject)?.map(|groups| groups.to_array(cx)).transpose()
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub(super) fn regexp_exec(
    cx: &mut Context,
    object: JsObject,
    subject: FlatString,
) -> Completion<Option<JsObject>> {
    cx.work(1)?;
    let exec = object.get(cx, names::EXEC)?;
    if cx.is_callable(exec) && !cx.is_intrinsic(exec, Intrinsic::RegExpPrototypeExec) {
        let result = cx.call(exec, object, &[subject.into()])?;
        if !result.is_object() && !result.is_null() {
            return Err(cx.value_error(result, "is not an object or null"));
        }
        return Ok(result.as_object());
    }
    match RegExp::of(cx, object) {
        Some(regexp) => builtin_exec(cx, regexp, subject),
        None => {
            let receiver = cx.describe(object.into());
            Err(cx.type_error(format_args!(
                "Method RegExp.prototype.exec called on incompatible receiver {receiver}"
            )))
        }
    }
}

/// The text of a global search's result. If it is empty, this moves `lastIndex` on.
pub(super) fn step_past_match(
    cx: &mut Context,
    object: JsObject,
    result: JsObject,
    subject: FlatString,
    is_unicode: bool,
) -> Completion<JsString> {
    let text = result.get_index(cx, 0)?;
    let text = cx.to_string(text)?;
    if text.is_empty() {
        let index = last_index(cx, object)?;
        set_last_index(cx, object, advance(cx, subject, index, is_unicode))?;
    }
    Ok(text)
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
pub(super) fn advance(cx: &Context, subject: FlatString, index: u64, is_unicode: bool) -> u64 {
    let is_pair = is_unicode && subject.units(cx).code_point_at(index as usize) > Some(0xFFFF);
    index + 1 + u64::from(is_pair)
}

pub(super) fn last_index(cx: &mut Context, object: JsObject) -> Completion<u64> {
    let index = object.get(cx, names::LAST_INDEX)?;
    cx.to_length(index)
}

pub(super) fn set_last_index(cx: &mut Context, object: JsObject, index: u64) -> Completion<()> {
    object.set(cx, names::LAST_INDEX, Value::number(index as f64), true)?;
    Ok(())
}
