//! Gives each floating node a place: as late as its uses allow, but outside loops that it need not be in.

use cranelift_entity::SecondaryMap;

use crate::budget::Overrun;
use crate::graph::{BlockId, Class, Flow, Graph, NodeId, Op};

/// The most operations that are repeated at each use of a cheap node.
const MAX_REPEATED: u32 = 64;
/// The most operations that an exit does for a value that only frame states need.
const MAX_DEFERRED: u32 = 16;

pub(crate) struct Schedule {
    pub flow: Flow,
    /// Each block's fixed and floating nodes, in order. A floating node that is in no block is
    /// computed wherever it is used.
    pub blocks: SecondaryMap<BlockId, Vec<NodeId>>,
}

impl Schedule {
    pub fn of(graph: &Graph) -> Result<Self, Overrun> {
        let flow = Flow::of(graph);
        let nodes = graph.needed_nodes(&flow, |_| true);
        let is_placed = placed_nodes(graph, &nodes);
        let homes = choose_blocks(graph, &flow, &nodes, &is_placed)?;

        let mut floating = SecondaryMap::<BlockId, Vec<NodeId>>::new();
        for &node in nodes.iter().filter(|&&node| is_placed[node]) {
            if let Some(home) = homes[node] {
                floating[home].push(node);
            }
        }
        let mut blocks = SecondaryMap::new();
        let mut visited_in = SecondaryMap::<NodeId, Option<BlockId>>::new();
        let mut stack = Vec::new();
        for &block in &flow.order {
            graph.check_budget()?;
            let mut order = Vec::new();
            let (end, body) =
                graph[block].chain.split_last().expect("a reachable block has an end");
            for &root in body.iter().chain(&floating[block]).chain([end]) {
                stack.push((root, false));
                while let Some((node, is_ready)) = stack.pop() {
                    let is_unplaced = is_off_chain(graph.op(node)) && !is_placed[node];
                    if is_ready {
                        order.extend((!is_unplaced).then_some(node));
                    } else if (node == root
                        || is_unplaced
                        || is_placed[node] && homes[node] == Some(block))
                        && visited_in[node].replace(block) != Some(block)
                    {
                        stack.push((node, true));
                        let first = stack.len();
                        stack.extend(graph[node].operands().map(|operand| (operand, false)));
                        stack[first..].reverse();
                    }
                }
            }
            blocks[block] = order;
        }
        Ok(Self { flow, blocks })
    }
}

fn is_off_chain(op: Op) -> bool {
    op.floats() || op.class() == Class::Description
}

/// The floating nodes that are computed once, and not at each use.
fn placed_nodes(graph: &Graph, nodes: &[NodeId]) -> SecondaryMap<NodeId, bool> {
    let mut has_real_use = SecondaryMap::<NodeId, bool>::new();
    let (loose, anchored): (Vec<NodeId>, Vec<NodeId>) =
        nodes.iter().rev().partition(|&&node| is_off_chain(graph.op(node)));
    for node in anchored.into_iter().chain(loose) {
        if !is_off_chain(graph.op(node)) || has_real_use[node] {
            graph[node].inputs.iter().for_each(|&input| has_real_use[input] = true);
        }
    }

    let mut is_placed = SecondaryMap::new();
    let mut cost = SecondaryMap::<NodeId, u32>::new();
    for &node in nodes.iter().filter(|&&node| graph.op(node).floats()) {
        let total = 1 + graph[node].inputs.iter().map(|&input| cost[input]).sum::<u32>();
        let limit = match graph.op(node) {
            op if op.class() == Class::Cheap => MAX_REPEATED,
            Op::Math(_) | Op::Truncate | Op::TruncateValue(_) => 0,
            _ if has_real_use[node] => 0,
            _ => MAX_DEFERRED,
        };
        if total > limit { is_placed[node] = true } else { cost[node] = total }
    }
    is_placed
}

/// For each node, its block; for one that is not placed, a block that dominates its uses.
fn choose_blocks(
    graph: &Graph,
    flow: &Flow,
    nodes: &[NodeId],
    is_placed: &SecondaryMap<NodeId, bool>,
) -> Result<SecondaryMap<NodeId, Option<BlockId>>, Overrun> {
    let mut homes = SecondaryMap::<NodeId, Option<BlockId>>::new();
    let note_use = |homes: &mut SecondaryMap<NodeId, Option<BlockId>>, node: NodeId, block| {
        if is_off_chain(graph.op(node)) {
            homes[node] =
                Some(homes[node].map_or(block, |home| flow.common_dominator(home, block)));
        }
    };
    // The dominator depth of the first block in which a node could be.
    let mut earliest = SecondaryMap::<NodeId, u32>::new();
    for &block in &flow.order {
        graph.check_budget()?;
        for &phi in &graph[block].phis {
            earliest[phi] = flow.dominator_depth(block);
            for (&input, &predecessor) in graph[phi].inputs.iter().zip(&graph[block].predecessors) {
                note_use(&mut homes, input, predecessor);
            }
        }
        for &node in &graph[block].chain {
            earliest[node] = flow.dominator_depth(block);
            graph[node].operands().for_each(|operand| note_use(&mut homes, operand, block));
        }
    }
    let loose = nodes.iter().copied().filter(|&node| is_off_chain(graph.op(node)));
    for node in loose.clone() {
        earliest[node] = graph[node].operands().map(|operand| earliest[operand]).max().unwrap_or(0);
    }
    for node in loose.rev() {
        let Some(mut home) = homes[node] else { continue };
        graph.check_budget()?;
        if is_placed[node] && !graph[home].is_cold {
            let outside = flow.loops_around(home).filter_map(|header| flow.dominator(header));
            home = outside
                .take_while(|&it| flow.dominator_depth(it) >= earliest[node])
                .last()
                .unwrap_or(home);
        }
        homes[node] = Some(home);
        graph[node].operands().for_each(|operand| note_use(&mut homes, operand, home));
    }
    Ok(homes)
}
