//! Which calls are inlined, and how.

use seawall_bytecode::{FunctionId, Label, Register};
use seawall_code::{Resumption, Tier};
use seawall_layout::{Tag, Value};

use super::Builder;
use super::allocation::MAX_INLINE_WORDS;
use super::call::Invocation;
use super::construct::Instance;
use super::frame::Caller;
use crate::graph::{NodeId, Op};

/// A function of no more instructions than this is inlined wherever it has been called.
const SMALL_SIZE: usize = 24;
const MAX_SIZE: usize = 260;
/// Instructions that may be inlined in one compilation.
const BUDGET: usize = 450;
/// What small functions that are called often may add to that.
const SMALL_BUDGET: usize = 250;
/// The same for a draft, in all.
const DRAFT_BUDGET: usize = 60;
const MAX_DEPTH: usize = 7;
/// How often a larger function must be called, for each call of the function being compiled.
const MIN_FREQUENCY: f64 = 0.25;
/// A guess at the length of an array, which no profile records.
const CALLBACKS_PER_CALL: f64 = 4.0;

impl Builder<'_> {
    fn frequency(&self, call: &Invocation) -> f64 {
        let frame = self.frame();
        let calls = frame.profile.map_or(1, |profile| profile.calls.max(1));
        // An accessor's site has no count.
        let mut here = self.call_profile().map_or(1.0, |profile| {
            profile.count as f64 / calls as f64 / profile.targets.len().max(1) as f64
        });
        if matches!(call.result, Resumption::Callback(_)) {
            here *= CALLBACKS_PER_CALL;
        }
        here * frame.caller.as_ref().map_or(1.0, |caller| caller.frequency)
    }

    pub fn should_inline(&self, id: FunctionId, call: &Invocation) -> bool {
        let Some(function) = self.request.bytecode(id) else { return false };
        let is_possible = self.request.tier == Tier::Speculative
            && self.request.profile.functions.contains_key(&id)
            && !(function.is_async || function.is_generator)
            && call.arguments.len() < MAX_INLINE_WORDS
            && !self.path.is_dead;
        // Code that several closures share may call itself once without being recursive.
        let repeats = self.frames.iter().filter(|frame| frame.id == id).count();
        if !is_possible || self.seen().is_none() || self.frames.len() > MAX_DEPTH {
            return false;
        }
        let size = function.code.len();
        if self.request.is_draft && self.inlined_size + size > DRAFT_BUDGET {
            return false;
        } else if size <= SMALL_SIZE {
            let budget = if self.frequency(call) >= MIN_FREQUENCY {
                BUDGET + SMALL_BUDGET
            } else {
                BUDGET / 2
            };
            return repeats <= 1 && self.inlined_size + size <= budget;
        }
        repeats == 0
            && size <= MAX_SIZE
            && self.inlined_size + size <= BUDGET
            && self.frequency(call) >= MIN_FREQUENCY
            && !self.graph[self.path.block].is_cold
    }

    /// Builds the body of a closure's function in place of a call, and ends the call's paths.
    pub fn inline(&mut self, id: FunctionId, call: &Invocation, instance: Option<Instance>) {
        let function = self.request.bytecode(id).expect("only a function with bytecode is inlined");
        if self.analyze(id, function).is_err() {
            self.path.is_dead = true;
            return;
        }
        self.inlined_size += function.code.len();
        let undefined = self.graph.constant(Value::UNDEFINED);
        let mut registers = vec![undefined; function.register_count.into()];
        registers[Register::CALLEE.index()] = call.callee;
        registers[Register::THIS.index()] = call.this;
        for (index, &argument) in (0..function.parameter_count).zip(&call.arguments) {
            registers[Register::parameter(index).index()] = argument;
        }
        if let (Some(register), Some(new_target)) = (function.new_target, call.new_target) {
            registers[register.index()] = new_target;
        }
        if let Some(register) = function.argument_list {
            let list = self.new_values(&call.arguments);
            registers[register.index()] = self.graph.boxed(Tag::Cell, list);
        }
        if self.request.is_metered {
            self.append(Op::Poll { charges: true }, &[]);
        }

        let caller = Caller {
            state: self.waiting_state(call.result),
            site: self.site(),
            resumption: call.result,
            is_construct: call.new_target.is_some(),
            this: call.this,
            frequency: self.frequency(call),
            instance: call.new_target.zip(instance),
            registers: std::mem::replace(&mut self.path.registers, registers),
        };
        self.push_frame(id, function, Some(caller));
        self.build_range(Label(0), function.code.len(), None);
        let frame = self.frames.pop().expect("it was just pushed");
        self.note_origin(self.frame().pc);
        let registers = frame.caller.expect("it was just given").registers;
        self.path.registers.clone_from(&registers);
        for (path, result) in frame.returned {
            self.path = path;
            self.path.registers.clone_from(&registers);
            self.deliver(call, result);
        }
    }

    pub fn build_return(&mut self, result: NodeId) {
        if self.frame().caller.is_none() {
            return self.end(Op::Return, &[result]);
        }
        let path = self.path.take();
        self.frame_mut().returned.push((path, result));
    }
}
