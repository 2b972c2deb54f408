//! From text to a JavaScript syntax tree.

mod call_target;
mod depth;
mod stack;
mod typescript;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_diagnostics::Diagnostics;
use oxc_parser::{Parser, ParserReturn};
use oxc_span::SourceType;
use oxc_syntax::identifier::{is_identifier_name, is_identifier_part};
use oxc_syntax::keyword::is_reserved_keyword;

pub(crate) use call_target::CALL_TARGET;
pub(crate) use stack::{GuardedText, on_large_stack};

use crate::{CompileError, CompileErrorKind, Goal, Source, Span};

/// How deep statements, expressions and patterns may nest. A chain of binary operators is one level.
pub(crate) const MAX_DEPTH: u32 = 10_000;
/// The most of a token that a message shows.
const MAX_QUOTED_BYTES: usize = 40;

/// Also gives the goal that the source turned out to have.
pub(crate) fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a GuardedText<'_>,
    source: &Source,
) -> Result<(&'a Program<'a>, Goal), CompileError> {
    let parse_as = |source_type: SourceType| {
        let source_type = source_type.with_typescript(source.is_typescript);
        text.read(|text| Parser::new(allocator, text, source_type).parse())
    };
    let script = SourceType::mjs().with_script(true);
    let (parsed, goal) = match source.goal {
        Goal::Module => (parse_as(SourceType::mjs())?, Goal::Module),
        // This grammar allows `new.target`. The analysis decides where it and `return` may be.
        Goal::CommonJs | Goal::DirectEval { .. } => (parse_as(SourceType::cjs())?, source.goal),
        Goal::ScriptOrModule => detect(parse_as, script, Goal::Script)?,
        Goal::CommonJsOrModule => detect(parse_as, SourceType::cjs(), Goal::CommonJs)?,
        Goal::Repl if source.text.contains("await") => {
            let awaiting = parse_as(SourceType::mjs())?;
            let error = first_error(&awaiting.diagnostics, source);
            let is_script = error.is_some_and(|error| error.kind == CompileErrorKind::Syntax);
            (if is_script { parse_as(script)? } else { awaiting }, Goal::Repl)
        }
        Goal::Script | Goal::Eval | Goal::Function { .. } | Goal::Repl => {
            (parse_as(script)?, source.goal)
        }
    };
    if let Some(error) = first_error(&parsed.diagnostics, source) {
        return Ok((with_call_targets(allocator, parsed, source).ok_or(error)?, goal));
    }
    let program = allocator.alloc(parsed.program);
    if source.is_typescript {
        typescript::strip_types(allocator, program, source, goal)?;
    }
    Ok((program, goal))
}

/// Parses again if all that is wrong is assignments to calls.
fn with_call_targets<'a>(
    allocator: &'a Allocator,
    failed: ParserReturn<'a>,
    source: &Source,
) -> Option<&'a Program<'a>> {
    let source_type = Some(failed.program.source_type).filter(|_| !source.is_typescript)?;
    let mut targets = call_target::CallTargets::default();
    let mut text = targets.mend(&source.text, failed.diagnostics.errors().next()?)?;
    loop {
        let (trial, guarded) = (Allocator::default(), GuardedText::new(&text).ok()?);
        let errors =
            guarded.read(|text| Parser::new(&trial, text, source_type).parse().diagnostics).ok()?;
        drop(guarded);
        let Some(error) = errors.errors().next() else { break };
        text = targets.mend(&text, error)?;
    }
    // The last trial has shown that this text is not too deep for the parser.
    let program = allocator
        .alloc(Parser::new(allocator, allocator.alloc_str(&text), source_type).parse().program);
    depth::check_depth(program).ok()?;
    targets.restore(allocator, program, &source.text);
    Some(program)
}

fn detect<'a>(
    parse_as: impl Fn(SourceType) -> Result<ParserReturn<'a>, CompileError>,
    source_type: SourceType,
    goal: Goal,
) -> Result<(ParserReturn<'a>, Goal), CompileError> {
    let plain = parse_as(source_type)?;
    if !plain.module_record.has_module_syntax && !plain.diagnostics.has_errors() {
        return Ok((plain, goal));
    }
    let module = parse_as(SourceType::mjs())?;
    // Of two failures, the later one is more likely what the author got wrong.
    let reach = |parsed: &ParserReturn<'_>| {
        let first = parsed.diagnostics.errors().next();
        first.map_or(u32::MAX, |error| error_span(error).start)
    };
    let is_module = plain.module_record.has_module_syntax || reach(&module) > reach(&plain);
    Ok(if is_module { (module, Goal::Module) } else { (plain, goal) })
}

fn error_span(error: &oxc_diagnostics::OxcDiagnostic) -> Span {
    let last = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
    last.map_or_else(Span::default, |label| Span {
        start: label.offset(),
        end: label.offset() + label.len(),
    })
}

/// Words the commonest errors as V8 does.
fn first_error(diagnostics: &Diagnostics, source: &Source) -> Option<CompileError> {
    let error = diagnostics.errors().next()?;
    let mut span = error_span(error);
    let rest = source.text.get(span.start as usize..).unwrap_or_default();
    let is_open = rest.starts_with(['`', '}']) || rest.starts_with("/*");
    if rest.trim().is_empty() || (is_open && error.message.starts_with("Unterminated")) {
        return Some(CompileError::new(
            CompileErrorKind::Unfinished,
            "Unexpected end of input",
            span,
        ));
    }
    let message = match &*error.message {
        "Unexpected token" => {
            unexpected(rest.get(..(span.end - span.start) as usize).unwrap_or_default())
        }
        message if message.starts_with("Expected a semicolon") => {
            let next = rest.trim_start();
            let word = next.find(|character| !is_identifier_part(character)).unwrap_or(next.len());
            let token = &next[..next.ceil_char_boundary(word.max(1))];
            let start = span.start + (rest.len() - next.len()) as u32;
            span = Span { start, end: start + token.len() as u32 };
            unexpected(token)
        }
        call_target::REFUSAL => "Invalid left-hand side in assignment".to_owned(),
        message => message.to_owned(),
    };
    Some(CompileError::new(CompileErrorKind::Syntax, message, span))
}

fn unexpected(token: &str) -> String {
    let token = &token[..token.floor_char_boundary(MAX_QUOTED_BYTES)];
    match token.chars().next() {
        Some('0'..='9') => "Unexpected number".to_owned(),
        Some('"' | '\'') => "Unexpected string".to_owned(),
        _ if is_identifier_name(token) && !is_reserved_keyword(token) => {
            format!("Unexpected identifier '{token}'")
        }
        _ => format!("Unexpected token '{token}'"),
    }
}
