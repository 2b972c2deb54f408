//! The builtins that are replaced by nodes.

use seawall_bytecode::Def;
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, Resumption};
use seawall_layout::cage::{self, Protector};
use seawall_layout::object::ElementKind;
use seawall_layout::{CellKind, Kinds, KnownFunction, MathFunction, Tag, Value};

use super::Builder;
use super::call::Invocation;
use super::values::Operand;
use crate::graph::{ElementKinds, Field, FloatOp, IntOp, NodeId, Op};
use crate::types::KindSet;

/// `new Array(length)` is left to the builtin from this length on.
const MAX_NEW_ARRAY_LENGTH: i32 = 1 << 20;

impl Builder<'_> {
    /// Returns `false` if the builtin has to be called, on the paths that have not finished.
    pub fn call_builtin(&mut self, builtin: KnownFunction, call: &Invocation) -> bool {
        use KnownFunction::*;
        let Resumption::Store(dst) = call.result else { return false };
        let dst = Def(dst);
        if self.may_guess()
            && (self.call_keyed_builtin(dst, builtin, call)
                || self.call_string_method(dst, builtin, call))
        {
            return true;
        }
        if let &[value] = &call.arguments[..] {
            self.convert_if_simple(dst, builtin, value);
        }
        if self.path.is_dead {
            return true;
        }
        let may_be_numbers =
            call.arguments.iter().all(|&it| self.kinds(it).intersects(KindSet::NUMBER));
        let may_append = self.may_guess() && self.expects(Protector::NoLateIndexedPrototypes);
        match (builtin, &call.arguments[..]) {
            (ArrayIsArray, &[value]) if self.may_guess() => self.is_array(dst, value),
            (ArrayPush, &[value]) if may_append => self.push_element(dst, call.this, value),
            (ArrayPop, []) if self.may_guess() => self.pop_element(dst, call.this),
            (ObjectIs, &[a, b]) if self.compare_by_bits(a, b) => {
                let is_same = self.graph.pure(Op::Same, &[a, b]);
                let result = self.graph.boxed(Tag::Boolean, is_same);
                self.set(dst, result);
            }
            (DataViewGet(element), _) => return self.access_view(dst, element, false, call),
            (DataViewSet(element), _) => return self.access_view(dst, element, true, call),
            (RegExpExec, &[text]) if self.may_guess() => {
                self.search_pattern(dst, RuntimeCall::ExecPattern, call, text)
            }
            (RegExpTest, &[text]) if self.may_guess() => {
                self.search_pattern(dst, RuntimeCall::TestPattern, call, text)
            }
            (StringReplace, &[pattern, replacement]) => {
                self.keep_if_unmatched(dst, call.this, pattern, replacement);
                return false;
            }
            (GeneratorNext, _) if self.may_guess() => self.call_next(dst, call),
            (FunctionBind, _) if self.may_guess() => return self.bind(dst, call),
            _ if !may_be_numbers => return false,
            (Math(function), arguments) if arguments.len() == function.arity() => {
                self.math(dst, function, arguments)
            }
            (MathImul, &[a, b]) => self.int32_function(dst, Op::Int(IntOp::Multiply), &[a, b]),
            (MathClz32, &[value]) => self.int32_function(dst, Op::LeadingZeros, &[value]),
            (StringCharCodeAt, &[index]) => self.char_code_at(dst, call.this, index),
            (StringCodePointAt, &[index]) => self.code_point_at(dst, call, index),
            (ArrayAt, &[index]) if self.may_guess() => self.element_at(dst, call.this, index),
            (StringAt, &[index]) if self.may_guess() => {
                let string = self.checked_payload(call.this, Tag::String);
                let length = self.peek(string, Field::LENGTH);
                let index = self.index_from_either_end(dst, index, length);
                let unit = self.append(Op::CodeUnit, &[string, index]);
                self.finish_with_character(dst, unit);
            }
            (StringCharAt, &[index]) => {
                let index = self.index_argument(index);
                let unit = self.unit_at(
                    dst,
                    call.this,
                    index,
                    Value::reference(Tag::String, cage::EMPTY_STRING),
                );
                self.finish_with_character(dst, unit);
            }
            (StringFromCharCode, &[code]) => {
                let int = self.truncated(self.number(code));
                let unit = self.int_with(IntOp::And, int, 0xFFFF);
                self.finish_with_character(dst, unit);
            }
            (ArrayConstructor, []) => {
                let array = self.new_array_of(ElementKind::INT32, &[]);
                self.set(dst, array);
            }
            (ArrayConstructor, &[length]) if self.may_guess() => {
                self.new_array_of_length(dst, length)
            }
            _ => return false,
        }
        true
    }

    fn compare_by_bits(&self, a: NodeId, b: NodeId) -> bool {
        let [a, b] = [a, b].map(|it| self.kinds(it));
        a.is_within(KindSet::IDENTITY) || b.is_within(KindSet::IDENTITY) || a | b == KindSet::INT32
    }

    /// Calls record no kinds, so an argument is taken to be any number. A path on which it is known to
    /// need a real conversion exits.
    pub fn number(&self, value: NodeId) -> Operand {
        let operand = self.operand(value, Kinds::NUMBER);
        if operand.kinds.is_within(KindSet::NUMBER_OR_ODDBALL) {
            operand
        } else {
            Operand { value, kinds: KindSet::NUMBER }
        }
    }

    fn int32_function(&mut self, dst: Def, op: Op, arguments: &[NodeId]) {
        let ints: Vec<_> = arguments.iter().map(|&it| self.truncated(self.number(it))).collect();
        let result = self.graph.pure(op, &ints);
        self.finish_int32(dst, result);
    }

    fn finish_int32(&mut self, dst: Def, int: NodeId) {
        let value = self.box_int32(int);
        self.finish(dst, value);
    }

    fn math(&mut self, dst: Def, function: MathFunction, arguments: &[NodeId]) {
        use MathFunction::*;
        let operands = [arguments[0], arguments[arguments.len() - 1]];
        if matches!(function, Abs | Min | Max) {
            let [a, b] = operands.map(|it| self.is(it, KindSet::INT32));
            let are_ints = self.both(a, b);
            let [a, b] = operands.map(|it| self.graph.unboxed(Tag::Int32, it));
            let (op, b) = match function {
                Min => (IntOp::Min, b),
                Max => (IntOp::Max, b),
                _ => (IntOp::Max, self.int_with(IntOp::Multiply, a, -1)),
            };
            let overflows =
                if function == Abs { self.equals(a, i32::MIN) } else { self.graph.bool(false) };
            self.when(are_ints, |builder| {
                builder.guard_not(overflows, ExitReason::Inexact);
                let result = builder.graph.pure(Op::Int(op), &[a, b]);
                builder.finish_int32(dst, result);
            });
        }
        let floats = operands.map(|it| self.float(self.number(it)));
        let result = self.graph.pure(Op::Math(function), &floats);
        let rounds = matches!(function, Ceil | Floor | Round | Trunc);
        if rounds && self.may_guess() {
            let int = self.append(Op::ExactInt32, &[result]);
            return self.finish_int32(dst, int);
        }
        // Whole results are int32s in the interpreter, and the code that uses them expects that.
        if rounds || matches!(function, Pow | Sign) {
            let (int, is_exact) = self.nearest_int32(result);
            let [one, zero] =
                [1.0, 0.0].map(|it| self.graph.pure(Op::Float64(f64::to_bits(it)), &[]));
            let inverse = self.graph.pure(Op::Float(FloatOp::Divide), &[one, result]);
            let (is_zero, is_positive) =
                (self.equals(int, 0), self.graph.pure(Op::FloatLess, &[zero, inverse]));
            let is_nonzero = self.graph.not(is_zero);
            let keeps_sign = self.either(is_nonzero, is_positive);
            let is_int32 = self.both(is_exact, keeps_sign);
            self.when(is_int32, |builder| builder.finish_int32(dst, int));
        }
        let result = self.box_float(result);
        self.set(dst, result);
    }

    /// A code unit of `string`. A path on which there is none finishes with `absent`.
    fn unit_at(&mut self, dst: Def, string: NodeId, index: NodeId, absent: Value) -> NodeId {
        let missing = |builder: &mut Self| {
            builder.finish_constant(dst, absent);
        };
        self.code_unit(string, index, (!self.may_guess()).then_some(&missing))
    }

    fn char_code_at(&mut self, dst: Def, string: NodeId, index: NodeId) {
        let index = self.index_argument(index);
        let unit = self.unit_at(dst, string, index, Value::NAN);
        self.finish_int32(dst, unit);
    }

    fn code_point_at(&mut self, dst: Def, call: &Invocation, index: NodeId) {
        let index = self.index_argument(index);
        let unit = self.unit_at(dst, call.this, index, Value::UNDEFINED);
        let starts_pair = self.is_surrogate(unit, 0xD800);
        let is_whole = self.graph.not(starts_pair);
        self.rarely_unless(is_whole, |builder| {
            let alone = |builder: &mut Self| builder.finish_int32(dst, unit);
            let next = builder.int_with(IntOp::Add, index, 1);
            let low = builder.code_unit(call.this, next, Some(&alone));
            let ends_pair = builder.is_surrogate(low, 0xDC00);
            builder.rarely_unless(ends_pair, alone);
            let high = builder.int_with(IntOp::ShiftLeft, unit, 10);
            let sum = builder.graph.pure(Op::Int(IntOp::Add), &[high, low]);
            let point = builder.int_with(IntOp::Add, sum, 0x1_0000 - (0xD800 << 10) - 0xDC00);
            builder.finish_int32(dst, point);
        });
        self.finish_int32(dst, unit);
    }

    fn is_array(&mut self, dst: Def, value: NodeId) {
        let (is_object, object) =
            (self.is(value, KindSet::OBJECT), self.graph.unboxed(Tag::Object, value));
        let mut is_a = |kind| {
            let has_kind = self.has_kind(object, kind);
            self.both(is_object, has_kind)
        };
        let [is_array, is_proxy, is_callable_proxy] =
            [CellKind::Array, CellKind::Proxy, CellKind::CallableProxy].map(&mut is_a);
        let needs_builtin = self.either(is_proxy, is_callable_proxy);
        self.guard_not(needs_builtin, ExitReason::WrongType);
        let result = self.graph.boxed(Tag::Boolean, is_array);
        self.set(dst, result);
    }

    fn element_at(&mut self, dst: Def, receiver: NodeId, index: NodeId) {
        let array = self.dense_array(receiver, ElementKinds::DENSE);
        let length = self.dense_length(array);
        let index = self.index_from_either_end(dst, index, length);
        let element = self.dense_item(array, ElementKinds::DENSE, index, None);
        self.set(dst, element);
    }

    /// The index that `at` reads. A path on which there is none finishes with `undefined`.
    fn index_from_either_end(&mut self, dst: Def, relative: NodeId, length: NodeId) -> NodeId {
        let relative = self.checked_int32(relative);
        let index = self.counting_back_if_negative(relative, length);
        let is_inside = self.graph.pure(Op::Below, &[index, length]);
        let is_outside = self.graph.not(is_inside);
        self.when(is_outside, |builder| builder.finish_constant(dst, Value::UNDEFINED));
        index
    }

    fn push_element(&mut self, dst: Def, receiver: NodeId, value: NodeId) {
        self.guard_no_inherited_indices(receiver);
        let length = self.append_element(receiver, value);
        self.finish_int32(dst, length);
    }

    /// Adds an element to the end of a dense array, and gives its new length.
    pub fn append_element(&mut self, receiver: NodeId, value: NodeId) -> NodeId {
        let array = self.dense_array(receiver, ElementKinds::DENSE);
        let item = self.append(Op::Admit, &[array, value]);
        let index = self.dense_length(array);
        self.append(Op::MakeRoom { allows_gap: false }, &[array, index]);
        let elements = self.load(array, Field::ELEMENTS);
        self.append(Op::StoreItem, &[elements, index, item]);
        self.int_with(IntOp::Add, index, 1)
    }

    fn pop_element(&mut self, dst: Def, receiver: NodeId) {
        let array = self.dense_array(receiver, ElementKinds::DENSE);
        let length = self.dense_length(array);
        let is_empty = self.equals(length, 0);
        self.when(is_empty, |builder| {
            builder.finish_constant(dst, Value::UNDEFINED);
        });
        let last = self.int_with(IntOp::Add, length, -1);
        let value = self.dense_item(array, ElementKinds::DENSE, last, None);
        let (elements, hole) =
            (self.load(array, Field::ELEMENTS), self.graph.constant(Value::HOLE));
        self.append(Op::StoreItem, &[elements, last, hole]);
        self.store(array, Field::ARRAY_LENGTH, last);
        self.set(dst, value);
    }

    fn new_array_of_length(&mut self, dst: Def, length: NodeId) {
        let (length, limit) = (self.checked_int32(length), self.graph.int32(MAX_NEW_ARRAY_LENGTH));
        let is_modest = self.graph.pure(Op::Below, &[length, limit]);
        self.guard(is_modest, ExitReason::OutOfBounds);
        let kind = self.graph.int32(ElementKind::INT32.0.into());
        let array = self
            .append(Op::Runtime(RuntimeCall::NewArrayOfLength, KindSet::OBJECT), &[length, kind]);
        self.set(dst, array);
    }
}
