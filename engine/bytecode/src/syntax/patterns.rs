//! The patterns that declare variables. An arrow's are first read as expressions, and then converted,
//! so that no text is parsed twice.

use oxc_allocator::ArenaBox;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::parser::{Parsed, Parser};
use super::targets::{BAD_PATTERN, REST_NOT_LAST};
use super::token::Kind;

type Rest<'a> = Option<ArenaBox<'a, BindingRestElement<'a>>>;

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn pattern(&mut self) -> Parsed<BindingPattern<'a>> {
        match self.token.kind {
            Kind::BracketOpen => self.nested(Self::array_pattern),
            Kind::BraceOpen => self.nested(Self::object_pattern),
            _ => {
                let (span, name) = self.identifier()?;
                Ok(BindingPattern::new_binding_identifier(span, name, self))
            }
        }
    }

    fn with_default(&mut self, pattern: BindingPattern<'a>) -> Parsed<BindingPattern<'a>> {
        let start = pattern.span().start;
        Ok(match self.after(Kind::EQUALS, Self::assignment)? {
            Some(value) => {
                BindingPattern::new_assignment_pattern(self.since(start), pattern, value, self)
            }
            None => pattern,
        })
    }

    fn element(&mut self) -> Parsed<BindingPattern<'a>> {
        let pattern = self.pattern()?;
        self.with_default(pattern)
    }

    pub(super) fn rest_element(&mut self) -> Parsed<BindingRestElement<'a>> {
        let start = self.advance().start;
        let pattern = self.pattern()?;
        match self.token.kind {
            Kind::Comma => self.fail(REST_NOT_LAST, self.since(start)),
            _ => Ok(BindingRestElement::new(self.since(start), pattern, self)),
        }
    }

    /// Parses a pattern's items and its rest, from its opening bracket to `close`.
    fn pattern_items<T>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Span, oxc_allocator::ArenaVec<'a, T>, Rest<'a>)> {
        let start = self.advance().start;
        let (mut items, mut rest) = (self.no_items(), None);
        self.separated(close, |this| match this.token.kind {
            Kind::Ellipsis => this.rest_element().map(|last| rest = Some(this.boxed(last))),
            _ => item(this).map(|item| this.meter.push(&mut items, item)),
        })?;
        Ok((self.since(start), items, rest))
    }

    fn array_pattern(&mut self) -> Parsed<BindingPattern<'a>> {
        let (span, elements, rest) = self.pattern_items(Kind::BracketClose, |this| {
            this.when(!this.at(Kind::Comma), Self::element)
        })?;
        Ok(BindingPattern::new_array_pattern(span, elements, rest, self))
    }

    fn object_pattern(&mut self) -> Parsed<BindingPattern<'a>> {
        let (span, properties, rest) =
            self.pattern_items(Kind::BraceClose, Self::property_pattern)?;
        match rest {
            Some(rest) if !rest.argument.is_binding_identifier() => {
                self.fail(BAD_PATTERN, rest.span)
            }
            _ => Ok(BindingPattern::new_object_pattern(span, properties, rest, self)),
        }
    }

    fn property_pattern(&mut self) -> Parsed<BindingProperty<'a>> {
        let first = self.token;
        let (key, is_computed) = self.property_key()?;
        let is_shorthand = !self.eat(Kind::Colon);
        let value = if is_shorthand {
            let name = self.shorthand(first, &key)?;
            self.with_default(BindingPattern::new_binding_identifier(first.span(), name, self))?
        } else {
            self.element()?
        };
        Ok(BindingProperty::new(
            self.since(first.start),
            key,
            value,
            is_shorthand,
            is_computed,
            self,
        ))
    }

    /// Converts an arrow's parameter, without its default.
    pub(super) fn pattern_of_expression(
        &mut self,
        expression: Expression<'a>,
    ) -> Parsed<BindingPattern<'a>> {
        let target = self.assignment_target(expression, BAD_PATTERN)?;
        self.pattern_of_target(target)
    }

    pub(super) fn pattern_of_target(
        &mut self,
        target: AssignmentTarget<'a>,
    ) -> Parsed<BindingPattern<'a>> {
        self.nested(|this| match target {
            AssignmentTarget::AssignmentTargetIdentifier(name)
                if !this.parenthesized_targets.contains(&name.span.start) =>
            {
                Ok(BindingPattern::new_binding_identifier(name.span, name.name, this))
            }
            AssignmentTarget::ArrayAssignmentTarget(array) => {
                let ArrayAssignmentTarget { span, elements, rest, .. } = array.unbox();
                let mut patterns = this.no_items();
                for element in elements {
                    let pattern =
                        element.map(|element| this.pattern_of_element(element)).transpose()?;
                    this.meter.push(&mut patterns, pattern);
                }
                let rest = this.pattern_of_rest(rest)?;
                Ok(BindingPattern::new_array_pattern(span, patterns, rest, this))
            }
            AssignmentTarget::ObjectAssignmentTarget(object) => {
                let ObjectAssignmentTarget { span, properties, rest, .. } = object.unbox();
                let mut patterns = this.no_items();
                for property in properties {
                    let pattern = this.pattern_of_property(property)?;
                    this.meter.push(&mut patterns, pattern);
                }
                let rest = this.pattern_of_rest(rest)?;
                Ok(BindingPattern::new_object_pattern(span, patterns, rest, this))
            }
            other => this.fail(BAD_PATTERN, other.span()),
        })
    }

    fn pattern_of_rest(
        &mut self,
        rest: Option<ArenaBox<'a, AssignmentTargetRest<'a>>>,
    ) -> Parsed<Rest<'a>> {
        let Some(AssignmentTargetRest { span, target, .. }) = rest.map(ArenaBox::unbox) else {
            return Ok(None);
        };
        let pattern = self.pattern_of_target(target)?;
        Ok(Some(BindingRestElement::boxed(span, pattern, self)))
    }

    fn pattern_of_element(
        &mut self,
        element: AssignmentTargetMaybeDefault<'a>,
    ) -> Parsed<BindingPattern<'a>> {
        match element {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(defaulted) => {
                let AssignmentTargetWithDefault { span, binding, init, .. } = defaulted.unbox();
                let pattern = self.pattern_of_target(binding)?;
                Ok(BindingPattern::new_assignment_pattern(span, pattern, init, self))
            }
            target => self.pattern_of_target(target.into_assignment_target()),
        }
    }

    fn pattern_of_property(
        &mut self,
        property: AssignmentTargetProperty<'a>,
    ) -> Parsed<BindingProperty<'a>> {
        match property {
            _ if !self.meter.tick() => self.unexpected(),
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(shorthand) => {
                let AssignmentTargetPropertyIdentifier { span, binding, init, .. } =
                    shorthand.unbox();
                let key = PropertyKey::new_static_identifier(binding.span, binding.name, self);
                let mut value =
                    BindingPattern::new_binding_identifier(binding.span, binding.name, self);
                if let Some(default) = init {
                    value = BindingPattern::new_assignment_pattern(span, value, default, self);
                }
                Ok(BindingProperty::new(span, key, value, true, false, self))
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(keyed) => {
                let AssignmentTargetPropertyProperty { span, name, binding, computed, .. } =
                    keyed.unbox();
                let value = self.pattern_of_element(binding)?;
                Ok(BindingProperty::new(span, name, value, false, computed, self))
            }
        }
    }
}
