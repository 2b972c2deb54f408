//! What the comparisons that dominate a point show of the numbers that they compared.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use seawall_layout::Tag;
use smallvec::SmallVec;

use crate::graph::{BlockId, Flow, Graph, NodeId, Op, Repr};
use crate::types::{Numbers, Relation, Type, result_type};

// These three keep the cost of a question constant.
const MAX_RECORDED: usize = 64;
const MAX_CONSULTED: usize = 6;
const MAX_DEPTH: u32 = 4;

/// The place before the node that has this position in a block's chain.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub block: BlockId,
    pub position: u32,
}

impl Point {
    pub fn start_of(block: BlockId) -> Self {
        Self { block, position: 0 }
    }

    pub fn end_of(block: BlockId) -> Self {
        Self { block, position: u32::MAX }
    }
}

/// A value is in this relation to `other` at `from`, and wherever that dominates.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    from: Point,
    pub relation: Relation,
    pub other: NodeId,
}

/// Where a block's subtree of the dominator tree lies in a depth-first order.
#[derive(Clone, Copy, Default)]
struct Subtree {
    first: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Comparisons {
    by_subject: FxHashMap<NodeId, SmallVec<[Comparison; 2]>>,
    subtrees: SecondaryMap<BlockId, Subtree>,
}

impl Comparisons {
    pub fn of(graph: &Graph, flow: &Flow) -> Self {
        let mut found = Self { subtrees: subtrees(flow), ..Self::default() };
        for &block in &flow.order {
            for (&node, position) in graph[block].chain.iter().zip(1..) {
                match graph.op(node) {
                    Op::Guard(_) => {
                        found.learn(graph, graph.input(node, 0), true, Point { block, position })
                    }
                    Op::Branch => {
                        for (&successor, outcome) in
                            graph[block].successors.iter().zip([true, false])
                        {
                            found.learn(
                                graph,
                                graph.input(node, 0),
                                outcome,
                                Point::start_of(successor),
                            );
                        }
                    }
                    _ => {}
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.by_subject.is_empty()
    }

    /// A failed comparison of doubles may have met NaN, which [`Numbers::narrowed`] leaves in.
    fn learn(&mut self, graph: &Graph, condition: NodeId, outcome: bool, from: Point) {
        let inputs = &graph[condition].inputs;
        let relation = match (graph.op(condition), outcome) {
            (Op::Not, _) => return self.learn(graph, inputs[0], !outcome, from),
            (Op::And, true) | (Op::Or, false) => {
                return inputs.iter().for_each(|&part| self.learn(graph, part, outcome, from));
            }
            (Op::Same, _) if graph.repr(inputs[0]) != Repr::Int32 => return,
            (Op::Same | Op::FloatEqual, true) => Relation::Equal,
            (Op::Same | Op::FloatEqual, false) => Relation::NotEqual,
            (Op::Less | Op::FloatLess, true) => Relation::Less,
            (Op::Less | Op::FloatLess, false) => Relation::GreaterOrEqual,
            (Op::FloatLessOrEqual, true) => Relation::LessOrEqual,
            (Op::FloatLessOrEqual, false) => Relation::Greater,
            (Op::Below, true) => Relation::Below,
            _ => return,
        };
        let [lhs, rhs] = [inputs[0], inputs[1]]
            .map(|it| if graph.op(it) == Op::IntToFloat { graph.input(it, 0) } else { it });
        self.record(graph, lhs, Comparison { from, relation, other: rhs });
        if let Some(relation) = relation.reversed() {
            self.record(graph, rhs, Comparison { from, relation, other: lhs });
        }
    }

    fn record(&mut self, graph: &Graph, subject: NodeId, comparison: Comparison) {
        let numbers = graph.numbers(subject);
        // Kinds of cell and protector bits are compared often, and take part in no arithmetic.
        let is_header =
            matches!(graph.op(subject), Op::Peek(field) | Op::Load(field) if field.is_byte());
        if numbers.min < numbers.max && !is_header {
            let recorded = self.by_subject.entry(subject).or_default();
            if recorded.len() < MAX_RECORDED {
                recorded.push(comparison);
            }
        }
    }

    fn dominates(&self, from: Point, to: Point) -> bool {
        if from.block == to.block {
            return from.position <= to.position;
        }
        let Subtree { first, size } = self.subtrees[from.block];
        (first..first + size).contains(&self.subtrees[to.block].first)
    }

    /// The nearest comparisons of `subject` that hold at a point.
    pub fn at(&self, subject: NodeId, point: Point) -> impl Iterator<Item = Comparison> {
        let recorded = self.by_subject.get(&subject).into_iter().flatten().rev().copied();
        recorded.filter(move |it| self.dominates(it.from, point)).take(MAX_CONSULTED)
    }

    pub fn type_at(&self, graph: &Graph, node: NodeId, point: Point) -> Type {
        self.type_within(graph, node, point, MAX_DEPTH)
    }

    pub fn numbers_at(&self, graph: &Graph, node: NodeId, point: Point) -> Numbers {
        self.type_at(graph, node, point).numbers
    }

    fn type_within(&self, graph: &Graph, node: NodeId, point: Point, depth: u32) -> Type {
        let (op, inputs, mut ty) = (graph.op(node), &graph[node].inputs, graph.ty(node));
        if depth == 0 || ty.numbers.min > ty.numbers.max {
            return ty;
        }
        if is_arithmetic(op) {
            let input = |index: usize| self.type_within(graph, inputs[index], point, depth - 1);
            ty = ty.intersection(result_type(op, inputs.len(), input));
        }
        // `!=` can only trim an end, so it comes after the comparisons that move the ends.
        let mut comparisons: SmallVec<[_; MAX_CONSULTED]> = self.at(node, point).collect();
        comparisons.sort_by_key(|it| it.relation == Relation::NotEqual);
        for Comparison { relation, other, .. } in comparisons {
            let other = self.type_within(graph, other, point, 1.min(depth - 1));
            ty.numbers = ty.numbers.narrowed(relation, other.numbers);
        }
        ty
    }
}

/// Whether a node's range follows from the ranges that its inputs have wherever it is asked for.
fn is_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(op, Box(Tag::Int32) | BoxFloat | IntToFloat | UintToFloat | Truncate | Negate)
        || matches!(op, Int(_) | Float(_) | Checked(_) | InRange(_))
}

fn subtrees(flow: &Flow) -> SecondaryMap<BlockId, Subtree> {
    let mut subtrees = SecondaryMap::<BlockId, Subtree>::new();
    for &block in flow.order.iter().rev() {
        subtrees[block].size += 1;
        if let Some(dominator) = flow.dominator(block) {
            subtrees[dominator].size += subtrees[block].size;
        }
    }
    let mut taken = SecondaryMap::<BlockId, u32>::new();
    for &block in &flow.order {
        if let Some(dominator) = flow.dominator(block) {
            subtrees[block].first = subtrees[dominator].first + 1 + taken[dominator];
            taken[dominator] += subtrees[block].size;
        }
    }
    subtrees
}
