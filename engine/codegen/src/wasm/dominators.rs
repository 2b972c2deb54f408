//! The dominator tree of a function whose control flow is reducible.

use cranelift_entity::SecondaryMap;
use seawall_optimizer::low::{BlockId, End, Function};

pub(super) struct Dominators {
    /// Each block's place in reverse postorder. Only a back edge does not lead to a later one.
    rank: SecondaryMap<BlockId, usize>,
    /// In reverse postorder.
    pub children: SecondaryMap<BlockId, Vec<BlockId>>,
    pub is_loop_header: SecondaryMap<BlockId, bool>,
    /// It is reached by leaving a `block`: several forward edges meet in it, or a switch leads to it.
    pub needs_label: SecondaryMap<BlockId, bool>,
}

impl Dominators {
    pub fn of(function: &Function) -> Self {
        let order = reverse_postorder(function);
        let mut tree = Self {
            rank: SecondaryMap::new(),
            children: SecondaryMap::new(),
            is_loop_header: SecondaryMap::new(),
            needs_label: SecondaryMap::new(),
        };
        order.iter().enumerate().for_each(|(rank, &block)| tree.rank[block] = rank);
        let mut sources = vec![Vec::new(); order.len()];
        for (rank, &block) in order.iter().enumerate() {
            let end = end_of(function, block);
            end.for_each_target(|target| {
                if tree.is_back_edge(block, target) {
                    tree.is_loop_header[target] = true;
                } else {
                    let sources = &mut sources[tree.rank[target]];
                    tree.needs_label[target] |=
                        !sources.is_empty() || matches!(end, End::Switch { .. });
                    sources.push(rank);
                }
            });
        }
        for (rank, parent) in parents(&sources).into_iter().enumerate().skip(1) {
            tree.children[order[parent]].push(order[rank]);
        }
        tree
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[to] <= self.rank[from]
    }
}

pub(super) fn end_of(function: &Function, block: BlockId) -> &End {
    function.blocks[block].end.as_ref().unwrap_or_else(|| panic!("{block} has no end"))
}

/// Cold blocks come as late as they can.
fn reverse_postorder(function: &Function) -> Vec<BlockId> {
    let mut is_seen = SecondaryMap::<BlockId, bool>::new();
    let (mut order, mut pending) = (Vec::new(), vec![(function.order[0], false)]);
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            pending.push((block, true));
            let first = pending.len();
            end_of(function, block).for_each_target(|target| pending.push((target, false)));
            pending[first..].sort_by_key(|&(target, _)| function.blocks[target].is_cold);
        }
    }
    order.reverse();
    order
}

/// Each block's immediate dominator, from the sources of its forward edges. All are ranks.
fn parents(sources: &[Vec<usize>]) -> Vec<usize> {
    // Thousands of guards may share an exit, so no path is climbed twice for one block.
    let (mut parents, mut climbed_for) = (vec![0; sources.len()], vec![0; sources.len()]);
    for (block, sources) in sources.iter().enumerate().skip(1) {
        let mut common = sources[0];
        for mut other in sources.iter().copied() {
            while other != common && climbed_for[other] != block {
                if other > common {
                    climbed_for[other] = block;
                    other = parents[other];
                } else {
                    common = parents[common];
                }
            }
        }
        parents[block] = common;
    }
    parents
}
