//! Finds the types of loop phis, which the builder had to leave open, and propagates them.
//!
//! Types start empty and only grow. A loop phi's range grows along a short ladder, so that this ends.

use super::reduce;
use crate::graph::{Flow, Graph};
use crate::types::{Type, type_of};

/// Past this, the types from before the pass are kept.
const MAX_ROUNDS: u32 = 40;

pub(super) fn run(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    if flow.order.iter().all(|&block| graph[block].phis.is_empty()) {
        return false;
    }
    let loop_phis = graph.loop_phis(&flow);
    let nodes = graph.needed_nodes(&flow, |_| true).into_iter();
    let known: Vec<_> =
        nodes.map(|node| (node, std::mem::replace(&mut graph[node].ty, Type::NONE))).collect();

    let mut grow = || {
        let mut changed = false;
        for &(node, bound) in &known {
            let previous = graph.ty(node);
            let mut grown = previous.union(type_of(graph, graph.op(node), &graph[node].inputs));
            if grown != previous && loop_phis.contains(&node) {
                grown.numbers = grown.numbers.widened(previous.numbers);
            }
            graph[node].ty = grown.intersection(bound);
            changed |= graph.ty(node) != previous;
        }
        changed
    };
    if (0..MAX_ROUNDS).all(|_| grow()) {
        known.into_iter().for_each(|(node, bound)| graph[node].ty = bound);
    }
    reduce::run(graph)
}
