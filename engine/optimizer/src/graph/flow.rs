//! Which blocks are reachable, what dominates them, and which loops hold them.

use cranelift_entity::SecondaryMap;

use super::{BlockId, Graph};

#[derive(Clone, Copy, Default)]
struct Standing {
    is_reachable: bool,
    dominator: Option<BlockId>,
    dominator_depth: u32,
    /// A dominator whose distance depends on the depth alone. The distances are those of a skew-binary
    /// list, so any dominator is a logarithmic number of steps away.
    far_dominator: Option<BlockId>,
    /// The header of the innermost loop that holds the block.
    header: Option<BlockId>,
    /// For a header, the header of the loop around its own.
    outer_header: Option<BlockId>,
    loop_depth: u32,
}

pub(crate) struct Flow {
    /// The reachable blocks, each after its dominators.
    pub order: Vec<BlockId>,
    blocks: SecondaryMap<BlockId, Standing>,
}

impl Flow {
    pub fn of(graph: &Graph) -> Self {
        let mut flow = Self { order: Vec::new(), blocks: SecondaryMap::new() };
        for block in graph.block_ids() {
            let earlier = graph[block].predecessors.iter().copied();
            let dominator = earlier
                .filter(|&predecessor| flow.blocks[predecessor].is_reachable)
                .reduce(|a, b| flow.common_dominator(a, b));
            if dominator.is_some() || block == Graph::ENTRY {
                let dominator_depth = dominator.map_or(0, |up| flow.blocks[up].dominator_depth + 1);
                flow.blocks[block] = Standing {
                    is_reachable: true,
                    dominator,
                    dominator_depth,
                    far_dominator: dominator.map(|up| flow.far_dominator_below(up)),
                    ..Standing::default()
                };
                flow.order.push(block);
            }
        }
        for header in flow.order.clone().into_iter().rev().filter(|&block| graph.is_loop(block)) {
            flow.mark_loop(graph, header);
        }
        for block in flow.order.clone() {
            let Standing { header, outer_header, .. } = flow.blocks[block];
            let depth_of = |header: Option<BlockId>| header.map_or(0, |it| flow.loop_depth(it));
            flow.blocks[block].loop_depth =
                if header == Some(block) { depth_of(outer_header) + 1 } else { depth_of(header) };
        }
        flow
    }

    /// Walks back from the loop's last block. The loops inside it are already marked.
    fn mark_loop(&mut self, graph: &Graph, header: BlockId) {
        self.blocks[header].header = Some(header);
        let mut pending = vec![graph[header].predecessors[1]];
        while let Some(block) = pending.pop() {
            match self.loops_around(block).last() {
                Some(outermost) if outermost == header => {}
                Some(inner) => {
                    self.blocks[inner].outer_header = Some(header);
                    pending.push(graph[inner].predecessors[0]);
                }
                None => {
                    self.blocks[block].header = Some(header);
                    pending.extend(&graph[block].predecessors);
                }
            }
        }
    }

    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].dominator
    }

    pub fn dominator_depth(&self, block: BlockId) -> u32 {
        self.blocks[block].dominator_depth
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        let near = |block| self.dominator(block).unwrap_or(Graph::ENTRY);
        while a != b {
            if self.dominator_depth(a) < self.dominator_depth(b) {
                std::mem::swap(&mut a, &mut b);
            }
            let (far_a, far_b, depth) = (self.far(a), self.far(b), self.dominator_depth(b));
            if self.dominator_depth(a) > depth {
                a = if self.dominator_depth(far_a) >= depth { far_a } else { near(a) };
            } else {
                (a, b) = if far_a == far_b { (near(a), near(b)) } else { (far_a, far_b) };
            }
        }
        a
    }

    fn far(&self, block: BlockId) -> BlockId {
        self.blocks[block].far_dominator.unwrap_or(Graph::ENTRY)
    }

    /// The far dominator of the blocks whose nearest is `up`.
    fn far_dominator_below(&self, up: BlockId) -> BlockId {
        let (far, farther) = (self.far(up), self.far(self.far(up)));
        let [first, second, third] = [up, far, farther].map(|it| self.dominator_depth(it));
        if first - second == second - third { farther } else { up }
    }

    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.blocks[block].loop_depth
    }

    /// The headers of the loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.blocks[block].header, |&inner| self.blocks[inner].outer_header)
    }
}
