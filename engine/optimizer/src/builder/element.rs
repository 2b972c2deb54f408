//! Keyed accesses: dense elements, typed arrays, characters, and keys that are always one name.

use seawall_bytecode::profile::{ElementProfile, ElementReceivers, SiteProfile};
use seawall_bytecode::{Def, Use};
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, Link};
use seawall_layout::cage::{self, Protector};
use seawall_layout::object::{ElementKind, INHERITS_INDICES, MAX_DENSE_LENGTH, TypedElement};
use seawall_layout::{CellKind, Kinds, Tag, Value};

use super::Builder;
use super::property::{Handlers, is_load, is_store};
use super::values::Operand;
use crate::graph::{ElementKinds, Field, IntOp, NodeId, Op, Repr, typed_repr};
use crate::types::{KindSet, Numbers, Type};

/// The one sort of thing that a site has indexed.
#[derive(Clone, Copy)]
pub(super) enum Indexed {
    Dense { kinds: ElementKinds, only_arrays: bool },
    Typed(TypedElement),
    String,
}

impl Indexed {
    pub fn of(receivers: ElementReceivers) -> Option<Self> {
        use TypedElement::{BigInt64, BigUint64, Float16};
        if receivers == ElementReceivers::STRING {
            return Some(Self::String);
        }
        let only_arrays = !receivers.contains(ElementReceivers::DENSE_OBJECT);
        let objects = if only_arrays { 0 } else { ElementKinds::only(ElementKind::HOLEY_ANY).0 };
        let seen = ElementKinds(receivers.0 & !ElementReceivers::DENSE_OBJECT.0 | objects);
        let is_single = seen.0.count_ones() == 1;
        if is_single && seen.is_within(ElementKinds::TYPED) {
            let element = receivers.arrays().next()?.typed_element()?;
            return (!matches!(element, Float16 | BigInt64 | BigUint64))
                .then_some(Self::Typed(element));
        }
        if is_single && seen.is_within(ElementKinds::PACKED) {
            return Some(Self::Dense { kinds: seen, only_arrays });
        }
        let families =
            [ElementKinds::INT32, ElementKinds::DOUBLE, ElementKinds::ANY, ElementKinds::DENSE];
        let kinds = families.into_iter().find(|&family| seen.0 != 0 && seen.is_within(family))?;
        Some(Self::Dense { kinds, only_arrays })
    }
}

impl<'a> Builder<'a> {
    pub fn element_profile(&self) -> Option<&'a ElementProfile> {
        if let Some(SiteProfile::Element(profile)) = self.feedback() { Some(profile) } else { None }
    }

    /// What the site has indexed with numbers, if the protectors that this needs stand.
    fn indexed(&self) -> Option<(Indexed, &'a ElementProfile)> {
        let profile =
            self.element_profile().filter(|profile| profile.keys.is_only(Kinds::NUMBER))?;
        let indexed = Indexed::of(profile.receivers)?;
        let is_protected = match indexed {
            Indexed::String => !profile.missed || self.expects(Protector::NoIndexedPrototypes),
            Indexed::Typed(_) => self.expects(Protector::NoDetachedBuffers),
            _ => !profile.missed || self.expects(Protector::NoLateIndexedPrototypes),
        };
        is_protected.then_some((indexed, profile))
    }

    /// Dispatches on the receiver if the key has always been one name or symbol.
    fn dispatch_keyed(&mut self, object: NodeId, key: NodeId, handlers: &Handlers<Self>) {
        let profile =
            self.element_profile().filter(|it| it.keys.is_only(Kinds::STRING | Kinds::SYMBOL));
        let Some(named) =
            profile.and_then(|it| it.named.as_ref()).filter(|it| !it.cases.is_empty())
        else {
            return (handlers.otherwise)(self);
        };
        // An equal string that is not the interned one is no reason to exit.
        let link = self.link(Link::Key(self.site_id()));
        let kinds = self.operand(key, profile.map_or(Kinds::NONE, |it| it.keys)).kinds;
        self.guard_kinds(key, kinds & KindSet::REFERENCE);
        let is_key = self.matches(key, link, KindSet::STRING | KindSet::SYMBOL);
        if kinds == KindSet::SYMBOL {
            self.guard(is_key, ExitReason::WrongKey);
        }
        self.when(is_key, |builder| builder.dispatch(object, Some(named), Some(link), handlers));
        if !self.path.is_dead {
            (handlers.otherwise)(self);
        }
    }

    pub fn load_by_key(&mut self, dst: Def, object: Use, key: Use, otherwise: &dyn Fn(&mut Self)) {
        let object = self.get(object);
        let handle =
            &|builder: &mut Self, access, link| builder.load_property(dst, object, access, link);
        self.dispatch_keyed(
            object,
            self.get(key),
            &Handlers { accepts: is_load, handle, otherwise },
        );
    }

    pub fn store_by_key(&mut self, object: Use, key: Use, src: Use, otherwise: &dyn Fn(&mut Self)) {
        let (object, value) = (self.get(object), self.get(src));
        let handle =
            &|builder: &mut Self, access, link| builder.store_property(object, value, access, link);
        self.dispatch_keyed(
            object,
            self.get(key),
            &Handlers { accepts: is_store, handle, otherwise },
        );
    }

    /// Returns `false`, having built nothing, if the site's feedback is of no use.
    pub fn load_by_index(&mut self, dst: Def, object: Use, key: Use) -> bool {
        let (receiver, key) = (self.get(object), self.get(key));
        if let Some(argument) = self.untouched_argument(receiver, key) {
            self.set(dst, argument);
            return true;
        }
        let Some((indexed, profile)) = self.indexed() else { return false };
        let index = self.index(self.operand(key, profile.keys));
        let missing = |builder: &mut Self| {
            if !matches!(indexed, Indexed::Typed(_)) {
                builder.guard_natural(index, ExitReason::OutOfBounds);
            }
            match indexed {
                Indexed::Dense { .. } => builder.guard_no_inherited_indices(receiver),
                Indexed::String => builder.guard_protector(Protector::NoIndexedPrototypes),
                Indexed::Typed(_) => {}
            }
            builder.finish_constant(dst, Value::UNDEFINED);
        };
        let missing = profile.missed.then_some(&missing as &dyn Fn(&mut Self));
        match indexed {
            Indexed::Dense { kinds, .. } => {
                let value = self.load_dense(receiver, kinds, index, missing);
                self.set(dst, value);
            }
            Indexed::Typed(element) => {
                let data = self.typed_data(receiver, element, index, missing);
                let loaded = self.append(Op::LoadTyped(element), &[data, index]);
                let value = match typed_repr(element) {
                    Repr::Float64 => self.box_float(loaded),
                    _ if element == TypedElement::Uint32 => {
                        self.box_uint32(loaded, self.may_guess() && profile.values == Kinds::NONE)
                    }
                    _ => self.box_int32(loaded),
                };
                self.set(dst, value);
            }
            Indexed::String => {
                let unit = self.code_unit(receiver, index, missing);
                self.finish_with_character(dst, unit);
            }
        }
        true
    }

    /// Exits unless the receiver is an object whose prototypes have no say in an indexed access.
    pub fn guard_no_inherited_indices(&mut self, receiver: NodeId) {
        if self.expects(Protector::NoIndexedPrototypes) {
            return self.guard_protector(Protector::NoIndexedPrototypes);
        }
        self.guard_protector(Protector::NoLateIndexedPrototypes);
        let object = self.checked_payload(receiver, Tag::Object);
        let shape = self.load(object, Field::SHAPE);
        let traits = self.load(shape, Field::SHAPE_TRAITS);
        let flag = self.int_with(IntOp::And, traits, INHERITS_INDICES.into());
        let is_clear = self.equals(flag, 0);
        self.guard(is_clear, ExitReason::WrongElements);
    }

    /// Goes on where `condition` holds. Elsewhere it builds `missing`, or exits if there is none.
    fn require(
        &mut self,
        condition: NodeId,
        reason: ExitReason,
        missing: Option<&dyn Fn(&mut Self)>,
    ) {
        let fails = self.graph.not(condition);
        match missing {
            Some(missing) => self.when(fails, missing),
            None => self.guard(condition, reason),
        }
    }

    fn require_below(
        &mut self,
        index: NodeId,
        length: NodeId,
        missing: Option<&dyn Fn(&mut Self)>,
    ) {
        let is_inside = self.graph.pure(Op::Below, &[index, length]);
        self.require(is_inside, ExitReason::OutOfBounds, missing);
    }

    pub fn dense_object(&mut self, receiver: NodeId, kinds: ElementKinds) -> NodeId {
        let object = self.checked_payload(receiver, Tag::Object);
        self.append(Op::GuardElements(kinds), &[object]);
        object
    }

    pub fn dense_array(&mut self, receiver: NodeId, kinds: ElementKinds) -> NodeId {
        let array = self.dense_object(receiver, kinds);
        if ElementKinds::only(ElementKind::HOLEY_ANY).is_within(kinds) {
            let is_array = self.has_kind(array, CellKind::Array);
            self.guard(is_array, ExitReason::WrongElements);
        }
        array
    }

    /// The length of an array that is known to be dense.
    pub fn dense_length(&mut self, array: NodeId) -> NodeId {
        let is_known = self.path.facts.field(array, Field::ARRAY_LENGTH).is_some();
        let length = self.load(array, Field::ARRAY_LENGTH);
        // An earlier load may come before the test that showed the array to be dense.
        if !is_known {
            self.graph[length].ty = Type::int32(Numbers::range(0, MAX_DENSE_LENGTH.into()));
        }
        length
    }

    /// The element at an index that is inside the object's elements.
    pub fn dense_item(
        &mut self,
        object: NodeId,
        kinds: ElementKinds,
        index: NodeId,
        missing: Option<&dyn Fn(&mut Self)>,
    ) -> NodeId {
        let mut held = if kinds.is_within(ElementKinds::INT32) {
            KindSet::INT32
        } else if kinds.is_within(ElementKinds::DOUBLE) {
            KindSet::DOUBLE
        } else {
            KindSet::SCRIPT
        };
        held.set(KindSet::HOLE, !kinds.is_within(ElementKinds::PACKED));
        let elements = self.load(object, Field::ELEMENTS);
        let value = self.append(Op::LoadItem(held), &[elements, index]);
        if held.contains(KindSet::HOLE) {
            let is_present = self.is(value, held - KindSet::HOLE);
            self.require(is_present, ExitReason::Hole, missing);
        }
        value
    }

    fn load_dense(
        &mut self,
        receiver: NodeId,
        kinds: ElementKinds,
        index: NodeId,
        missing: Option<&dyn Fn(&mut Self)>,
    ) -> NodeId {
        let object = self.dense_object(receiver, kinds);
        // Where there may be holes, those past the length are found like any other. But a length that is
        // at hand has probably been compared with the index, and only an array has one that is unboxed.
        let length = self.path.facts.field(object, Field::ARRAY_LENGTH);
        let has_length = length.is_some_and(|it| self.graph.repr(it) == Repr::Int32);
        let bound = if kinds.is_within(ElementKinds::PACKED) || has_length {
            self.dense_length(object)
        } else {
            let elements = self.load(object, Field::ELEMENTS);
            self.peek(elements, Field::LENGTH)
        };
        self.require_below(index, bound, missing);
        self.dense_item(object, kinds, index, missing)
    }

    pub fn typed_length(&mut self, object: NodeId, kinds: ElementKinds) -> NodeId {
        self.append(Op::GuardElements(kinds), &[object]);
        self.guard_protector(Protector::NoDetachedBuffers);
        self.peek(object, Field::TYPED_LENGTH)
    }

    fn typed_data(
        &mut self,
        receiver: NodeId,
        element: TypedElement,
        index: NodeId,
        missing: Option<&dyn Fn(&mut Self)>,
    ) -> NodeId {
        let object = self.checked_payload(receiver, Tag::Object);
        let length = self.typed_length(object, ElementKinds::only(ElementKind::typed(element)));
        self.require_below(index, length, missing);
        let parts = [Field::TYPED_BYTES, Field::TYPED_OFFSET].map(|field| self.peek(object, field));
        self.graph.pure(Op::Displace, &parts)
    }

    pub fn code_unit(
        &mut self,
        receiver: NodeId,
        index: NodeId,
        missing: Option<&dyn Fn(&mut Self)>,
    ) -> NodeId {
        let string = self.checked_payload(receiver, Tag::String);
        let length = self.peek(string, Field::LENGTH);
        self.require_below(index, length, missing);
        self.append(Op::CodeUnit, &[string, index])
    }

    pub fn finish_with_character(&mut self, dst: Def, unit: NodeId) {
        let latin1_end = self.graph.int32(256);
        let is_latin1 = self.graph.pure(Op::Less, &[unit, latin1_end]);
        self.rarely_unless(is_latin1, |builder| {
            let string =
                builder.append(Op::Runtime(RuntimeCall::CodeUnitString, KindSet::STRING), &[unit]);
            builder.finish(dst, string);
        });
        let first = self.graph.pure(Op::Static(cage::CHARACTER_STRINGS), &[]);
        let offset = self.int_with(IntOp::Multiply, unit, cage::CHARACTER_STRING_BYTES as i32);
        let string = self.graph.pure(Op::Displace, &[first, offset]);
        let string = self.graph.boxed(Tag::String, string);
        self.finish(dst, string);
    }

    /// Returns `false`, having built nothing, if the site's feedback is of no use.
    pub fn store_by_index(&mut self, object: Use, key: Use, src: Use) -> bool {
        let (receiver, key) = (self.get(object), self.get(key));
        let Some((indexed, profile)) = self.indexed() else { return false };
        let (key, value) =
            (self.operand(key, profile.keys), self.operand(self.get(src), profile.values));
        match indexed {
            Indexed::Dense { kinds, only_arrays } if only_arrays || !profile.missed => {
                self.store_dense(receiver, kinds, key, value, profile);
            }
            Indexed::Typed(TypedElement::Uint8Clamped) if value.kinds != KindSet::INT32 => {
                return false;
            }
            Indexed::Typed(element) if value.kinds.is_within(KindSet::NUMBER_OR_ODDBALL) => {
                self.store_typed(receiver, element, key, value, profile.missed);
            }
            _ => return false,
        }
        true
    }

    fn store_dense(
        &mut self,
        receiver: NodeId,
        kinds: ElementKinds,
        key: Operand,
        value: Operand,
        profile: &ElementProfile,
    ) {
        let index = self.index(key);
        let fitting = if kinds.is_within(ElementKinds::ANY) {
            Some(ElementKind::ANY)
        } else if kinds.is_within(ElementKinds::INT32) && profile.values == Kinds::INT32 {
            Some(ElementKind::INT32)
        } else {
            let fits =
                kinds.is_within(ElementKinds::DOUBLE) && profile.values.is_only(Kinds::NUMBER);
            fits.then_some(ElementKind::DOUBLE)
        };
        let kinds = if fitting.is_some() { kinds } else { ElementKinds::DENSE };
        let object = if profile.missed {
            self.guard_no_inherited_indices(receiver);
            self.dense_array(receiver, kinds)
        } else {
            self.load_dense(receiver, kinds, index, None);
            self.graph.unboxed(Tag::Object, receiver)
        };
        let item = match fitting {
            Some(kind) => self.as_element(value.value, kind, profile.values),
            None => self.append(Op::Admit, &[object, value.value]),
        };
        if profile.missed {
            let allows_gap = !kinds.is_within(ElementKinds::PACKED) || !self.may_guess();
            self.append(Op::MakeRoom { allows_gap }, &[object, index]);
        }
        let elements = self.load(object, Field::ELEMENTS);
        self.append(Op::StoreItem, &[elements, index, item]);
    }

    fn store_typed(
        &mut self,
        receiver: NodeId,
        element: TypedElement,
        key: Operand,
        value: Operand,
        missed: bool,
    ) {
        let index = self.index(key);
        let mut number = if typed_repr(element) == Repr::Float64 {
            self.float(value)
        } else {
            self.truncated(value)
        };
        if element == TypedElement::Uint8Clamped {
            let natural = self.int_with(IntOp::Max, number, 0);
            number = self.int_with(IntOp::Min, natural, 255);
        }
        let data = self.typed_data(receiver, element, index, missed.then_some(&Self::next));
        self.append(Op::StoreTyped(element), &[data, index, number]);
    }
}
