//! Rebuilds structured control flow from the blocks of the low IR, along their dominator tree.
//!
//! A block with one way in is written where that edge is. Any other follows a `block` that wraps its
//! dominator's code, so that each edge to it is a branch out of that.

use cranelift_entity::SecondaryMap;
use seawall_optimizer::low::{BlockId, Edge, End, Function, Value};

use super::dominators::{Dominators, end_of};

/// Branches name their target by how many constructs lie between.
pub(super) enum Step<'a> {
    Block,
    Loop(BlockId),
    If(Test),
    End,
    Body(BlockId),
    /// Gives the target's parameters the edge's arguments.
    Move(&'a Edge),
    Branch(Label),
    BranchIf(Test, Label),
    Table(Value, Vec<Label>),
    Return(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    pub condition: Value,
    pub is_negated: bool,
    pub is_unlikely: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub depth: u32,
    /// For a back edge, the loop's header.
    pub header: Option<BlockId>,
}

/// What is left to write. A long function nests too deeply for recursion.
enum Task<'a> {
    Tree(BlockId),
    Follow(BlockId, &'a Edge),
    Close,
}

struct Structurer<'a> {
    function: &'a Function,
    tree: Dominators,
    steps: Vec<Step<'a>>,
    tasks: Vec<Task<'a>>,
    /// The number of open constructs, now and just inside the `block` or the `loop` of each target.
    depth: u32,
    block_depths: SecondaryMap<BlockId, u32>,
    loop_depths: SecondaryMap<BlockId, u32>,
}

pub(super) fn structure(function: &Function) -> Vec<Step<'_>> {
    let mut this = Structurer {
        function,
        tree: Dominators::of(function),
        steps: Vec::new(),
        tasks: vec![Task::Tree(function.order[0])],
        depth: 0,
        block_depths: SecondaryMap::new(),
        loop_depths: SecondaryMap::new(),
    };
    while let Some(task) = this.tasks.pop() {
        match task {
            Task::Tree(block) => this.subtree(block),
            Task::Follow(from, edge) => this.follow(from, edge),
            Task::Close => {
                this.depth -= 1;
                this.steps.push(Step::End);
            }
        }
    }
    this.steps
}

impl<'a> Structurer<'a> {
    fn open(&mut self, step: Step<'a>) -> u32 {
        self.steps.push(step);
        self.tasks.push(Task::Close);
        self.depth += 1;
        self.depth
    }

    fn subtree(&mut self, block: BlockId) {
        if self.tree.is_loop_header[block] {
            self.loop_depths[block] = self.open(Step::Loop(block));
        }
        // Values are then defined outside the constructs that their users follow.
        self.steps.push(Step::Body(block));
        for child in std::mem::take(&mut self.tree.children[block]).into_iter().rev() {
            if self.tree.needs_label[child] {
                self.tasks.push(Task::Tree(child));
                self.block_depths[child] = self.open(Step::Block);
            }
        }
        match end_of(self.function, block) {
            End::Jump(edge) => self.follow(block, edge),
            End::Branch { condition, if_true, if_false } => {
                self.branch(block, *condition, if_true, if_false)
            }
            End::Switch { index, targets } => {
                let label =
                    |&target| self.label(block, target).expect("a switch's targets have labels");
                self.steps.push(Step::Table(*index, targets.iter().map(label).collect()));
            }
            End::Return(value) => self.steps.push(Step::Return(*value)),
        }
    }

    /// The colder edge, or else the one that is only a branch, leaves the straight path.
    fn branch(&mut self, from: BlockId, condition: Value, if_true: &'a Edge, if_false: &'a Edge) {
        let is_cold = |edge: &Edge| self.function.blocks[edge.target].is_cold;
        let bare =
            |edge: &Edge| self.label(from, edge.target).filter(|_| edge.arguments.is_empty());
        let preference = |edge| (is_cold(edge), bare(edge).is_some());
        let is_negated = preference(if_false) > preference(if_true);
        let (aside, onward) = if is_negated { (if_false, if_true) } else { (if_true, if_false) };
        let (test, label) =
            (Test { condition, is_negated, is_unlikely: is_cold(aside) }, bare(aside));
        self.tasks.push(Task::Follow(from, onward));
        if let Some(label) = label {
            self.steps.push(Step::BranchIf(test, label));
        } else {
            self.open(Step::If(test));
            self.tasks.push(Task::Follow(from, aside));
        }
    }

    fn follow(&mut self, from: BlockId, edge: &'a Edge) {
        if !edge.arguments.is_empty() {
            self.steps.push(Step::Move(edge));
        }
        match self.label(from, edge.target) {
            Some(label) => self.steps.push(Step::Branch(label)),
            None => self.tasks.push(Task::Tree(edge.target)),
        }
    }

    fn label(&self, from: BlockId, to: BlockId) -> Option<Label> {
        if self.tree.is_back_edge(from, to) {
            Some(Label { depth: self.depth - self.loop_depths[to], header: Some(to) })
        } else {
            self.tree.needs_label[to]
                .then(|| Label { depth: self.depth - self.block_depths[to], header: None })
        }
    }
}
