//! Adding strings, and converting primitives to them.

use seawall_bytecode::Def;
use seawall_code::ExitReason;
use seawall_code::abi::RuntimeCall;
use seawall_layout::{Tag, string};

use super::Builder;
use super::values::Operand;
use crate::graph::{Field, IntOp, NodeId, Op};
use crate::types::KindSet;

/// What becomes a string with no script run, no exception and no fuel.
const PRINTABLE: KindSet = KindSet::NUMBER_OR_ODDBALL.union(KindSet::STRING);

impl Builder<'_> {
    /// `+`, if one side is a string and the other is simply converted to one.
    pub fn add_to_string(&mut self, lhs: Operand, rhs: Operand) -> Option<NodeId> {
        let has_string = lhs.kinds == KindSet::STRING || rhs.kinds == KindSet::STRING;
        if !has_string || !(lhs.kinds | rhs.kinds).is_within(PRINTABLE) {
            return None;
        }
        let [left, right] = [lhs, rhs].map(|it| self.printed(it));
        if !self.may_guess() {
            return Some(
                self.append(Op::Runtime(RuntimeCall::AddStrings, KindSet::STRING), &[left, right]),
            );
        }
        // The interpreter throws for a string that is too long, so that sums can be joined into one.
        let lengths = [left, right].map(|it| self.peek(it, Field::LENGTH));
        let length = self.graph.pure(Op::Int(IntOp::Add), &lengths);
        let limit = self.graph.int32(string::MAX_LENGTH as i32 + 1);
        let fits = self.graph.pure(Op::Below, &[length, limit]);
        self.guard(fits, ExitReason::OutOfBounds);
        let sum = self.append(Op::Concatenate, &[length, left, right]);
        Some(self.graph.boxed(Tag::String, sum))
    }

    /// A template's conversion of a substitution.
    pub fn convert_to_string(&mut self, dst: Def, src: Operand) {
        if src.kinds.is_within(PRINTABLE) {
            let string = self.printed(src);
            let string = self.graph.boxed(Tag::String, string);
            return self.set(dst, string);
        }
        let is_string = self.is(src.value, KindSet::STRING);
        self.when(is_string, |builder| builder.finish(dst, src.value));
        self.delegate(dst, RuntimeCall::ToString, KindSet::STRING, &[src.value]);
    }

    /// The unboxed string of a [`PRINTABLE`] operand.
    fn printed(&mut self, operand: Operand) -> NodeId {
        if operand.kinds == KindSet::STRING {
            return self.checked_payload(operand.value, Tag::String);
        }
        self.guard_kinds(operand.value, PRINTABLE);
        let op = Op::Runtime(RuntimeCall::PrimitiveToString, KindSet::STRING);
        let string = self.append(op, &[operand.value]);
        self.graph.unboxed(Tag::String, string)
    }
}
