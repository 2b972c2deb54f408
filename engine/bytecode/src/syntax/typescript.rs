//! Turns a TypeScript tree into a JavaScript one. Its spans stay those of the original source.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Program, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::SemanticBuilder;
use oxc_span::{GetSpan, Span};
use oxc_transformer::{TransformOptions, Transformer};

use super::{MAX_DEPTH, first_error};
use crate::{CompileError, Goal, Source};

pub(super) fn strip_types<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
    source: &Source,
    goal: Goal,
) -> Result<(), CompileError> {
    let mut gauge = DepthGauge { depth: 0, too_deep: None };
    gauge.visit_program(program);
    if let Some(span) = gauge.too_deep {
        return Err(CompileError::too_deep(span));
    }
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
    first_error(&transformed.diagnostics, source).map_or(Ok(()), Err)
}

/// oxc's passes recurse on what its parser reads in a loop, such as `a + a + …` and `T[][]…`.
struct DepthGauge {
    depth: u32,
    too_deep: Option<Span>,
}

macro_rules! stop_when_too_deep {
    ($($visit:ident $walk:ident $node:ident;)*) => {$(
        fn $visit(&mut self, node: &oxc_ast::ast::$node<'a>) {
            if self.too_deep.is_none() {
                walk::$walk(self, node);
            }
        }
    )*};
}

impl<'a> Visit<'a> for DepthGauge {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.too_deep.get_or_insert(kind.span());
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth -= 1;
    }

    stop_when_too_deep! {
        visit_expression walk_expression Expression;
        visit_statement walk_statement Statement;
        visit_ts_type walk_ts_type TSType;
        visit_ts_type_name walk_ts_type_name TSTypeName;
    }
}
