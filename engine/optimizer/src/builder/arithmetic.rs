//! Arithmetic and bitwise operators.

use seawall_bytecode::{Def, Operator, Use};
use seawall_layout::{Kinds, MathFunction, Tag, Value};

use super::Builder;
use super::values::Operand;
use crate::graph::{Checked, FloatOp, IntOp, NodeId, Op};
use crate::types::{KindSet, Numbers};

impl Builder<'_> {
    pub fn binary(&mut self, operator: Operator, dst: Def, lhs: Use, rhs: Use) {
        let seen = self.operands();
        let (lhs, rhs) =
            (self.operand(self.get(lhs), seen.lhs), self.operand(self.get(rhs), seen.rhs));
        let result = self.arithmetic(operator, lhs, rhs);
        let result =
            result.unwrap_or_else(|| self.append(Op::Operate(operator), &[lhs.value, rhs.value]));
        self.set(dst, result);
    }

    pub fn unary(&mut self, operator: Operator, dst: Def, src: Use) {
        let src = self.operand(self.get(src), self.operands().lhs);
        let mut with = |operator, constant| {
            let value = self.graph.constant(Value::int32(constant));
            self.arithmetic(operator, src, self.operand(value, Kinds::NONE))
        };
        let result = match operator {
            _ if !src.kinds.is_within(KindSet::NUMBER_OR_ODDBALL) => None,
            Operator::Increment => with(Operator::Add, 1),
            Operator::Decrement => with(Operator::Subtract, 1),
            Operator::BitNot => with(Operator::BitXor, -1),
            Operator::Negate if src.kinds.contains(KindSet::INT32) => with(Operator::Multiply, -1),
            Operator::Negate => {
                let float = self.float(src);
                let negated = self.graph.pure(Op::Negate, &[float]);
                Some(self.box_float(negated))
            }
            _ => Some(self.as_number(src)),
        };
        let result = result.unwrap_or_else(|| self.append(Op::Operate(operator), &[src.value; 2]));
        self.set(dst, result);
    }

    fn as_number(&mut self, src: Operand) -> NodeId {
        if src.kinds.is_within(KindSet::NUMBER) {
            self.guard_kinds(src.value, src.kinds);
            src.value
        } else if src.kinds.is_within(KindSet::INT32 | KindSet::BOOLEAN | KindSet::NULL) {
            let int = self.truncated(src);
            self.box_int32(int)
        } else {
            let float = self.float(src);
            self.box_float(float)
        }
    }

    /// `None` if the operator is better left to the runtime.
    fn arithmetic(&mut self, operator: Operator, lhs: Operand, rhs: Operand) -> Option<NodeId> {
        use Operator::*;
        let kinds = lhs.kinds | rhs.kinds;
        if operator == Add && kinds.contains(KindSet::STRING) {
            return self.add_to_string(lhs, rhs);
        }
        if !kinds.is_within(KindSet::NUMBER_OR_ODDBALL) {
            return None;
        }
        let (float, checked) = match operator {
            Add => (Op::Float(FloatOp::Add), Checked::Add),
            Subtract => (Op::Float(FloatOp::Subtract), Checked::Subtract),
            Multiply => (Op::Float(FloatOp::Multiply), Checked::Multiply),
            Divide => (Op::Float(FloatOp::Divide), Checked::Divide),
            Remainder => (Op::Math(MathFunction::Remainder), Checked::Remainder),
            Exponentiate if self.graph.op(rhs.value) == Op::Constant(Value::int32(2)) => {
                return self.arithmetic(Multiply, lhs, lhs);
            }
            Exponentiate => return None,
            _ => return self.bitwise(operator, lhs, rhs),
        };
        let is_truncated = self.may_wrap(checked, lhs, rhs) && self.only_low_bits_are_used();
        if kinds == KindSet::INT32 && !is_truncated && self.stays_int32(checked, lhs, rhs) {
            let ints = [lhs, rhs].map(|it| self.checked_payload(it.value, Tag::Int32));
            let result = self.append(Op::Checked(checked), &ints);
            return Some(self.box_int32(result));
        }
        // With no feedback, a result that may well be an int32 must not become a double.
        let has_double = lhs.kinds == KindSet::DOUBLE || rhs.kinds == KindSet::DOUBLE;
        if self.feedback().is_none() && !has_double && !is_truncated {
            return None;
        }
        let floats = [lhs, rhs].map(|it| self.float(it));
        let result = self.graph.pure(float, &floats);
        Some(self.box_float(result))
    }

    /// Whether the operation would need a check, and is exact enough as doubles to have the same low bits.
    fn may_wrap(&self, op: Checked, lhs: Operand, rhs: Operand) -> bool {
        let numbers = |it: Operand| {
            let numbers = self.graph.numbers(it.value);
            if it.kinds == KindSet::INT32 { numbers.intersection(Numbers::INT32) } else { numbers }
        };
        let results = || op.results(numbers(lhs), numbers(rhs));
        match op {
            Checked::Divide | Checked::Remainder => false,
            Checked::Multiply if results().others => false,
            _ => lhs.kinds | rhs.kinds != KindSet::INT32 || !results().is_within(Numbers::INT32),
        }
    }

    fn stays_int32(&self, op: Checked, lhs: Operand, rhs: Operand) -> bool {
        let numbers = |it: Operand| self.graph.numbers(it.value).intersection(Numbers::INT32);
        let is_expected = self.feedback().is_some() && !self.operands().inexact;
        match op {
            // These also exit for a negative divisor, which feedback does not record.
            Checked::Divide | Checked::Remainder => is_expected && self.may_guess(),
            _ => is_expected || op.results(numbers(lhs), numbers(rhs)).is_within(Numbers::INT32),
        }
    }

    fn bitwise(&mut self, operator: Operator, lhs: Operand, rhs: Operand) -> Option<NodeId> {
        let op = match operator {
            Operator::BitAnd => IntOp::And,
            Operator::BitOr => IntOp::Or,
            Operator::BitXor => IntOp::Xor,
            Operator::ShiftLeft => IntOp::ShiftLeft,
            Operator::ShiftRight => IntOp::ShiftRight,
            _ => IntOp::ShiftRightUnsigned,
        };
        let ints = [lhs, rhs].map(|it| self.truncated(it));
        let bits = self.graph.pure(Op::Int(op), &ints);
        if op != IntOp::ShiftRightUnsigned || self.graph.numbers(bits).min >= 0 {
            return Some(self.box_int32(bits));
        }
        if self.only_low_bits_are_used() {
            return Some(self.box_uint32(bits, false));
        }
        self.feedback()?;
        Some(self.box_uint32(bits, !self.operands().inexact))
    }
}
