//! Proves that one int32 is less than another, by a chain of comparisons and exact offsets.
//!
//! Ranges cannot show `i < a.length`, since both may be anything. This can, and from it `i + 1 < a.length`
//! under `i < a.length - 1`, or `i < a.length` where `i` counts down from `a.length - 1`.

use smallvec::SmallVec;

use super::Typer;
use super::comparisons::Point;
use super::induction::{Induction, offsets};
use crate::graph::{Checked, Graph, IntOp, NodeId, Op, Repr};
use crate::types::{Numbers, Relation};

const MAX_DEPTH: u32 = 6;
const MAX_STEPS: u32 = 40;

pub(super) fn is_less(
    graph: &Graph,
    typer: &Typer,
    lhs: NodeId,
    rhs: NodeId,
    point: Point,
) -> bool {
    Prover { graph, typer, point, steps: MAX_STEPS }.is_at_most(lhs, rhs, -1, MAX_DEPTH)
}

struct Prover<'a> {
    graph: &'a Graph,
    typer: &'a Typer,
    point: Point,
    steps: u32,
}

impl Prover<'_> {
    fn numbers(&self, node: NodeId) -> Numbers {
        self.typer.comparisons.numbers_at(self.graph, node, self.point)
    }

    /// Whether `lhs <= rhs + slack` is certain.
    fn is_at_most(&mut self, lhs: NodeId, rhs: NodeId, slack: i64, depth: u32) -> bool {
        if lhs == rhs {
            return slack >= 0;
        }
        if self.numbers(lhs).max <= self.numbers(rhs).min + slack {
            return true;
        }
        if depth == 0 || self.steps == 0 || self.graph.as_int32(lhs).is_some() {
            return false;
        }
        self.steps -= 1;
        let mut ceilings = self.ceilings(lhs).into_iter();
        ceilings.any(|(ceiling, excess)| self.is_at_most(ceiling, rhs, slack - excess, depth - 1))
            || offsets(self.graph, self.typer, rhs, self.point)
                .any(|(base, offset)| self.is_at_most(lhs, base, slack + offset.min, depth - 1))
    }

    /// The pairs for which `node <= ceiling + excess`.
    fn ceilings(&self, node: NodeId) -> SmallVec<[(NodeId, i64); 8]> {
        let (graph, inputs) = (self.graph, &self.graph[node].inputs);
        let is_natural = |node: NodeId| self.numbers(node).min >= 0;
        let mut ceilings = SmallVec::new();
        for comparison in self.typer.comparisons.at(node, self.point) {
            match comparison.relation {
                _ if graph.repr(comparison.other) != Repr::Int32 => {}
                Relation::Less => ceilings.push((comparison.other, -1)),
                Relation::Below if is_natural(comparison.other) => {
                    ceilings.push((comparison.other, -1))
                }
                Relation::LessOrEqual | Relation::Equal => ceilings.push((comparison.other, 0)),
                _ => {}
            }
        }
        let sums = offsets(graph, self.typer, node, self.point);
        ceilings.extend(sums.map(|(base, offset)| (base, offset.max)));
        match graph.op(node) {
            Op::Int(IntOp::Min) => ceilings.extend(inputs.iter().map(|&it| (it, 0))),
            Op::Int(IntOp::And) => {
                ceilings.extend(inputs.iter().filter(|&&it| is_natural(it)).map(|&it| (it, 0)));
            }
            Op::Int(IntOp::ShiftRight | IntOp::ShiftRightUnsigned) if is_natural(inputs[0]) => {
                ceilings.push((inputs[0], 0));
            }
            // A remainder that exists has had a divisor other than zero.
            Op::Checked(Checked::Remainder) | Op::InRange(Checked::Remainder)
                if is_natural(inputs[1]) =>
            {
                ceilings.push((inputs[1], -1));
            }
            Op::Phi(_) => {
                let falling = Induction::of(graph, self.typer, node).filter(|it| it.step.max <= 0);
                ceilings.extend(falling.map(|it| (it.initial, 0)));
            }
            _ => {}
        }
        ceilings
    }
}
