//! Measures a tree before one of oxc's visitors runs on it. They recurse on what its parser reads in a
//! loop, such as `a + a + …` and `T[][]…`.

use oxc_ast::AstKind;
use oxc_ast::ast::Program;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::MAX_DEPTH;
use crate::CompileError;

pub(super) fn check_depth(program: &Program<'_>) -> Result<(), CompileError> {
    let mut gauge = DepthGauge { depth: 0, too_deep: None };
    gauge.visit_program(program);
    gauge.too_deep.map_or(Ok(()), |span| Err(CompileError::too_deep(span)))
}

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
