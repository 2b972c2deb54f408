//! Finds the types of loop phis, which the builder had to leave open, and propagates them.
//!
//! Types start empty and only grow. A loop phi's range jumps to the bound of its [`Induction`], or else
//! along a short ladder, so that this ends. Then they shrink again as far as their inputs allow.
//!
//! # Invariants
//!
//! - The type of a fixed node or a phi may rest on the [`Comparisons`] that come before it. A floating
//!   node has no place, so its type rests on those of its inputs alone.
//! - An induction variable only suggests a range. The fixed point is what proves it.

mod bounds;
mod checks;
mod comparisons;
mod induction;

use cranelift_entity::SecondaryMap;

use self::comparisons::{Comparisons, Point};
use self::induction::Induction;
use super::reduce;
use crate::graph::{BlockId, Flow, Graph, NodeId, Op, Repr};
use crate::types::{Type, result_type, type_of};

/// Past this, the types from before the pass are kept.
const MAX_ROUNDS: u32 = 40;
/// Variables that bound each other could creep upward, so later rounds use only the ladder.
const INDUCTION_ROUNDS: u32 = 10;
const SHRINKING_ROUNDS: u32 = 2;

/// Types the graph while its phis are still boxed, which representation selection needs.
pub(super) fn run(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    if flow.order.iter().all(|&block| graph[block].phis.is_empty()) {
        return false;
    }
    Typer::new(graph, &flow, Comparisons::default()).solve(graph, &flow);
    reduce::run(graph)
}

/// Types the graph by what its branches and guards show too, and removes the checks that cannot fail.
pub(super) fn run_with_tests(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    let comparisons = Comparisons::of(graph, &flow);
    if comparisons.is_empty() {
        return run(graph);
    }
    let typer = Typer::new(graph, &flow, comparisons);
    typer.solve(graph, &flow);
    checks::remove(graph, &flow, &typer);
    reduce::run(graph)
}

/// Most nodes are typed in less time than a look at the budget takes.
fn must_stop_at(graph: &Graph, index: usize) -> bool {
    index.is_multiple_of(16) && graph.is_over_budget(0)
}

struct Typer {
    comparisons: Comparisons,
    /// Where each fixed node and phi is.
    places: SecondaryMap<NodeId, Option<Point>>,
}

impl Typer {
    fn new(graph: &Graph, flow: &Flow, comparisons: Comparisons) -> Self {
        let mut places = SecondaryMap::with_capacity(graph.nodes.len());
        for &block in &flow.order {
            graph[block].phis.iter().for_each(|&phi| places[phi] = Some(Point::start_of(block)));
            for (&node, position) in graph[block].chain.iter().zip(0..) {
                places[node] = Some(Point { block, position });
            }
        }
        Self { comparisons, places }
    }

    /// The header of the loop that has `node` as a phi.
    fn header_of(&self, graph: &Graph, node: NodeId) -> Option<BlockId> {
        let place = self.places[node].filter(|_| matches!(graph.op(node), Op::Phi(_)))?;
        graph.is_loop(place.block).then_some(place.block)
    }

    fn solve(&self, graph: &mut Graph, flow: &Flow) {
        let mut nodes = graph.needed_nodes(flow, |_| true);
        nodes.retain(|&it| matches!(graph.repr(it), Repr::Tagged | Repr::Int32 | Repr::Float64));
        // With no loop, each node comes after all that it depends on.
        if nodes.iter().all(|&node| self.header_of(graph, node).is_none()) {
            self.shrink(graph, &nodes);
            return;
        }

        let take = |&node: &NodeId| (node, std::mem::replace(&mut graph[node].ty, Type::NONE));
        let known: Vec<_> = nodes.iter().map(take).collect();
        if (0..MAX_ROUNDS).all(|round| self.grow(graph, &known, round < INDUCTION_ROUNDS)) {
            known.into_iter().for_each(|(node, bound)| graph[node].ty = bound);
        }
        let rounds = if self.comparisons.is_empty() { 0 } else { SHRINKING_ROUNDS };
        (0..rounds).all(|_| self.shrink(graph, &nodes));
    }

    /// Returns whether any type changed. None grows past what was known of its node.
    fn grow(&self, graph: &mut Graph, known: &[(NodeId, Type)], uses_induction: bool) -> bool {
        let mut changed = false;
        for (index, &(node, bound)) in known.iter().enumerate() {
            if must_stop_at(graph, index) {
                return false;
            }
            let previous = graph.ty(node);
            let mut grown = previous.union(self.infer(graph, node));
            if grown != previous && self.header_of(graph, node).is_some() {
                let widened = grown.numbers.widened(previous.numbers);
                grown.numbers = match Induction::of(graph, self, node).filter(|_| uses_induction) {
                    Some(induction) => induction.limit(graph, self, grown.numbers, widened),
                    None => widened,
                };
            }
            graph[node].ty = grown.intersection(bound);
            changed |= graph.ty(node) != previous;
        }
        changed
    }

    fn shrink(&self, graph: &mut Graph, nodes: &[NodeId]) -> bool {
        let mut changed = false;
        for (index, &node) in nodes.iter().enumerate() {
            if must_stop_at(graph, index) {
                return false;
            }
            let shrunk = graph.ty(node).intersection(self.infer(graph, node));
            changed |= shrunk != std::mem::replace(&mut graph[node].ty, shrunk);
        }
        changed
    }

    fn infer(&self, graph: &Graph, node: NodeId) -> Type {
        let (op, inputs) = (graph.op(node), &graph[node].inputs);
        let Some(place) = self.places[node].filter(|_| !self.comparisons.is_empty()) else {
            return type_of(graph, op, inputs);
        };
        result_type(op, inputs.len(), |index| {
            let point = match op {
                Op::Phi(_) => Point::end_of(graph[place.block].predecessors[index]),
                _ => place,
            };
            self.comparisons.type_at(graph, inputs[index], point)
        })
    }
}
