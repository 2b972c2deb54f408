//! Removes the overflow, -0 and bounds checks that the ranges at their places show to be needless.

use super::comparisons::Point;
use super::{Typer, bounds};
use crate::graph::{Checked, Flow, Graph, NodeId, Op, Repr};
use crate::types::{Numbers, Type};

enum Finding {
    /// The node's condition always has this value.
    Decided(bool),
    /// The operation cannot fail.
    InRange(Checked),
    /// The operands have these ranges, which spare the operation some of its checks.
    Operands([Numbers; 2]),
}

/// A condition that is found to be constant is left for [`super::reduce`] to fold.
pub(super) fn remove(graph: &mut Graph, flow: &Flow, typer: &Typer) {
    let mut findings = Vec::new();
    for &block in &flow.order {
        for (&node, position) in graph[block].chain.iter().zip(0..) {
            if graph.is_over_budget(0) {
                return;
            }
            let point = Point { block, position };
            let finding = match graph.op(node) {
                Op::Guard(_) | Op::Branch => {
                    decide(graph, typer, graph.input(node, 0), point).map(Finding::Decided)
                }
                Op::Checked(op) => examine_operation(graph, typer, node, op, point),
                _ => None,
            };
            findings.extend(finding.map(|finding| (node, point, finding)));
        }
    }
    // Last first, so that an insertion moves no node that is still to come.
    for (node, point, finding) in findings.into_iter().rev() {
        if graph.is_over_budget(0) {
            return;
        }
        match finding {
            Finding::Decided(outcome) => graph[node].inputs[0] = graph.bool(outcome),
            Finding::InRange(op) => (graph[node].op, graph[node].state) = (Op::InRange(op), None),
            Finding::Operands(ranges) => narrow_operands(graph, node, point, ranges),
        }
    }
}

fn decide(graph: &Graph, typer: &Typer, condition: NodeId, point: Point) -> Option<bool> {
    let input = |index| graph.input(condition, index);
    let ranges = || [0, 1].map(|index| typer.comparisons.numbers_at(graph, input(index), point));
    match graph.op(condition) {
        Op::Not => decide(graph, typer, input(0), point).map(|outcome| !outcome),
        Op::Same if graph.repr(input(0)) == Repr::Int32 => {
            let [lhs, rhs] = ranges();
            lhs.intersection(rhs).is_empty().then_some(false)
        }
        Op::Less => {
            let [lhs, rhs] = ranges();
            if lhs.max < rhs.min { Some(true) } else { (lhs.min >= rhs.max).then_some(false) }
        }
        Op::Below => {
            let is_natural = typer.comparisons.numbers_at(graph, input(0), point).min >= 0;
            (is_natural && bounds::is_less(graph, typer, input(0), input(1), point)).then_some(true)
        }
        _ => None,
    }
}

fn examine_operation(
    graph: &Graph,
    typer: &Typer,
    node: NodeId,
    op: Checked,
    point: Point,
) -> Option<Finding> {
    let operands = [0, 1].map(|index| graph.input(node, index));
    let ranges @ [lhs, rhs] = operands.map(|it| typer.comparisons.numbers_at(graph, it, point));
    let is_narrower = ranges != operands.map(|it| graph.numbers(it));
    match op {
        Checked::Divide => None,
        // As an operation on its narrowed operands, it may become a mask.
        Checked::Remainder if is_narrower => Some(Finding::Operands(ranges)),
        Checked::Remainder => None,
        _ if op.results(lhs, rhs).is_within(Numbers::INT32) => Some(Finding::InRange(op)),
        Checked::Multiply if is_narrower => Some(Finding::Operands(ranges)),
        _ => None,
    }
}

fn narrow_operands(graph: &mut Graph, node: NodeId, point: Point, ranges: [Numbers; 2]) {
    for (index, range) in ranges.into_iter().enumerate() {
        let operand = graph.input(node, index);
        if range != graph.numbers(operand) {
            let narrowed = graph.add(Op::Narrow, &[operand]);
            (graph[narrowed].ty, graph[narrowed].site) = (Type::int32(range), graph[node].site);
            graph[point.block].chain.insert(point.position as usize, narrowed);
            graph[node].inputs[index] = narrowed;
        }
    }
}
