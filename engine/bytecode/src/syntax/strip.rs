//! Turns a TypeScript tree into a JavaScript one. Its spans stay those of the original source.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, Statement};
use oxc_semantic::SemanticBuilder;
use oxc_transformer::{TransformOptions, Transformer};

use super::depth::check_depth;
use crate::{CompileError, Goal, Source};

pub(crate) fn strip_types<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    source: &Source,
    goal: Goal,
) -> Result<(), CompileError> {
    check_depth(program)?;
    let scoping =
        SemanticBuilder::new().with_enum_eval(true).build(program).semantic.into_scoping();
    let transformer =
        Transformer::new(allocator, Path::new(&source.name), &TransformOptions::default());
    let transformed = transformer.build_with_scoping(scoping, program);
    if goal != Goal::Module {
        // The transformer marks a file whose only exports were types with `export {}`.
        program.body.retain(|statement| {
            !matches!(statement, Statement::ExportNamedDeclaration(list) if list.specifiers.is_empty())
        });
    }
    let error = transformed.diagnostics.errors().next().map(|error| error.message.to_string());
    error.map_or(Ok(()), |message| {
        Err(CompileError::new(crate::CompileErrorKind::Syntax, message, program.span))
    })
}
