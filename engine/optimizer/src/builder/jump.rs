//! Conditional jumps and switches, and what the profile's counts make of them.

use seawall_bytecode::profile::SiteProfile;
use seawall_bytecode::{Instruction, Label, SwitchId, Use};
use seawall_code::ExitReason;
use seawall_layout::Tag;

use super::Builder;
use crate::graph::{IntOp, NodeId, Op};
use crate::types::KindSet;

/// A jump must have gone one way this often before the other way is left out.
const MIN_RUNS_TO_PRUNE: u64 = 4;
/// A way that is taken less than once in this many runs is laid out apart.
const COLD_RATIO: u64 = 200;

impl Builder<'_> {
    pub fn jump_if(&mut self, condition: NodeId, when: bool, target: Label) {
        let jumps = if when { condition } else { self.graph.not(condition) };
        let (taken, not_taken) = match self.seen() {
            Some(&SiteProfile::Branch { taken, not_taken, .. }) => (taken, not_taken),
            _ => (0, 0),
        };
        let is_open = self.path.facts.decide(&self.graph, jumps).is_none();
        if is_open
            && self.may_guess()
            && taken.min(not_taken) == 0
            && taken.max(not_taken) >= MIN_RUNS_TO_PRUNE
        {
            let usual = if taken == 0 { self.graph.not(jumps) } else { jumps };
            self.guard(usual, ExitReason::Unreached);
        }
        let block = self.path.block;
        let stays = self.fork(jumps);
        // Leaving a long loop is rare too, but what follows it is not cold.
        let is_rare = |count: u64, other: u64| count < other / COLD_RATIO;
        if self.path.block != block {
            let leaves_loop = self.may_leave_loop(target);
            self.graph[self.path.block].is_cold |= is_rare(taken, not_taken) && !leaves_loop;
            let leaves_loop = self.may_leave_loop(self.frame().pc.next());
            self.graph[stays.block].is_cold |= is_rare(not_taken, taken) && !leaves_loop;
        }
        self.goto(target);
        self.path = stays;
    }

    fn may_leave_loop(&self, mut target: Label) -> bool {
        let frame = self.frame();
        if let Instruction::Jump { target: further } = frame.function.code[target.index()] {
            target = further;
        }
        let mut loops = frame.analysis.loops.range(..=frame.pc).rev();
        loops.find(|(_, last)| frame.pc <= **last).is_some_and(|(_, last)| target > *last)
    }

    pub fn jump_if_kind(&mut self, test: Use, kinds: KindSet, when: bool, target: Label) {
        let condition = self.is(self.get(test), kinds);
        self.jump_if(condition, when, target);
    }

    /// Where this path goes from `pc`, if the instruction there only jumps and the answer is known.
    pub fn decided_successor(&mut self, pc: Label) -> Option<Label> {
        use Instruction::*;
        let (test, kinds, when, target) = match self.frame().function.code[pc.index()] {
            _ if self.frame().analysis.loops.contains_key(&pc) => return None,
            Jump { target } => return Some(target),
            JumpIfTruthy { test, when, target, .. } => (test, None, when, target),
            JumpIfHole { test, when, target, .. } => (test, Some(KindSet::HOLE), when, target),
            JumpIfNullish { test, when, target, .. } => {
                (test, Some(KindSet::NULLISH), when, target)
            }
            _ => return None,
        };
        let value = self.get(test);
        let op = kinds.map_or(Op::Truthy(self.kinds(value)), Op::Is);
        let condition = self.graph.pure(op, &[value]);
        let holds = self.path.facts.decide(&self.graph, condition)?;
        Some(if holds == when { target } else { pc.next() })
    }

    pub fn build_switch(&mut self, test: Use, table: SwitchId) {
        let table = &self.frame().function.switches[table.index()];
        let value = self.get(test);
        let index = if self.may_guess() && self.kinds(value).contains(KindSet::INT32) {
            self.checked_int32(value)
        } else {
            let is_number = self.is(value, KindSet::NUMBER);
            let other = self.graph.not(is_number);
            self.when(other, Self::next);
            self.exact_case(value)
        };
        let first = self.graph.int32(table.first);
        let index = self.graph.pure(Op::Int(IntOp::Subtract), &[index, first]);
        if self.path.is_dead || self.is_over_budget(self.path.bytes() * table.targets.len()) {
            return;
        }
        let targets = table.targets.iter().copied().chain([self.frame().pc.next()]);
        for (path, target) in
            self.split(Op::Switch, index, table.targets.len() + 1).into_iter().zip(targets)
        {
            self.path = path;
            self.is_over_budget(0);
            self.goto(target);
        }
    }

    /// The int32 that a Number equals. Other Numbers go on to the next instruction.
    fn exact_case(&mut self, number: NodeId) -> NodeId {
        if self.kinds(number) == KindSet::INT32 {
            return self.graph.unboxed(Tag::Int32, number);
        }
        let float = self.graph.pure(Op::ToFloat(KindSet::NUMBER), &[number]);
        let (int, is_exact) = self.nearest_int32(float);
        self.rarely_unless(is_exact, Self::next);
        int
    }
}
