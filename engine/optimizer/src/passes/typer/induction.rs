//! Induction variables: loop phis that each iteration changes by a bounded step.

use super::Typer;
use super::comparisons::Point;
use crate::graph::{Checked, Graph, IntOp, NodeId, Op, Repr};
use crate::types::{Numbers, Relation};

/// The most nodes that are followed from a back edge to its phi.
const MAX_VISITS: u32 = 24;

pub(super) struct Induction {
    phi: NodeId,
    pub initial: NodeId,
    /// What one iteration may add.
    pub step: Numbers,
    back_edge: Point,
}

impl Induction {
    pub fn of(graph: &Graph, typer: &Typer, phi: NodeId) -> Option<Self> {
        let header = typer.header_of(graph, phi).filter(|_| graph.repr(phi) == Repr::Int32)?;
        let back_edge = Point::end_of(graph[header].predecessors[1]);
        let found = Self { phi, initial: graph.input(phi, 0), step: Numbers::NONE, back_edge };
        let mut visits = MAX_VISITS;
        let step = found.distance(graph, typer, graph.input(phi, 1), &mut visits)?;
        Some(Self { step, ..found })
    }

    /// How much greater than the phi `value` is.
    fn distance(
        &self,
        graph: &Graph,
        typer: &Typer,
        value: NodeId,
        visits: &mut u32,
    ) -> Option<Numbers> {
        *visits = visits.checked_sub(1)?;
        if value == self.phi {
            return Some(Numbers::range(0, 0));
        }
        if matches!(graph.op(value), Op::Phi(_)) && typer.header_of(graph, value).is_none() {
            return graph[value].inputs.iter().try_fold(Numbers::NONE, |all, &input| {
                Some(all.union(self.distance(graph, typer, input, visits)?))
            });
        }
        offsets(graph, typer, value, self.back_edge)
            .find_map(|(base, offset)| Some(self.distance(graph, typer, base, visits)?.sum(offset)))
    }

    /// Widens `reached` to the bounds that the loop tests. On a side that has none, it is as `widened`.
    pub fn limit(
        &self,
        graph: &Graph,
        typer: &Typer,
        reached: Numbers,
        widened: Numbers,
    ) -> Numbers {
        use Relation::*;
        let (mut upper, mut lower) = (None::<i64>, None::<i64>);
        let next = graph.input(self.phi, 1);
        for (subject, step) in [(self.phi, self.step), (next, Numbers::range(0, 0))] {
            for comparison in typer.comparisons.at(subject, self.back_edge) {
                let (bound, relation) = (graph.numbers(comparison.other), comparison.relation);
                let is_strict = i64::from(!matches!(relation, LessOrEqual | GreaterOrEqual));
                let (max, min) =
                    (bound.max - is_strict + step.max, bound.min + is_strict + step.min);
                if matches!(relation, Less | LessOrEqual | Below | NotEqual) && max >= reached.max {
                    upper = Some(upper.map_or(max, |other| other.min(max)));
                }
                if matches!(relation, Greater | GreaterOrEqual | NotEqual) && min <= reached.min {
                    lower = Some(lower.map_or(min, |other| other.max(min)));
                }
            }
        }
        let max = upper.filter(|_| self.step.max > 0).unwrap_or(widened.max);
        let min = lower.filter(|_| self.step.min < 0).unwrap_or(widened.min);
        reached.union(Numbers::range(min, max).intersection(Numbers::INT32))
    }
}

/// The ways in which an int32 is exactly another one plus an offset, with nothing wrapped.
pub(super) fn offsets(
    graph: &Graph,
    typer: &Typer,
    node: NodeId,
    point: Point,
) -> impl Iterator<Item = (NodeId, Numbers)> + use<> {
    let (op, may_wrap) = match graph.op(node) {
        Op::Checked(op @ (Checked::Add | Checked::Subtract))
        | Op::InRange(op @ (Checked::Add | Checked::Subtract)) => (op, false),
        Op::Int(IntOp::Add) => (Checked::Add, true),
        Op::Int(IntOp::Subtract) => (Checked::Subtract, true),
        _ => return [None; 2].into_iter().flatten(),
    };
    let [lhs, rhs] = [0, 1].map(|index| graph.input(node, index));
    let [left, right] = [lhs, rhs].map(|it| typer.comparisons.numbers_at(graph, it, point));
    let ways = match op {
        _ if may_wrap && !op.results(left, right).is_within(Numbers::INT32) => [None; 2],
        Checked::Add => [Some((lhs, right)), Some((rhs, left))],
        _ => [Some((lhs, Numbers::range(0, 0).difference(right))), None],
    };
    ways.into_iter().flatten()
}
