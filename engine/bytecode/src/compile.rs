//! From source to a unit.

use std::cell::Cell;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use seawall_sys::stack::Stack;

use crate::analysis::analyze;
use crate::generate::generate;
use crate::meter::{Meter, Stop};
use crate::syntax::{self, Dialect};
use crate::typescript::{self, Translation};
use crate::{Goal, Location, Source, Span, Unit};

/// The longest source, in bytes.
const MAX_SOURCE_BYTES: usize = 1 << 30;
/// A message may quote a name or a pattern of any length.
const MAX_MESSAGE_BYTES: usize = 1000;

/// Address space, of which only the part that a source's depth needs is ever touched.
const STACK_BYTES: usize = 256 << 20;
/// The rest is for the frames that come between two looks at the meter.
const METERED_STACK_BYTES: usize = 192 << 20;
/// The part of the stack that keeps its pages for the thread's next compilation.
const KEPT_STACK_BYTES: usize = 128 << 10;
/// After a compilation that used more, the allocator is asked to give back what was freed. The script
/// could otherwise fill its limit again, on top of that.
const LARGE_COMPILATION_BYTES: usize = 8 << 20;

thread_local! {
    static SPARE_STACK: Cell<Option<Stack>> = const { Cell::new(None) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileErrorKind {
    /// A SyntaxError.
    Syntax,
    /// A SyntaxError that more input could mend, such as an open bracket.
    Unfinished,
    /// A RangeError: the source is too deep or too large.
    Limit,
    /// The caller of [`compile_within`] stopped it.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub kind: CompileErrorKind,
    pub message: String,
    /// In [`Source::text`].
    pub span: Span,
    /// Of the span's start.
    pub location: Location,
}

impl CompileError {
    pub(crate) fn new(
        kind: CompileErrorKind,
        message: impl Into<String>,
        span: impl Into<Span>,
    ) -> Self {
        let mut message = message.into();
        if message.len() > MAX_MESSAGE_BYTES {
            let head = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES / 2)];
            let tail =
                &message[message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 4)..];
            message = format!("{head}…{tail}");
        }
        Self { kind, message, span: span.into(), location: Location::START }
    }

    pub(crate) fn limit(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self::new(CompileErrorKind::Limit, message, span)
    }

    pub(crate) fn too_deep(span: impl Into<Span>) -> Self {
        Self::limit("The source is nested too deeply", span)
    }

    pub(crate) fn stopped() -> Self {
        Self::new(CompileErrorKind::Stopped, "The compilation was stopped", Span::default())
    }
}

impl From<oxc_span::Span> for Span {
    fn from(span: oxc_span::Span) -> Self {
        Self { start: span.start, end: span.end }
    }
}

/// Compiles a source with no limit on time or memory.
pub fn compile(source: &Source) -> Result<Unit, CompileError> {
    compile_within(source, None, &mut |_| true)
}

/// Compiles the code of a `CallEval` in `caller`. The source's goal must be [`Goal::DirectEval`],
/// with the caller's id and that instruction's description.
pub fn compile_direct_eval(source: &Source, caller: &Unit) -> Result<Unit, CompileError> {
    compile_within(source, Some(caller), &mut |_| true)
}

/// Either of those, for as long as `may_go_on` agrees. That is asked every few microseconds, and before
/// any large allocation, with the bytes that will then be in use. It runs on the caller's stack, and
/// the compiler on one of its own.
pub fn compile_within(
    source: &Source,
    caller: Option<&Unit>,
    may_go_on: &mut dyn FnMut(usize) -> bool,
) -> Result<Unit, CompileError> {
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(CompileError::limit("The source is too large", Span::default()));
    }
    let spare = SPARE_STACK.try_with(Cell::take).ok().flatten();
    let mut stack = spare.map_or_else(|| Stack::new(STACK_BYTES), Ok).map_err(|cause| {
        CompileError::limit(format!("The source cannot be compiled: {cause}"), Span::default())
    })?;
    let mut most_bytes = 0;
    let (compiled, stack_used) = stack.run_asking(
        |may_go_on| run_metered(source, caller, may_go_on),
        |bytes| {
            most_bytes = most_bytes.max(bytes);
            may_go_on(bytes)
        },
    );
    if stack_used > KEPT_STACK_BYTES {
        stack.trim(KEPT_STACK_BYTES);
    }
    SPARE_STACK.try_with(|spare| spare.set(Some(stack))).ok();
    if most_bytes > LARGE_COMPILATION_BYTES {
        seawall_sys::memory::return_freed();
    }
    compiled
}

/// Also gives the stack that it used.
fn run_metered(
    source: &Source,
    caller: Option<&Unit>,
    may_go_on: &dyn Fn(usize) -> bool,
) -> (Result<Unit, CompileError>, usize) {
    let allocator = Allocator::default();
    let meter = Meter::new(may_go_on, &allocator, METERED_STACK_BYTES);
    let compiled = run_phases(source, caller, &allocator, &meter).map_err(|error| {
        let pieces = meter
            .pieces(&source.text[..source.text.floor_char_boundary(error.span.start as usize)]);
        let (location, _) = pieces.fold((Location::START, 0), |(location, start), piece| {
            (location.advance(&source.text, start, start + piece.len()), start + piece.len())
        });
        CompileError { location, ..error }
    });
    meter.poll();
    let compiled = heed(&meter, compiled);
    if let (Ok(unit), true) = (&compiled, cfg!(debug_assertions)) {
        for function in &unit.functions {
            if let Err(fault) = function.verify() {
                panic!("{fault} in {function}");
            }
        }
    }
    (compiled, meter.stack_used())
}

/// What a phase gave, unless it was cut short.
fn heed<T>(meter: &Meter, result: Result<T, CompileError>) -> Result<T, CompileError> {
    match meter.stopped() {
        Some(Stop::Refused) => Err(CompileError::stopped()),
        Some(Stop::TooDeep) => Err(CompileError::too_deep(Span::default())),
        None => result,
    }
}

fn parse<'a>(
    source: &'a Source,
    allocator: &'a Allocator,
    meter: &'a Meter<'a>,
) -> Result<(&'a mut Program<'a>, Goal), CompileError> {
    heed(meter, syntax::parse(allocator, meter, &source.text, source.goal, Dialect::of(source)))
}

/// The tree of the TypeScript is freed before that of its JavaScript is built.
fn translate(source: &Source, meter: &Meter) -> Result<Translation, CompileError> {
    let allocator = Allocator::default();
    let phase = meter.for_phase(&allocator);
    let translation = parse(source, &allocator, &phase)
        .and_then(|(program, _)| typescript::translate(program, source, &phase));
    phase.poll();
    meter.end_phase(&phase);
    translation
}

fn run_phases<'a>(
    source: &'a Source,
    caller: Option<&'a Unit>,
    allocator: &'a Allocator,
    meter: &'a Meter<'a>,
) -> Result<Unit, CompileError> {
    if source.is_typescript {
        let translation = heed(meter, translate(source, meter))?;
        meter.charge(translation.size());
        let compiled = run_phases(&translation.javascript, caller, allocator, meter);
        return translation.restore(compiled, source, meter);
    }
    let (program, goal) = parse(source, allocator, meter)?;
    let source = Source { goal, ..source.clone() };
    let outer = match (goal, caller) {
        (Goal::DirectEval { scope, .. }, Some(caller)) => Some((caller.scopes.as_slice(), scope)),
        _ => None,
    };
    let analysis = heed(meter, analyze(allocator, meter, program, &source, outer))?;
    generate(analysis, meter, program, source)
}
