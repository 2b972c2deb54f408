//! Stack traces, and the messages that quote the running code.
//!
//! Both come from bytecode positions alone, so they are the same in every tier. Builtins have no
//! frames, and so do not appear.

mod frame;
mod naming;
mod shorten;

use std::sync::Arc;

use seawall_bytecode::{FunctionKind, Instruction, Label, Location, Text, Unit};

pub use self::frame::{FrameKind, StackFrame, StackLine};
pub use self::shorten::{MAX_FILE_BYTES, MAX_NAME_UNITS, shorten};
use crate::function::Template;
use crate::prelude::*;
use crate::program::FunctionIndex;
use crate::promise::{Awaiter, Combinator};
use crate::tier;

/// The longest expression that a message quotes.
const MAX_QUOTED_BYTES: usize = 120;

/// The words of one line in a captured trace: a unit, a function, a label and a [`FrameKind`]. For a
/// combinator they are nothing, which one it is, an index and [`COMBINATOR_LINE`].
const LINE_WORDS: usize = 4;
const COMBINATOR_LINE: u32 = 3;

/// A call that has not returned, in any tier.
#[derive(Clone, Copy, Debug)]
pub struct ActiveCall {
    pub function: FunctionIndex,
    pub pc: Label,
    /// The cage offset of its frame, or of the frame that it is inlined in.
    pub start: u32,
}

/// Maps a place in generated code to a file and a place in it.
pub type SourceMapper = dyn Fn(&Unit, Location) -> Option<(String, Location)> + Send + Sync;

impl Context {
    /// Newest first.
    pub fn active_calls(&self) -> impl Iterator<Item = ActiveCall> {
        let mut interpreted = self.interpreter.calls(self.heap.cage()).peekable();
        let mut compiled = tier::compiled_calls(self).peekable();
        std::iter::from_fn(move || match (interpreted.peek(), compiled.peek()) {
            (Some(first), Some(second)) if first.start < second.start => compiled.next(),
            (Some(_), _) => interpreted.next(),
            (None, _) => compiled.next(),
        })
    }

    /// Records up to `limit` frames, for [`Self::stack_line`]: the running calls, and then those that
    /// await them. If the function `above` is running, its newest call and all newer ones are left out.
    pub fn capture_stack(&mut self, limit: u32, above: Option<JsObject>) -> Completion<Value> {
        let hidden = above.and_then(|function| Template::of(self, function.into()));
        let hidden = hidden.map(|template| template.index(self.heap.cage()));
        let skipped =
            hidden.and_then(|hidden| self.active_calls().position(|call| call.function == hidden));
        let mut calls = self.active_calls().skip(skipped.map_or(0, |depth| depth + 1)).peekable();
        let mut words = smallvec::SmallVec::<[Value; 10 * LINE_WORDS]>::new();
        while words.len() / LINE_WORDS < limit as usize
            && let Some(call) = calls.next()
        {
            let is_construct = self.is_constructed(call, calls.peek().copied());
            let kind = if is_construct { FrameKind::Construct } else { FrameKind::Call };
            words.extend(self.frame_words(call.function, call.pc, kind));
        }
        drop(calls);
        for awaiter in self.awaiters().take(limit as usize - words.len() / LINE_WORDS) {
            words.extend(match awaiter {
                Awaiter::Function(function, pc) => self.frame_words(function, pc, FrameKind::Await),
                Awaiter::Combinator(combinator, index) => {
                    [0, combinator as u32, index, COMBINATOR_LINE].map(Value::uint32)
                }
            });
        }
        Ok(Value::cell(self.heap.new_values_from(&words)?))
    }

    fn frame_words(&self, index: FunctionIndex, pc: Label, kind: FrameKind) -> [Value; LINE_WORDS] {
        let [function, pc, kind] = [index.function, pc.0, kind as u32].map(Value::uint32);
        [self.unit_keeper(index.unit), function, pc, kind]
    }

    fn captured_lines(&self, captured: Value) -> &[[Value; LINE_WORDS]] {
        captured.as_reference().map_or(&[], |cell| self.heap.values(cell).as_chunks().0)
    }

    /// How many lines [`Self::capture_stack`] recorded.
    pub fn stack_length(&self, captured: Value) -> usize {
        self.captured_lines(captured).len()
    }

    /// One of those lines.
    pub fn stack_line(&self, captured: Value, index: usize) -> Option<StackLine> {
        let words = self.captured_lines(captured).get(index)?;
        let (unit, [_, function, pc, kind]) = (self.kept_unit(words[0]), words.map(Value::payload));
        Some(match FrameKind::ALL.get(kind as usize) {
            Some(&kind) => {
                StackLine::Frame(self.frame_at(FunctionIndex { unit, function }, Label(pc), kind))
            }
            None => StackLine::Combinator(Combinator::from_number(function), pc),
        })
    }

    /// Those of the lines that are places in a source.
    pub fn stack_frames(&self, captured: Value) -> impl Iterator<Item = StackFrame> {
        let lines = (0..).map_while(move |index| self.stack_line(captured, index));
        lines.filter_map(StackLine::into_frame)
    }

    pub(crate) fn stack_frame(
        &self,
        index: FunctionIndex,
        pc: Label,
        is_construct: bool,
    ) -> StackFrame {
        self.frame_at(index, pc, if is_construct { FrameKind::Construct } else { FrameKind::Call })
    }

    fn frame_at(&self, index: FunctionIndex, pc: Label, kind: FrameKind) -> StackFrame {
        let units = &self.interpreter.units;
        let (unit, function) = (units.unit(index.unit), units.function(index));
        let offset =
            function.position_at(pc).map_or(function.span.start, |position| position.offset);
        let location = unit.location(offset);
        let mapped = self.interpreter.source_mapper.as_ref().and_then(|map| map(unit, location));
        let (file, location) =
            mapped.as_ref().map_or((&unit.name, location), |(file, location)| (file, *location));
        let (class, name) = naming::class_and_name(unit, index.function);
        StackFrame {
            function: name,
            class: if kind == FrameKind::Construct { String::new() } else { class },
            kind,
            file: shorten(file, MAX_FILE_BYTES).into_owned(),
            location,
            unit: Arc::clone(unit),
            offset,
            function_offset: function.span.start,
        }
    }

    /// A compiled frame does not record whether `new` made it, so every tier tells from the code: the
    /// function is a class's, or its caller is at a `new` of its name.
    fn is_constructed(&self, call: ActiveCall, caller: Option<ActiveCall>) -> bool {
        let function = self.interpreter.units.function(call.function);
        match function.kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => true,
            FunctionKind::Ordinary => caller
                .filter(|&caller| self.is_at_new(caller))
                .and_then(|caller| self.subject(caller))
                .is_some_and(|callee| ends_with_name(callee, &function.name)),
            FunctionKind::TopLevel | FunctionKind::Arrow | FunctionKind::Method => false,
        }
    }

    fn is_at_new(&self, call: ActiveCall) -> bool {
        let instruction = self.interpreter.units.function(call.function).code.get(call.pc.index());
        matches!(
            instruction,
            Some(Instruction::Construct { .. } | Instruction::ConstructSpread { .. })
        )
    }

    /// The expression that the call's instruction is about, if it is fit to quote.
    fn subject(&self, call: ActiveCall) -> Option<&str> {
        let units = &self.interpreter.units;
        let span = units.function(call.function).position_at(call.pc)?.subject;
        let text =
            units.unit(call.function.unit).source.get(span.start as usize..span.end as usize)?;
        (!text.is_empty()).then_some(text)
    }

    /// The source of what the running instruction works on, such as its callee, or else a description
    /// of that value. Only an instruction's own handler may ask: a builtin's operands are not its.
    pub fn quote_subject(&self, value: Value) -> String {
        let Some(source) = self.active_calls().next().and_then(|call| self.subject(call)) else {
            return self.describe(value);
        };
        let tail =
            &source[source.ceil_char_boundary(source.len().saturating_sub(MAX_QUOTED_BYTES))..];
        let text: String = tail.lines().map(str::trim).collect();
        if tail.len() < source.len() { format!("...{text}") } else { text }
    }

    /// Does `Throw`. What is no error has no stack, so the place of its `throw` statement is kept.
    #[inline(never)]
    pub(crate) fn throw_at_site(&mut self, exception: Value) -> Thrown {
        let is_error =
            exception.as_object().is_some_and(|object| object.kind(self) == CellKind::Error);
        let call = if is_error { None } else { self.active_calls().next() };
        if let Some(call) = call.filter(|&call| self.is_at_throw_statement(call)) {
            self.interpreter.last_throw = Some(call);
            self.set_root(Root::LastThrown, exception);
        }
        self.throw(exception)
    }

    /// Bytecode also throws again after a `finally`, with no position of its own.
    fn is_at_throw_statement(&self, call: ActiveCall) -> bool {
        let units = &self.interpreter.units;
        let position = units
            .function(call.function)
            .position_at(call.pc)
            .filter(|position| position.pc == call.pc);
        let source = &units.unit(call.function.unit).source;
        position
            .and_then(|position| source.get(position.offset as usize..))
            .is_some_and(|rest| rest.starts_with("throw"))
    }

    /// Where a value that is no error was thrown, if it is the last such value.
    pub fn last_throw(&self, exception: Value) -> Option<StackFrame> {
        let call =
            self.interpreter.last_throw.filter(|_| self.root(Root::LastThrown) == exception)?;
        Some(self.stack_frame(call.function, call.pc, false))
    }

    /// Throws the TypeError of the running call or `new`, whose callee is unfit for it.
    #[cold]
    pub fn not_callable_at_site(&mut self, callee: Value) -> Thrown {
        let is_new = self.active_calls().next().is_some_and(|call| self.is_at_new(call));
        let (subject, wanted) =
            (self.quote_subject(callee), if is_new { "constructor" } else { "function" });
        self.type_error(format_args!("{subject} is not a {wanted}"))
    }

    #[cold]
    pub fn not_callable(&mut self, callee: Value) -> Thrown {
        let callee = self.describe(callee);
        self.type_error(format_args!("{callee} is not a function"))
    }

    #[cold]
    pub fn not_constructor(&mut self, callee: Value) -> Thrown {
        let callee = self.describe(callee);
        self.type_error(format_args!("{callee} is not a constructor"))
    }
}

/// Whether `path` is `name`, or ends with a dot and `name`. A name too long to be shown never is.
fn ends_with_name(path: &str, name: &Text) -> bool {
    let rest = path.strip_suffix(&naming::short_name(name));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
