//! Drops the loads, allocations and phis that nothing needs.

use rustc_hash::FxHashSet;

use crate::graph::{Class, Flow, Graph};

pub(super) fn run(graph: &mut Graph) -> bool {
    let needed = graph.needed_nodes(&Flow::of(graph), |op| op.class() != Class::Removable);
    let needed: FxHashSet<_> = needed.into_iter().collect();
    for block in &mut graph.blocks {
        block.phis.retain(|phi| needed.contains(phi));
        block.chain.retain(|node| needed.contains(node));
    }
    true
}
