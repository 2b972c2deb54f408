//! From source to a unit.

use crate::{Location, ScopeId, Source, Span, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileErrorKind {
    /// A SyntaxError.
    Syntax,
    /// A SyntaxError that more input could mend, such as an open bracket.
    Unfinished,
    /// A RangeError: the source is too deep or too large.
    Limit,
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

/// Compiles a source, on a stack of its own.
pub fn compile(_source: &Source) -> Result<Unit, CompileError> {
    let _ = Location::START;
    todo!()
}

/// Compiles the code of a `CallEval` in `caller`. The source's goal must be
/// [`crate::Goal::DirectEval`], with the caller's id and that instruction's description.
pub fn compile_direct_eval(_source: &Source, _caller: &Unit) -> Result<Unit, CompileError> {
    let _: ScopeId;
    todo!()
}
