//! The early errors that concern one node, and that the parser leaves alone.

use oxc_ast::ast::{self, Expression, ObjectPropertyKind, PropertyKind, Statement};
use oxc_span::{GetSpan, Span};

use super::Analyzer;
use crate::scope_description::{FunctionRole, ScopeKind};
use crate::syntax::CALL_TARGET;
use crate::{Goal, text};

impl<'a> Analyzer<'a, '_> {
    pub(super) fn check_identifier(&mut self, name: &str, span: Span) {
        match name {
            "await" if self.source.goal == Goal::Module => {
                self.fail("Unexpected reserved word", span)
            }
            "await" => {
                let scopes = &self.out.scopes;
                let frame = scopes[scopes[self.scope].frame].kind;
                if frame == ScopeKind::Function(FunctionRole::Initializer { is_static: true })
                    && scopes[scopes[self.scope].var_scope].kind == ScopeKind::Body
                {
                    self.fail("Unexpected reserved word", span);
                }
            }
            "implements" | "interface" | "let" | "package" | "private" | "protected" | "public"
            | "static" | "yield"
                if self.is_strict() =>
            {
                self.fail("Unexpected strict mode reserved word", span);
            }
            _ => {}
        }
    }

    /// Checks a name that is declared or assigned.
    pub(super) fn check_binding_name(&mut self, name: &str, span: Span) {
        self.check_identifier(name, span);
        if matches!(name, "eval" | "arguments") && self.is_strict() {
            self.fail("Unexpected eval or arguments in strict mode", span);
        }
    }

    pub(super) fn check_reference(&mut self, name: &str, span: Span) {
        self.check_identifier(name, span);
        if name == "arguments"
            && let Some((_, FunctionRole::Initializer { .. })) =
                self.out.scopes.receiver_scope(self.scope)
        {
            self.fail("'arguments' is not allowed in class field initializer or static initialization block", span);
        }
    }

    pub(super) fn check_number(&mut self, literal: &ast::NumericLiteral<'a>) {
        if self.is_strict()
            && literal.raw.is_some_and(|raw| matches!(raw.as_bytes(), [b'0', b'0'..=b'9', ..]))
        {
            self.fail(
                "Octal literals and decimals with leading zeros are not allowed in strict mode.",
                literal.span,
            );
        }
    }

    pub(super) fn check_string(&mut self, literal: &ast::StringLiteral<'a>) {
        let Some(raw) = literal.raw.filter(|_| self.is_strict()) else { return };
        let mut rest = raw.as_str();
        while let Some((_, escape)) = rest.split_once('\\').filter(|_| self.meter.tick()) {
            if matches!(escape.as_bytes(), [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..]) {
                return self
                    .fail("Octal escape sequences are not allowed in strict mode.", literal.span);
            }
            rest = escape.strip_prefix('\\').unwrap_or(escape);
        }
    }

    pub(super) fn check_regexp(&mut self, literal: &ast::RegExpLiteral<'a>) {
        let text = &literal.regex.pattern.text;
        if !self.meter.foresee(seawall_regexp::checking_bytes(text))
            || !self.meter.steps(text.len())
        {
            return;
        }
        let pattern = text::decode(text, false, self.source.has_lone_surrogates, self.meter);
        let flags = literal.regex.flags.to_string();
        let Some(parsed_flags) =
            seawall_regexp::Flags::parse(&flags.encode_utf16().collect::<Vec<_>>())
        else {
            return self.fail("Invalid regular expression flags", literal.span);
        };
        if let Err(error) =
            seawall_regexp::check(&pattern.units().collect::<Vec<_>>(), parsed_flags)
        {
            self.fail(
                format!("Invalid regular expression: /{pattern}/{flags}: {error}"),
                literal.span,
            );
        }
    }

    pub(super) fn check_delete(&mut self, operand: &Expression<'a>) {
        match operand.without_parentheses() {
            Expression::Identifier(name) if self.is_strict() => {
                self.fail("Delete of an unqualified identifier in strict mode.", name.span);
            }
            Expression::ChainExpression(chain)
                if !matches!(chain.expression, ast::ChainElement::PrivateFieldExpression(_)) => {}
            Expression::PrivateFieldExpression(_) | Expression::ChainExpression(_) => {
                self.fail("Private fields can not be deleted", operand.span());
            }
            _ => {}
        }
    }

    /// A call may be the whole target of a plain, arithmetic or loop assignment in sloppy code.
    pub(super) fn check_call_target(&mut self, target: &ast::SimpleAssignmentTarget<'a>) {
        if let ast::SimpleAssignmentTarget::StaticMemberExpression(member) = target
            && member.property.name == CALL_TARGET
        {
            let is_call = matches!(&member.object, Expression::CallExpression(call) if !call.callee.is_super());
            if !is_call || self.is_strict() || self.whole_target != Some(member.span) {
                self.fail("Invalid left-hand side in assignment", member.span);
            }
        }
    }

    /// The parser lets `{ a = 1 }` pass, since it may turn out to be a pattern.
    pub(super) fn check_shorthand(&mut self, property: &ast::ObjectProperty<'a>) {
        if property.shorthand && !property.value.is_identifier_reference() {
            self.fail("Invalid shorthand property initializer", property.span);
        }
    }

    pub(super) fn check_prototypes(&mut self, object: &ast::ObjectExpression<'a>) {
        let mut setters = object.properties.iter().filter(|property| sets_prototype(property));
        if let Some(second) = setters.nth(1) {
            self.fail(
                "Duplicate __proto__ fields are not allowed in object literals",
                second.span(),
            );
        }
    }

    /// Checks the body of a loop, a `with` or an `if`.
    pub(super) fn check_substatement(&mut self, mut body: &Statement<'a>) {
        while let Statement::LabeledStatement(labeled) = body {
            body = &labeled.body;
        }
        if let Statement::FunctionDeclaration(function) = body {
            self.fail_misplaced_function(function.span);
        }
    }

    pub(super) fn fail_misplaced_function(&mut self, span: Span) {
        let message = if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body of an if statement."
        };
        self.fail(message, span);
    }

    pub(super) fn check_jump(
        &mut self,
        label: Option<&ast::LabelIdentifier<'a>>,
        is_continue: bool,
        span: Span,
    ) {
        let Some(name) = label.map(|label| label.name.as_str()) else {
            if is_continue && !self.enclosure.is_in_loop {
                self.fail("Illegal continue statement: no surrounding iteration statement", span);
            } else if !self.enclosure.can_break {
                self.fail("Illegal break statement", span);
            }
            return;
        };
        self.count_searches(self.enclosure.labels.len());
        match self.enclosure.labels.iter().rfind(|(label, _)| *label == name) {
            None => self.fail(format!("Undefined label '{name}'"), span),
            Some((_, false)) if is_continue => self.fail(
                format!(
                    "Illegal continue statement: '{name}' does not denote an iteration statement"
                ),
                span,
            ),
            Some(_) => {}
        }
    }

    /// Annex B allows one kind of initializer in the head of a `for…in`.
    pub(super) fn check_loop_head(
        &mut self,
        declaration: &ast::VariableDeclaration<'a>,
        is_for_in: bool,
    ) {
        for declarator in
            declaration.declarations.iter().filter(|declarator| declarator.init.is_some())
        {
            let is_plain_var = declaration.kind.is_var() && declarator.id.is_binding_identifier();
            if !is_for_in || !is_plain_var || self.is_strict() {
                let head = if is_for_in { "for-in" } else { "for-of" };
                self.fail(
                    format!("{head} loop variable declaration may not have an initializer."),
                    declarator.span,
                );
            }
        }
    }
}

/// Whether this is `__proto__: value`.
pub(crate) fn sets_prototype(property: &ObjectPropertyKind<'_>) -> bool {
    matches!(property, ObjectPropertyKind::ObjectProperty(property)
        if property.kind == PropertyKind::Init
            && !(property.computed || property.shorthand || property.method)
            && property.key.is_specific_static_name("__proto__"))
}
