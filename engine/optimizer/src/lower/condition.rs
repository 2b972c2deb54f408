//! Conditions, as comparisons and branches.

use seawall_layout::{Tag, Value as JsValue, cell};
use smallvec::SmallVec;

use super::Lowering;
use super::emit::at;
use crate::graph::{NodeId, Op};
use crate::low::{Binary, BlockId, Compare, Type, Unary, Value};
use crate::types::KindSet;

/// One comparison that some of a value's kinds pass.
#[derive(Clone, Copy)]
enum KindTest {
    Bits(JsValue),
    /// The high half is in this inclusive range.
    High(u32, u32),
}

/// Tests of which one passes just if a value of the `possible` kinds has a `wanted` one.
fn kind_tests(possible: KindSet, wanted: KindSet) -> SmallVec<[KindTest; 2]> {
    let (wanted, unwanted) = (possible & wanted, possible - wanted);
    let tags = KindSet::TAGS.map(|tag| (KindSet::of_tag(tag), tag as u32, tag as u32));
    let classes = [&[(KindSet::DOUBLE, 0, Tag::Int32 as u32 - 1)], &tags[..]].concat();
    let mut tests = SmallVec::new();
    for run in classes.split(|(kinds, ..)| kinds.intersects(unwanted)) {
        let mut needed = run.iter().filter(|(kinds, ..)| kinds.intersects(wanted));
        let Some(first) = needed.next() else { continue };
        let (mut low, mut high) = (first.1, needed.next_back().unwrap_or(first).2);
        // A range that reaches either end needs no subtraction.
        if low != high {
            low = if run[0].1 == 0 { 0 } else { low };
            high = if run[run.len() - 1].2 == u32::MAX { u32::MAX } else { high };
        }
        tests.push(KindTest::High(low, high));
    }
    if wanted.intersects(KindSet::NULLISH) && unwanted.intersects(KindSet::NULLISH) {
        tests.push(KindTest::Bits(if wanted.contains(KindSet::NULL) {
            JsValue::NULL
        } else {
            JsValue::UNDEFINED
        }));
    }
    tests
}

impl Lowering<'_> {
    fn kind_flag(&mut self, word: Value, test: KindTest) -> Value {
        let (low, high) = match test {
            KindTest::Bits(value) => return self.compare_with(Compare::Equal, word, value.bits()),
            KindTest::High(low, high) => (low, high),
        };
        let tag = self.high_half(word);
        match (low, high) {
            _ if low == high => self.compare_with(Compare::Equal, tag, low),
            (0, _) => self.compare_with(Compare::BelowOrEqual, tag, high),
            (_, u32::MAX) => self.compare_with(Compare::AboveOrEqual, tag, low),
            _ => {
                let distance = self.binary_with(Binary::Subtract, tag, low.into());
                self.compare_with(Compare::BelowOrEqual, distance, high - low)
            }
        }
    }

    /// A flag for each way in which a word that may be anything can have one of these kinds.
    pub fn kind_flags(&mut self, word: Value, wanted: KindSet) -> Vec<Value> {
        kind_tests(KindSet::all(), wanted)
            .into_iter()
            .map(|test| self.kind_flag(word, test))
            .collect()
    }

    /// Branches on whether a tagged node, which has one of the `possible` kinds, has a `wanted` one.
    pub fn test_kinds(
        &mut self,
        node: NodeId,
        possible: KindSet,
        wanted: KindSet,
        if_so: BlockId,
        if_not: BlockId,
    ) {
        let possible = possible & self.graph.kinds(node);
        let (direct, inverse) = (kind_tests(possible, wanted), kind_tests(possible, !wanted));
        let (tests, hit, miss) = if inverse.len() < direct.len() {
            (inverse, if_not, if_so)
        } else {
            (direct, if_so, if_not)
        };
        let Some((&first, rest)) = tests.split_first() else { return self.jump(miss, &[]) };
        let word = self.value(node);
        // Objects come last among the tags, and are the likeliest.
        for &test in rest.iter().rev() {
            let passes = self.kind_flag(word, test);
            self.leave_if(passes, hit);
        }
        let passes = self.kind_flag(word, first);
        self.branch(passes, hit, miss);
    }

    /// Goes on where a tagged node has one of these kinds.
    pub fn require(&mut self, node: NodeId, wanted: KindSet, otherwise: BlockId) {
        if !self.graph.kinds(node).is_within(wanted) {
            let rest = self.block();
            self.test_kinds(node, KindSet::all(), wanted, rest, otherwise);
            self.start(rest);
        }
    }

    /// Runs `then`, which ends itself, where the node has a `wanted` kind, and goes on elsewhere.
    pub fn when_kinds(
        &mut self,
        node: NodeId,
        possible: KindSet,
        wanted: KindSet,
        then: impl FnOnce(&mut Self),
    ) {
        if (possible & self.graph.kinds(node)).intersects(wanted) {
            let (if_so, rest) = (self.block(), self.block());
            self.test_kinds(node, possible, wanted, if_so, rest);
            self.start(if_so);
            then(self);
            self.start(rest);
        }
    }

    /// The condition as a flag, if one comparison gives it.
    fn flag(&mut self, node: NodeId) -> Option<Value> {
        let comparison = match self.graph.op(node) {
            Op::Same | Op::FloatEqual => Compare::Equal,
            Op::Less | Op::FloatLess => Compare::Less,
            Op::FloatLessOrEqual => Compare::LessOrEqual,
            Op::Below => Compare::Below,
            Op::Failed => {
                let result = self.input(node, 0);
                return Some(self.failed(result));
            }
            // The slot is as it was when the graph loaded it, and loading it again saves a register.
            Op::Matches(link) => {
                let subject = self.input(node, 0);
                let linked = self.load(self.type_of(subject), self.link_address(link));
                return Some(self.compare(Compare::Equal, subject, linked));
            }
            Op::Is(wanted) => {
                let [test] = kind_tests(self.graph.kinds(self.graph.input(node, 0)), wanted)[..]
                else {
                    return None;
                };
                let word = self.input(node, 0);
                return Some(self.kind_flag(word, test));
            }
            _ => return None,
        };
        let [lhs, rhs] = self.inputs(node);
        Some(self.compare(comparison, lhs, rhs))
    }

    /// Ends the block with a branch on a condition.
    pub fn test(&mut self, node: NodeId, if_true: BlockId, if_false: BlockId) {
        let input = |index| self.graph.input(node, index);
        match self.graph.op(node) {
            _ if self.values[node].is_some() => {}
            Op::Not => return self.test(input(0), if_false, if_true),
            Op::Is(wanted) => {
                return self.test_kinds(input(0), KindSet::all(), wanted, if_true, if_false);
            }
            Op::Truthy(kinds) => return self.test_truthy(input(0), kinds, if_true, if_false),
            op @ (Op::And | Op::Or) => {
                let (first, second, undecided) = (input(0), input(1), self.block());
                let (on_true, on_false) =
                    if op == Op::And { (undecided, if_false) } else { (if_true, undecided) };
                self.test(first, on_true, on_false);
                self.start(undecided);
                return self.test(second, if_true, if_false);
            }
            _ => {
                if let Some(flag) = self.flag(node) {
                    return self.branch(flag, if_true, if_false);
                }
            }
        }
        let value = self.value(node);
        self.branch(value, if_true, if_false);
    }

    fn test_truthy(&mut self, node: NodeId, kinds: KindSet, if_true: BlockId, if_false: BlockId) {
        const BY_PAYLOAD: KindSet = KindSet::BOOLEAN.union(KindSet::INT32);
        const ALWAYS: KindSet = KindSet::OBJECT.union(KindSet::SYMBOL);
        const BY_LENGTH: KindSet = KindSet::STRING.union(KindSet::BIGINT);
        let kinds = kinds & KindSet::SCRIPT;
        self.when_kinds(node, kinds, BY_PAYLOAD, |this| {
            let payload = this.payload(node, Tag::Int32);
            this.branch(payload, if_true, if_false);
        });
        self.when_kinds(node, kinds - BY_PAYLOAD, ALWAYS, |this| this.jump(if_true, &[]));
        self.when_kinds(node, kinds - BY_PAYLOAD - ALWAYS, BY_LENGTH, |this| {
            let cell = this.payload(node, Tag::String);
            let length = this.load(Type::I32, at(cell, cell::LENGTH));
            this.branch(length, if_true, if_false);
        });
        if !kinds.contains(KindSet::DOUBLE) {
            return self.jump(if_false, &[]);
        }
        // As doubles, `null` and `undefined` are NaNs.
        let word = self.value(node);
        let float = self.as_double(word);
        let (zero, magnitude) =
            (self.constant(Type::F64, 0), self.unary(Type::F64, Unary::Absolute, float));
        let is_nonzero = self.compare(Compare::Less, zero, magnitude);
        self.branch(is_nonzero, if_true, if_false);
    }

    /// The condition as 0 or 1.
    pub fn condition_value(&mut self, node: NodeId) -> Value {
        if let Some(flag) = self.flag(node) {
            return self.resize(Type::I32, flag);
        }
        if self.graph.op(node) == Op::Not {
            let opposite = self.input(node, 0);
            return self.binary_with(Binary::Xor, opposite, 1);
        }
        self.as_boolean(|this, if_true, if_false| this.test(node, if_true, if_false))
    }

    /// 1 or 0, as `decide` goes to the first or the second block that it is given.
    pub fn as_boolean(&mut self, decide: impl FnOnce(&mut Self, BlockId, BlockId)) -> Value {
        let (if_true, if_false, (done, result)) =
            (self.block(), self.block(), self.join(Type::I32));
        decide(self, if_true, if_false);
        for (block, value) in [(if_true, 1), (if_false, 0)] {
            self.start(block);
            let value = self.int32(value);
            self.jump(done, &[value]);
        }
        self.start(done);
        result
    }
}
