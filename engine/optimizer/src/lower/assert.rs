//! `--stress types`: checks at run time that each value is in the type that was inferred for it.
//!
//! A floating node may be computed before the guard that makes it meaningful, so it is checked where
//! a fixed node uses it.

use seawall_code::abi::RuntimeCall;
use seawall_layout::{Tag, Value as JsValue};

use super::Lowering;
use crate::graph::{self, NodeId, Op, Repr};
use crate::low::{Binary, Compare, Type, Unary, Value};
use crate::types::{self, KindSet, Numbers};

impl Lowering<'_> {
    pub fn assert_phis(&mut self, block: graph::BlockId) {
        self.asserted.clear();
        self.graph[block].phis.iter().for_each(|&phi| self.assert_result(phi));
    }

    pub fn assert_result(&mut self, node: NodeId) {
        if let Some(value) = self.values[node].filter(|_| self.request.stress_types) {
            self.assert_type(node, value);
        }
    }

    pub fn assert_inputs(&mut self, inputs: &[NodeId]) {
        if !self.request.stress_types {
            return;
        }
        let mut pending = inputs.to_vec();
        while let Some(node) = pending.pop() {
            let (op, inputs) = (self.graph.op(node), &self.graph[node].inputs);
            if !op.floats() || inputs.is_empty() || !self.asserted.insert(node) {
                continue;
            }
            // The later inputs of these may be meaningless, depending on the first.
            let is_conditional = matches!(op, Op::And | Op::Or | Op::Select(_));
            pending.extend(&inputs[..if is_conditional { 1 } else { inputs.len() }]);
            let is_box = matches!(op, Op::Box(_) | Op::BoxFloat);
            if !is_box && !matches!(self.graph.repr(node), Repr::Bool | Repr::Ref) {
                let value = self.value(node);
                self.assert_type(node, value);
            }
        }
    }

    fn assert_type(&mut self, node: NodeId, value: Value) {
        let (ty, repr) = (self.graph.ty(node), self.graph.repr(node));
        let is_right = match repr {
            Repr::Int32 if ty.numbers != Numbers::INT32 => {
                let float = self.unary(Type::F64, Unary::SignedToFloat, value);
                self.is_among_numbers(float, ty.numbers)
            }
            Repr::Float64 if ty.numbers != Numbers::ALL => self.is_among_numbers(value, ty.numbers),
            Repr::Tagged if ty != types::Type::of(KindSet::all()) => self.is_of_type(node, value),
            _ => return,
        };
        let wrong = self.cold_block();
        self.aside(wrong, |this| {
            let word = if repr == Repr::Int32 { this.tagged(Tag::Int32, value) } else { value };
            let name = this.int32(node.as_u32());
            this.runtime(RuntimeCall::FailTypeAssertion, &[word, name], true);
            let unwind = this.unwind();
            this.jump(unwind, &[]);
        });
        self.leave_unless(is_right, wrong);
    }

    fn is_of_type(&mut self, node: NodeId, word: Value) -> Value {
        let ty = self.graph.ty(node);
        let is_ranged = ty.numbers != types::Type::of(ty.kinds).numbers;
        let mut ways =
            self.kind_flags(word, if is_ranged { ty.kinds - KindSet::NUMBER } else { ty.kinds });
        if is_ranged {
            let int = self.resize(Type::I32, word);
            let floats = [self.unary(Type::F64, Unary::SignedToFloat, int), self.as_double(word)];
            for (kind, float) in [KindSet::INT32, KindSet::DOUBLE].into_iter().zip(floats) {
                for has_kind in self.kind_flags(word, ty.kinds & kind) {
                    let is_among = self.is_among_numbers(float, ty.numbers);
                    ways.push(self.binary(Binary::And, has_kind, is_among));
                }
            }
        }
        // Neither an empty link nor a failure is used as a value.
        if matches!(self.graph.op(node), Op::Link(..)) {
            ways.push(self.compare_with(Compare::Equal, word, 0u64));
        }
        ways.push(self.compare_with(Compare::Equal, word, JsValue::THROWN.bits()));
        self.combine(Binary::Or, ways)
    }

    fn is_among_numbers(&mut self, float: Value, numbers: Numbers) -> Value {
        let [min, max, safe] = [numbers.min, numbers.max, Numbers::ALL.max]
            .map(|bound| self.constant(Type::F64, (bound as f64).to_bits()));
        let (bits, whole) = (self.word(float), self.unary(Type::F64, Unary::Trunc, float));
        let minus_zero = (-0f64).to_bits();
        let in_range = vec![
            self.compare(Compare::LessOrEqual, min, float),
            self.compare(Compare::LessOrEqual, float, max),
            self.compare(Compare::Equal, whole, float),
            self.compare_with(Compare::NotEqual, bits, minus_zero),
        ];
        let mut ways = vec![self.combine(Binary::And, in_range)];
        if numbers.minus_zero {
            ways.push(self.compare_with(Compare::Equal, bits, minus_zero));
        }
        if numbers.others {
            let magnitude = self.unary(Type::F64, Unary::Absolute, float);
            ways.push(self.compare(Compare::NotEqual, whole, float));
            ways.push(self.compare(Compare::Less, safe, magnitude));
        }
        self.combine(Binary::Or, ways)
    }

    fn combine(&mut self, op: Binary, flags: Vec<Value>) -> Value {
        let combined = flags.into_iter().reduce(|all, flag| self.binary(op, all, flag));
        combined.expect("there is a flag")
    }
}
