//! Replacing a RegExp's matches.

use std::ops::Range;

use seawall_vm::prelude::*;
use seawall_vm::regexp::{Flags, LastMatch, Matches, RegExp};

use super::exec::{regexp_exec, set_last_index, step_past_match};
use super::substitution::{Match, Replacer};
use super::{FlagLetters, this_and_subject};

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub(super) fn replace(cx: &mut Context, call: Call) -> Completion<Value> {
    let (object, subject) = this_and_subject(cx, call)?;
    let mut replacer = Replacer::new(cx, subject, call.argument(1))?;
    if let Some(regexp) = RegExp::unmodified(cx, object) {
        return replace_unmodified(cx, regexp, subject, replacer);
    }
    let flags = FlagLetters::of(cx, object)?;
    let (is_global, is_unicode) = (flags.has(cx, b'g'), flags.is_unicode(cx));
    if is_global {
        set_last_index(cx, object, 0)?;
    }
    let mut results = ValueList::new();
    while let Some(result) = regexp_exec(cx, object, subject)? {
        results.push(cx, result.into())?;
        if !is_global {
            break;
        }
        step_past_match(cx, object, result, subject, is_unicode)?;
    }
    for index in 0..results.len() {
        let result = cx.to_object(results.get(cx, index))?;
        let mut found = ExecResult::read(cx, result, subject)?;
        if !replacer.runs_script() && !found.named.is_undefined() {
            found.named = cx.to_object(found.named)?.into();
        }
        replacer.replace(cx, &found)?;
    }
    replacer.finish(cx)
}

pub(crate) fn replace_unmodified(
    cx: &mut Context,
    regexp: RegExp,
    subject: FlatString,
    mut replacer: Replacer,
) -> Completion<Value> {
    let pattern = regexp.pattern(cx);
    let flags = pattern.flags(cx);
    if !flags.contains(Flags::GLOBAL) {
        // The replacer reads all that it needs of the match before it runs any script.
        if let Some(groups) = regexp.find(cx, subject)? {
            replacer.replace(cx, &groups)?;
        }
        return replacer.finish(cx);
    }
    regexp.set_last_index(cx, 0)?;
    let mut matches = Matches::new(pattern, subject, flags.contains(Flags::STICKY));
    let runs_script = replacer.runs_script();
    if runs_script && let Some(last) = matches.detach(cx)? {
        LastMatch::record(cx, last);
    }
    while let Some(groups) = matches.next(cx)? {
        if !runs_script {
            LastMatch::record(cx, groups);
        }
        replacer.replace(cx, &groups)?;
    }
    replacer.finish(cx)
}

/// What a script's `exec` returned.
struct ExecResult {
    span: Range<u32>,
    /// The whole match and then each capture.
    texts: ValueList,
    named: Value,
}

impl ExecResult {
    fn read(cx: &mut Context, result: JsObject, subject: FlatString) -> Completion<Self> {
        let count = result.length_of_array_like(cx)?;
        let matched = result.get_index(cx, 0)?;
        let matched = cx.to_string(matched)?;
        let start = result.get(cx, names::INDEX)?;
        let start = cx.to_integer_or_infinity(start)?.clamp(0.0, subject.len(cx).into()) as u32;
        let mut texts = ValueList::new();
        texts.push(cx, matched.into())?;
        for index in 1..count {
            cx.work(1)?;
            let mut capture = result.get_index(cx, index)?;
            if !capture.is_undefined() {
                capture = cx.to_string(capture)?.into();
            }
            texts.push(cx, capture)?;
        }
        let named = result.get(cx, names::GROUPS)?;
        Ok(Self { span: start..start + matched.len(cx), texts, named })
    }
}

impl Match for ExecResult {
    fn span(&self, _: &Context) -> Range<u32> {
        self.span.clone()
    }

    fn count(&self) -> u32 {
        self.texts.len()
    }

    fn text(&self, cx: &mut Context, _: FlatString, index: u32) -> Completion<Value> {
        Ok(self.texts.get(cx, index))
    }

    fn named_groups(&self, _: &mut Context) -> Completion<Value> {
        Ok(self.named)
    }
}
