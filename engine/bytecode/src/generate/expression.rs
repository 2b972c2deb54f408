//! The ways to evaluate an expression: to any register, to a given one, or for its effects.

use oxc_ast::ast::{self, ChainElement, Expression};
use oxc_span::{GetSpan, Span};

use super::Generator;
use super::function::FunctionName;
use crate::analysis::{FunctionSyntax, VariableId, hidden};
use crate::{Constant, FunctionKind, Label, Register};

/// Whether an expression is a function or a class that takes its name from where it is put.
pub(super) fn is_anonymous(expression: &Expression<'_>) -> bool {
    match expression.without_parentheses() {
        Expression::ArrowFunctionExpression(_) => true,
        Expression::FunctionExpression(function) => function.id.is_none(),
        Expression::ClassExpression(class) => class.id.is_none(),
        _ => false,
    }
}

impl<'a> Generator<'a> {
    /// Gives a variable's own register where it can, so the result is only to be read.
    pub(super) fn value(&mut self, expression: &'a Expression<'a>) -> Register {
        self.value_using(expression, None)
    }

    /// Like [`Self::value`], but takes `spare`, if that is a temporary, rather than a new register.
    pub(super) fn value_using(
        &mut self,
        expression: &'a Expression<'a>,
        spare: Option<Register>,
    ) -> Register {
        let expression = expression.without_parentheses();
        let in_register =
            self.variable_in(expression).and_then(|id| Some((id, self.register_of(id)?)));
        if let Some((id, register)) = in_register {
            self.at(expression.span());
            return self.read(id, register);
        }
        if let Some(register) = self.assigned_register(expression) {
            self.effect(expression);
            return register;
        }
        let dst = if let Some(spare) = spare { self.scratch(spare) } else { self.temporary() };
        self.value_into(expression, dst);
        dst
    }

    /// A value that stays as it is while the code in `later` runs.
    pub(super) fn value_before(
        &mut self,
        expression: &'a Expression<'a>,
        later: Span,
        spare: Option<Register>,
    ) -> Register {
        let register = self.value_using(expression, spare);
        self.keep(register, later)
    }

    pub(super) fn keep(&mut self, register: Register, later: Span) -> Register {
        if !self.is_written_in(register, later) {
            return register;
        }
        let kept = self.temporary();
        self.copy(kept, register);
        kept
    }

    fn variable_in(&self, expression: &Expression<'a>) -> Option<VariableId> {
        match expression {
            Expression::Identifier(identifier) => self.plain_variable(&identifier.name),
            Expression::ThisExpression(_) => self.receivers(hidden::THIS),
            Expression::NewTarget(_) => self.receivers(hidden::NEW_TARGET),
            _ => None,
        }
    }

    /// The register of `x` in `x = …` or `++x`, which then holds the expression's value.
    fn assigned_register(&self, expression: &Expression<'a>) -> Option<Register> {
        let target = match expression {
            Expression::AssignmentExpression(assignment) => {
                assignment.left.as_simple_assignment_target()?
            }
            Expression::UpdateExpression(update) if update.prefix => &update.argument,
            _ => return None,
        };
        let ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(identifier) = target else {
            return None;
        };
        let variable = self.plain_variable(&identifier.name);
        let (text, span) = (identifier.name.as_str(), identifier.span);
        self.writable_register(super::variable::Name { text, span, variable, object: None })
    }

    /// A `dst` that is no temporary is written only once the expression can neither fail nor read it.
    pub(super) fn value_into(&mut self, expression: &'a Expression<'a>, dst: Register) {
        self.named_value_into(expression, &FunctionName::None, dst);
    }

    /// Gives `name` to an anonymous function or class.
    pub(super) fn named_value_into(
        &mut self,
        expression: &'a Expression<'a>,
        name: &FunctionName,
        dst: Register,
    ) {
        if !self.meter.tick() {
            return;
        }
        let expression = expression.without_parentheses();
        if let Some(literal) = self.fold(expression) {
            return self.load_literal(dst, literal);
        }
        self.with_temporaries(|this| match expression {
            Expression::FunctionExpression(function) => {
                let own_name = function.id.as_ref().map(|id| FunctionName::from(id.name.as_str()));
                let syntax = FunctionSyntax::of_function(function);
                this.closure(
                    dst,
                    syntax,
                    FunctionKind::Ordinary,
                    own_name.as_ref().unwrap_or(name),
                );
            }
            Expression::ArrowFunctionExpression(arrow) => {
                this.closure(dst, FunctionSyntax::of_arrow(arrow), FunctionKind::Arrow, name);
            }
            Expression::ClassExpression(class) => {
                this.build_in(dst, |this, dst| this.class(class, name, dst))
            }
            _ => this.evaluate(expression, dst),
        });
    }

    fn evaluate(&mut self, expression: &'a Expression<'a>, dst: Register) {
        match expression {
            Expression::Identifier(identifier) => {
                let name = self.look_up(identifier.name.as_str(), identifier.span, None);
                self.load_name(name, dst, false);
            }
            Expression::ThisExpression(_) | Expression::NewTarget(_) => {
                self.receiver(expression, dst)
            }
            Expression::StringLiteral(literal) => {
                self.load_string(dst, self.text(&literal.value, literal.lone_surrogates))
            }
            Expression::BigIntLiteral(literal) => {
                let constant =
                    self.frame.code.constant(Constant::BigInt(literal.value.to_string()));
                emit!(self, LoadConstant { dst, constant });
            }
            Expression::RegExpLiteral(literal) => self.regexp(literal, dst),
            Expression::TemplateLiteral(template) => {
                self.build_in(dst, |this, dst| this.template(template, dst))
            }
            Expression::ArrayExpression(array) => self.array(array, dst),
            Expression::ObjectExpression(object) => self.object(object, dst),
            Expression::UnaryExpression(unary) => self.unary(unary, dst),
            Expression::BinaryExpression(binary) => self.binary(binary, dst),
            Expression::LogicalExpression(logical) => {
                self.build_in(dst, |this, dst| this.logical(logical, dst))
            }
            Expression::PrivateInExpression(test) => self.private_in(test, dst),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment, Some(dst)),
            Expression::UpdateExpression(update) => self.update(update, Some(dst)),
            Expression::ConditionalExpression(choice) => self.choose(
                &choice.test,
                |this| this.value_into(&choice.consequent, dst),
                |this| this.value_into(&choice.alternate, dst),
            ),
            Expression::SequenceExpression(sequence) => {
                if let Some((last, others)) = sequence.expressions.split_last() {
                    self.meter.each(others).for_each(|other| self.effect(other));
                    self.value_into(last, dst);
                }
            }
            Expression::CallExpression(call) => self.call(call, dst),
            Expression::NewExpression(new) => self.construct(new, dst),
            Expression::TaggedTemplateExpression(tagged) => self.tagged_template(tagged, dst),
            Expression::ChainExpression(chain) => self.chain(chain, dst),
            Expression::AwaitExpression(wait) => self.await_expression(wait, dst),
            Expression::YieldExpression(yielded) => {
                self.build_in(dst, |this, dst| this.yield_expression(yielded, dst))
            }
            Expression::ImportExpression(import) => self.import(import, dst),
            Expression::ImportMeta(_) => {
                let module = self.read_hidden(self.scopes.find(self.scope, hidden::REFERRER));
                emit!(self, ImportMeta { dst, module });
            }
            _ => match expression.as_member_expression() {
                Some(member) => self.member(member, dst),
                None => self.unsupported(expression.span()),
            },
        }
    }

    pub(super) fn unsupported(&mut self, span: Span) {
        let error = crate::CompileError::new(
            crate::CompileErrorKind::Syntax,
            "This syntax is not supported here",
            span,
        );
        self.error.get_or_insert(error);
    }

    pub(super) fn effect(&mut self, expression: &'a Expression<'a>) {
        self.with_temporaries(|this| match expression.without_parentheses() {
            _ if !this.meter.tick() => {}
            Expression::AssignmentExpression(assignment) => this.assignment(assignment, None),
            Expression::UpdateExpression(update) => this.update(update, None),
            Expression::SequenceExpression(sequence) => {
                this.meter.each(&sequence.expressions).for_each(|part| this.effect(part))
            }
            Expression::ConditionalExpression(choice) => this.choose(
                &choice.test,
                |this| this.effect(&choice.consequent),
                |this| this.effect(&choice.alternate),
            ),
            Expression::LogicalExpression(logical) if !logical.operator.is_coalesce() => {
                this.skippable(|this, end| {
                    this.branch(&logical.left, logical.operator.is_or(), end);
                    this.effect(&logical.right);
                });
            }
            Expression::StringLiteral(_) => {}
            other if this.fold(other).is_some() => {}
            other => _ = this.value(other),
        });
    }

    fn receiver(&mut self, keyword: &Expression<'a>, dst: Register) {
        self.at(keyword.span());
        match self.variable_in(keyword) {
            Some(id) => self.read_into(id, dst),
            None if self.scopes.is_in_module(self.scope) => emit!(self, LoadUndefined { dst }),
            None => emit!(self, LoadGlobalThis { dst }),
        }
    }

    fn member(&mut self, member: &'a ast::MemberExpression<'a>, dst: Register) {
        let place = self.member_place(member, Span::default(), Some(dst));
        self.load(&place, dst);
    }

    fn chain(&mut self, chain: &'a ast::ChainExpression<'a>, dst: Register) {
        self.optionally(
            |this| this.chain_element(&chain.expression, dst),
            |this| emit!(this, LoadUndefined { dst }),
        );
    }

    pub(super) fn chain_element(&mut self, element: &'a ChainElement<'a>, dst: Register) {
        match (element, element.as_member_expression()) {
            (ChainElement::CallExpression(call), _) => self.call(call, dst),
            (_, Some(member)) => self.member(member, dst),
            _ => self.unsupported(element.span()),
        }
    }

    /// Emits an optional chain, and then what happens if it is cut short.
    pub(super) fn optionally(
        &mut self,
        chain: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let exit = self.label();
        let outer = self.frame.chain_exit.replace(exit);
        chain(self);
        self.frame.chain_exit = outer;
        self.otherwise(exit, otherwise);
    }

    /// Emits code that only a jump to `entry` runs.
    pub(super) fn otherwise(&mut self, entry: Label, generate: impl FnOnce(&mut Self)) {
        self.skippable(|this, end| {
            this.jump(end);
            this.bind(entry);
            generate(this);
        });
    }

    /// The test of a `?.`.
    pub(super) fn cut_chain_if_nullish(&mut self, test: Register, is_optional: bool) {
        if let Some(target) = self.frame.chain_exit.filter(|_| is_optional) {
            emit!(self, JumpIfNullish { test, when: true, target, .. });
        }
    }

    fn import(&mut self, import: &'a ast::ImportExpression<'a>, dst: Register) {
        let specifier = self.value_before(&import.source, import.span, None);
        let options = match &import.options {
            Some(options) => self.value(options),
            None => self.read_hidden(None),
        };
        let referrer = self.read_hidden(self.scopes.find(self.scope, hidden::REFERRER));
        self.at(import.span);
        emit!(self, Import { dst, specifier, options, referrer });
    }
}
