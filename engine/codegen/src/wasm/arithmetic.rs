//! Conversions, arithmetic and comparisons. Each leaves its result on the operand stack.

use seawall_optimizer::low::{Binary, Compare, Operation, Unary, Value};
use wasm_encoder::ValType::{F64, I32, I64};

use super::body::Writer;

impl Writer<'_> {
    pub fn unary(&mut self, operator: Unary, result: Value, operand: Value) {
        let (from, to) = (self.type_of(operand), self.type_of(result));
        match operator {
            Unary::Resize => return self.resize(result, operand),
            Unary::Negate | Unary::Absolute if to != F64 => {
                return self.change_sign(operator, operand);
            }
            _ => {}
        }
        let mut out = self.get(operand).out();
        match operator {
            Unary::Resize => unreachable!("it is done above"),
            Unary::Reinterpret if to == F64 => out.f64_reinterpret_i64(),
            Unary::Reinterpret => out.i64_reinterpret_f64(),
            Unary::LeadingZeros if from == I64 => out.i64_clz(),
            Unary::LeadingZeros => out.i32_clz(),
            Unary::SignedToFloat if from == I64 => out.f64_convert_i64_s(),
            Unary::SignedToFloat => out.f64_convert_i32_s(),
            Unary::UnsignedToFloat => out.f64_convert_i32_u(),
            Unary::FloatToSigned if to == I64 => out.i64_trunc_sat_f64_s(),
            Unary::FloatToSigned => out.i32_trunc_sat_f64_s(),
            Unary::Negate => out.f64_neg(),
            Unary::Absolute => out.f64_abs(),
            Unary::SquareRoot => out.f64_sqrt(),
            Unary::Floor => out.f64_floor(),
            Unary::Ceil => out.f64_ceil(),
            Unary::Trunc => out.f64_trunc(),
            Unary::RoundToSingle => out.f32_demote_f64().f64_promote_f32(),
        };
    }

    fn resize(&mut self, result: Value, operand: Value) {
        let types = (self.type_of(operand), self.type_of(result));
        let becomes_flag = self.is_flag(result) && !self.is_flag(operand);
        let mut out = self.get(operand).out();
        match types {
            (I64, I32) => _ = out.i32_wrap_i64(),
            (I32, I64) => _ = out.i64_extend_i32_u(),
            _ => {}
        }
        if becomes_flag {
            out.i32_const(1).i32_and();
        }
    }

    fn change_sign(&mut self, operator: Unary, integer: Value) {
        let is_wide = self.type_of(integer) == I64;
        let zero = |this: &mut Self| {
            let mut out = this.out();
            _ = if is_wide { out.i64_const(0) } else { out.i32_const(0) };
        };
        zero(self);
        let mut out = self.get(integer).out();
        _ = if is_wide { out.i64_sub() } else { out.i32_sub() };
        if operator == Unary::Absolute {
            zero(self.get(integer).get(integer));
            let mut out = self.out();
            if is_wide { out.i64_lt_s() } else { out.i32_lt_s() }.select();
        }
    }

    pub fn binary(&mut self, operator: Binary, lhs: Value, rhs: Value) {
        use Binary::*;
        let ty = self.type_of(lhs);
        if matches!(operator, Min | Max) && ty != F64 {
            // This reads each operand twice, so neither may be left on the stack in place of its local.
            self.out();
            self.get(lhs).get(rhs);
            let (low, high) = if operator == Min { (lhs, rhs) } else { (rhs, lhs) };
            self.compare(Compare::Less, low, high);
            self.out().select();
            return;
        }
        let mut out = self.get(lhs).get(rhs).out();
        match (operator, ty) {
            (Add, F64) => out.f64_add(),
            (Add, I64) => out.i64_add(),
            (Add, _) => out.i32_add(),
            (Subtract, F64) => out.f64_sub(),
            (Subtract, I64) => out.i64_sub(),
            (Subtract, _) => out.i32_sub(),
            (Multiply, F64) => out.f64_mul(),
            (Multiply, I64) => out.i64_mul(),
            (Multiply, _) => out.i32_mul(),
            (Divide, _) => out.f64_div(),
            (Remainder, _) => out.i32_rem_s(),
            (And, I64) => out.i64_and(),
            (And, _) => out.i32_and(),
            (Or, I64) => out.i64_or(),
            (Or, _) => out.i32_or(),
            (Xor, I64) => out.i64_xor(),
            (Xor, _) => out.i32_xor(),
            (ShiftLeft, I64) => out.i64_extend_i32_u().i64_shl(),
            (ShiftLeft, _) => out.i32_shl(),
            (ShiftRight, I64) => out.i64_extend_i32_u().i64_shr_s(),
            (ShiftRight, _) => out.i32_shr_s(),
            (ShiftRightUnsigned, I64) => out.i64_extend_i32_u().i64_shr_u(),
            (ShiftRightUnsigned, _) => out.i32_shr_u(),
            (Min, _) => out.f64_min(),
            (Max, _) => out.f64_max(),
        };
    }

    pub fn overflowed(&mut self, checked: Value) {
        let Operation::Overflowing(operator, lhs, rhs) =
            self.source.instructions[checked].operation
        else {
            unreachable!("only an overflowing operation can have overflowed")
        };
        self.out();
        let step = match (operator, &self.source.instructions[rhs].operation) {
            (Binary::Add, &Operation::Constant(bits)) => Some(bits as i32),
            (Binary::Subtract, &Operation::Constant(bits)) => (bits as i32).checked_neg(),
            _ => None,
        };
        match (operator, step) {
            (_, Some(step @ 0..)) => _ = self.get(lhs).out().i32_const(i32::MAX - step).i32_gt_s(),
            (_, Some(step)) => _ = self.get(lhs).out().i32_const(i32::MIN - step).i32_lt_s(),
            _ => {
                [lhs, rhs]
                    .into_iter()
                    .for_each(|operand| _ = self.get(operand).out().i64_extend_i32_s());
                match operator {
                    Binary::Add => self.out().i64_add(),
                    Binary::Subtract => self.out().i64_sub(),
                    _ => self.out().i64_mul(),
                };
                self.get(checked).out().i64_extend_i32_s().i64_ne();
            }
        }
    }

    pub fn compare(&mut self, operator: Compare, lhs: Value, rhs: Value) {
        use Compare::*;
        let ty = self.type_of(lhs);
        let mut out = self.get(lhs).get(rhs).out();
        match (operator, ty) {
            (Equal, F64) => out.f64_eq(),
            (Equal, I64) => out.i64_eq(),
            (Equal, _) => out.i32_eq(),
            (NotEqual, F64) => out.f64_ne(),
            (NotEqual, I64) => out.i64_ne(),
            (NotEqual, _) => out.i32_ne(),
            (Less | Below, F64) => out.f64_lt(),
            (LessOrEqual | BelowOrEqual, F64) => out.f64_le(),
            (Above, F64) => out.f64_gt(),
            (AboveOrEqual, F64) => out.f64_ge(),
            (Less, I64) => out.i64_lt_s(),
            (Less, _) => out.i32_lt_s(),
            (LessOrEqual, I64) => out.i64_le_s(),
            (LessOrEqual, _) => out.i32_le_s(),
            (Below, I64) => out.i64_lt_u(),
            (Below, _) => out.i32_lt_u(),
            (BelowOrEqual, I64) => out.i64_le_u(),
            (BelowOrEqual, _) => out.i32_le_u(),
            (Above, I64) => out.i64_gt_u(),
            (Above, _) => out.i32_gt_u(),
            (AboveOrEqual, I64) => out.i64_ge_u(),
            (AboveOrEqual, _) => out.i32_ge_u(),
        };
    }
}
