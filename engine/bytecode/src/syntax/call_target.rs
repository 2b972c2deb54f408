//! Annex B lets sloppy code assign to a call, which throws only when it runs. oxc refuses that, so the
//! source is parsed again with a property after each such call, and the tree is then put right.

use oxc_allocator::Allocator;
use oxc_ast::ast::{IdentifierName, Program, Span};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_diagnostics::OxcDiagnostic;

/// The name that the added property has in the tree.
pub(crate) const CALL_TARGET: &str = "%call";
/// What oxc says of such an assignment.
pub(super) const REFUSAL: &str = "Cannot assign to this expression";
/// Each one costs a parse.
const MAX_CALL_TARGETS: usize = 16;
const ADDED: &str = ".$";

/// The offsets in the changed text at which something was added, in order.
#[derive(Default)]
pub(super) struct CallTargets(Vec<u32>);

impl CallTargets {
    /// Gives the text to try next, if the error may be such an assignment.
    pub(super) fn mend(&mut self, text: &str, error: &OxcDiagnostic) -> Option<String> {
        let end = super::error_span(error).end;
        let (before, after) = text.split_at_checked(end as usize)?;
        let is_new =
            self.0.len() < MAX_CALL_TARGETS && self.0.last().is_none_or(|&last| last < end);
        (is_new && error.message == REFUSAL && before.ends_with(')')).then(|| {
            self.0.push(end);
            [before, ADDED, after].concat()
        })
    }

    pub(super) fn restore<'a>(
        &mut self,
        allocator: &'a Allocator,
        program: &mut Program<'a>,
        text: &str,
    ) {
        self.visit_program(program);
        program.source_text = allocator.alloc_str(text);
    }

    fn original_offset(&self, offset: u32) -> u32 {
        offset
            - self
                .0
                .iter()
                .map(|&added| offset.saturating_sub(added).min(ADDED.len() as u32))
                .sum::<u32>()
    }
}

impl<'a> VisitMut<'a> for CallTargets {
    fn visit_span(&mut self, span: &mut Span) {
        *span = Span::new(self.original_offset(span.start), self.original_offset(span.end));
    }

    fn visit_identifier_name(&mut self, name: &mut IdentifierName<'a>) {
        if self.0.iter().any(|&added| added + 1 == name.span.start) {
            name.name = CALL_TARGET.into();
        }
        walk_mut::walk_identifier_name(self, name);
    }
}
