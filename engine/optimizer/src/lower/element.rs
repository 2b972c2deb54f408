//! Dense elements, typed arrays and the characters of strings.

use seawall_code::ExitReason;
use seawall_code::abi::RuntimeCall;
use seawall_layout::object::{self, ElementKind, TypedElement};
use seawall_layout::{CellKind, Tag, Value as JsValue, cell, string};

use super::emit::at;
use super::{Lowering, low_type};
use crate::graph::{ElementKinds, NodeId};
use crate::low::{Binary, BlockId, Compare, Operation, Type, Unary, Value, Width};
use crate::types::KindSet;

const FIRST_CAPACITY: u32 = 5;

fn width_of(element: TypedElement) -> Width {
    match element {
        TypedElement::Int8 => Width::I8,
        TypedElement::Uint8 | TypedElement::Uint8Clamped => Width::U8,
        TypedElement::Int16 => Width::I16,
        TypedElement::Uint16 => Width::U16,
        TypedElement::Float32 => Width::Single,
        _ => Width::Full,
    }
}

impl Lowering<'_> {
    pub fn element_kind(&mut self, object: Value) -> Value {
        self.load_narrow(Width::U8, at(object, cell::VARIANT))
    }

    pub fn is_among(&mut self, kind: Value, kinds: ElementKinds) -> Value {
        let (first, count) = (kinds.0.trailing_zeros(), kinds.0.count_ones());
        if count == 1 {
            return self.compare_with(Compare::Equal, kind, first);
        }
        let position =
            if first == 0 { kind } else { self.binary_with(Binary::Subtract, kind, first.into()) };
        self.compare_with(Compare::Below, position, count)
    }

    pub fn guard_elements(&mut self, node: NodeId, kinds: ElementKinds) {
        let object = self.input(node, 0);
        let kind = self.element_kind(object);
        let (passes, exit) =
            (self.is_among(kind, kinds), self.exit(node, ExitReason::WrongElements));
        self.leave_unless(passes, exit);
    }

    /// Goes to `fits` if a dense object of this kind can hold `value` as it is, and otherwise goes on.
    pub fn leave_if_fitting(&mut self, kind: Value, value: NodeId, fits: BlockId) {
        let holds_anything = self.compare_with(Compare::AboveOrEqual, kind, ElementKind::ANY.0);
        self.leave_if(holds_anything, fits);
        let misfit = self.block();
        for (kinds, family) in
            [(KindSet::INT32, ElementKinds::INT32), (KindSet::DOUBLE, ElementKinds::DOUBLE)]
        {
            self.when_kinds(value, KindSet::all(), kinds, |this| {
                let is_of_family = this.is_among(kind, family);
                this.branch(is_of_family, fits, misfit);
            });
        }
        self.fall_into(misfit, &[]);
    }

    pub fn admit(&mut self, node: NodeId) -> Value {
        let (object, value) = (self.input(node, 0), self.graph.input(node, 1));
        let (fits, (done, item)) = (self.block(), self.join(Type::I64));
        let kind = self.element_kind(object);
        self.leave_if_fitting(kind, value, fits);
        let misfit = self.cold_block();
        self.fall_into(misfit, &[]);
        self.when_kinds(value, KindSet::all(), KindSet::INT32, |this| {
            let int = this.payload(value, Tag::Int32);
            let float = this.unary(Type::F64, Unary::SignedToFloat, int);
            let word = this.word(float);
            this.jump(done, &[word]);
        });
        let widen = |this: &mut Self, kind: ElementKind| {
            let kind = this.int32(kind.0.into());
            this.runtime(RuntimeCall::WidenElements, &[object, kind], true);
            this.jump(fits, &[]);
        };
        self.when_kinds(value, KindSet::all(), KindSet::DOUBLE, |this| {
            widen(this, ElementKind::DOUBLE)
        });
        // Int32s stay as they are among other values.
        let has_ints = self.is_among(kind, ElementKinds::INT32);
        self.when(has_ints, |this| {
            let wider = this.binary_with(Binary::Or, kind, ElementKind::ANY.0.into());
            this.store_as(Width::U8, at(object, cell::VARIANT), wider);
            this.jump(fits, &[]);
        });
        widen(self, ElementKind::ANY);
        self.start(fits);
        let word = self.value(value);
        self.fall_into(done, &[word]);
        item
    }

    pub fn make_room(&mut self, node: NodeId, allows_gap: bool) {
        let [array, index] = self.inputs(node);
        let (exit, done) = (self.exit(node, ExitReason::OutOfBounds), self.block());
        let length = self.load(Type::I32, at(array, object::ARRAY_LENGTH));
        let is_inside = self.compare(Compare::Below, index, length);
        self.leave_if(is_inside, done);
        if !allows_gap {
            let leaves_gap = self.compare(Compare::NotEqual, index, length);
            self.leave_if(leaves_gap, exit);
        }
        let elements = self.load(Type::Offset, at(array, object::ELEMENTS));
        let capacity = self.load(Type::I32, at(elements, cell::LENGTH));
        let is_full = self.compare(Compare::AboveOrEqual, index, capacity);
        self.detour(is_full, |this, rest| {
            // Most arrays that grow stay small.
            let is_first = this.compare_with(Compare::Equal, index, 0u32);
            this.when(is_first, |this| {
                let list = this.allocate_holes(FIRST_CAPACITY);
                this.store(at(array, object::ELEMENTS), list);
                this.barrier(array, None);
                this.jump(rest, &[]);
            });
            let is_too_far =
                this.compare_with(Compare::AboveOrEqual, index, object::MAX_DENSE_LENGTH);
            this.leave_if(is_too_far, exit);
            let answer = this.call_cold(RuntimeCall::GrowElements, &[array, index]);
            let has_grown = this.resize(Type::I32, answer);
            this.leave_unless(has_grown, exit);
        });
        if allows_gap {
            let leaves_gap = self.compare(Compare::NotEqual, index, length);
            self.detour(leaves_gap, |this, _| {
                let kind = this.element_kind(array);
                let holey = this.binary_with(Binary::Or, kind, ElementKind::HOLEY_BIT.into());
                this.store_as(Width::U8, at(array, cell::VARIANT), holey);
            });
        }
        let longer = self.binary_with(Binary::Add, index, 1);
        self.store(at(array, object::ARRAY_LENGTH), longer);
        self.fall_into(done, &[]);
    }

    pub fn load_typed(&mut self, node: NodeId, element: TypedElement) -> Value {
        let (address, ty) =
            (self.item_address(node, element.size_log2()), low_type(self.graph.repr(node)));
        let loaded = self.emit(ty, Operation::Load(width_of(element), address));
        if ty != Type::F64 {
            return loaded;
        }
        // A script chooses these bits, and could make a NaN that looks like a tag.
        let ((done, result), foreign) = (self.join(Type::F64), self.cold_block());
        self.aside(foreign, |this| {
            let canonical = this.constant(Type::F64, JsValue::NAN.bits());
            this.jump(done, &[canonical]);
        });
        let is_number = self.compare(Compare::LessOrEqual, loaded, loaded);
        self.leave_unless(is_number, foreign);
        self.fall_into(done, &[loaded]);
        result
    }

    pub fn store_typed(&mut self, node: NodeId, element: TypedElement) {
        let (address, number) = (self.item_address(node, element.size_log2()), self.input(node, 2));
        self.store_as(width_of(element), address, number);
    }

    pub fn code_unit(&mut self, node: NodeId) -> Value {
        let [string, index] = self.inputs(node);
        let (found, flat) = self.join(Type::Offset);
        let position = self.parameter(found, Type::I32);
        let kind = self.load_narrow(Width::U8, at(string, cell::KIND));
        let is_node = self.compare_with(Compare::NotEqual, kind, CellKind::FlatString as u8);
        self.when(is_node, |this| {
            let is_rope = this.compare_with(Compare::Equal, kind, CellKind::RopeString as u8);
            this.detour(is_rope, |this, _| _ = this.call_cold(RuntimeCall::Flatten, &[string]));
            let start = this.load(Type::I32, at(string, string::SLICE_START));
            let place = [
                this.load(Type::Offset, at(string, string::SLICE_BASE)),
                this.binary(Binary::Add, start, index),
            ];
            this.jump(found, &place);
        });
        self.fall_into(found, &[string, index]);

        let (done, unit) = self.join(Type::I32);
        let read = |this: &mut Self, width, scale| {
            let character = this.indexed(flat, position, scale);
            let unit = this.load_narrow(width, at(character, string::CHARS));
            this.jump(done, &[unit]);
        };
        let flags = self.load_narrow(Width::U8, at(flat, cell::VARIANT));
        let is_wide = self.binary_with(Binary::And, flags, string::WIDE.into());
        self.when(is_wide, |this| read(this, Width::U16, 1));
        read(self, Width::U8, 0);
        self.start(done);
        unit
    }
}
