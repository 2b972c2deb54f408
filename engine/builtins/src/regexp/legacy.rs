//! `RegExp.$1` and its kin: <https://github.com/tc39/proposal-regexp-legacy-features>
//!
//! As on the web, a subclass's matches set them too.

use std::ops::Range;

use seawall_vm::prelude::*;
use seawall_vm::regexp::{Groups, LastMatch};

fn check_receiver(cx: &mut Context, call: Call) -> Completion<()> {
    match cx.is_intrinsic(call.this(), Intrinsic::RegExp) {
        true => Ok(()),
        false => Err(call.incompatible_receiver(cx)),
    }
}

/// The part of the last match's subject that `choose` picks, given the subject's length.
fn part(
    cx: &mut Context,
    call: Call,
    choose: impl FnOnce(&Context, Groups, u32) -> Option<Range<u32>>,
) -> Completion<Value> {
    check_receiver(cx, call)?;
    let Some((subject, groups)) = LastMatch::get(cx)? else { return Ok(JsString::EMPTY.into()) };
    let range = choose(cx, groups, subject.len(cx)).unwrap_or_default();
    Ok(subject.substring(cx, range)?.into())
}

pub(super) fn input(cx: &mut Context, call: Call) -> Completion<Value> {
    check_receiver(cx, call)?;
    Ok(LastMatch::input(cx).into())
}

pub(super) fn set_input(cx: &mut Context, call: Call) -> Completion<Value> {
    check_receiver(cx, call)?;
    let input = cx.to_string(call.argument(0))?;
    LastMatch::set_input(cx, input);
    Ok(Value::UNDEFINED)
}

pub(super) fn group<const INDEX: u32>(cx: &mut Context, call: Call) -> Completion<Value> {
    part(cx, call, |cx, groups, _| (INDEX < groups.count()).then(|| groups.get(cx, INDEX))?)
}

pub(super) fn last_group(cx: &mut Context, call: Call) -> Completion<Value> {
    part(cx, call, |cx, groups, _| groups.get(cx, (1..groups.count()).next_back()?))
}

pub(super) fn left_context(cx: &mut Context, call: Call) -> Completion<Value> {
    part(cx, call, |cx, groups, _| Some(0..groups.span(cx).start))
}

pub(super) fn right_context(cx: &mut Context, call: Call) -> Completion<Value> {
    part(cx, call, |cx, groups, length| Some(groups.span(cx).end..length))
}
