//! Reads an expression again as the target of an assignment, once an operator shows that it is one.

use oxc_allocator::ArenaBox;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::CALL_TARGET;
use super::parser::{OFFSET_BYTES, Parsed, Parser};
use super::token::Kind;

pub(super) const BAD_PATTERN: &str = "Invalid destructuring assignment target";
pub(super) const REST_NOT_LAST: &str = "Rest element must be last element";

impl<'a> Parser<'a> {
    /// `message` says what is wrong if it is no target.
    pub(super) fn assignment_target(
        &mut self,
        expression: Expression<'a>,
        message: &'static str,
    ) -> Parsed<AssignmentTarget<'a>> {
        match expression {
            Expression::ArrayExpression(array) => {
                self.nested(|this| this.array_target(array.unbox()))
            }
            Expression::ObjectExpression(object) => {
                self.nested(|this| this.object_target(object.unbox()))
            }
            other => self.simple_target(other, message).map(Into::into),
        }
    }

    pub(super) fn simple_target(
        &mut self,
        mut expression: Expression<'a>,
        message: &'static str,
    ) -> Parsed<SimpleAssignmentTarget<'a>> {
        use SimpleAssignmentTarget as Target;
        let outer_span = expression.span();
        while let Expression::ParenthesizedExpression(outer) = expression {
            expression = outer.unbox().expression;
        }
        let span = expression.span();
        if span != outer_span && self.meter.charge(OFFSET_BYTES) {
            self.parenthesized_targets.insert(span.start);
        }
        Ok(match expression {
            Expression::Identifier(name) => Target::AssignmentTargetIdentifier(name),
            Expression::TSAsExpression(cast) => Target::TSAsExpression(cast),
            Expression::TSSatisfiesExpression(cast) => Target::TSSatisfiesExpression(cast),
            Expression::TSTypeAssertion(cast) => Target::TSTypeAssertion(cast),
            Expression::TSNonNullExpression(cast) => Target::TSNonNullExpression(cast),
            call @ Expression::CallExpression(_) => {
                let name = IdentifierName::new(Span::empty(span.end), CALL_TARGET, self);
                Target::new_static_member_expression(span, call, name, false, self)
            }
            member if member.is_member_expression() => member.into_member_expression().into(),
            _ => return self.fail(message, span),
        })
    }

    /// Gives the operand of a spread that is to be a rest, which not even a comma may follow.
    pub(super) fn rest_operand(&mut self, spread: SpreadElement<'a>) -> Parsed<Expression<'a>> {
        match self.lexer.token(spread.span.end).kind {
            Kind::Comma => self.fail(REST_NOT_LAST, spread.span),
            _ => Ok(spread.argument),
        }
    }

    fn rest_target(
        &mut self,
        spread: SpreadElement<'a>,
    ) -> Parsed<ArenaBox<'a, AssignmentTargetRest<'a>>> {
        let span = spread.span;
        let operand = self.rest_operand(spread)?;
        let target = self.assignment_target(operand, BAD_PATTERN)?;
        Ok(AssignmentTargetRest::boxed(span, target, self))
    }

    fn defaulted_target(
        &mut self,
        item: Expression<'a>,
    ) -> Parsed<AssignmentTargetMaybeDefault<'a>> {
        match item {
            Expression::AssignmentExpression(assignment) if assignment.operator.is_assign() => {
                let AssignmentExpression { span, left, right, .. } = assignment.unbox();
                Ok(AssignmentTargetMaybeDefault::new_assignment_target_with_default(
                    span, left, right, self,
                ))
            }
            other => self.assignment_target(other, BAD_PATTERN).map(Into::into),
        }
    }

    fn array_target(&mut self, array: ArrayExpression<'a>) -> Parsed<AssignmentTarget<'a>> {
        let (mut elements, mut rest) = (self.no_items(), None);
        for element in array.elements {
            let element = match element {
                _ if !self.meter.tick() => return self.unexpected(),
                ArrayExpressionElement::Elision(_) => None,
                ArrayExpressionElement::SpreadElement(spread) => {
                    rest = Some(self.rest_target(spread.unbox())?);
                    break;
                }
                item => Some(self.defaulted_target(item.into_expression())?),
            };
            self.meter.push(&mut elements, element);
        }
        Ok(AssignmentTarget::new_array_assignment_target(array.span, elements, rest, self))
    }

    fn object_target(&mut self, object: ObjectExpression<'a>) -> Parsed<AssignmentTarget<'a>> {
        let (mut properties, mut rest) = (self.no_items(), None);
        for property in object.properties {
            match property {
                _ if !self.meter.tick() => return self.unexpected(),
                ObjectPropertyKind::ObjectProperty(property) => {
                    let property = self.property_target(property.unbox())?;
                    self.meter.push(&mut properties, property);
                }
                ObjectPropertyKind::SpreadProperty(spread) => {
                    rest = Some(self.rest_target(spread.unbox())?);
                }
            }
        }
        match rest {
            Some(rest) if rest.target.is_assignment_target_pattern() => {
                self.fail(BAD_PATTERN, rest.span)
            }
            _ => Ok(AssignmentTarget::new_object_assignment_target(
                object.span,
                properties,
                rest,
                self,
            )),
        }
    }

    fn property_target(
        &mut self,
        property: ObjectProperty<'a>,
    ) -> Parsed<AssignmentTargetProperty<'a>> {
        let ObjectProperty { span, key, value, shorthand, computed, .. } = property;
        if let (PropertyKey::StaticIdentifier(name), true) = (&key, shorthand) {
            let name = IdentifierReference::new(name.span, name.name, self);
            let default = match value {
                Expression::AssignmentExpression(assignment) => Some(assignment.unbox().right),
                _ => None,
            };
            return Ok(AssignmentTargetProperty::new_assignment_target_property_identifier(
                span, name, default, self,
            ));
        }
        let target = self.defaulted_target(value)?;
        Ok(AssignmentTargetProperty::new_assignment_target_property_property(
            span, key, target, computed, self,
        ))
    }
}
