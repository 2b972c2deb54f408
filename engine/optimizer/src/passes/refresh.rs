//! Brings floating nodes up to date after fixed nodes or phis that they use have been replaced.
//!
//! A pass walks the chain forward and refreshes each node's operands as it reaches them. Everything
//! that those can depend on has been visited by then, so each is simplified once.

use cranelift_entity::SecondaryMap;

use crate::graph::{Class, Graph, Inputs, NodeId};
use crate::rules;
use crate::types::type_of;

#[derive(Default)]
pub(super) struct Refresher {
    is_fresh: SecondaryMap<NodeId, bool>,
    /// A mark that a pass puts on fixed nodes, and that spreads to the floating nodes that use them.
    pub is_marked: SecondaryMap<NodeId, bool>,
    stack: Vec<NodeId>,
}

impl Refresher {
    pub fn operands(&mut self, graph: &mut Graph, node: NodeId) {
        for index in 0..graph[node].inputs.len() {
            graph[node].inputs[index] = self.value(graph, graph.input(node, index));
        }
        graph[node].state = graph[node].state.map(|state| self.value(graph, state));
    }

    pub fn value(&mut self, graph: &mut Graph, value: NodeId) -> NodeId {
        self.stack.push(value);
        while let Some(&top) = self.stack.last() {
            let node = graph.resolve(top);
            if !self.is_stale(graph, node) {
                self.stack.pop();
                continue;
            }
            let waiting = self.stack.len();
            for operand in graph[node].operands().map(|operand| graph.resolve(operand)) {
                if self.is_stale(graph, operand) {
                    self.stack.push(operand);
                }
            }
            if self.stack.len() == waiting {
                self.rebuild(graph, node);
            }
        }
        graph.resolve(value)
    }

    fn is_stale(&self, graph: &Graph, node: NodeId) -> bool {
        !self.is_fresh[node]
            && matches!(graph.op(node).class(), Class::Cheap | Class::Floating | Class::Description)
    }

    fn rebuild(&mut self, graph: &mut Graph, node: NodeId) {
        let op = graph.op(node);
        let inputs: Inputs = graph[node].inputs.iter().map(|&input| graph.resolve(input)).collect();
        if op.floats() {
            let better = if inputs == graph[node].inputs {
                rules::simplify(graph, op, &inputs).unwrap_or(node)
            } else {
                graph.pure(op, &inputs)
            };
            if better != node {
                return graph.forward(node, better);
            }
            graph[node].ty = graph.ty(node).intersection(type_of(graph, op, &inputs));
        }
        graph[node].inputs = inputs;
        self.is_fresh[node] = true;
        self.is_marked[node] = graph[node].operands().any(|operand| self.is_marked[operand]);
    }
}
