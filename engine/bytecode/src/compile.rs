//! From source to a unit.

use oxc_allocator::Allocator;

use crate::analysis::analyze;
use crate::generate::generate;
use crate::syntax::{self, GuardedText};
use crate::{Goal, Location, Source, Span, Unit};

/// The longest source, in bytes.
const MAX_SOURCE_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileErrorKind {
    /// A SyntaxError.
    Syntax,
    /// A SyntaxError that more input could mend, such as an open bracket.
    Unfinished,
    /// A RangeError: the source is too deep or too large.
    Limit,
    /// It needs more instructions than [`compile_within`] was allowed.
    OverBudget,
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
        Self { kind, message: message.into(), span: span.into(), location: Location::START }
    }

    pub(crate) fn limit(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self::new(CompileErrorKind::Limit, message, span)
    }

    pub(crate) fn too_deep(span: impl Into<Span>) -> Self {
        Self::limit("The source is nested too deeply", span)
    }
}

impl From<oxc_span::Span> for Span {
    fn from(span: oxc_span::Span) -> Self {
        Self { start: span.start, end: span.end }
    }
}

/// Compiles a source, on a stack of its own.
pub fn compile(source: &Source) -> Result<Unit, CompileError> {
    compile_within(source, None, usize::MAX)
}

/// Compiles the code of a `CallEval` in `caller`. The source's goal must be [`Goal::DirectEval`],
/// with the caller's id and that instruction's description.
pub fn compile_direct_eval(source: &Source, caller: &Unit) -> Result<Unit, CompileError> {
    compile_within(source, Some(caller), usize::MAX)
}

/// Either of those, in at most `budget` instructions.
pub fn compile_within(
    source: &Source,
    caller: Option<&Unit>,
    budget: usize,
) -> Result<Unit, CompileError> {
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(CompileError::limit("The source is too large", Span::default()));
    }
    let compiled = syntax::on_large_stack(source.text.len(), || run_phases(source, caller, budget));
    compiled.map_err(|error| {
        let location = Location::START.advance(&source.text, 0, error.span.start as usize);
        CompileError { location, ..error }
    })
}

fn run_phases(source: &Source, caller: Option<&Unit>, budget: usize) -> Result<Unit, CompileError> {
    let text = GuardedText::new(&source.text)?;
    let allocator = Allocator::default();
    let (program, goal) = syntax::parse(&allocator, &text, source)?;
    let source = Source { goal, ..source.clone() };
    let outer = match (goal, caller) {
        (Goal::DirectEval { scope, .. }, Some(caller)) => Some((caller.scopes.as_slice(), scope)),
        _ => None,
    };
    let analysis = analyze(&allocator, program, &source, outer)?;
    let unit = generate(analysis, program, source, budget)?;
    if cfg!(debug_assertions) {
        for function in &unit.functions {
            if let Err(fault) = function.verify() {
                panic!("{fault} in {function}");
            }
        }
    }
    Ok(unit)
}
