//! Rules for arithmetic on int32s and doubles.

use seawall_layout::{MathFunction, number};

use crate::graph::{Checked, FloatOp, Graph, IntOp, NodeId, Op};
use crate::types::Numbers;

pub(super) fn simplify_int(
    graph: &mut Graph,
    op: IntOp,
    lhs: NodeId,
    rhs: NodeId,
) -> Option<NodeId> {
    use IntOp::*;
    let commutes = matches!(op, Add | Multiply | And | Or | Xor | Min | Max);
    match (graph.as_int32(lhs), graph.as_int32(rhs)) {
        (Some(a), Some(b)) => Some(graph.int32(op.apply(a, b))),
        (None, Some(constant)) => identity(graph, op, lhs, constant)
            .or_else(|| merge_constants(graph, op, lhs, constant))
            .or_else(|| reduce_strength(graph, op, lhs, constant)),
        (Some(_), None) if commutes => Some(graph.pure(Op::Int(op), &[rhs, lhs])),
        (None, None) if lhs == rhs && matches!(op, And | Or | Min | Max) => Some(lhs),
        (None, None) if lhs == rhs && matches!(op, Subtract | Xor) => Some(graph.int32(0)),
        (None, None) if commutes && lhs > rhs => Some(graph.pure(Op::Int(op), &[rhs, lhs])),
        _ => None,
    }
}

fn identity(graph: &Graph, op: IntOp, lhs: NodeId, constant: i32) -> Option<NodeId> {
    let numbers = graph.numbers(lhs);
    let changes_nothing = match op {
        IntOp::Add | IntOp::Subtract | IntOp::Or | IntOp::Xor => constant == 0,
        IntOp::Multiply => constant == 1,
        IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned => constant & 31 == 0,
        IntOp::And => {
            let is_low_mask = constant & constant.wrapping_add(1) == 0;
            constant == -1 || is_low_mask && numbers.is_within(Numbers::range(0, constant.into()))
        }
        IntOp::Min => numbers.max <= constant.into(),
        IntOp::Max => numbers.min >= constant.into(),
    };
    changes_nothing.then_some(lhs)
}

/// `(x + 1) + 2` becomes `x + 3`, which is exact when both wrap.
fn merge_constants(graph: &mut Graph, op: IntOp, lhs: NodeId, constant: i32) -> Option<NodeId> {
    let associates =
        matches!(op, IntOp::Add | IntOp::Multiply | IntOp::And | IntOp::Or | IntOp::Xor);
    if !associates || graph.op(lhs) != Op::Int(op) {
        return None;
    }
    let inner = graph.as_int32(graph.input(lhs, 1))?;
    let merged = graph.int32(op.apply(inner, constant));
    Some(graph.pure(Op::Int(op), &[graph.input(lhs, 0), merged]))
}

fn reduce_strength(graph: &mut Graph, op: IntOp, lhs: NodeId, constant: i32) -> Option<NodeId> {
    let (op, constant) = match op {
        IntOp::Subtract => (IntOp::Add, constant.wrapping_neg()),
        IntOp::Multiply if constant.count_ones() == 1 => {
            (IntOp::ShiftLeft, constant.trailing_zeros() as i32)
        }
        _ => return None,
    };
    let constant = graph.int32(constant);
    Some(graph.pure(Op::Int(op), &[lhs, constant]))
}

pub(super) fn simplify_float(
    graph: &mut Graph,
    op: FloatOp,
    lhs: NodeId,
    rhs: NodeId,
) -> Option<NodeId> {
    let constant = match (graph.as_float(lhs), graph.as_float(rhs)) {
        (Some(a), Some(b)) => {
            return Some(graph.float(match op {
                FloatOp::Add => a + b,
                FloatOp::Subtract => a - b,
                FloatOp::Multiply => a * b,
                FloatOp::Divide => a / b,
            }));
        }
        (Some(_), None) if matches!(op, FloatOp::Add | FloatOp::Multiply) => {
            return Some(graph.pure(Op::Float(op), &[rhs, lhs]));
        }
        (_, constant) => constant?,
    };
    match op {
        FloatOp::Multiply | FloatOp::Divide if constant == 1.0 => Some(lhs),
        FloatOp::Add | FloatOp::Subtract if constant == 0.0 => {
            // Adding -0 changes no number. Adding +0 turns -0 into +0.
            let adds_plus_zero = constant.is_sign_positive() == (op == FloatOp::Add);
            (!adds_plus_zero || !graph.numbers(lhs).minus_zero).then_some(lhs)
        }
        FloatOp::Divide if has_exact_reciprocal(constant) => {
            let reciprocal = graph.float(1.0 / constant);
            Some(graph.pure(Op::Float(FloatOp::Multiply), &[lhs, reciprocal]))
        }
        _ => None,
    }
}

fn has_exact_reciprocal(value: f64) -> bool {
    value.is_normal() && value.to_bits() << 12 == 0 && (1.0 / value).is_normal()
}

pub(super) fn simplify_math(
    graph: &mut Graph,
    function: MathFunction,
    first: NodeId,
    second: NodeId,
) -> Option<NodeId> {
    use MathFunction::*;
    if let (Some(a), Some(b)) = (graph.as_float(first), graph.as_float(second)) {
        return Some(graph.float(function.apply(a, b)));
    }
    let rounds = matches!(function, Ceil | Floor | Round | Trunc);
    (rounds && !graph.numbers(first).others).then_some(first)
}

/// A floating node with the value of a fixed one whose check the types show to be needless.
pub(crate) fn remove_check(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    match (graph.op(node), &graph[node].inputs[..]) {
        (Op::Checked(op) | Op::InRange(op), &[lhs, rhs]) => unchecked(graph, op, lhs, rhs),
        (Op::ExactInt32, &[float]) if graph.numbers(float).is_within(Numbers::INT32) => {
            Some(graph.pure(Op::Truncate, &[float]))
        }
        _ => None,
    }
}

fn unchecked(graph: &mut Graph, op: Checked, lhs: NodeId, rhs: NodeId) -> Option<NodeId> {
    let constants = graph.as_int32(lhs).zip(graph.as_int32(rhs));
    let wrapping = match op {
        Checked::Add => IntOp::Add,
        Checked::Subtract => IntOp::Subtract,
        Checked::Multiply => IntOp::Multiply,
        Checked::Divide => {
            let quotient = constants.and_then(|(a, b)| number::divide_int32(a, b))?;
            return Some(graph.int32(quotient));
        }
        Checked::Remainder => {
            if let Some(remainder) = constants.and_then(|(a, b)| number::remainder_int32(a, b)) {
                return Some(graph.int32(remainder));
            }
            let divisor = graph.as_int32(rhs).filter(|it| *it > 0 && it.count_ones() == 1)?;
            let mask = graph.int32(divisor - 1);
            return (graph.numbers(lhs).min >= 0)
                .then(|| graph.pure(Op::Int(IntOp::And), &[lhs, mask]));
        }
    };
    let is_exact = op.results(graph.numbers(lhs), graph.numbers(rhs)).is_within(Numbers::INT32);
    is_exact.then(|| graph.pure(Op::Int(wrapping), &[lhs, rhs]))
}
