//! Stack traces, and the messages that quote the running code.
//!
//! Both come from bytecode positions alone, so they are the same in every tier. Builtins have no
//! frames, and so do not appear.

use std::fmt;
use std::sync::Arc;

use seawall_bytecode::{FunctionKind, Instruction, Label, Location, Unit};

use crate::function::Template;
use crate::prelude::*;
use crate::program::FunctionIndex;
use crate::tier;

/// The longest expression that a message quotes.
const MAX_QUOTED_BYTES: usize = 120;

/// The words of one frame in a captured trace.
const FRAME_WORDS: usize = 4;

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

/// One line of a stack trace.
#[derive(Clone, Debug)]
pub struct StackFrame {
    /// Empty for a top level or an anonymous function.
    pub function: String,
    pub is_construct: bool,
    /// The file and the place in it, after source maps.
    pub file: String,
    pub location: Location,
    /// The code that ran, and the byte of its source.
    pub unit: Arc<Unit>,
    pub offset: u32,
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, location: Location { line, column }, .. } = self;
        match (self.is_construct, function.as_str()) {
            (false, "") => write!(f, "{file}:{line}:{column}"),
            (false, _) => write!(f, "{function} ({file}:{line}:{column})"),
            (true, "") => write!(f, "new <anonymous> ({file}:{line}:{column})"),
            (true, _) => write!(f, "new {function} ({file}:{line}:{column})"),
        }
    }
}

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

    /// Records up to `limit` frames, for [`Self::stack_frames`]. If the function `above` is running,
    /// its newest call and all that are newer are left out.
    pub fn capture_stack(&mut self, limit: u32, above: Option<JsObject>) -> Completion<Value> {
        let hidden = above.and_then(|function| Template::of(self, function.into()));
        let hidden = hidden.map(|template| template.index(self.heap.cage()));
        let skipped =
            hidden.and_then(|hidden| self.active_calls().position(|call| call.function == hidden));
        let mut calls = self.active_calls().skip(skipped.map_or(0, |depth| depth + 1)).peekable();
        let mut words = smallvec::SmallVec::<[Value; 10 * FRAME_WORDS]>::new();
        while words.len() / FRAME_WORDS < limit as usize
            && let Some(call) = calls.next()
        {
            let is_construct = self.is_constructed(call, calls.peek().copied());
            let FunctionIndex { unit, function } = call.function;
            words.extend([unit, function, call.pc.0, is_construct.into()].map(Value::uint32));
        }
        drop(calls);
        Ok(Value::cell(self.heap.new_values_from(&words)?))
    }

    /// The frames that [`Self::capture_stack`] recorded.
    pub fn stack_frames(&self, captured: Value) -> Vec<StackFrame> {
        let words = captured.as_reference().map_or(&[][..], |cell| self.heap.values(cell));
        let frames =
            words.as_chunks::<FRAME_WORDS>().0.iter().map(|words| words.map(Value::payload));
        frames
            .map(|[unit, function, pc, is_construct]| {
                self.stack_frame(FunctionIndex { unit, function }, Label(pc), is_construct != 0)
            })
            .collect()
    }

    pub(crate) fn stack_frame(
        &self,
        index: FunctionIndex,
        pc: Label,
        is_construct: bool,
    ) -> StackFrame {
        let units = &self.interpreter.units;
        let (unit, function) = (units.unit(index.unit), units.function(index));
        let offset =
            function.position_at(pc).map_or(function.span.start, |position| position.offset);
        let location = unit.location(offset);
        let mapped = self.interpreter.source_mapper.as_ref().and_then(|map| map(unit, location));
        let (file, location) = mapped.unwrap_or_else(|| (unit.name.clone(), location));
        StackFrame {
            function: function.name.to_string(),
            is_construct,
            file,
            location,
            unit: Arc::clone(unit),
            offset,
        }
    }

    /// A compiled frame does not record whether `new` made it, so every tier tells from the code: the
    /// function is a class's, or its caller is at a `new` of its name.
    fn is_constructed(&self, call: ActiveCall, caller: Option<ActiveCall>) -> bool {
        let function = self.interpreter.units.function(call.function);
        match function.kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => true,
            FunctionKind::Ordinary => caller.is_some_and(|caller| {
                self.is_at_new(caller)
                    && self.subject(caller).and_then(|callee| callee.rsplit('.').next())
                        == Some(&function.name.to_string())
            }),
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
