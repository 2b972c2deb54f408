//! Arithmetic on int32s that exits when its result is none.

use seawall_code::ExitReason;

use super::Lowering;
use crate::graph::{Checked, NodeId};
use crate::low::{Binary, BlockId, Compare, Operation, Type, Unary, Value};
use crate::types::Numbers;

fn operation(op: Checked) -> Binary {
    match op {
        Checked::Add => Binary::Add,
        Checked::Subtract => Binary::Subtract,
        Checked::Multiply => Binary::Multiply,
        Checked::Divide => Binary::Divide,
        Checked::Remainder => Binary::Remainder,
    }
}

impl Lowering<'_> {
    pub fn in_range(&mut self, node: NodeId, op: Checked) -> Value {
        let [lhs, rhs] = self.inputs(node);
        self.binary(operation(op), lhs, rhs)
    }

    pub fn checked(&mut self, node: NodeId, op: Checked) -> Value {
        let [lhs, rhs] = self.inputs(node);
        let [left, right] = [0, 1].map(|index| self.graph.numbers(self.graph.input(node, index)));
        let exit = self.exit(node, ExitReason::Inexact);
        match op {
            Checked::Add | Checked::Subtract => {
                self.without_overflow(operation(op), lhs, rhs, exit)
            }
            Checked::Multiply => {
                let product =
                    if left.product(right).ignoring_sign_of_zero().is_within(Numbers::INT32) {
                        self.binary(Binary::Multiply, lhs, rhs)
                    } else {
                        self.without_overflow(Binary::Multiply, lhs, rhs, exit)
                    };
                if left.has_integer(0) && right.min < 0 || right.has_integer(0) && left.min < 0 {
                    let signs = self.binary(Binary::Or, lhs, rhs);
                    self.leave_if_minus_zero(product, signs, exit);
                }
                product
            }
            Checked::Divide => {
                let [lhs, rhs] =
                    [lhs, rhs].map(|int| self.unary(Type::F64, Unary::SignedToFloat, int));
                let quotient = self.binary(Binary::Divide, lhs, rhs);
                self.exact_int32(node, quotient)
            }
            Checked::Remainder => {
                if right.min <= 0 || right.is_empty() {
                    let is_unusual = self.compare_with(Compare::LessOrEqual, rhs, 0u32);
                    self.leave_if(is_unusual, exit);
                }
                let remainder = self.binary(Binary::Remainder, lhs, rhs);
                if left.min < 0 {
                    self.leave_if_minus_zero(remainder, lhs, exit);
                }
                remainder
            }
        }
    }

    pub fn without_overflow(
        &mut self,
        op: Binary,
        lhs: Value,
        rhs: Value,
        overflow: BlockId,
    ) -> Value {
        let result = self.emit(Type::I32, Operation::Overflowing(op, lhs, rhs));
        let overflowed = self.emit(Type::Flag, Operation::Overflowed(result));
        self.leave_if(overflowed, overflow);
        result
    }

    /// A zero result is really -0 if `sign` is negative.
    pub fn leave_if_minus_zero(&mut self, result: Value, sign: Value, target: BlockId) {
        let is_negative = self.compare_with(Compare::Less, sign, 0u32);
        self.detour(is_negative, |this, _| this.leave_unless(result, target));
    }

    pub fn exact_int32(&mut self, node: NodeId, float: Value) -> Value {
        let int = self.unary(Type::I32, Unary::FloatToSigned, float);
        let again = self.unary(Type::F64, Unary::SignedToFloat, int);
        // Comparing bits tells -0 from 0.
        let [before, after] = [float, again].map(|it| self.word(it));
        let (differs, exit) =
            (self.compare(Compare::NotEqual, before, after), self.exit(node, ExitReason::Inexact));
        self.leave_if(differs, exit);
        int
    }
}
