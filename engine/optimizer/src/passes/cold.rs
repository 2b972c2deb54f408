//! Marks the paths that can only throw or exit, so that they are laid out apart from the rest.

use cranelift_entity::SecondaryMap;

use crate::graph::{BlockId, Flow, Graph, Op};

pub(super) fn run(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    // A back edge's target has not been visited yet, so no loop is doomed.
    let mut is_doomed = SecondaryMap::<BlockId, bool>::new();
    for &block in flow.order.iter().rev() {
        let returns = graph[block].chain.last().is_some_and(|&end| graph.op(end) == Op::Return);
        is_doomed[block] = !returns && graph[block].successors.iter().all(|&it| is_doomed[it]);
    }
    // Rare is relative, and this function does nothing else.
    if is_doomed[Graph::ENTRY] {
        return false;
    }
    let mut changed = false;
    for &block in &flow.order[1..] {
        let mut earlier = graph[block].predecessors.iter().filter(|&&it| it < block);
        let is_cold = is_doomed[block] || earlier.all(|&it| graph[it].is_cold);
        changed |= is_cold && !graph[block].is_cold;
        graph[block].is_cold |= is_cold;
    }
    changed
}
