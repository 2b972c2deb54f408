//! Simplifies every node again, removes repeated loads and checks, and folds decided branches.
//!
//! Unlike the builder, this knows what each loop writes, so a fact from before a loop can hold inside
//! it. After the builder has peeled a loop, that takes invariant loads and checks out of it.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::refresh::Refresher;
use crate::facts::{Facts, Verdict};
use crate::graph::{BlockId, Flow, Graph, NodeId, Op, Places};

/// A sweep can leave work for another only at loop headers, and later sweeps find very little.
const MAX_SWEEPS: u32 = 4;

pub(super) fn run(graph: &mut Graph) -> bool {
    let mut loops_changed = true;
    for _ in 0..MAX_SWEEPS {
        if graph.is_over_budget(0) || !(remove_redundant_phis(graph) || loops_changed) {
            break;
        }
        let writes = loop_writes(graph);
        Sweep {
            graph,
            refresher: Refresher::default(),
            arriving: SecondaryMap::new(),
            arriving_bytes: 0,
        }
        .run(&writes);
        loops_changed = !graph.is_over_budget(0) && writes != loop_writes(graph);
    }
    true
}

/// Forwards the block's phis that have only one value, and returns whether there were any.
fn forward_redundant_phis(graph: &mut Graph, block: BlockId) -> bool {
    let mut phis = std::mem::take(&mut graph[block].phis);
    let count = phis.len();
    phis.retain(|&phi| {
        let mut others =
            graph[phi].inputs.iter().map(|&it| graph.resolve(it)).filter(|&it| it != phi);
        let only = others.next().filter(|&first| others.all(|other| other == first));
        only.inspect(|&only| graph.forward(phi, only)).is_none()
    });
    graph[block].phis = phis;
    graph[block].phis.len() < count
}

fn remove_redundant_phis(graph: &mut Graph) -> bool {
    let mut rounds = 0;
    while !graph.is_over_budget(0)
        && graph.block_ids().filter(|&block| forward_redundant_phis(graph, block)).count() > 0
    {
        rounds += 1;
    }
    rounds > 0
}

/// What each loop may write to cells that existed before it.
fn loop_writes(graph: &Graph) -> FxHashMap<BlockId, Places> {
    let flow = Flow::of(graph);
    let mut writes = FxHashMap::<BlockId, Places>::default();
    let mut births = FxHashMap::default();
    for &block in flow.order.iter().filter(|&&block| flow.loop_depth(block) > 0) {
        for &node in &graph[block].chain {
            let op = graph.op(node);
            let born = match op {
                Op::Allocate(_) => {
                    births.insert(node, block);
                    continue;
                }
                Op::Store(_) => births.get(&graph.input(node, 0)).copied(),
                _ if op.traits().writes == Places::NONE => continue,
                _ => None,
            };
            // The cell is new in each iteration of a loop whose header comes before its birth.
            for header in
                flow.loops_around(block).take_while(|&it| born.is_none_or(|born| born < it))
            {
                let written = writes.entry(header).or_default();
                *written = written.union(op.traits().writes);
            }
        }
    }
    writes
}

struct Sweep<'a> {
    graph: &'a mut Graph,
    refresher: Refresher,
    /// What holds on all the edges into a block that have been seen so far.
    arriving: SecondaryMap<BlockId, Option<Facts>>,
    arriving_bytes: usize,
}

impl Sweep<'_> {
    fn run(mut self, loop_writes: &FxHashMap<BlockId, Places>) {
        self.arriving[Graph::ENTRY] = Some(Facts::default());
        for block in self.graph.block_ids() {
            let copies = self.graph[block].successors.len();
            let arrived = self.arriving[block].take();
            let bytes = arrived.as_ref().map_or(0, Facts::bytes);
            self.arriving_bytes -= bytes;
            if self.graph.is_over_budget(self.arriving_bytes + copies * bytes) {
                return;
            }
            let Some(mut facts) = arrived else {
                self.keep_successor(block, None);
                self.graph[block].phis.clear();
                self.graph[block].chain.clear();
                continue;
            };
            if !self.graph.is_loop(block) {
                forward_redundant_phis(self.graph, block);
            } else if let Some(&written) = loop_writes.get(&block) {
                facts.forget(written);
            }
            let Some(end) = self.reduce_chain(block, &mut facts) else { return };
            self.fold_branch(block, end, &facts);
            self.leave(block, end, facts);
        }
    }

    /// Returns the node that now ends the block, unless the budget runs out.
    fn reduce_chain(&mut self, block: BlockId, facts: &mut Facts) -> Option<NodeId> {
        for node in std::mem::take(&mut self.graph[block].chain) {
            if self.graph.is_over_budget(self.arriving_bytes) {
                return None;
            }
            self.refresher.operands(self.graph, node);
            match (facts.visit(self.graph, node), self.graph.op(node)) {
                (Verdict::Replace(earlier), _) => self.graph.forward(node, earlier),
                (Verdict::AlwaysExits, Op::Guard(reason)) => {
                    self.graph[node].op = Op::Exit(reason);
                    self.graph[node].inputs.clear();
                    self.graph[block].chain.push(node);
                    self.keep_successor(block, None);
                    break;
                }
                _ => self.graph[block].chain.push(node),
            }
        }
        Some(*self.graph[block].chain.last().expect("a reachable block has an end"))
    }

    fn fold_branch(&mut self, block: BlockId, end: NodeId, facts: &Facts) {
        let last = self.graph[block].successors.len().saturating_sub(1);
        let taken = match self.graph.op(end) {
            Op::Branch => {
                facts.decide(self.graph, self.graph.input(end, 0)).map(|it| usize::from(!it))
            }
            Op::Switch => {
                self.graph.as_int32(self.graph.input(end, 0)).map(|it| last.min(it as u32 as usize))
            }
            _ => None,
        };
        if let Some(taken) = taken {
            self.keep_successor(block, Some(self.graph[block].successors[taken]));
            self.graph[end].op = Op::Goto;
            self.graph[end].inputs.clear();
        }
    }

    fn keep_successor(&mut self, block: BlockId, kept: Option<BlockId>) {
        for successor in self.graph[block].successors.clone() {
            if Some(successor) != kept {
                self.graph.remove_edge(block, successor);
            }
        }
    }

    fn leave(&mut self, block: BlockId, end: NodeId, facts: Facts) {
        let successors = self.graph[block].successors.clone();
        let copies = std::iter::repeat_n(facts, successors.len());
        for (index, (successor, mut facts)) in successors.into_iter().zip(copies).enumerate() {
            if index > 1 && self.graph.is_over_budget(self.arriving_bytes) {
                return;
            }
            let edge = self.graph.predecessor_index(block, successor);
            for phi in self.graph[successor].phis.clone() {
                let input = self.graph.input(phi, edge);
                self.graph[phi].inputs[edge] = self.refresher.value(self.graph, input);
            }
            if self.graph.op(end) == Op::Branch {
                facts.learn(self.graph, self.graph.input(end, 0), index == 0);
            }
            if let Some(mut others) = self.arriving[successor].take() {
                self.arriving_bytes -= others.bytes();
                others.meet(self.graph, &facts);
                facts = others;
            }
            self.arriving_bytes += facts.bytes();
            self.arriving[successor] = Some(facts);
        }
    }
}
