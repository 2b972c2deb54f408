//! Unary, binary and assignment operators.

use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};
use oxc_syntax::operator::{BinaryOperator, UnaryOperator, UpdateOperator};
use smallvec::{SmallVec, smallvec};

use super::Generator;
use super::condition::{comparison, type_test};
use super::function::FunctionName;
use super::pattern::Pattern;
use super::place::Place;
use crate::{ErrorKind, Register};

impl<'a> Generator<'a> {
    pub(super) fn unary(&mut self, unary: &'a ast::UnaryExpression<'a>, dst: Register) {
        let operand = &unary.argument;
        let src = match unary.operator {
            UnaryOperator::Delete => return self.delete(operand, dst),
            UnaryOperator::Void => {
                self.effect(operand);
                return emit!(self, LoadUndefined { dst });
            }
            UnaryOperator::Typeof => self.typeof_operand(operand, dst),
            _ => self.value_using(operand, Some(dst)),
        };
        self.at(unary.span);
        match unary.operator {
            UnaryOperator::UnaryPlus => emit!(self, ToNumber { dst, src, .. }),
            UnaryOperator::UnaryNegation => emit!(self, Negate { dst, src, .. }),
            UnaryOperator::BitwiseNot => emit!(self, BitNot { dst, src, .. }),
            UnaryOperator::LogicalNot => emit!(self, Not { dst, src, .. }),
            _ => emit!(self, TypeOf { dst, src }),
        }
    }

    /// Evaluates an operand that may be a missing global.
    pub(super) fn typeof_operand(
        &mut self,
        operand: &'a Expression<'a>,
        spare: Register,
    ) -> Register {
        match operand.without_parentheses() {
            Expression::Identifier(identifier)
                if self.plain_variable(&identifier.name).is_none() =>
            {
                let dst = self.scratch(spare);
                let name = self.look_up(identifier.name.as_str(), identifier.span, None);
                self.load_name(name, dst, true);
                dst
            }
            other => self.value_using(other, Some(spare)),
        }
    }

    fn delete(&mut self, operand: &'a Expression<'a>, dst: Register) {
        let succeed = |this: &mut Self| emit!(this, LoadBoolean { dst, value: true });
        match operand.without_parentheses() {
            Expression::Identifier(identifier) => {
                let name = self.look_up(identifier.name.as_str(), identifier.span, None);
                let in_object = |this: &mut Self, object: Register| {
                    let key = this.temporary();
                    this.load_string(key, name.text.into());
                    emit!(this, Delete { dst, object, key, strict: false });
                };
                self.by_holder(name, in_object, |this| match name.variable {
                    Some(_) => emit!(this, LoadBoolean { dst, value: false }),
                    None => emit!(this, DeleteGlobal { dst, name: this.name(name.text) }),
                });
            }
            Expression::ChainExpression(chain)
                if let Some(member) = chain.expression.as_member_expression() =>
            {
                self.optionally(|this| this.delete_member(member, dst), succeed);
            }
            other if let Some(member) = other.as_member_expression() => {
                self.delete_member(member, dst)
            }
            other => {
                self.effect(other);
                succeed(self);
            }
        }
    }

    fn delete_member(&mut self, member: &'a ast::MemberExpression<'a>, dst: Register) {
        let (object, key) = match self.member_place(member, Span::default(), None) {
            Place::Keyed { object, key, .. } => (object, key),
            Place::Named { object, name, .. } => {
                let key = self.temporary();
                emit!(self, LoadConstant { dst: key, constant: name });
                (object, key)
            }
            _ => {
                return self
                    .throw_error(ErrorKind::ReferenceError, "Unsupported reference to 'super'");
            }
        };
        self.at(member.span());
        emit!(self, Delete { dst, object, key, strict: self.is_strict() });
    }

    /// Takes `a + b + …` from the left, without recursion.
    pub(super) fn binary(&mut self, binary: &'a ast::BinaryExpression<'a>, dst: Register) {
        if let (Some((operand, name)), Some((_, is_negated))) =
            (type_test(binary), comparison(binary.operator))
        {
            let src = self.typeof_operand(operand, dst);
            emit!(self, IsType { dst, src, name });
            return self.negate_if(is_negated, dst);
        }
        let mut links: SmallVec<[_; 8]> = smallvec![binary];
        let mut first = binary;
        while let Expression::BinaryExpression(inner) = &first.left
            && self.meter.tick()
            && type_test(inner).is_none()
            && self.fold(&first.left).is_none()
        {
            first = inner;
            links.push(first);
        }
        let mut lhs = self.value_before(&first.left, first.right.span(), Some(dst));
        let partial = match links.len() {
            1 => dst,
            _ if self.is_temporary(lhs) => lhs,
            _ => self.scratch(dst),
        };
        while let Some(link) = links.pop().filter(|_| self.meter.tick()) {
            let result = if links.is_empty() { dst } else { partial };
            self.with_temporaries(|this| {
                let rhs =
                    this.value_using(&link.right, Some(result).filter(|&result| result != lhs));
                this.at_operator(link);
                this.operate(link.operator, result, lhs, rhs);
            });
            lhs = result;
        }
    }

    /// The operator's own offset is not in the tree, but is nearly always this or the next.
    pub(super) fn at_operator(&mut self, binary: &ast::BinaryExpression<'a>) {
        let (left, right) = (binary.left.span(), binary.right.span());
        let is_spaced =
            right.start.saturating_sub(left.end) as usize > binary.operator.as_str().len();
        let offset = self.source.ceil_char_boundary(left.end as usize + usize::from(is_spaced));
        self.at_subject(offset as u32, right);
    }

    fn negate_if(&mut self, is_negated: bool, dst: Register) {
        if is_negated {
            emit!(self, Not { dst, src: dst, .. });
        }
    }

    fn operate(&mut self, operator: BinaryOperator, dst: Register, lhs: Register, rhs: Register) {
        if let Some((operator, is_negated)) = comparison(operator) {
            emit!(self, Compare { dst, operator, lhs, rhs, .. });
            return self.negate_if(is_negated, dst);
        }
        match operator {
            BinaryOperator::Addition => emit!(self, Add { dst, lhs, rhs, .. }),
            BinaryOperator::Subtraction => emit!(self, Subtract { dst, lhs, rhs, .. }),
            BinaryOperator::Multiplication => emit!(self, Multiply { dst, lhs, rhs, .. }),
            BinaryOperator::Division => emit!(self, Divide { dst, lhs, rhs, .. }),
            BinaryOperator::Remainder => emit!(self, Remainder { dst, lhs, rhs, .. }),
            BinaryOperator::Exponential => emit!(self, Exponentiate { dst, lhs, rhs, .. }),
            BinaryOperator::BitwiseAnd => emit!(self, BitAnd { dst, lhs, rhs, .. }),
            BinaryOperator::BitwiseOR => emit!(self, BitOr { dst, lhs, rhs, .. }),
            BinaryOperator::BitwiseXOR => emit!(self, BitXor { dst, lhs, rhs, .. }),
            BinaryOperator::ShiftLeft => emit!(self, ShiftLeft { dst, lhs, rhs, .. }),
            BinaryOperator::ShiftRight => emit!(self, ShiftRight { dst, lhs, rhs, .. }),
            BinaryOperator::ShiftRightZeroFill => {
                emit!(self, ShiftRightUnsigned { dst, lhs, rhs, .. })
            }
            BinaryOperator::In => emit!(self, In { dst, key: lhs, object: rhs }),
            _ => emit!(self, InstanceOf { dst, object: lhs, constructor: rhs, .. }),
        }
    }

    pub(super) fn assignment(
        &mut self,
        assignment: &'a ast::AssignmentExpression<'a>,
        dst: Option<Register>,
    ) {
        let ast::AssignmentExpression { left, right, operator, span, .. } = assignment;
        let pattern = Pattern::of_target(left);
        let Some(mut place) = self.pattern_place(&pattern, right.span()) else {
            let src = self.value_before(right, left.span(), None);
            self.destructure(&pattern, src, right.span());
            return dst.into_iter().for_each(|dst| self.copy(dst, src));
        };
        // A name in parentheses does not name a function.
        let name = if left.span().start == span.start {
            pattern.function_name(right)
        } else {
            FunctionName::None
        };
        if operator.is_assign() {
            let src = self.assign_value(&place, right, &name, dst);
            return dst.into_iter().for_each(|dst| self.copy(dst, src));
        }
        self.convert_key(&mut place);
        let result = self.result_register(&place, dst);
        self.load(&place, result);
        if let Some(operator) = operator.to_logical_operator() {
            self.skippable(|this, end| {
                this.short_circuit(operator, result, end);
                this.named_value_into(right, &name, result);
                this.store(&place, result);
            });
        } else if let Some(operator) = operator.to_binary_operator() {
            let lhs = self.keep(result, right.span());
            let rhs = self.value(right);
            self.at_subject(span.start, right.span());
            self.operate(operator, result, lhs, rhs);
            self.store(&place, result);
        }
        dst.into_iter().for_each(|dst| self.copy(dst, result));
    }

    /// Stores an expression's value, and gives a register that holds it.
    pub(super) fn assign_value(
        &mut self,
        place: &Place<'a>,
        value: &'a Expression<'a>,
        name: &FunctionName,
        spare: Option<Register>,
    ) -> Register {
        let spare = spare.filter(|&spare| self.is_temporary(spare));
        let existed = self.test_strict_global(place, value);
        let src = match (self.own_register(place), name) {
            (None, FunctionName::None) => self.value_using(value, spare),
            (own, _) => {
                let dst = own.or(spare).unwrap_or_else(|| self.temporary());
                self.named_value_into(value, name, dst);
                dst
            }
        };
        if let (Some(test), Place::Name(name)) = (existed, place) {
            self.skippable(|this, target| {
                emit!(this, JumpIfTruthy { test, when: true, target, .. });
                this.at(name.span);
                this.throw_error(
                    ErrorKind::ReferenceError,
                    &format!("{} is not defined", name.text),
                );
            });
        }
        self.store(place, src);
        src
    }

    /// Strict code may not assign to a global that only the right side creates. That is not asked of
    /// one that this script declares.
    fn test_strict_global(
        &mut self,
        place: &Place<'a>,
        value: &Expression<'a>,
    ) -> Option<Register> {
        let Place::Name(name) = place else { return None };
        let is_inert = || value.is_literal() || value.is_function();
        if name.variable.is_some() || name.object.is_some() || !self.is_strict() || is_inert() {
            return None;
        }
        if self.scopes.find(self.scope, name.text).is_some() {
            return None;
        }
        let dst = self.temporary();
        emit!(self, HasGlobal { dst, name: self.name(name.text) });
        Some(dst)
    }

    /// Where to compute the new value of a place.
    fn result_register(&mut self, place: &Place<'a>, dst: Option<Register>) -> Register {
        let spare = dst.filter(|&dst| self.is_temporary(dst));
        self.own_register(place).or(spare).unwrap_or_else(|| self.temporary())
    }

    pub(super) fn update(&mut self, update: &'a ast::UpdateExpression<'a>, dst: Option<Register>) {
        let pattern = Pattern::of_simple_target(&update.argument);
        let Some(mut place) = self.pattern_place(&pattern, Span::default()) else { return };
        self.convert_key(&mut place);
        let old_dst = dst.filter(|_| !update.prefix);
        let new = self.result_register(&place, dst.filter(|_| update.prefix));
        self.load(&place, new);
        let mut src = new;
        self.at(update.span);
        if let Some(dst) = old_dst {
            let old = self.scratch(dst);
            emit!(self, ToNumeric { dst: old, src, .. });
            src = old;
        }
        match update.operator {
            UpdateOperator::Increment => emit!(self, Increment { dst: new, src, .. }),
            UpdateOperator::Decrement => emit!(self, Decrement { dst: new, src, .. }),
        }
        self.store(&place, new);
        dst.into_iter().for_each(|dst| self.copy(dst, if update.prefix { new } else { src }));
    }
}
