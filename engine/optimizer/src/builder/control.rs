//! Paths through a function: how they fork, wait for each other, merge and throw.

use std::rc::Rc;

use seawall_bytecode::{Def, Label};
use seawall_code::abi::RuntimeCall;
use seawall_layout::Value;

use super::Builder;
use crate::facts::Facts;
use crate::graph::{BlockId, Inputs, NodeId, Op};
use crate::types::{KindSet, Type};

/// So many paths are merged without a look at the budget.
const FEW_PATHS: usize = 8;

/// The abstract state at the end of one open block.
#[derive(Clone)]
pub(super) struct Path {
    pub block: BlockId,
    pub registers: Vec<NodeId>,
    pub facts: Facts,
    pub checkpoint: Option<NodeId>,
    /// The current instruction has done something that must not be done twice.
    pub has_acted: bool,
    /// Control cannot get here. What is built on a dead path is dropped.
    pub is_dead: bool,
}

impl Path {
    pub fn new(block: BlockId, registers: Vec<NodeId>) -> Self {
        let facts = Facts::default();
        Self { block, registers, facts, checkpoint: None, has_acted: false, is_dead: false }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.registers[..]) + self.facts.bytes()
    }

    /// Takes the path, and leaves a dead one.
    pub fn take(&mut self) -> Self {
        let dead = Self { is_dead: true, ..Self::new(self.block, self.registers.clone()) };
        std::mem::replace(self, dead)
    }
}

impl Builder<'_> {
    /// Goes on where `condition` is true, and returns the path where it is false.
    pub fn fork(&mut self, condition: NodeId) -> Path {
        let decided = self.path.facts.decide(&self.graph, condition);
        if self.path.is_dead || decided.is_some() {
            let mut other = self.path.take();
            if decided == Some(true) {
                std::mem::swap(&mut self.path, &mut other);
            }
            return other;
        }
        let [mut if_true, mut if_false] =
            <[Path; 2]>::try_from(self.split(Op::Branch, condition, 2))
                .unwrap_or_else(|_| unreachable!("two paths were asked for"));
        if_true.facts.learn(&mut self.graph, condition, true);
        if_false.facts.learn(&mut self.graph, condition, false);
        self.path = if_true;
        if_false
    }

    /// Ends the live path with a node that has this many successors, and returns their paths.
    pub fn split(&mut self, op: Op, input: NodeId, count: usize) -> Vec<Path> {
        let path = self.path.clone();
        self.end(op, &[input]);
        let paths = std::iter::repeat_n(path, count);
        paths.map(|path| Path { block: self.successor_of(path.block), ..path }).collect()
    }

    pub fn successor_of(&mut self, block: BlockId) -> BlockId {
        let successor = self.graph.add_block();
        self.graph[successor].is_cold = self.graph[block].is_cold;
        self.graph.add_edge(block, successor);
        successor
    }

    /// Builds `then` where `condition` holds; it must end its path. Goes on where it does not.
    pub fn when(&mut self, condition: NodeId, then: impl FnOnce(&mut Self)) {
        let otherwise = self.fork(condition);
        if !self.path.is_dead {
            then(self);
        }
        debug_assert!(self.path.is_dead);
        self.path = otherwise;
    }

    /// Like [`Self::when`], for a condition that is rarely false.
    pub fn rarely_unless(&mut self, condition: NodeId, otherwise: impl FnOnce(&mut Self)) {
        let (block, opposite) = (self.path.block, self.graph.not(condition));
        self.when(opposite, |builder| {
            if builder.path.block != block {
                builder.graph[builder.path.block].is_cold = true;
            }
            otherwise(builder);
        });
    }

    /// Leaves the path to wait at `target`, or further on if the jumps there are decided for it.
    pub fn goto(&mut self, mut target: Label) {
        if self.path.is_dead {
            return;
        }
        while let Some(further) = self.decided_successor(target) {
            target = further;
        }
        let path = self.path.take();
        self.waiting_bytes += path.bytes();
        self.frame_mut().waiting.entry(target).or_default().push(path);
    }

    /// Ends this path through the current instruction.
    pub fn next(&mut self) {
        self.goto(self.frame().pc.next());
    }

    /// Ends this path through the current instruction, with its result.
    pub fn finish(&mut self, dst: Def, value: NodeId) {
        self.set(dst, value);
        self.next();
    }

    pub fn finish_constant(&mut self, dst: Def, value: Value) {
        let constant = self.graph.constant(value);
        self.finish(dst, constant);
    }

    /// Sends a failure of `node` to the innermost handler, in this frame or one that it is inlined in.
    pub fn catch(&mut self, node: NodeId) {
        let mut frames = self.frames.iter().enumerate().rev();
        let found =
            frames.find_map(|(depth, frame)| Some((depth, frame.function.handler_at(frame.pc)?)));
        let Some((depth, handler)) = found else { return };
        self.graph[node].is_caught = true;
        let failed = self.graph.pure(Op::Failed, &[node]);
        let succeeded = self.graph.not(failed);
        let mut thrown = self.fork(succeeded);
        self.graph[thrown.block].is_cold = true;
        if let Some(caller) = self.frames.get(depth + 1).and_then(|callee| callee.caller.as_ref()) {
            thrown.registers.clone_from(&caller.registers);
        }
        thrown.registers[handler.exception.index()] = self.graph.constant(Value::UNDEFINED);
        self.waiting_bytes += thrown.bytes();
        self.frames[depth].thrown.entry(handler.target).or_default().push(thrown);
    }

    /// Moves to an instruction, and merges all the paths that lead to it.
    pub fn arrive(&mut self, pc: Label) {
        let frame = self.frame_mut();
        frame.pc = pc;
        let (waiting, thrown) = (frame.waiting.remove(&pc), frame.thrown.remove(&pc));
        if waiting.is_some() || thrown.is_some() {
            let arrived = waiting.iter().chain(&thrown).flatten();
            let bytes = arrived.map(Path::bytes).sum::<usize>();
            let mut paths = waiting.unwrap_or_default();
            if !self.path.is_dead {
                paths.push(self.path.take());
            }
            if let Some(thrown) = thrown {
                self.merge(thrown);
                self.take_exception();
                paths.push(self.path.take());
            }
            self.merge(paths);
            self.waiting_bytes -= bytes;
        }
        self.path.has_acted = false;
    }

    fn take_exception(&mut self) {
        let frame = self.frame();
        let handler = frame.function.handlers.iter().find(|handler| handler.target == frame.pc);
        let register = handler.expect("only a handler is thrown to").exception;
        // This fails only when the script is being terminated, which no handler may see.
        let exception = self.append_uncaught(Op::Runtime(RuntimeCall::Catch, KindSet::SCRIPT), &[]);
        self.set(Def(register), exception);
    }

    fn merge(&mut self, mut paths: Vec<Path>) {
        if paths.len() == 1 {
            self.path = paths.remove(0);
            return;
        }
        let block = self.block_after(&paths);
        let mut registers = vec![self.graph.constant(Value::UNDEFINED); paths[0].registers.len()];
        let analysis = Rc::clone(&self.frame().analysis);
        for register in analysis.liveness.before(self.frame().pc).iter() {
            if paths.len() > FEW_PATHS && self.is_over_budget(0) {
                return;
            }
            let values: Inputs =
                paths.iter().map(|path| path.registers[register.index()]).collect();
            let value = self.graph.phi(block, &values);
            if value != values[0] {
                let tested =
                    paths.iter().zip(values).map(|(path, it)| path.facts.kinds(&self.graph, it));
                self.narrow_phi(value, tested.collect());
            }
            registers[register.index()] = value;
        }
        self.go_on_from_all(paths, block);
        self.path.registers = registers;
    }

    /// Merges paths within one instruction that agree on its live registers, and gives their values' phi.
    pub fn join(&mut self, arrivals: Vec<(Path, NodeId)>) -> NodeId {
        let (mut paths, values): (Vec<_>, Vec<_>) =
            arrivals.into_iter().filter(|(path, _)| !path.is_dead).unzip();
        if paths.len() > 1 {
            let block = self.block_after(&paths);
            self.go_on_from_all(paths, block);
            let phi = self.graph.phi(block, &values);
            self.touch_inputs(phi);
            return phi;
        }
        self.path = paths.pop().unwrap_or_else(|| self.path.take());
        values.first().copied().unwrap_or_else(|| self.graph.constant(Value::UNDEFINED))
    }

    fn block_after(&mut self, paths: &[Path]) -> BlockId {
        let block = self.graph.add_block();
        self.graph[block].is_cold = paths.iter().all(|path| self.graph[path.block].is_cold);
        paths.iter().for_each(|path| self.link_to(path.block, block));
        block
    }

    fn go_on_from_all(&mut self, mut paths: Vec<Path>, block: BlockId) {
        let mut merged = Path { block, ..paths.swap_remove(0) };
        for path in &paths {
            if paths.len() > FEW_PATHS && self.graph.is_over_budget(0) {
                break;
            }
            merged.facts.meet(&self.graph, &path.facts);
            merged.checkpoint = merged.checkpoint.filter(|&state| path.checkpoint == Some(state));
        }
        self.path = merged;
    }

    /// Gives a phi the kinds that tests have shown its inputs to have.
    pub fn narrow_phi(&mut self, phi: NodeId, kinds: KindSet) {
        self.graph[phi].ty = self.graph.ty(phi).intersection(Type::of(kinds));
        self.touch_inputs(phi);
    }

    pub fn link_to(&mut self, from: BlockId, to: BlockId) {
        let goto = self.graph.add(Op::Goto, &[]);
        self.graph[from].chain.push(goto);
        self.graph.add_edge(from, to);
    }
}
