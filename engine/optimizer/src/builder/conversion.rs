//! The builtins that test or convert one value.

use seawall_bytecode::{Def, TypeName};
use seawall_layout::{KnownFunction, MathFunction, Tag, Value, cage};

use super::Builder;
use super::values::Operand;
use crate::graph::{NodeId, Op};
use crate::types::KindSet;

impl Builder<'_> {
    /// Finishes the call where the argument makes it simple. Goes on where the builtin has to be called.
    pub fn convert_if_simple(&mut self, dst: Def, builtin: KnownFunction, value: NodeId) {
        use KnownFunction::*;
        match builtin {
            BooleanConstructor => {
                let is_truthy = self.graph.pure(Op::Truthy(self.kinds(value)), &[value]);
                self.finish_condition(dst, is_truthy);
            }
            NumberConstructor => self.keep_if(dst, value, KindSet::NUMBER),
            ObjectConstructor => self.keep_if(dst, value, KindSet::OBJECT),
            StringConstructor => {
                self.keep_if(dst, value, KindSet::STRING);
                let number = Operand { value, kinds: KindSet::NUMBER };
                let is_number = self.is(value, number.kinds);
                self.when(is_number, |builder| {
                    builder.convert_to_string(dst, number);
                    builder.next();
                });
            }
            StringFromCodePoint => {
                let (is_int, unit) =
                    (self.is(value, KindSet::INT32), self.graph.unboxed(Tag::Int32, value));
                let end = self.graph.int32(0x1_0000);
                let is_below = self.graph.pure(Op::Below, &[unit, end]);
                let is_unit = self.both(is_int, is_below);
                self.when(is_unit, |builder| builder.finish_with_character(dst, unit));
            }
            GlobalIsFinite | GlobalIsNaN => self.test_if_number(dst, builtin, value),
            NumberIsFinite | NumberIsInteger | NumberIsNaN | NumberIsSafeInteger => {
                self.test_if_number(dst, builtin, value);
                self.finish_constant(dst, Value::FALSE);
            }
            _ => {}
        }
    }

    fn keep_if(&mut self, dst: Def, value: NodeId, kinds: KindSet) {
        let has_kinds = self.is(value, kinds);
        self.when(has_kinds, |builder| builder.finish(dst, value));
    }

    fn test_if_number(&mut self, dst: Def, test: KnownFunction, value: NodeId) {
        use KnownFunction::*;
        let wants_nan = matches!(test, GlobalIsNaN | NumberIsNaN);
        let is_int = self.is(value, KindSet::INT32);
        self.when(is_int, |builder| builder.finish_constant(dst, (!wants_nan).into()));
        let is_double = self.is(value, KindSet::DOUBLE);
        self.when(is_double, |builder| {
            let float = builder.float(Operand { value, kinds: KindSet::DOUBLE });
            let passes = builder.test_double(test, float);
            builder.finish_condition(dst, passes);
        });
    }

    fn test_double(&mut self, test: KnownFunction, float: NodeId) -> NodeId {
        use KnownFunction::*;
        const MAX_SAFE: f64 = ((1u64 << f64::MANTISSA_DIGITS) - 1) as f64;
        if matches!(test, GlobalIsNaN | NumberIsNaN) {
            let is_number = self.graph.pure(Op::FloatEqual, &[float, float]);
            return self.graph.not(is_number);
        }
        let most = if test == NumberIsSafeInteger { MAX_SAFE } else { f64::MAX };
        let [magnitude, whole] = [MathFunction::Abs, MathFunction::Trunc]
            .map(|function| self.graph.pure(Op::Math(function), &[float, float]));
        let most = self.graph.pure(Op::Float64(most.to_bits()), &[]);
        let is_within = self.graph.pure(Op::FloatLessOrEqual, &[magnitude, most]);
        if matches!(test, GlobalIsFinite | NumberIsFinite) {
            return is_within;
        }
        let is_whole = self.graph.pure(Op::FloatEqual, &[whole, float]);
        self.both(is_within, is_whole)
    }

    /// `typeof`, where its result is not compared at once.
    pub fn name_type(&mut self, dst: Def, value: NodeId) {
        let names = [
            (TypeName::String, cage::type_name::STRING),
            (TypeName::Number, cage::type_name::NUMBER),
            (TypeName::Object, cage::type_name::OBJECT),
            (TypeName::Function, cage::type_name::FUNCTION),
            (TypeName::Boolean, cage::type_name::BOOLEAN),
            (TypeName::Symbol, cage::type_name::SYMBOL),
            (TypeName::BigInt, cage::type_name::BIGINT),
        ];
        for (name, text) in names {
            let has_type = self.has_type(value, name);
            let text = Value::reference(Tag::String, text);
            self.when(has_type, |builder| builder.finish_constant(dst, text));
        }
        self.finish_constant(dst, Value::reference(Tag::String, cage::type_name::UNDEFINED));
    }

    fn finish_condition(&mut self, dst: Def, condition: NodeId) {
        let result = self.graph.boxed(Tag::Boolean, condition);
        self.finish(dst, result);
    }
}
