//! Destructuring, for declarations and assignments alike.

use oxc_ast::ast::{
    self, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern,
    Expression, SimpleAssignmentTarget,
};
use oxc_span::{GetSpan, Span};

use super::Generator;
use super::control::Iteration;
use super::expression::is_anonymous;
use super::function::FunctionName;
use super::literal::Key;
use super::place::Place;
use crate::{Constant, Register};

pub(super) enum Pattern<'a> {
    /// Ends the dead zone of a variable of the current scope.
    Declare(&'a str),
    Assign(&'a str, Span),
    Member(&'a ast::MemberExpression<'a>),
    Array(Vec<Option<Item<'a>>>, Option<Box<Self>>),
    Object(Vec<(PropertyName<'a>, Item<'a>)>, Option<Box<Self>>),
}

pub(super) struct Item<'a> {
    pub pattern: Pattern<'a>,
    pub default: Option<&'a Expression<'a>>,
    pub span: Span,
}

pub(super) enum PropertyName<'a> {
    Shorthand(&'a str),
    Key(&'a ast::PropertyKey<'a>),
}

impl<'a> Item<'a> {
    fn of_binding(pattern: &'a BindingPattern<'a>, is_var: bool) -> Self {
        let default = if let BindingPattern::AssignmentPattern(inner) = pattern {
            Some(&inner.right)
        } else {
            None
        };
        Self { pattern: Pattern::of_binding(pattern, is_var), default, span: pattern.span() }
    }

    fn of_target(target: &'a AssignmentTargetMaybeDefault<'a>) -> Self {
        let (inner, default) = match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(inner) => {
                (&inner.binding, Some(&inner.init))
            }
            plain => (plain.to_assignment_target(), None),
        };
        Self { pattern: Pattern::of_target(inner), default, span: target.span() }
    }
}

impl<'a> Pattern<'a> {
    pub(super) fn of_binding(pattern: &'a BindingPattern<'a>, is_var: bool) -> Self {
        let item = |pattern| Item::of_binding(pattern, is_var);
        let rest = |rest: Option<&'a ast::BindingRestElement<'a>>| {
            rest.map(|rest| Box::new(Self::of_binding(&rest.argument, is_var)))
        };
        match pattern {
            BindingPattern::BindingIdentifier(name) if is_var => {
                Self::Assign(name.name.as_str(), name.span)
            }
            BindingPattern::BindingIdentifier(name) => Self::Declare(name.name.as_str()),
            BindingPattern::AssignmentPattern(defaulted) => {
                Self::of_binding(&defaulted.left, is_var)
            }
            BindingPattern::ArrayPattern(array) => Self::Array(
                array.elements.iter().map(|element| element.as_ref().map(item)).collect(),
                rest(array.rest.as_deref()),
            ),
            BindingPattern::ObjectPattern(object) => Self::Object(
                object
                    .properties
                    .iter()
                    .map(|entry| (PropertyName::Key(&entry.key), item(&entry.value)))
                    .collect(),
                rest(object.rest.as_deref()),
            ),
        }
    }

    pub(super) fn of_target(target: &'a AssignmentTarget<'a>) -> Self {
        let rest = |rest: Option<&'a ast::AssignmentTargetRest<'a>>| {
            rest.map(|rest| Box::new(Self::of_target(&rest.target)))
        };
        let entry = |property: &'a AssignmentTargetProperty<'a>| match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => {
                let name = short.binding.name.as_str();
                let pattern = Self::Assign(name, short.binding.span);
                (
                    PropertyName::Shorthand(name),
                    Item { pattern, default: short.init.as_ref(), span: short.span },
                )
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(long) => {
                (PropertyName::Key(&long.name), Item::of_target(&long.binding))
            }
        };
        match target {
            AssignmentTarget::ArrayAssignmentTarget(array) => Self::Array(
                array
                    .elements
                    .iter()
                    .map(|element| element.as_ref().map(Item::of_target))
                    .collect(),
                rest(array.rest.as_deref()),
            ),
            AssignmentTarget::ObjectAssignmentTarget(object) => Self::Object(
                object.properties.iter().map(entry).collect(),
                rest(object.rest.as_deref()),
            ),
            simple => Self::of_simple_target(simple.to_simple_assignment_target()),
        }
    }

    pub(super) fn of_simple_target(target: &'a SimpleAssignmentTarget<'a>) -> Self {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => {
                Self::Assign(name.name.as_str(), name.span)
            }
            member => Self::Member(member.to_member_expression()),
        }
    }

    /// The name that `value` gets when it is assigned to this.
    pub(super) fn function_name(&self, value: &Expression<'_>) -> FunctionName {
        match self {
            Self::Declare(name) | Self::Assign(name, _) if is_anonymous(value) => {
                FunctionName::from(*name)
            }
            _ => FunctionName::None,
        }
    }
}

impl<'a> Generator<'a> {
    /// Evaluates a pattern that is one name or property, to outlast the code in `later`.
    pub(super) fn pattern_place(
        &mut self,
        pattern: &Pattern<'a>,
        later: Span,
    ) -> Option<Place<'a>> {
        match *pattern {
            Pattern::Declare(name) => self.scopes.own(self.scope, name).map(Place::Declared),
            Pattern::Assign(name, span) => Some(Place::Name(self.look_up(name, span, None))),
            Pattern::Member(member) => Some(self.member_place(member, later, None)),
            Pattern::Array(..) | Pattern::Object(..) => None,
        }
    }

    /// A register in which to prepare a pattern's value: the variable's own if nothing can see it yet.
    pub(super) fn staging_register(&mut self, pattern: &Pattern<'a>) -> Register {
        let own = match pattern {
            Pattern::Declare(name) => {
                self.scopes.own(self.scope, name).and_then(|id| self.register_of(id))
            }
            _ => None,
        };
        own.filter(|&own| self.is_temporary(own)).unwrap_or_else(|| self.temporary())
    }

    /// `subject` is the source of the value, for messages.
    pub(super) fn destructure(&mut self, pattern: &Pattern<'a>, src: Register, subject: Span) {
        self.with_temporaries(|this| match pattern {
            Pattern::Array(items, rest) => {
                this.destructure_array(items, rest.as_deref(), src, subject)
            }
            Pattern::Object(entries, rest) => {
                this.destructure_object(entries, rest.as_deref(), src, subject)
            }
            _ => {
                if let Some(place) = this.pattern_place(pattern, Span::default()) {
                    this.store(&place, src);
                }
            }
        });
    }

    /// Evaluates the target, then the value by `fetch`, then the default, and then assigns.
    fn destructure_item(
        &mut self,
        pattern: &Pattern<'a>,
        default: Option<&'a Expression<'a>>,
        span: Span,
        fetch: impl FnOnce(&mut Self, Register),
    ) {
        self.with_temporaries(|this| {
            let place = this.pattern_place(pattern, span);
            let value = this.staging_register(pattern);
            fetch(this, value);
            if let Some(default) = default {
                // A name in parentheses does not name a function.
                let is_bare =
                    !matches!(pattern, Pattern::Assign(_, name) if name.start != span.start);
                let name =
                    if is_bare { pattern.function_name(default) } else { FunctionName::None };
                this.apply_default(value, default, &name);
            }
            match place {
                Some(place) => this.store(&place, value),
                None => this.destructure(pattern, value, Span::empty(span.start)),
            }
        });
    }

    /// An elision fetches a value and drops it.
    fn destructure_element(
        &mut self,
        item: Option<&Item<'a>>,
        fetch: impl FnOnce(&mut Self, Register),
    ) {
        match item {
            Some(item) => self.destructure_item(&item.pattern, item.default, item.span, fetch),
            None => self.with_temporaries(|this| {
                let dst = this.temporary();
                fetch(this, dst);
            }),
        }
    }

    pub(super) fn apply_default(
        &mut self,
        value: Register,
        default: &'a Expression<'a>,
        name: &FunctionName,
    ) {
        self.skippable(|this, target| {
            emit!(this, JumpIfUndefined { test: value, when: false, target, .. });
            this.named_value_into(default, name, value);
        });
    }

    fn destructure_object(
        &mut self,
        entries: &[(PropertyName<'a>, Item<'a>)],
        rest: Option<&Pattern<'a>>,
        object: Register,
        subject: Span,
    ) {
        self.skippable(|this, target| {
            emit!(this, JumpIfNullish { test: object, when: false, target, .. });
            this.at(subject);
            let first = entries.first().and_then(|(name, _)| match name {
                PropertyName::Shorthand(name) => Some(Key::Name((*name).into())),
                PropertyName::Key(key) => this.static_key(key),
            });
            let property = this.frame.code.string(if let Some(Key::Name(text)) = first {
                text
            } else {
                "".into()
            });
            emit!(this, RequireCoercible { src: object, property });
        });
        let excluded = self.consecutive(entries.iter().filter(|_| rest.is_some()), |_, _, _| {});
        for (index, (name, item)) in self.meter.each(entries).enumerate() {
            self.with_temporaries(|this| {
                let key = match name {
                    PropertyName::Shorthand(name) => Key::Name((*name).into()),
                    PropertyName::Key(key) => this.key(key),
                };
                if rest.is_some() {
                    this.load_key(&key, Register(excluded.first.0.wrapping_add(index as u16)));
                }
                this.destructure_item(&item.pattern, item.default, item.span, |this, dst| {
                    this.at_subject(item.span.start, subject);
                    match key {
                        Key::Name(text) => emit!(
                            this,
                            GetNamed { dst, object, name: this.frame.code.string(text), .. }
                        ),
                        _ => {
                            emit!(this, GetKeyed { dst, object, key: this.key_register(&key), .. })
                        }
                    }
                });
            });
        }
        if let Some(rest) = rest {
            self.destructure_item(rest, None, Span::default(), |this, target| {
                this.empty_object(target);
                emit!(this, CopyProperties { target, source: object, excluded });
            });
        }
    }

    pub(super) fn empty_object(&mut self, dst: Register) {
        let keys = self.frame.code.constant(Constant::Keys(Vec::new()));
        let values = self.consecutive(0..0, |_, _, _| {});
        emit!(self, NewObject { dst, keys, values, spare: 4u8, .. });
    }

    /// Whether assigning to it can neither throw nor suspend.
    fn is_infallible(&self, item: &Item<'a>) -> bool {
        item.default.is_none()
            && match item.pattern {
                Pattern::Declare(_) => true,
                Pattern::Assign(name, _) => {
                    self.plain_variable(name).is_some_and(|id| self.is_writable(id))
                }
                _ => false,
            }
    }

    fn destructure_array(
        &mut self,
        items: &[Option<Item<'a>>],
        rest: Option<&Pattern<'a>>,
        iterable: Register,
        subject: Span,
    ) {
        let (iterator, next) = (self.temporary(), self.temporary());
        self.at(subject);
        emit!(self, IteratorOpen { iterator, next, iterable, .. });
        if rest.is_none() && items.iter().flatten().all(|item| self.is_infallible(item)) {
            return self.destructure_plain_array(items, iterator, next);
        }
        let done = self.temporary();
        emit!(self, LoadBoolean { dst: done, value: false });
        let iteration = Iteration { iterator, next, done: Some(done), is_async: false };
        self.closing_on_exit(iteration, |this| {
            for item in this.meter.each(items) {
                this.destructure_element(item.as_ref(), |this, dst| {
                    let exhausted = this.label();
                    this.step_unless_done(iteration, done, dst, exhausted);
                    this.otherwise(exhausted, |this| emit!(this, LoadUndefined { dst }));
                });
            }
            if let Some(rest) = rest {
                this.destructure_item(rest, None, Span::default(), |this, array| {
                    this.collect_rest(iteration, done, array)
                });
            }
        });
        self.close_iterator(iteration, false);
    }

    /// An iterator that throws counts as done, and so is not closed.
    fn step_unless_done(
        &mut self,
        iteration: Iteration,
        done: Register,
        dst: Register,
        exhausted: crate::Label,
    ) {
        emit!(self, JumpIfTruthy { test: done, when: true, target: exhausted, .. });
        emit!(self, LoadBoolean { dst: done, value: true });
        emit!(self, IteratorStep { dst, iterator: iteration.iterator, next: iteration.next, .. });
        emit!(self, JumpIfHole { test: dst, when: true, target: exhausted, .. });
        emit!(self, LoadBoolean { dst: done, value: false });
    }

    fn collect_rest(&mut self, iteration: Iteration, done: Register, array: Register) {
        self.array_of(std::iter::empty(), array);
        self.skippable(|this, exhausted| {
            let (header, src) = (this.frame.code.loop_header(), this.temporary());
            this.step_unless_done(iteration, done, src, exhausted);
            emit!(this, ArrayAppend { array, src });
            emit!(this, Loop { header });
        });
    }

    /// Needs no handler. An early end jumps into a run that sets the remaining variables to `undefined`.
    fn destructure_plain_array(
        &mut self,
        items: &[Option<Item<'a>>],
        iterator: Register,
        next: Register,
    ) {
        let labels: Vec<_> = self.meter.each(items).map(|_| self.label()).collect();
        for (item, &target) in self.meter.each(items).zip(&labels) {
            self.destructure_element(item.as_ref(), |this, dst| {
                emit!(this, IteratorStep { dst, iterator, next, .. });
                emit!(this, JumpIfHole { test: dst, when: true, target, .. });
            });
        }
        emit!(self, IteratorClose { iterator, next, quietly: false, .. });
        self.skippable(|this, end| {
            this.jump(end);
            for (item, label) in this.meter.each(items).zip(labels) {
                this.bind(label);
                this.destructure_element(item.as_ref(), |this, dst| {
                    emit!(this, LoadUndefined { dst })
                });
            }
        });
    }
}
