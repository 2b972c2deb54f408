//! Rules for tests and comparisons.

use seawall_layout::Tag;

use crate::graph::{Graph, NodeId, Op, Repr};
use crate::types::{KindSet, Numbers};

pub(super) fn simplify_unary(graph: &mut Graph, op: Op, input: NodeId) -> Option<NodeId> {
    match (op, graph.op(input)) {
        (Op::Not, Op::Bool(value)) => Some(graph.bool(!value)),
        (Op::Not, Op::Not) => Some(graph.input(input, 0)),
        (Op::Failed, call) if !call.throws() => Some(graph.bool(false)),
        (Op::Is(kinds), _) if graph.kinds(input).is_within(kinds) => Some(graph.bool(true)),
        (Op::Is(kinds), _) if !graph.kinds(input).intersects(kinds) => Some(graph.bool(false)),
        (Op::Truthy(kinds), _) => truthy(graph, kinds, input),
        _ => None,
    }
}

fn truthy(graph: &mut Graph, kinds: KindSet, value: NodeId) -> Option<NodeId> {
    const ALWAYS: KindSet = KindSet::OBJECT.union(KindSet::SYMBOL);
    let possible = kinds & graph.kinds(value);
    if let Op::Constant(constant) = graph.op(value)
        && let Some(number) = constant.as_number()
    {
        Some(graph.bool(number != 0.0 && !number.is_nan()))
    } else if possible.is_within(ALWAYS | KindSet::NULLISH) {
        let is_present = possible & ALWAYS;
        Some(if is_present == possible {
            graph.bool(true)
        } else {
            graph.pure(Op::Is(is_present), &[value])
        })
    } else if possible == KindSet::BOOLEAN {
        Some(graph.unboxed(Tag::Boolean, value))
    } else if possible == KindSet::INT32 {
        let (int, zero) = (graph.unboxed(Tag::Int32, value), graph.int32(0));
        let is_zero = graph.pure(Op::Same, &[int, zero]);
        Some(graph.not(is_zero))
    } else {
        (possible != kinds).then(|| graph.pure(Op::Truthy(possible), &[value]))
    }
}

pub(super) fn simplify_binary(
    graph: &mut Graph,
    op: Op,
    lhs: NodeId,
    rhs: NodeId,
) -> Option<NodeId> {
    let (left, right) = (graph.numbers(lhs), graph.numbers(rhs));
    let known = match op {
        Op::Same => return same(graph, lhs, rhs),
        Op::And | Op::Or => return logical(graph, op == Op::Or, lhs, rhs),
        Op::FloatEqual | Op::FloatLess | Op::FloatLessOrEqual => {
            return compare_floats(graph, op, lhs, rhs);
        }
        Op::Less | Op::Below if lhs == rhs => Some(false),
        Op::Less => less(left, right),
        Op::Below => less(left.unsigned(), right.unsigned()),
        Op::Matches(_) => {
            let unboxes_link = matches!(graph.op(lhs), Op::Unbox(_)) && graph.input(lhs, 0) == rhs;
            (lhs == rhs || unboxes_link).then_some(true)
        }
        _ => None,
    };
    known.map(|value| graph.bool(value))
}

fn less(lhs: Numbers, rhs: Numbers) -> Option<bool> {
    if lhs.max < rhs.min { Some(true) } else { (lhs.min >= rhs.max).then_some(false) }
}

fn is_literal(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::Constant(_) | Op::Int32(_) | Op::Bool(_) | Op::Static(_))
}

fn same(graph: &mut Graph, lhs: NodeId, rhs: NodeId) -> Option<NodeId> {
    let repr = graph.repr(lhs);
    let is_new = |node| matches!(graph.op(node), Op::Allocate(_));
    let cannot_meet = match repr {
        Repr::Int32 => graph.numbers(lhs).intersection(graph.numbers(rhs)).is_empty(),
        Repr::Tagged => !graph.kinds(lhs).intersects(graph.kinds(rhs)),
        _ => is_new(lhs) && is_new(rhs),
    };
    if lhs == rhs || cannot_meet || is_literal(graph, lhs) && is_literal(graph, rhs) {
        return Some(graph.bool(lhs == rhs));
    }
    if is_literal(graph, lhs) || !is_literal(graph, rhs) && lhs > rhs {
        return Some(graph.pure(Op::Same, &[rhs, lhs]));
    }
    if let Some(value) = graph.as_bool(rhs) {
        return Some(if value { lhs } else { graph.not(lhs) });
    }
    if repr != Repr::Tagged {
        return None;
    }
    let kinds = graph.kinds(rhs);
    if matches!(kinds, KindSet::UNDEFINED | KindSet::NULL | KindSet::HOLE) {
        return Some(graph.pure(Op::Is(kinds), &[lhs]));
    }
    let tag = (graph.kinds(lhs) | kinds).unboxed_tag()?;
    let payloads = [graph.unboxed(tag, lhs), graph.unboxed(tag, rhs)];
    Some(graph.pure(Op::Same, &payloads))
}

/// `decisive` is the operand that settles the answer: `true` for `or`.
fn logical(graph: &Graph, decisive: bool, lhs: NodeId, rhs: NodeId) -> Option<NodeId> {
    match (graph.as_bool(lhs), graph.as_bool(rhs)) {
        (Some(value), _) => Some(if value == decisive { lhs } else { rhs }),
        (_, Some(value)) => Some(if value == decisive { rhs } else { lhs }),
        _ => (lhs == rhs).then_some(lhs),
    }
}

/// Doubles that are int32s in disguise compare as int32s.
fn compare_floats(graph: &mut Graph, op: Op, lhs: NodeId, rhs: NodeId) -> Option<NodeId> {
    if let (Some(a), Some(b)) = (graph.as_float(lhs), graph.as_float(rhs)) {
        return Some(graph.bool(match op {
            Op::FloatEqual => a == b,
            Op::FloatLess => a < b,
            _ => a <= b,
        }));
    }
    let is_int = |node| {
        matches!(graph.op(node), Op::IntToFloat | Op::Float64(_))
            && graph.numbers(node).is_within(Numbers::INT32)
    };
    if !is_int(lhs) || !is_int(rhs) {
        return None;
    }
    let (lhs, rhs) = (graph.pure(Op::Truncate, &[lhs]), graph.pure(Op::Truncate, &[rhs]));
    Some(match op {
        Op::FloatEqual => graph.pure(Op::Same, &[lhs, rhs]),
        Op::FloatLess => graph.pure(Op::Less, &[lhs, rhs]),
        _ => {
            let is_greater = graph.pure(Op::Less, &[rhs, lhs]);
            graph.not(is_greater)
        }
    })
}
