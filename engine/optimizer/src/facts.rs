//! What holds at one point on the chain: which tests have passed, and what memory contains.
//!
//! The builder and [`crate::passes::reduce`] both show each fixed node to [`Facts::visit`], which
//! removes repeated loads and checks. "Has this shape" is such a fact, not part of a type.

use seawall_layout::Tag;

use crate::graph::{Checked, ElementKinds, Field, Graph, Layout, NodeId, Op, Place, Places, Repr};
use crate::rules;
use crate::types::KindSet;

/// Each list forgets its older half at this length, which keeps the cost of a node constant.
const MAX_FACTS: usize = 160;
/// How many words of a new cell are remembered.
const MAX_INITIAL_WORDS: usize = 10;
const MAX_ITEM_INDEX: i32 = 1 << 16;

/// What becomes of a fixed node.
pub(crate) enum Verdict {
    Keep,
    /// It is needless, and this node has its value.
    Replace(NodeId),
    /// It is a guard that cannot pass.
    AlwaysExits,
}

/// What a remembered value answers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    /// The content of the field at this offset.
    Field(u32),
    /// The result of this operation, given its second input.
    Result(Op, Option<NodeId>),
    /// The allocation itself. What is remembered before it is about other cells.
    Birth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Memo {
    subject: Option<NodeId>,
    question: Question,
    answer: NodeId,
    reads: Places,
}

#[derive(Clone, Default)]
pub(crate) struct Facts {
    truths: Vec<(NodeId, bool)>,
    kinds: Vec<(NodeId, KindSet)>,
    /// Oldest first.
    memos: Vec<Memo>,
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= MAX_FACTS {
        list.drain(..MAX_FACTS / 2);
    }
    list.push(item);
}

impl Facts {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.truths[..]) + size_of_val(&self.kinds[..]) + size_of_val(&self.memos[..])
    }

    pub fn kinds(&self, graph: &Graph, value: NodeId) -> KindSet {
        let tested = self.kinds.iter().rev().find(|(subject, _)| *subject == value);
        graph.kinds(value) & tested.map_or(KindSet::all(), |&(_, kinds)| kinds)
    }

    pub fn field(&self, cell: NodeId, field: Field) -> Option<NodeId> {
        self.recall(Some(cell), Question::Field(field.offset))
    }

    fn recall(&self, subject: Option<NodeId>, question: Question) -> Option<NodeId> {
        let mut memos = self.memos.iter().rev();
        memos.find(|memo| memo.subject == subject && memo.question == question).map(|it| it.answer)
    }

    fn truth(&self, condition: NodeId) -> Option<bool> {
        self.truths.iter().rev().find(|(known, _)| *known == condition).map(|&(_, value)| value)
    }

    /// Whether a test has shown `lhs < rhs`; `None` stands for any int32.
    fn is_less(&self, graph: &Graph, lhs: Option<NodeId>, rhs: Option<NodeId>) -> bool {
        self.truths.iter().any(|&(condition, value)| {
            let is = |wanted: Option<NodeId>, index| {
                wanted.is_none_or(|node| graph.input(condition, index) == node)
            };
            value && graph.op(condition) == Op::Less && is(lhs, 0) && is(rhs, 1)
        })
    }

    pub fn decide(&self, graph: &Graph, condition: NodeId) -> Option<bool> {
        let input = |index| graph.input(condition, index);
        match graph.op(condition) {
            Op::Bool(value) => Some(value),
            Op::Not => self.decide(graph, input(0)).map(|value| !value),
            Op::Is(wanted) => {
                let kinds = self.kinds(graph, input(0));
                if kinds.is_within(wanted) {
                    Some(true)
                } else {
                    (!kinds.intersects(wanted)).then_some(false)
                }
            }
            op @ (Op::And | Op::Or) => {
                let decisive = op == Op::Or;
                match (self.decide(graph, input(0)), self.decide(graph, input(1))) {
                    (Some(value), _) | (_, Some(value)) if value == decisive => Some(decisive),
                    (Some(_), Some(_)) => Some(!decisive),
                    _ => self.truth(condition),
                }
            }
            Op::Below
                if graph.numbers(input(0)).min >= 0
                    && self.is_less(graph, Some(input(0)), Some(input(1))) =>
            {
                Some(true)
            }
            _ => self.truth(condition),
        }
    }

    pub fn learn(&mut self, graph: &mut Graph, condition: NodeId, value: bool) {
        let inputs = graph[condition].inputs.clone();
        match (graph.op(condition), value) {
            (Op::Not, _) => return self.learn(graph, inputs[0], !value),
            (Op::And, true) | (Op::Or, false) => {
                return inputs.iter().for_each(|&part| self.learn(graph, part, value));
            }
            (Op::Is(kinds), _) => {
                return self.narrow(graph, inputs[0], if value { kinds } else { !kinds });
            }
            (Op::Truthy(_), true) => self.narrow(graph, inputs[0], !KindSet::NULLISH),
            (Op::Matches(_), true) if graph.op(inputs[0]) == Op::Load(Field::SHAPE) => {
                let shape = graph.unboxed(Tag::Cell, inputs[1]);
                for memo in self.memos.iter_mut().filter(|memo| memo.answer == inputs[0]) {
                    memo.answer = shape;
                }
            }
            _ => {}
        }
        push_bounded(&mut self.truths, (condition, value));
    }

    fn narrow(&mut self, graph: &Graph, value: NodeId, kinds: KindSet) {
        let narrowed = self.kinds(graph, value) & kinds;
        self.kinds.retain(|(subject, _)| *subject != value);
        push_bounded(&mut self.kinds, (value, narrowed));
    }

    /// Keeps what also holds in `other`.
    pub fn meet(&mut self, graph: &Graph, other: &Self) {
        self.truths.retain(|truth| other.truths.contains(truth));
        self.kinds.retain_mut(|(value, kinds)| {
            *kinds |= other.kinds(graph, *value);
            *kinds != graph.kinds(*value)
        });
        // Births divide the memos into older and newer, so both sides must agree on the order.
        let mut rest = &other.memos[..];
        self.memos.retain(|memo| {
            let position = rest.iter().position(|theirs| theirs == memo);
            position.inspect(|position| rest = &rest[position + 1..]).is_some()
        });
    }

    pub fn forget(&mut self, written: Places) {
        self.memos.retain(|memo| !memo.reads.intersects(written));
    }

    fn remember(
        &mut self,
        subject: Option<NodeId>,
        question: Question,
        answer: NodeId,
        reads: Places,
    ) {
        push_bounded(&mut self.memos, Memo { subject, question, answer, reads });
    }

    /// Accounts for a fixed node that is next on the chain. It may change the node to a cheaper one.
    pub fn visit(&mut self, graph: &mut Graph, node: NodeId) -> Verdict {
        if let Some(unchecked) = rules::remove_check(graph, node) {
            return Verdict::Replace(unchecked);
        }
        self.specialize(graph, node);
        let (op, inputs) = (graph.op(node), graph[node].inputs.clone());
        match op {
            Op::Guard(_) => match self.decide(graph, inputs[0]) {
                Some(true) => return Verdict::Replace(node),
                Some(false) => return Verdict::AlwaysExits,
                None => self.learn(graph, inputs[0], true),
            },
            Op::GuardElements(kinds) if self.has_elements(inputs[0], kinds) => {
                return Verdict::Replace(node);
            }
            Op::Admit if self.has_elements(inputs[0], ElementKinds::ANY) => {
                return Verdict::Replace(inputs[1]);
            }
            Op::Store(field) => self.store(inputs[0], field, inputs[1]),
            Op::Allocate(layout) => self.allocate(graph, node, layout),
            _ => return self.compute(graph, node),
        }
        Verdict::Keep
    }

    fn specialize(&self, graph: &mut Graph, node: NodeId) {
        let inputs = graph[node].inputs.clone();
        let constant = inputs.get(1).and_then(|&second| graph.as_int32(second));
        let item = |index: i32, kinds| Field::item(index as u32, Place::Item, kinds);
        let cheaper = match (graph.op(node), constant) {
            (Op::LoadItem(kinds), Some(index @ 0..MAX_ITEM_INDEX)) => Op::Load(item(index, kinds)),
            (Op::StoreItem, Some(index @ 0..MAX_ITEM_INDEX)) => {
                Op::Store(item(index, KindSet::all()))
            }
            (Op::Store(field), _) if field.repr == Repr::Tagged => {
                // A value that has been shown to be no reference needs no write barrier.
                let kinds = field.kinds & self.kinds(graph, inputs[1]);
                graph[node].op = Op::Store(Field { kinds, ..field });
                return;
            }
            (Op::Checked(Checked::Add), Some(1)) if self.is_less(graph, Some(inputs[0]), None) => {
                Op::InRange(Checked::Add)
            }
            (Op::Checked(Checked::Subtract), Some(1))
                if self.is_less(graph, None, Some(inputs[0])) =>
            {
                Op::InRange(Checked::Subtract)
            }
            _ => return,
        };
        if !matches!(cheaper, Op::InRange(_)) {
            graph[node].inputs.remove(1);
        }
        graph[node].op = cheaper;
        graph[node].state = None;
    }

    fn has_elements(&self, object: NodeId, wanted: ElementKinds) -> bool {
        self.memos.iter().any(|memo| {
            memo.subject == Some(object)
                && matches!(memo.question, Question::Result(Op::GuardElements(kinds), _) if kinds.is_within(wanted))
        })
    }

    fn compute(&mut self, graph: &Graph, node: NodeId) -> Verdict {
        let (op, inputs) = (graph.op(node), &graph[node].inputs);
        let traits = op.traits();
        if traits.writes != Places::NONE {
            self.forget(traits.writes);
        }
        let (question, answer, reads) = match (op, traits.reads) {
            (Op::StoreItem, _) => (item_question(inputs[1]), inputs[2], traits.writes),
            (Op::LoadItem(_), Some(reads)) => (item_question(inputs[1]), node, reads),
            (Op::Load(field), Some(reads)) => (Question::Field(field.offset), node, reads),
            (_, Some(reads)) => (Question::Result(op, inputs.get(1).copied()), node, reads),
            (_, None) => return Verdict::Keep,
        };
        let subject = inputs.first().copied();
        if let Some(earlier) = self.recall(subject, question)
            && graph.repr(earlier) == traits.repr
        {
            return Verdict::Replace(earlier);
        }
        self.remember(subject, question, answer, reads);
        Verdict::Keep
    }

    fn store(&mut self, cell: NodeId, field: Field, value: NodeId) {
        let written = field.place.set();
        let is_birth = |memo: &Memo| memo.subject == Some(cell) && memo.question == Question::Birth;
        let mut may_alias = !self.memos.iter().any(is_birth);
        self.memos.retain(|memo| {
            may_alias |= is_birth(memo);
            let overlaps = match memo.question {
                Question::Field(offset) => offset == field.offset,
                Question::Result(..) | Question::Birth => true,
            };
            !(may_alias && overlaps && memo.reads.intersects(written))
        });
        self.remember(Some(cell), Question::Field(field.offset), value, written);
    }

    fn allocate(&mut self, graph: &Graph, cell: NodeId, layout: Layout) {
        let subject = Some(cell);
        self.remember(subject, Question::Birth, cell, Place::Assumption.set());
        if let Layout::Object(_, elements) = layout {
            let guard = Op::GuardElements(ElementKinds::only(elements));
            self.remember(subject, Question::Result(guard, None), cell, Place::ElementKind.set());
        }
        for (index, &input) in graph[cell].inputs.iter().enumerate().take(MAX_INITIAL_WORDS) {
            let offset = layout.offset_of_input(index);
            let reads = match graph.repr(input) {
                Repr::Ref if offset == Field::SHAPE.offset => Place::Shape.set(),
                Repr::Ref => Place::Elements.set(),
                _ => Places::WORDS,
            };
            self.remember(subject, Question::Field(offset), input, reads);
        }
    }
}

fn item_question(index: NodeId) -> Question {
    Question::Result(Op::StoreItem, Some(index))
}
