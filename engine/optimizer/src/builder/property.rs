//! Named properties: testing the receivers that a site has seen, and doing what each needs.

use seawall_bytecode::profile::{
    Access, Known, PropertyCase, PropertyProfile, Receiver, SiteProfile,
};
use seawall_bytecode::{Def, NameId, PropertySite, Text, Use};
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, Link, LinkId, LinkReceiver, Resumption};
use seawall_layout::cage::Protector;
use seawall_layout::object::Slot;
use seawall_layout::{CellKind, KnownFunction, Tag, Value, cell, function};

use super::Builder;
use super::call::Invocation;
use super::links::kinds_of;
use crate::graph::{ElementKinds, Field, IntOp, NodeId, Op, Place, Target};
use crate::types::KindSet;

/// Past this many receivers, the shared cache is faster than a test for each.
const MAX_TESTED_CASES: usize = 8;
/// A site that also sees what it cannot cache is tested for no more than this many.
const MAX_CASES_BESIDE_OTHERS: usize = 3;

/// What an instruction does with the cases of its site.
pub(super) struct Handlers<'h, B> {
    pub accepts: fn(&PropertyCase) -> bool,
    /// Gets the link that holds what the access needs. Like `otherwise`, it need not end its path.
    pub handle: &'h dyn Fn(&mut B, Access, LinkId),
    pub otherwise: &'h dyn Fn(&mut B),
}

pub(super) fn is_length(name: &Text) -> bool {
    matches!(name, Text::Latin1(bytes) if **bytes == *b"length")
}

pub(super) fn is_load(case: &PropertyCase) -> bool {
    match (case.access, case.receiver) {
        (Access::Own(_), Receiver::Object(..)) => true,
        (Access::Length, receiver) => {
            matches!(receiver, Receiver::String | Receiver::Object(_, CellKind::Array))
        }
        (Access::Inherited(_) | Access::Boxed | Access::Constant(_), _) => true,
        (access, _) => matches!(access, Access::Missing | Access::Accessor(_)),
    }
}

pub(super) fn is_store(case: &PropertyCase) -> bool {
    matches!(case.receiver, Receiver::Object(..))
        && matches!(
            case.access,
            Access::Own(_) | Access::Boxed | Access::Accessor(_) | Access::Add { .. }
        )
}

impl<'a> Builder<'a> {
    /// Builds one path for each case of the site, and ends them all.
    pub fn dispatch(
        &mut self,
        receiver: NodeId,
        profile: Option<&PropertyProfile>,
        key: Option<LinkId>,
        handlers: &Handlers<Self>,
    ) {
        let all = profile.map_or(&[][..], |profile| &profile.cases);
        let is_usable =
            |case: &&PropertyCase| case.receiver != Receiver::Global && (handlers.accepts)(case);
        let mut cases: Vec<_> = all.iter().filter(is_usable).collect();
        if let Some((link, id)) = self.known_shape(receiver)
            && let Some(case) = cases
                .iter()
                .find(|it| matches!(it.receiver, Receiver::Object(seen, _) if seen == id))
            && self.may_speculate()
        {
            let claim = self.claim(LinkReceiver::Shape(link), key, case.access);
            (handlers.handle)(self, case.access, claim);
            return self.next();
        }

        let has_others =
            profile.is_none_or(|profile| profile.has_others) || cases.len() < all.len();
        let limit = if has_others { MAX_CASES_BESIDE_OTHERS } else { MAX_TESTED_CASES };
        let is_crowded = cases.len() > limit;
        if is_crowded {
            // The shared cache has only objects.
            cases.retain(|case| !matches!(case.receiver, Receiver::Object(..)));
        }
        let groups = group_by_slot(&cases);
        let is_complete = !has_others && !is_crowded && !groups.is_empty() && self.may_speculate();
        if is_complete && cases.iter().all(|case| matches!(case.receiver, Receiver::Object(..))) {
            self.guard_kinds(receiver, KindSet::OBJECT);
        }
        for (index, group) in groups.iter().enumerate() {
            let (condition, claim) = self.test_group(receiver, group, key);
            if is_complete && index + 1 == groups.len() {
                self.guard(condition, ExitReason::WrongShape);
            }
            self.when(condition, |builder| {
                (handlers.handle)(builder, group[0].access, claim);
                builder.next();
            });
        }
        if !self.path.is_dead {
            (handlers.otherwise)(self);
            self.next();
        }
    }

    /// Whether `value` is one of the group's receivers, and the link of the last one's claim.
    fn test_group(
        &mut self,
        value: NodeId,
        group: &[&PropertyCase],
        key: Option<LinkId>,
    ) -> (NodeId, LinkId) {
        let (mut any, mut claim, mut kinds) =
            (self.graph.bool(false), LinkId::ASSUMPTIONS, KindSet::OBJECT);
        for case in group {
            let (holds, receiver) = match case.receiver {
                Receiver::Object(id, kind) => {
                    let link = self.link(Link::Shape { id, kind });
                    self.links.shapes.insert(link, id);
                    let object = self.graph.unboxed(Tag::Object, value);
                    let shape = self.load(object, Field::SHAPE);
                    (self.matches(shape, link, KindSet::CELL), LinkReceiver::Shape(link))
                }
                Receiver::String => {
                    kinds = KindSet::STRING;
                    // No script can change what the length of a string is.
                    let is_certain =
                        case.access == Access::Length && key.is_none() && self.names_length();
                    if is_certain {
                        return (self.is(value, kinds), claim);
                    }
                    (self.assumptions_hold(), LinkReceiver::String)
                }
                Receiver::Number | Receiver::Global => {
                    kinds = KindSet::NUMBER;
                    (self.assumptions_hold(), LinkReceiver::Number)
                }
            };
            any = self.either(any, holds);
            claim = self.claim(receiver, key, case.access);
        }
        let has_kinds = self.is(value, kinds);
        (self.both(has_kinds, any), claim)
    }

    fn names_length(&self) -> bool {
        self.accessed_name().is_some_and(is_length)
    }

    pub fn property_profile(&self) -> Option<&'a PropertyProfile> {
        if let Some(SiteProfile::Property(profile)) = self.seen() { Some(profile) } else { None }
    }

    fn place(&self) -> Place {
        self.accessed_name().map_or(Place::Keyed, Place::named)
    }

    /// The cell and the field that hold one of an unboxed object's properties.
    fn locate(&mut self, object: NodeId, slot: Slot) -> (NodeId, Field) {
        match slot {
            Slot::Inline(offset) => {
                (object, Field::value(offset % MAX_OFFSET, self.place(), KindSet::SCRIPT))
            }
            Slot::Overflow(index) => {
                let field = Field::item(index % (MAX_OFFSET / 8), self.place(), KindSet::SCRIPT);
                (self.load(object, Field::OVERFLOW), field)
            }
        }
    }

    fn box_field(&self) -> Field {
        Field::value(function::BOX_VALUE, self.place(), KindSet::SCRIPT)
    }

    pub fn load_property(&mut self, dst: Def, receiver: NodeId, access: Access, link: LinkId) {
        let object = self.graph.unboxed(Tag::Object, receiver);
        let value = match access {
            Access::Own(slot) => {
                let (cell, field) = self.locate(object, slot);
                self.load(cell, field)
            }
            Access::Inherited(slot) => {
                let holder = self.load_link(link, KindSet::OBJECT);
                let holder = self.graph.unboxed(Tag::Object, holder);
                let (cell, field) = self.locate(holder, slot);
                self.load(cell, field)
            }
            Access::Boxed => {
                let cell = self.linked_cell(link);
                self.load(cell, self.box_field())
            }
            Access::Constant(known) => self.load_link(link, kinds_of(known)),
            Access::Length => return self.load_length(dst, receiver),
            Access::Accessor(Known::Builtin(KnownFunction::TypedArrayLength))
                if self.may_guess() && self.expects(Protector::NoDetachedBuffers) =>
            {
                self.guard_kinds(receiver, KindSet::OBJECT);
                let length = self.typed_length(object, ElementKinds::TYPED);
                self.box_int32(length)
            }
            Access::Accessor(Known::Builtin(KnownFunction::MapSize)) if self.may_guess() => {
                return self.load_size(dst, receiver, CellKind::Map);
            }
            Access::Accessor(Known::Builtin(KnownFunction::SetSize)) if self.may_guess() => {
                return self.load_size(dst, receiver, CellKind::Set);
            }
            Access::Accessor(_) => {
                return self.call_accessor(link, receiver, Vec::new(), Resumption::Store(dst.0));
            }
            _ => self.graph.constant(Value::UNDEFINED),
        };
        self.set(dst, value);
    }

    fn load_length(&mut self, dst: Def, receiver: NodeId) {
        let length = if self.kinds(receiver) == KindSet::STRING {
            let string = self.graph.unboxed(Tag::String, receiver);
            self.peek(string, Field::LENGTH)
        } else {
            let array = self.graph.unboxed(Tag::Object, receiver);
            self.load(array, Field::ARRAY_LENGTH)
        };
        if !self.may_guess() {
            let natural = self.int_with(IntOp::Max, length, 0);
            let fits = self.graph.pure(Op::Same, &[natural, length]);
            self.rarely_unless(fits, |builder| {
                let length = builder.box_uint32(length, false);
                builder.finish(dst, length);
            });
        } else {
            self.guard_natural(length, ExitReason::Inexact);
        }
        let length = self.box_int32(length);
        self.set(dst, length);
    }

    pub fn store_property(
        &mut self,
        receiver: NodeId,
        value: NodeId,
        access: Access,
        link: LinkId,
    ) {
        let object = self.graph.unboxed(Tag::Object, receiver);
        match access {
            Access::Own(slot) => {
                let (cell, field) = self.locate(object, slot);
                self.store(cell, field, value);
            }
            Access::Add { slot, .. } => {
                let shape = self.linked_cell(link);
                if let Slot::Overflow(index) = slot {
                    self.append(Op::ReserveOverflow(index), &[object]);
                }
                let (cell, field) = self.locate(object, slot);
                self.store(cell, field, value);
                self.store(object, Field::SHAPE, shape);
            }
            Access::Boxed => {
                let cell = self.linked_cell(link);
                self.store(cell, self.box_field(), value);
            }
            _ => self.call_accessor(link, receiver, vec![value], Resumption::Discard),
        }
    }

    fn call_accessor(
        &mut self,
        link: LinkId,
        this: NodeId,
        arguments: Vec<NodeId>,
        result: Resumption,
    ) {
        let callee = self.load_link(link, KindSet::OBJECT);
        let call = Invocation { callee, this, arguments, new_target: None, result };
        match self.known_function(callee) {
            Some(Known::Closure(function)) => self.call_closure(function, &call, None),
            _ => self.call_unknown(&call),
        }
    }

    pub fn build_get_named(&mut self, dst: Def, object: Use, name: NameId, site: PropertySite) {
        let object = self.get(object);
        if let Some(list) = self.untouched_list(object).filter(|_| self.names_length()) {
            let length = self.peek(list, Field::LENGTH);
            let length = self.box_int32(length);
            return self.set(dst, length);
        }
        let handlers = Handlers {
            accepts: is_load,
            handle: &|builder: &mut Self, access, link| {
                builder.load_property(dst, object, access, link)
            },
            otherwise: &|builder: &mut Self| {
                let inputs = [builder.feedback_vector(), object, builder.name(name)];
                let value = builder.append(Op::GetNamed(site.0), &inputs);
                builder.set(dst, value);
            },
        };
        self.dispatch(object, self.property_profile(), None, &handlers);
    }

    pub fn build_get_super(&mut self, dst: Def, base: Use, this: Use) {
        let (base, this) = (self.get(base), self.get(this));
        let handlers = Handlers {
            accepts: is_load,
            handle: &|builder: &mut Self, access, link| match access {
                Access::Accessor(_) => {
                    builder.call_accessor(link, this, Vec::new(), Resumption::Store(dst.0))
                }
                _ => builder.load_property(dst, base, access, link),
            },
            otherwise: &Self::step,
        };
        self.dispatch(base, self.property_profile(), None, &handlers);
    }

    /// `otherwise` handles the receivers that the site has not seen.
    pub fn build_set_named(&mut self, object: Use, src: Use, otherwise: &dyn Fn(&mut Self)) {
        let (object, value) = (self.get(object), self.get(src));
        let handlers = Handlers {
            accepts: is_store,
            handle: &|builder: &mut Self, access, link| {
                builder.store_property(object, value, access, link)
            },
            otherwise,
        };
        self.dispatch(object, self.property_profile(), None, &handlers);
    }

    pub fn build_instance_of(
        &mut self,
        dst: Def,
        object: Use,
        constructor: Use,
        site: PropertySite,
    ) {
        const ORDINARY: Access =
            Access::Constant(Known::Builtin(KnownFunction::FunctionHasInstance));
        let (value, constructor) = (self.get(object), self.get(constructor));
        let handlers = Handlers {
            accepts: |case| {
                matches!(
                    (case.access, case.receiver),
                    (ORDINARY, Receiver::Object(_, CellKind::Closure))
                        | (
                            Access::Own(_) | Access::Constant(Known::Closure(_)),
                            Receiver::Object(..)
                        )
                )
            },
            handle: &|builder: &mut Self, access, link| {
                if access != ORDINARY {
                    return builder.call_has_instance(dst, [value, constructor], access, link);
                }
                let closure = builder.graph.unboxed(Tag::Object, constructor);

                let prototype = builder.load(closure, Field::closure_prototype());
                let prototype = builder.checked_payload(prototype, Tag::Object);
                let inherits = builder.append(Op::Inherits, &[prototype, value]);
                let result = builder.graph.boxed(Tag::Boolean, inherits);
                builder.set(dst, result);
            },
            otherwise: &|builder: &mut Self| {
                let (vector, offset) = (
                    builder.feedback_vector(),
                    builder.graph.int32((cell::ITEMS + site.0 * 8) as i32),
                );
                let site = builder.graph.pure(Op::Displace, &[vector, offset]);
                let op = Op::Runtime(RuntimeCall::InstanceOf, KindSet::BOOLEAN);
                let result = builder.append(op, &[value, constructor, site]);
                builder.set(dst, result);
            },
        };
        self.dispatch(
            constructor,
            self.property_profile().filter(|_| self.may_speculate()),
            None,
            &handlers,
        );
    }

    /// `instanceof` with a script's own `Symbol.hasInstance`.
    fn call_has_instance(
        &mut self,
        dst: Def,
        [value, constructor]: [NodeId; 2],
        access: Access,
        link: LinkId,
    ) {
        let before = self.get(Use(dst.0));
        self.load_property(dst, constructor, access, link);
        let method = self.get(Use(dst.0));
        self.set(dst, before);
        let is_closure = self.is_closure(method);
        self.step_unless(is_closure);
        let call =
            Op::Call { target: Target::Dynamic, constructs: false, constructs_wholly: false };
        let no_target = self.graph.constant(Value::UNDEFINED);
        let answer = self.append(call, &[method, constructor, no_target, value]);
        let is_truthy = self.graph.pure(Op::Truthy(KindSet::SCRIPT), &[answer]);
        let result = self.graph.boxed(Tag::Boolean, is_truthy);
        self.set(dst, result);
    }
}

/// No true slot is this far into a cell. A false one fails its claim, but must still compile.
const MAX_OFFSET: u32 = 1 << 30;

/// Receivers that keep the property in the same own slot share their code.
fn group_by_slot<'p>(cases: &[&'p PropertyCase]) -> Vec<Vec<&'p PropertyCase>> {
    let mut groups: Vec<Vec<&PropertyCase>> = Vec::new();
    for &case in cases {
        let is_own = matches!(case.access, Access::Own(_));
        match groups.iter_mut().find(|group| is_own && group[0].access == case.access) {
            Some(group) => group.push(case),
            None => groups.push(vec![case]),
        }
    }
    groups
}
