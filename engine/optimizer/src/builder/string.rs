//! Adding, cutting and searching strings, and converting primitives to them.

use seawall_bytecode::Def;
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, Link};
use seawall_layout::{KnownFunction, Tag, Value, string};

use super::Builder;
use super::call::Invocation;
use super::values::Operand;
use crate::graph::{Field, IntOp, NodeId, Op, Repr};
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

    /// Returns `false`, having built nothing, if the builtin is none of these or has to be called.
    pub fn call_string_method(
        &mut self,
        dst: Def,
        builtin: KnownFunction,
        call: &Invocation,
    ) -> bool {
        use KnownFunction::*;
        let (needle, positions) = match (builtin, &call.arguments[..]) {
            (StringSlice | StringSubstring, positions @ ([] | [_] | [_, _])) => (None, positions),
            (
                StringEndsWith | StringIncludes | StringIndexOf | StringStartsWith,
                [needle, rest @ ..],
            ) if rest.len() <= 1 => (Some(*needle), rest),
            _ => return false,
        };
        let may_be = |value: &NodeId, kinds| self.kinds(*value).intersects(kinds);
        if !positions.iter().all(|it| may_be(it, KindSet::NUMBER))
            || !needle.iter().chain([&call.this]).all(|it| may_be(it, KindSet::STRING))
        {
            return false;
        }
        let text = self.checked_payload(call.this, Tag::String);
        let (zero, length) = (self.graph.int32(0), self.peek(text, Field::LENGTH));
        let [first, second] = [0, 1].map(|index| {
            positions.get(index).map(|&it| self.position(it, length, builtin == StringSlice))
        });
        let Some(needle) = needle.map(|it| self.checked_payload(it, Tag::String)) else {
            let ends = [first.unwrap_or(zero), second.unwrap_or(length)];
            let [lower, end] =
                [IntOp::Min, IntOp::Max].map(|op| self.graph.pure(Op::Int(op), &ends));
            let start = if builtin == StringSlice { ends[0] } else { lower };
            self.delegate(dst, RuntimeCall::Substring, KindSet::STRING, &[text, start, end]);
            return true;
        };
        if matches!(builtin, StringIncludes | StringIndexOf) {
            let inputs = [text, needle, first.unwrap_or(zero)];
            let mut result =
                self.append(Op::Runtime(RuntimeCall::FindString, KindSet::INT32), &inputs);
            if builtin == StringIncludes {
                let index = self.graph.unboxed(Tag::Int32, result);
                let is_absent = self.equals(index, -1);
                let is_found = self.graph.not(is_absent);
                result = self.graph.boxed(Tag::Boolean, is_found);
            }
            self.set(dst, result);
            return true;
        }
        let end = if builtin == StringEndsWith { first.unwrap_or(length) } else { length };
        let lengths = [end, self.peek(needle, Field::LENGTH)];
        let last_start = self.graph.pure(Op::Int(IntOp::Subtract), &lengths);
        let (least, start) = match builtin {
            StringEndsWith => (zero, last_start),
            _ => (first.unwrap_or(zero), first.unwrap_or(zero)),
        };
        let is_too_long = self.graph.pure(Op::Less, &[last_start, least]);
        self.when(is_too_long, |builder| {
            builder.finish_constant(dst, Value::FALSE);
        });
        self.delegate(dst, RuntimeCall::IsStringAt, KindSet::BOOLEAN, &[text, needle, start]);
        true
    }

    pub fn search_pattern(
        &mut self,
        dst: Def,
        method: RuntimeCall,
        call: &Invocation,
        text: NodeId,
    ) {
        let (regexp, text) =
            (self.checked_payload(call.this, Tag::Object), self.checked_payload(text, Tag::String));
        let kinds = if method == RuntimeCall::TestPattern {
            KindSet::BOOLEAN
        } else {
            KindSet::OBJECT | KindSet::NULL
        };
        let realm = self.fixed_link(Link::Realm, Tag::Cell);
        let result =
            self.append(Op::Runtime(method, kinds | KindSet::HOLE), &[regexp, text, realm]);
        let is_answer = self.is(result, kinds);
        self.rarely_unless(is_answer, |builder| builder.call_unknown(call));
        self.set(dst, result);
    }

    /// Finishes a call of `replace` that finds nothing. Goes on where the builtin has to be called.
    pub fn keep_if_unmatched(
        &mut self,
        dst: Def,
        text: NodeId,
        pattern: NodeId,
        replacement: NodeId,
    ) {
        // Converting any other replacement could run script.
        let (is_text, is_closure) =
            (self.is(replacement, KindSet::STRING), self.is_closure(replacement));
        let mut is_plain = self.either(is_text, is_closure);
        for (value, kinds) in [(text, KindSet::STRING), (pattern, KindSet::OBJECT)] {
            let has_kinds = self.is(value, kinds);
            is_plain = self.both(has_kinds, is_plain);
        }
        let unusual = self.fork(is_plain);
        let inputs = [
            self.graph.unboxed(Tag::Object, pattern),
            self.graph.unboxed(Tag::String, text),
            self.fixed_link(Link::Realm, Tag::Cell),
        ];
        let answer = self.append(Op::Runtime(RuntimeCall::LacksPattern, KindSet::BOOLEAN), &inputs);
        let is_unmatched = self.graph.unboxed(Tag::Boolean, answer);
        self.when(is_unmatched, |builder| builder.finish(dst, text));
        let matched = self.path.take();
        self.join([unusual, matched].map(|path| (path, text)).into());
        self.path.has_acted = true;
    }

    /// An int32 argument, brought within `0..=length`.
    fn position(&mut self, argument: NodeId, length: NodeId, counts_from_end: bool) -> NodeId {
        let mut index = self.checked_int32(argument);
        if counts_from_end {
            index = self.counting_back_if_negative(index, length);
        }
        let natural = self.int_with(IntOp::Max, index, 0);
        self.graph.pure(Op::Int(IntOp::Min), &[natural, length])
    }

    pub fn counting_back_if_negative(&mut self, index: NodeId, length: NodeId) -> NodeId {
        if self.graph.numbers(index).min >= 0 {
            return index;
        }
        let zero = self.graph.int32(0);
        let is_negative = self.graph.pure(Op::Less, &[index, zero]);
        let from_end = self.graph.pure(Op::Int(IntOp::Add), &[length, index]);
        self.graph.pure(Op::Select(Repr::Int32), &[is_negative, from_end, index])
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
