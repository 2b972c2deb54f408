//! From text to a syntax tree, in the node types of oxc.
//!
//! The parser is the engine's own because it must stop at a deadline, count its memory and take linear
//! time on any input. It knows the grammar alone: the early errors that depend on scopes or on strict
//! mode are the analysis's.

mod arrows;
mod classes;
mod declarations;
mod escapes;
mod functions;
mod lexer;
mod literals;
mod members;
mod modules;
mod operators;
mod parser;
mod patterns;
mod primary;
mod problem;
mod statements;
mod targets;
#[cfg(test)]
mod tests;
mod token;
mod types;
mod typescript;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_span::{SourceType, Span};

pub(crate) use primary::MISPLACED_AWAIT;

use crate::meter::Meter;
use crate::{CompileError, CompileErrorKind, Goal, Source};
use parser::Parser;
use token::Kind;

/// How deep statements, expressions and patterns may nest. A chain of binary operators is one level.
pub(crate) const MAX_DEPTH: u32 = 10_000;

/// Annex B lets sloppy code assign to a call, which throws only when it runs. The tree has no such
/// target, so it holds a property of the call, with this name.
pub(crate) const CALL_TARGET: &str = "%call";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    JavaScript,
    TypeScript,
    /// A `.d.ts` file, in which everything is as if under `declare`.
    Declarations,
}

impl Dialect {
    pub(crate) fn of(source: &Source) -> Self {
        match (source.is_typescript, source.typescript_options.is_declaration_file) {
            (false, _) => Self::JavaScript,
            (true, false) => Self::TypeScript,
            (true, true) => Self::Declarations,
        }
    }
}

/// One reading of a text, as a module or not.
struct Reading<'a> {
    program: Result<Program<'a>, CompileError>,
    has_module_syntax: bool,
    /// Whether some of what was read means something else in a module.
    depends_on_goal: bool,
}

impl Reading<'_> {
    /// How far it got.
    fn reach(&self) -> u32 {
        self.program.as_ref().map_or_else(|error| error.span.start, |_| u32::MAX)
    }
}

/// Also gives the goal that the text turned out to have. The result means nothing if the meter has
/// stopped.
pub(crate) fn parse<'a>(
    allocator: &'a Allocator,
    meter: &'a Meter<'a>,
    text: &'a str,
    goal: Goal,
    dialect: Dialect,
) -> Result<(&'a mut Program<'a>, Goal), CompileError> {
    let is_typescript = dialect != Dialect::JavaScript;
    let read = |is_module| {
        let mut parser = Parser::new(allocator, meter, text, is_module, is_typescript);
        parser.context.is_ambient = dialect == Dialect::Declarations;
        parser.read()
    };
    let first = read(goal == Goal::Module);
    let detect = |plain: Reading<'a>, plain_goal| {
        let is_settled =
            !plain.depends_on_goal || (!plain.has_module_syntax && plain.program.is_ok());
        if is_settled {
            let goal = if plain.has_module_syntax { Goal::Module } else { plain_goal };
            return (plain, goal);
        }
        // Of two failures, the later one is more likely what the author got wrong.
        match read(true) {
            module if plain.has_module_syntax || module.reach() > plain.reach() => {
                (module, Goal::Module)
            }
            _ => (plain, plain_goal),
        }
    };
    let (reading, goal) = match goal {
        Goal::ScriptOrModule => detect(first, Goal::Script),
        Goal::CommonJsOrModule => detect(first, Goal::CommonJs),
        Goal::Repl if first.depends_on_goal => match read(true) {
            Reading { program: Err(error), .. } if error.kind == CompileErrorKind::Syntax => {
                (first, goal)
            }
            awaiting => (awaiting, goal),
        },
        _ => (first, goal),
    };
    let program = allocator.alloc(reading.program?);
    let source_type = if goal == Goal::Module { SourceType::mjs() } else { SourceType::cjs() };
    program.source_type = source_type.with_typescript(is_typescript);
    Ok((program, goal))
}

impl<'a> Parser<'a> {
    fn read(mut self) -> Reading<'a> {
        let text = self.lexer.text;
        let parsed = self.directives_and_statements();
        let program = match parsed.and_then(|parsed| self.expect(Kind::End).map(|()| parsed)) {
            Ok((directives, statements)) => {
                let (span, kind) = (Span::new(0, text.len() as u32), SourceType::default());
                Ok(Program::new(
                    span,
                    kind,
                    text,
                    self.no_items(),
                    None,
                    directives,
                    statements,
                    &self,
                ))
            }
            Err(_) => Err(self.problem.into_error(text)),
        };
        let depends_on_goal = self.has_plain_await || self.lexer.has_seen_html_comment.get();
        Reading { program, has_module_syntax: self.has_module_syntax, depends_on_goal }
    }

    /// Notes an import or an export, unless it only belongs to a namespace.
    fn note_module_syntax(&mut self) {
        self.has_module_syntax |= !self.context.is_in_namespace;
    }
}
