//! The graph as plain data, for the page that `seawall explain` writes.
//!
//! Unlike a listing, a drawing has every node but the constants, and a node keeps its number from
//! one phase to the next.

use cranelift_entity::{EntityRef, SecondaryMap};
use seawall_bytecode::SiteId;

use super::{BlockId, Class, Graph, NodeId, Repr};
use crate::schedule::Schedule;

pub struct Drawing {
    /// Each comes after its predecessors, except across a back edge.
    pub blocks: Vec<DrawnBlock>,
    /// The nodes of the drawing before this one that others now stand for.
    pub replaced: Vec<(usize, DrawnInput)>,
}

pub struct DrawnBlock {
    pub id: usize,
    pub is_loop: bool,
    pub is_cold: bool,
    pub successors: Vec<usize>,
    pub nodes: Vec<DrawnNode>,
}

pub struct DrawnNode {
    pub id: usize,
    pub operation: String,
    /// `floating`, `phi`, `state`, `check`, `read`, `effect` or `end`.
    pub role: &'static str,
    /// The type and range of its value, if it has one.
    pub ty: Option<String>,
    pub inputs: Vec<DrawnInput>,
    pub state: Option<usize>,
    /// The instruction that it was made for.
    pub origin: Option<SiteId>,
}

pub enum DrawnInput {
    Node(usize),
    Constant(String),
}

/// Draws one graph after each of its phases.
#[derive(Default)]
pub(crate) struct Draftsman {
    origins: SecondaryMap<NodeId, Option<SiteId>>,
    /// The nodes of the last drawing.
    drawn: Vec<NodeId>,
}

impl Draftsman {
    pub fn draw(&mut self, graph: &Graph, schedule: &Schedule) -> Drawing {
        self.trace_origins(graph);
        let forwarded = self.drawn.drain(..).filter(|&node| graph.resolve(node) != node);
        let replaced = forwarded.map(|it| (it.index(), input(graph, graph.resolve(it)))).collect();

        let mut is_drawn = SecondaryMap::new();
        for &block in &schedule.flow.order {
            let placed = graph[block].phis.iter().chain(&schedule.blocks[block]);
            placed.for_each(|&node| is_drawn[node] = true);
        }
        let block = |&block: &BlockId| {
            let nodes = nodes_in(graph, schedule, block, &mut is_drawn);
            self.drawn.extend(&nodes);
            DrawnBlock {
                id: block.index(),
                is_loop: graph.is_loop(block),
                is_cold: graph[block].is_cold,
                successors: graph[block].successors.iter().map(|it| it.index()).collect(),
                nodes: nodes.into_iter().map(|node| self.node(graph, node)).collect(),
            }
        };
        Drawing { blocks: schedule.flow.order.iter().map(block).collect(), replaced }
    }

    /// A node that a pass made has the origin of one that it replaces, or else of its newest input.
    fn trace_origins(&mut self, graph: &Graph) {
        if self.drawn.is_empty() {
            for node in graph.nodes.keys() {
                let begun = graph.origins.partition_point(|&(first, _)| first <= node);
                self.origins[node] =
                    graph.origins[begun.saturating_sub(1)..].first().map(|it| it.1);
            }
        }
        for node in graph.nodes.keys() {
            if self.origins[node].is_none() {
                let variable = graph[node].operands().filter(|&it| graph.literal(it).is_none());
                self.origins[node] = variable.max().and_then(|newest| self.origins[newest]);
            }
            let newer = graph.resolve(node);
            self.origins[newer] = self.origins[newer].or(self.origins[node]);
        }
    }

    fn node(&self, graph: &Graph, id: NodeId) -> DrawnNode {
        let op = graph.op(id);
        DrawnNode {
            id: id.index(),
            operation: graph.operation(id),
            role: match op.class() {
                Class::Cheap | Class::Floating => "floating",
                Class::Phi => "phi",
                Class::Description => "state",
                Class::End => "end",
                _ if op.exits() => "check",
                Class::Removable => "read",
                Class::Repeatable | Class::Effect => "effect",
            },
            ty: (graph.repr(id) != Repr::Void).then(|| graph.type_name(id)),
            inputs: graph[id].inputs.iter().map(|&node| input(graph, node)).collect(),
            state: graph[id].state.map(NodeId::index),
            origin: self.origins[id],
        }
    }
}

fn input(graph: &Graph, node: NodeId) -> DrawnInput {
    graph.literal(node).map_or(DrawnInput::Node(node.index()), DrawnInput::Constant)
}

/// The scheduled nodes, each after those of its operands that have no place of their own.
fn nodes_in(
    graph: &Graph,
    schedule: &Schedule,
    block: BlockId,
    is_drawn: &mut SecondaryMap<NodeId, bool>,
) -> Vec<NodeId> {
    let mut nodes = graph[block].phis.clone();
    for &placed in &schedule.blocks[block] {
        let mut operands: Vec<_> = graph[placed].operands().collect();
        if graph.op(placed).class() == Class::End {
            for &successor in &graph[block].successors {
                let edge = graph.predecessor_index(block, successor);
                operands.extend(graph[successor].phis.iter().map(|&phi| graph.input(phi, edge)));
            }
        }
        let mut stack = vec![(placed, true)];
        stack.extend(operands.into_iter().rev().map(|operand| (operand, false)));
        while let Some((node, is_ready)) = stack.pop() {
            if is_ready {
                nodes.push(node);
            } else if graph.literal(node).is_none() && !std::mem::replace(&mut is_drawn[node], true)
            {
                stack.push((node, true));
                stack.extend(graph[node].operands().map(|operand| (operand, false)));
            }
        }
    }
    nodes
}
