//! Expressions whose values only decide a jump.

use oxc_ast::ast::{self, Expression};
use oxc_span::GetSpan;
use oxc_syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator};
use smallvec::{SmallVec, smallvec};

use super::Generator;
use super::fold::Literal;
use crate::{Label, Operator, Register, TypeName};

/// The operator that a comparison applies, and whether it then negates the answer.
pub(super) fn comparison(operator: BinaryOperator) -> Option<(Operator, bool)> {
    Some(match operator {
        BinaryOperator::LessThan => (Operator::Less, false),
        BinaryOperator::LessEqualThan => (Operator::LessOrEqual, false),
        BinaryOperator::GreaterThan => (Operator::Greater, false),
        BinaryOperator::GreaterEqualThan => (Operator::GreaterOrEqual, false),
        BinaryOperator::Equality => (Operator::Equal, false),
        BinaryOperator::Inequality => (Operator::Equal, true),
        BinaryOperator::StrictEquality => (Operator::StrictEqual, false),
        BinaryOperator::StrictInequality => (Operator::StrictEqual, true),
        _ => return None,
    })
}

/// The `x` and the name of an equality between `typeof x` and a literal.
pub(super) fn type_test<'a>(
    binary: &'a ast::BinaryExpression<'a>,
) -> Option<(&'a Expression<'a>, TypeName)> {
    let (unary, literal) =
        match (binary.left.without_parentheses(), binary.right.without_parentheses()) {
            (Expression::UnaryExpression(unary), Expression::StringLiteral(literal))
            | (Expression::StringLiteral(literal), Expression::UnaryExpression(unary)) => {
                (unary, literal)
            }
            _ => return None,
        };
    let name = match literal.value.as_str() {
        "undefined" => TypeName::Undefined,
        "object" => TypeName::Object,
        "boolean" => TypeName::Boolean,
        "number" => TypeName::Number,
        "string" => TypeName::String,
        "symbol" => TypeName::Symbol,
        "bigint" => TypeName::BigInt,
        "function" => TypeName::Function,
        _ => return None,
    };
    (binary.operator.is_equality() && unary.operator == UnaryOperator::Typeof)
        .then_some((&unary.argument, name))
}

/// The operands of `a || b || …` but the last, in order.
fn leading_operands<'a>(
    logical: &'a ast::LogicalExpression<'a>,
) -> impl Iterator<Item = &'a Expression<'a>> {
    let mut operands: SmallVec<[_; 8]> = smallvec![];
    let mut left = &logical.left;
    while let Expression::LogicalExpression(inner) = left
        && inner.operator == logical.operator
    {
        operands.push(&inner.right);
        left = &inner.left;
    }
    operands.push(left);
    operands.into_iter().rev()
}

impl<'a> Generator<'a> {
    pub(super) fn choose(
        &mut self,
        test: &'a Expression<'a>,
        consequent: impl FnOnce(&mut Self),
        alternate: impl FnOnce(&mut Self),
    ) {
        let falsy = self.label();
        self.branch(test, false, falsy);
        consequent(self);
        self.otherwise(falsy, alternate);
    }

    /// Jumps if the expression's truthiness equals `when`.
    pub(super) fn branch(&mut self, expression: &'a Expression<'a>, when: bool, target: Label) {
        if let Some(literal) = self.fold(expression) {
            if literal.is_truthy() == when {
                self.jump(target);
            }
            return;
        }
        self.with_temporaries(|this| match expression.without_parentheses() {
            _ if !this.meter.tick() => {}
            Expression::UnaryExpression(not) if not.operator.is_not() => {
                this.branch(&not.argument, !when, target)
            }
            Expression::LogicalExpression(logical) if !logical.operator.is_coalesce() => {
                let deciding = logical.operator.is_or();
                this.skippable(|this, next| {
                    let decided = if deciding == when { target } else { next };
                    this.meter
                        .each(leading_operands(logical))
                        .for_each(|operand| this.branch(operand, deciding, decided));
                    this.branch(&logical.right, when, target);
                });
            }
            Expression::SequenceExpression(sequence) => {
                if let Some((last, others)) = sequence.expressions.split_last() {
                    this.meter.each(others).for_each(|other| this.effect(other));
                    this.branch(last, when, target);
                }
            }
            Expression::BinaryExpression(binary)
                if let Some((operator, is_negated)) = comparison(binary.operator) =>
            {
                this.branch_on_comparison(binary, operator, when != is_negated, target);
            }
            other => {
                let test = this.value(other);
                emit!(this, JumpIfTruthy { test, when, target, .. });
            }
        });
    }

    fn branch_on_comparison(
        &mut self,
        binary: &'a ast::BinaryExpression<'a>,
        operator: Operator,
        when: bool,
        target: Label,
    ) {
        if let Some((operand, name)) = type_test(binary) {
            let test = self.temporary();
            let src = self.typeof_operand(operand, test);
            if name == TypeName::Undefined {
                return emit!(self, JumpIfUndefined { test: src, when, target, .. });
            }
            emit!(self, IsType { dst: test, src, name });
            return emit!(self, JumpIfTruthy { test, when, target, .. });
        }
        if binary.operator.is_equality() {
            for (operand, other) in [(&binary.left, &binary.right), (&binary.right, &binary.left)] {
                if let Some(literal @ (Literal::Undefined | Literal::Null)) = self.fold(other) {
                    let test = self.value(operand);
                    return match (operator, literal) {
                        (Operator::Equal, _) => {
                            emit!(self, JumpIfNullish { test, when, target, .. })
                        }
                        (_, Literal::Null) => emit!(self, JumpIfNull { test, when, target, .. }),
                        _ => emit!(self, JumpIfUndefined { test, when, target, .. }),
                    };
                }
            }
        }
        let lhs = self.value_before(&binary.left, binary.right.span(), None);
        let rhs = self.value(&binary.right);
        self.at_operator(binary);
        match operator {
            Operator::Less => emit!(self, JumpIfLess { lhs, rhs, when, target, .. }),
            Operator::LessOrEqual => emit!(self, JumpIfLessOrEqual { lhs, rhs, when, target, .. }),
            Operator::Greater => emit!(self, JumpIfGreater { lhs, rhs, when, target, .. }),
            Operator::GreaterOrEqual => {
                emit!(self, JumpIfGreaterOrEqual { lhs, rhs, when, target, .. })
            }
            Operator::Equal => emit!(self, JumpIfEqual { lhs, rhs, when, target, .. }),
            _ => emit!(self, JumpIfStrictEqual { lhs, rhs, when, target, .. }),
        }
    }

    pub(super) fn logical(&mut self, logical: &'a ast::LogicalExpression<'a>, dst: Register) {
        self.skippable(|this, end| {
            for operand in this.meter.each(leading_operands(logical)) {
                this.value_into(operand, dst);
                this.short_circuit(logical.operator, dst, end);
            }
            this.value_into(&logical.right, dst);
        });
    }

    /// Jumps if `test`, as the left operand, is the operator's result.
    pub(super) fn short_circuit(
        &mut self,
        operator: LogicalOperator,
        test: Register,
        target: Label,
    ) {
        if operator.is_coalesce() {
            emit!(self, JumpIfNullish { test, when: false, target, .. });
        } else {
            emit!(self, JumpIfTruthy { test, when: operator.is_or(), target, .. });
        }
    }
}
