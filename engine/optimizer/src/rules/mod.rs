//! Peephole rules: folding by constants and by type, identities, and better forms.
//!
//! # Adding a rule
//!
//! A rule must remove work or move constants to the right; otherwise two rules can undo each other
//! forever. It makes only floating nodes, and it may rely on types but not on its place in the chain.

mod arithmetic;
mod condition;
mod conversion;

use crate::graph::{Graph, NodeId, Op};
use crate::types::type_of;

pub(crate) use arithmetic::remove_check;

/// A simpler node with the value that the floating `op` would have.
pub(crate) fn simplify(graph: &mut Graph, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
    match *inputs {
        [] => None,
        [input] => conversion::simplify(graph, op, input)
            .or_else(|| condition::simplify_unary(graph, op, input))
            .or_else(|| constant_by_type(graph, op, inputs)),
        [lhs, rhs] => match op {
            Op::Int(op) => arithmetic::simplify_int(graph, op, lhs, rhs),
            Op::Float(op) => arithmetic::simplify_float(graph, op, lhs, rhs),
            Op::Math(function) => arithmetic::simplify_math(graph, function, lhs, rhs),
            Op::Displace => (graph.as_int32(rhs) == Some(0)).then_some(lhs),
            _ => condition::simplify_binary(graph, op, lhs, rhs),
        }
        .or_else(|| constant_by_type(graph, op, inputs)),
        [condition, if_true, if_false, ..] => match graph.as_bool(condition) {
            Some(known) => Some(if known { if_true } else { if_false }),
            None => (if_true == if_false).then_some(if_true),
        },
    }
}

fn constant_by_type(graph: &mut Graph, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
    if op.traits().repr != crate::graph::Repr::Int32 {
        return None;
    }
    let only = type_of(graph, op, inputs).numbers.single_int32()?;
    Some(graph.int32(only))
}
