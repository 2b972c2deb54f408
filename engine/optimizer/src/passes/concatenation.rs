//! Joins a chain of string additions into one node, where nothing else needs the partial sums.

use rustc_hash::FxHashMap;
use seawall_code::abi::MAX_CONCATENATED;

use crate::graph::{Flow, Graph, Inputs, NodeId, Op};

pub(super) fn run(graph: &mut Graph) -> bool {
    let chain = graph.blocks.iter().flat_map(|block| &block.chain);
    if chain.filter(|&&node| graph.op(node) == Op::Concatenate).nth(1).is_none() {
        return false;
    }
    let flow = Flow::of(graph);
    let mut uses = FxHashMap::<NodeId, u32>::default();
    for node in graph.needed_nodes(&flow, |_| true) {
        for sum in graph[node].operands().filter(|&it| graph.op(it) == Op::Concatenate) {
            *uses.entry(sum).or_default() += 1;
        }
    }

    // A sum from outside a loop is not to be made again in each iteration.
    let mut loops = FxHashMap::default();
    let mut changed = false;
    for &block in &flow.order {
        let innermost = flow.loops_around(block).next();
        for node in graph[block].chain.clone() {
            if graph.op(node) == Op::Concatenate {
                let is_private = |sum| loops.get(&sum) == Some(&innermost) && uses[&sum] == 1;
                changed |= absorb_sums(graph, node, is_private);
                loops.insert(node, innermost);
            }
        }
    }
    changed
}

fn absorb_sums(graph: &mut Graph, node: NodeId, is_private: impl Fn(NodeId) -> bool) -> bool {
    let mut inputs = graph[node].inputs.clone();
    for index in (1..inputs.len()).rev() {
        let sum = inputs[index];
        if is_private(sum) {
            let parts = &graph[sum].inputs[1..];
            if inputs.len() - 2 + parts.len() <= MAX_CONCATENATED {
                inputs = Inputs::from([&inputs[..index], parts, &inputs[index + 1..]].concat());
            }
        }
    }
    let has_grown = inputs.len() > graph[node].inputs.len();
    graph[node].inputs = inputs;
    has_grown
}
