//! Constants, conversions, arithmetic and comparisons.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use seawall_code::abi::RuntimeCall;
use seawall_layout::MathFunction;
use seawall_optimizer::low::{self, Binary, Compare, Operation, Type, Unary};

use super::translate::{Translator, machine_type};

impl Translator<'_> {
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> ir::Value {
        match ty {
            Type::F64 => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            Type::I64 => self.cursor.ins().iconst(types::I64, bits as i64),
            Type::Flag | Type::I32 | Type::Offset => {
                self.cursor.ins().iconst(machine_type(ty), i64::from(bits as u32))
            }
        }
    }

    fn int32_constant(&self, value: low::Value) -> Option<i32> {
        match self.source.instructions[value].operation {
            Operation::Constant(bits) => Some(bits as i32),
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, operator: Unary, ty: Type, operand: low::Value) -> ir::Value {
        let (value, result) = (self.get(operand), machine_type(ty));
        let has_rounding = self.isa.has_round();
        match operator {
            Unary::Resize => self.resize(ty, operand),
            Unary::Reinterpret => self.reinterpret(result, value),
            Unary::LeadingZeros => self.cursor.ins().clz(value),
            Unary::SignedToFloat => self.cursor.ins().fcvt_from_sint(result, value),
            Unary::UnsignedToFloat => self.cursor.ins().fcvt_from_uint(result, value),
            Unary::FloatToSigned => self.cursor.ins().fcvt_to_sint_sat(result, value),
            Unary::Negate if ty == Type::F64 => self.cursor.ins().fneg(value),
            Unary::Negate => self.cursor.ins().ineg(value),
            Unary::Absolute if ty == Type::F64 => self.cursor.ins().fabs(value),
            Unary::Absolute => self.cursor.ins().iabs(value),
            Unary::SquareRoot => self.cursor.ins().sqrt(value),
            Unary::Floor if has_rounding => self.cursor.ins().floor(value),
            Unary::Ceil if has_rounding => self.cursor.ins().ceil(value),
            Unary::Trunc if has_rounding => self.cursor.ins().trunc(value),
            // Cranelift would call the C library, by an address.
            Unary::Floor => self.math(MathFunction::Floor, value),
            Unary::Ceil => self.math(MathFunction::Ceil, value),
            Unary::Trunc => self.math(MathFunction::Trunc, value),
            Unary::RoundToSingle => {
                let single = self.cursor.ins().fdemote(types::F32, value);
                self.cursor.ins().fpromote(types::F64, single)
            }
        }
    }

    fn reinterpret(&mut self, ty: ir::Type, value: ir::Value) -> ir::Value {
        self.cursor.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    fn math(&mut self, function: MathFunction, value: ir::Value) -> ir::Value {
        let (function, bits) =
            (self.constant(Type::I64, function as u64), self.reinterpret(types::I64, value));
        let result = self.runtime_call(RuntimeCall::Math, &[function, bits, bits]);
        self.reinterpret(types::F64, result)
    }

    fn resize(&mut self, ty: Type, operand: low::Value) -> ir::Value {
        let (value, from) = (self.get(operand), self.type_of(operand));
        let original = match self.source.instructions[operand].operation {
            Operation::Unary(Unary::Resize, original) => {
                Some((self.get(original), self.type_of(original)))
            }
            _ => None,
        };
        match (from, ty, original) {
            _ if from == ty => value,
            // The upper half is already zero.
            (Type::Offset, Type::I64, _)
            | (Type::I64, Type::Offset, Some((_, Type::Flag | Type::I32 | Type::Offset))) => value,
            (Type::I32, Type::I64 | Type::Offset, Some((offset, Type::Offset))) => offset,
            (Type::I64, Type::Offset, _) => {
                let low = self.cursor.ins().ireduce(types::I32, value);
                self.cursor.ins().uextend(types::I64, low)
            }
            (_, Type::Flag, _) => {
                let byte = self.cursor.ins().ireduce(types::I8, value);
                self.cursor.ins().band_imm_u(byte, 1)
            }
            (Type::I64 | Type::Offset, _, _) => self.cursor.ins().ireduce(machine_type(ty), value),
            _ => self.cursor.ins().uextend(machine_type(ty), value),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        lhs: low::Value,
        rhs: low::Value,
    ) -> ir::Value {
        let (is_double, a, b) = (self.type_of(lhs) == Type::F64, self.get(lhs), self.get(rhs));
        if operator == Binary::Remainder
            && let Some(divisor @ 2..) = self.int32_constant(rhs)
        {
            return self.remainder_by_constant(a, divisor);
        }
        let ins = self.cursor.ins();
        match operator {
            Binary::Add if is_double => ins.fadd(a, b),
            Binary::Add => ins.iadd(a, b),
            Binary::Subtract if is_double => ins.fsub(a, b),
            Binary::Subtract => ins.isub(a, b),
            Binary::Multiply if is_double => ins.fmul(a, b),
            Binary::Multiply => ins.imul(a, b),
            Binary::Divide => ins.fdiv(a, b),
            Binary::Remainder => ins.srem(a, b),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::ShiftLeft => ins.ishl(a, b),
            Binary::ShiftRight => ins.sshr(a, b),
            Binary::ShiftRightUnsigned => ins.ushr(a, b),
            Binary::Min if is_double => ins.fmin(a, b),
            Binary::Min => ins.smin(a, b),
            Binary::Max if is_double => ins.fmax(a, b),
            Binary::Max => ins.smax(a, b),
        }
    }

    /// Divides by multiplying with the reciprocal, rounded up in enough bits to be exact for every int32.
    fn remainder_by_constant(&mut self, dividend: ir::Value, divisor: i32) -> ir::Value {
        let shift = 32 + (divisor - 1).ilog2();
        let reciprocal = (1i64 << shift) / i64::from(divisor) + 1;
        let wide = self.cursor.ins().sextend(types::I64, dividend);
        let product = self.cursor.ins().imul_imm_s(wide, reciprocal);
        let floored = self.cursor.ins().sshr_imm_u(product, i64::from(shift));
        let floored = self.cursor.ins().ireduce(types::I32, floored);
        let is_negative = self.cursor.ins().ushr_imm_u(dividend, 31);
        let quotient = self.cursor.ins().iadd(floored, is_negative);
        let multiple = self.cursor.ins().imul_imm_s(quotient, i64::from(divisor));
        self.cursor.ins().isub(dividend, multiple)
    }

    fn sign_extend(&mut self, operand: low::Value) -> ir::Value {
        let value = self.get(operand);
        match self.int32_constant(operand) {
            Some(constant) => self.cursor.ins().iconst(types::I64, i64::from(constant)),
            None => self.cursor.ins().sextend(types::I64, value),
        }
    }

    /// The wrapped result, and whether it overflowed.
    pub(super) fn overflowing(
        &mut self,
        operator: Binary,
        lhs: low::Value,
        rhs: low::Value,
    ) -> (ir::Value, ir::Value) {
        let (a, b) = (self.get(lhs), self.get(rhs));
        let step = match (operator, self.int32_constant(rhs)) {
            (Binary::Add, step) => step,
            (Binary::Subtract, Some(step)) => step.checked_neg(),
            _ => None,
        };
        match (operator, step) {
            // Cranelift fuses a comparison with its branch, but puts the overflow flag in a register.
            (_, Some(step)) => {
                let (beyond, bound) = match step {
                    0.. => (IntCC::SignedGreaterThan, i32::MAX - step),
                    _ => (IntCC::SignedLessThan, i32::MIN - step),
                };
                (
                    self.binary(operator, lhs, rhs),
                    self.cursor.ins().icmp_imm_s(beyond, a, i64::from(bound)),
                )
            }
            (Binary::Add, _) => self.cursor.ins().sadd_overflow(a, b),
            (Binary::Subtract, _) => self.cursor.ins().ssub_overflow(a, b),
            // Cranelift's own checked multiplication takes two fixed registers on x86-64.
            _ => {
                let [a, b] = [lhs, rhs].map(|operand| self.sign_extend(operand));
                let product = self.cursor.ins().imul(a, b);
                let wrapped = self.cursor.ins().ireduce(types::I32, product);
                let extended = self.cursor.ins().sextend(types::I64, wrapped);
                (wrapped, self.cursor.ins().icmp(IntCC::NotEqual, product, extended))
            }
        }
    }

    pub(super) fn compare(
        &mut self,
        operator: Compare,
        lhs: low::Value,
        rhs: low::Value,
    ) -> ir::Value {
        let (integers, doubles) = match operator {
            Compare::Equal => (IntCC::Equal, FloatCC::Equal),
            Compare::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Compare::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Compare::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Compare::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Compare::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Compare::Above => (IntCC::UnsignedGreaterThan, FloatCC::GreaterThan),
            Compare::AboveOrEqual => {
                (IntCC::UnsignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual)
            }
        };
        let (a, b) = (self.get(lhs), self.get(rhs));
        if self.type_of(lhs) == Type::F64 {
            self.cursor.ins().fcmp(doubles, a, b)
        } else {
            self.cursor.ins().icmp(integers, a, b)
        }
    }
}
