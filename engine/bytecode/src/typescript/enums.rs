//! Enums. Each becomes a function that fills an object, as a namespace does.

use oxc_ast::ast;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::constants::Value;
use super::shapes::{end_of, member_text};
use super::tokens::quoted;
use super::{Exporter, Lowering};

impl<'a> Lowering<'a> {
    pub(super) fn enumeration(
        &mut self,
        it: &'a ast::TSEnumDeclaration<'a>,
        whole: Span,
        to: &Exporter,
        is_ambient: bool,
    ) {
        if is_ambient && !it.r#const {
            return self.out.erase(whole.start, whole.end);
        }
        if let Some(symbol) = self.declared_symbol(&it.id).filter(|_| it.r#const) {
            self.interface.const_enums.entry(symbol).or_default().push(it);
        }
        self.container(&it.id, it.span, it.body.span, whole, to, |this, object| {
            for index in this.meter.each(0..it.body.members.len()) {
                this.member(it, index, object);
            }
            this.out.skip_to(it.span.end);
        });
    }

    /// Only a number gets the key that leads back to its name.
    fn member(&mut self, of: &'a ast::TSEnumDeclaration<'a>, index: usize, object: &str) {
        let (member, value) = (&of.body.members[index], self.member_value(of, index as u32));
        let text = member_text(member, self.meter);
        let name = quoted(text.units());
        let is_number = matches!(value, Value::Number(_) | Value::Computed);
        if is_number {
            self.out.write(member.span, format_args!("\n{object}[{object}[{name}] = "));
        } else {
            self.out.write(member.span, format_args!("\n{object}[{name}] = "));
        }
        match (value.spelling(), &member.initializer) {
            (Some(constant), _) => self.out.write(member.span, constant),
            (None, Some(initializer)) => {
                self.out.skip_to(initializer.span().start);
                self.visit_expression(initializer);
                self.out.keep_to(initializer.span().end);
            }
            (None, None) if matches!(value, Value::Foreign) => {
                let previous = member_text(&of.body.members[index - 1], self.meter);
                self.out
                    .write(member.span, format_args!("{object}[{}] + 1", quoted(previous.units())));
            }
            (None, None) => self.fail(
                "An enum member must have an initializer, unless it follows a constant number",
                member.span,
            ),
        }
        let end = end_of(member.span);
        match value {
            _ if is_number => self.out.write(end, format_args!("] = {name};")),
            Value::Foreign => self.out.write(
                end,
                format_args!("; if (typeof {object}[{name}] !== \"string\") {object}[{object}[{name}]] = {name};"),
            ),
            _ => self.out.write(end, ";"),
        }
    }
}
