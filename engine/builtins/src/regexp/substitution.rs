//! Builds the result of `replace`, whatever found the matches.

use std::ops::Range;

use seawall_heap::RootedVec;
use seawall_vm::prelude::*;
use seawall_vm::regexp::Groups;

/// A longer stretch of the subject is linked into the result, not copied.
const MAX_COPIED_LENGTH: u32 = 256;
/// A replacer function's arguments are kept on the native stack up to this number.
const LOCAL_ARGUMENTS: usize = 16;

/// A match that is to be replaced.
pub(crate) trait Match {
    /// The part of the subject to replace.
    fn span(&self, cx: &Context) -> Range<u32>;

    /// The number of groups, with the whole match.
    fn count(&self) -> u32;

    /// A group's text, or `undefined`.
    fn text(&self, cx: &mut Context, subject: FlatString, index: u32) -> Completion<Value>;

    fn push_group(
        &self,
        cx: &mut Context,
        subject: FlatString,
        index: u32,
        out: &mut StringBuilder,
    ) -> Completion<()> {
        let text = self.text(cx, subject, index)?;
        text.as_string().map_or(Ok(()), |text| out.push_string(cx, text))
    }

    /// The `groups` object, or `undefined`.
    fn named_groups(&self, _: &mut Context) -> Completion<Value> {
        Ok(Value::UNDEFINED)
    }
}

/// Where a plain string was found.
pub(crate) struct Occurrence(pub(crate) Range<u32>);

impl Match for Occurrence {
    fn span(&self, _: &Context) -> Range<u32> {
        self.0.clone()
    }

    fn count(&self) -> u32 {
        1
    }

    fn text(&self, cx: &mut Context, subject: FlatString, _: u32) -> Completion<Value> {
        subject.substring(cx, self.0.clone()).map(Value::from)
    }
}

impl Match for Groups {
    #[inline]
    fn span(&self, cx: &Context) -> Range<u32> {
        Self::span(*self, cx)
    }

    fn count(&self) -> u32 {
        Self::count(*self)
    }

    #[inline]
    fn text(&self, cx: &mut Context, _: FlatString, index: u32) -> Completion<Value> {
        Self::text(*self, cx, index)
    }

    fn push_group(
        &self,
        cx: &mut Context,
        subject: FlatString,
        index: u32,
        out: &mut StringBuilder,
    ) -> Completion<()> {
        self.get(cx, index).map_or(Ok(()), |span| out.push_range(cx, subject, span))
    }

    #[inline]
    fn named_groups(&self, cx: &mut Context) -> Completion<Value> {
        self.by_name(cx, |cx, group| Self::text(*self, cx, group))
    }
}

#[derive(Clone, Copy)]
enum Replacement {
    /// A text costs nothing until there is a match.
    Unread(JsString),
    Function(JsObject),
    /// Text with no `$`.
    Plain(FlatString),
    Template(FlatString),
}

/// Takes a subject's matches in order.
pub(crate) struct Replacer {
    subject: FlatString,
    replacement: Replacement,
    /// The result so far is this and then `pending`.
    finished: JsString,
    pending: StringBuilder,
    /// How much of the subject the result stands for.
    consumed: u32,
}

impl Replacer {
    /// Converts `replacement` to a string, unless it is a function.
    #[inline]
    pub(crate) fn new(
        cx: &mut Context,
        subject: FlatString,
        replacement: Value,
    ) -> Completion<Self> {
        let replacement = match replacement.as_object().filter(|object| object.is_callable(cx)) {
            Some(function) => Replacement::Function(function),
            None => Replacement::Unread(cx.to_string(replacement)?),
        };
        let (finished, pending) = (JsString::EMPTY, StringBuilder::new());
        Ok(Self { subject, replacement, finished, pending, consumed: 0 })
    }

    #[inline]
    pub(crate) fn runs_script(&self) -> bool {
        matches!(self.replacement, Replacement::Function(_))
    }

    /// A match that starts inside an earlier one is worked out and then left out.
    #[inline]
    pub(crate) fn replace(&mut self, cx: &mut Context, found: &impl Match) -> Completion<()> {
        let span = found.span(cx);
        let is_in_order = span.start >= self.consumed;
        if is_in_order {
            self.keep_until(cx, span.start)?;
            self.consumed = span.end;
        }
        let before = self.pending.len();
        match self.replacement {
            Replacement::Unread(text) => {
                let text = text.flatten(cx)?;
                cx.work(text.len(cx).into())?;
                if position(cx, text, 0, b'$').is_some() {
                    self.replacement = Replacement::Template(text);
                    self.expand(cx, text, found)?;
                } else {
                    self.replacement = Replacement::Plain(text);
                    self.pending.push_string(cx, text.into())?;
                }
            }
            Replacement::Plain(text) if text.is_empty() => {}
            Replacement::Plain(text) => self.pending.push_string(cx, text.into())?,
            Replacement::Template(template) => self.expand(cx, template, found)?,
            Replacement::Function(function) => {
                let result = self.call(cx, function, found)?;
                let text = cx.to_string(result)?;
                self.pending.push_string(cx, text)?;
            }
        }
        cx.work((self.pending.len() - before).into())?;
        if !is_in_order {
            self.pending.truncate(before);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn finish(mut self, cx: &mut Context) -> Completion<Value> {
        if self.consumed == 0 && self.pending.is_empty() {
            return Ok(self.subject.into());
        }
        self.keep_until(cx, self.subject.len(cx))?;
        self.flush(cx)?;
        Ok(self.finished.into())
    }

    #[inline]
    fn flush(&mut self, cx: &mut Context) -> Completion<()> {
        let pending = std::mem::take(&mut self.pending).finish(cx)?;
        self.finished = cx.concat(self.finished, pending)?;
        Ok(())
    }

    /// Passes on the subject up to `end`.
    #[inline]
    fn keep_until(&mut self, cx: &mut Context, end: u32) -> Completion<()> {
        if end <= self.consumed {
            return Ok(());
        }
        if end - self.consumed <= MAX_COPIED_LENGTH {
            return self.pending.push_range(cx, self.subject, self.consumed..end);
        }
        self.flush(cx)?;
        let kept = self.subject.substring(cx, self.consumed..end)?;
        self.finished = cx.concat(self.finished, kept.into())?;
        Ok(())
    }

    fn call(&self, cx: &mut Context, function: JsObject, found: &impl Match) -> Completion<Value> {
        let (count, named) = (found.count(), found.named_groups(cx)?);
        let last = [Value::uint32(found.span(cx).start), self.subject.into(), named];
        let last = &last[..2 + usize::from(!named.is_undefined())];
        let total = count as usize + last.len();
        if total <= LOCAL_ARGUMENTS {
            let mut arguments = [Value::UNDEFINED; LOCAL_ARGUMENTS];
            for index in 0..count {
                arguments[index as usize] = found.text(cx, self.subject, index)?;
            }
            arguments[count as usize..total].copy_from_slice(last);
            return cx.call(function, Value::UNDEFINED, &arguments[..total]);
        }
        let mut arguments = RootedVec::new();
        for index in 0..count {
            let text = found.text(cx, self.subject, index)?;
            arguments.push(cx, text)?;
        }
        arguments.extend_from_slice(cx, last)?;
        cx.call(function, Value::UNDEFINED, &arguments)
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>
    fn expand(
        &mut self,
        cx: &mut Context,
        template: FlatString,
        found: &impl Match,
    ) -> Completion<()> {
        let named = found.named_groups(cx)?.as_object();
        let mut expansion =
            Expansion { subject: self.subject, template, named, out: &mut self.pending };
        let mut copied = 0;
        while let Some(dollar) = position(cx, template, copied, b'$') {
            cx.work(1)?;
            expansion.out.push_range(cx, template, copied..dollar)?;
            copied = dollar + 1 + expansion.reference(cx, dollar + 1, found)?;
        }
        self.pending.push_range(cx, template, copied..template.len(cx))
    }
}

struct Expansion<'a> {
    subject: FlatString,
    template: FlatString,
    /// The `groups` object, while a `$<` can still be a reference.
    named: Option<JsObject>,
    out: &'a mut StringBuilder,
}

impl Expansion<'_> {
    /// Expands what is at `start`, after a `$`, and returns its length.
    fn reference(&mut self, cx: &mut Context, start: u32, found: &impl Match) -> Completion<u32> {
        let Self { subject, template, .. } = *self;
        let unit = |offset| {
            template.units(cx).get(start as usize + offset).map(u32::from).and_then(char::from_u32)
        };
        let (first, second) = (unit(0), unit(1));
        let (span, length) = (found.span(cx), subject.len(cx));
        match first {
            Some('$') => self.out.push(cx, b'$')?,
            Some('&') => found.push_group(cx, subject, 0, self.out)?,
            Some('`') => self.out.push_range(cx, subject, 0..span.start)?,
            Some('\'') => self.out.push_range(cx, subject, span.end.min(length)..length)?,
            Some('<') => return self.named_reference(cx, start),
            _ => {
                let [first, second] = [first, second].map(|digit| digit?.to_digit(10));
                let both = first.zip(second).map(|(tens, ones)| (tens * 10 + ones, 2));
                let group =
                    both.filter(|both| both.0 < found.count()).or(first.map(|first| (first, 1)));
                return match group.filter(|group| (1..found.count()).contains(&group.0)) {
                    Some((index, digits)) => {
                        found.push_group(cx, subject, index, self.out).map(|()| digits)
                    }
                    None => self.out.push(cx, b'$').map(|()| 0),
                };
            }
        }
        Ok(1)
    }

    fn named_reference(&mut self, cx: &mut Context, open: u32) -> Completion<u32> {
        let close = self.named.and_then(|_| position(cx, self.template, open, b'>'));
        let Some((named, close)) = self.named.zip(close) else {
            self.named = None;
            return self.out.push(cx, b'$').map(|()| 0);
        };
        cx.work((close - open).into())?;
        let key = self.template.substring(cx, open + 1..close)?.to_key(cx)?;
        let capture = named.get(cx, key)?;
        if !capture.is_undefined() {
            let text = cx.to_string(capture)?;
            self.out.push_string(cx, text)?;
        }
        Ok(close + 1 - open)
    }
}

#[inline]
fn position(cx: &Context, text: FlatString, from: u32, wanted: u8) -> Option<u32> {
    let found = match text.units(cx).slice(from as usize..text.len(cx) as usize) {
        Units::Latin1(bytes) => bytes.iter().position(|&byte| byte == wanted),
        Units::Utf16(units) => units.iter().position(|&unit| unit == u16::from(wanted)),
    };
    found.map(|offset| from + offset as u32)
}
