//! Entering and leaving compiled code, and its polls.

use seawall_bytecode::Label;
use seawall_code::abi::{CONSTRUCT_BIT, MAX_LISTED_ARGUMENTS, REGISTER_ARGUMENTS, RuntimeCall};
use seawall_code::{CallSite, Entry, ExitReason, LinkId};
use seawall_layout::function::{self, FRAME_BYTES, WINDOW_HEADER_WORDS};
use seawall_layout::{Tag, Value as JsValue, cage, cell};

use super::Lowering;
use super::emit::{at, fixed};
use crate::graph::{Graph, NodeId, Op, Parameter};
use crate::low::{Address, Binary, BlockId, Compare, End, Operation, Type, Value};
use crate::schedule::Schedule;

#[derive(Default)]
pub(super) struct Frame {
    /// The call word, `this` and the register arguments.
    parameters: Vec<Value>,
    links: Option<Value>,
    unwind: Option<BlockId>,
    /// What it takes of the JavaScript stack.
    pub bytes: u32,
}

/// What a level of recursion takes of the JavaScript stack, so that it ends as deep as in the interpreter.
const LEVEL_BYTES: u32 = 4 * FRAME_BYTES;

/// The offset of an argument in its window.
pub(super) const fn argument_offset(index: usize) -> u32 {
    (WINDOW_HEADER_WORDS + index as u32) * 8
}

impl Lowering<'_> {
    pub fn prologue(&mut self, schedule: &Schedule) {
        let entry = self.current;
        self.start(entry);
        self.frame.parameters =
            (0..2 + REGISTER_ARGUMENTS).map(|_| self.parameter(entry, Type::I64)).collect();
        let pc = if let Entry::At(pc) = self.request.entry { pc } else { Label(0) };
        let site = seawall_bytecode::SiteId { function: self.request.function, pc };
        self.call_sites.push(CallSite { site, caller: None, is_construct: false });

        self.frame.bytes = LEVEL_BYTES * self.recursion_levels();
        let window = self.load(Type::Offset, fixed(cage::STACK_TOP));
        let start = self.resize(Type::I32, window);
        self.check_stack(start, self.scratch_bytes(schedule));
        // The frame overwrites its window, and the collector does not see what lies above it.
        for &node in &self.graph[Graph::ENTRY].chain {
            if let Op::Parameter(parameter, _) = self.graph.op(node) {
                self.values[node] = self.read_parameter(parameter, window);
            }
        }

        let links = if self.request.entry == Entry::Call {
            let closure = self.resize(Type::Offset, self.frame.parameters[0]);
            let template = self.load(Type::Offset, at(closure, function::CLOSURE_TEMPLATE));
            self.load(Type::Offset, at(template, function::TEMPLATE_LINKS))
        } else {
            self.resize(Type::Offset, self.frame.parameters[1])
        };
        self.frame.links = Some(links);
        // The high half of this word is the call site, which starts as 0.
        let previous = self.frame_start();
        let previous = self.word(previous);
        self.store(at(window, function::FRAME_PREVIOUS), previous);
        let table = self.tagged(Tag::Cell, links);
        self.store(at(window, function::FRAME_LINKS), table);
        self.store(fixed(cage::COMPILED_FRAME), window);
        let top = self.binary_with(Binary::Add, start, self.frame.bytes.into());
        self.store(fixed(cage::STACK_TOP), top);
    }

    /// The most calls of the function that one frame stands for, since it may be inlined in itself.
    fn recursion_levels(&self) -> u32 {
        let sites = &self.graph.sites;
        let levels = |site| {
            let chain = std::iter::successors(Some(site), |site: &&CallSite| {
                sites.get(site.caller? as usize)
            });
            chain.filter(|site| site.site.function == self.request.function).count() as u32
        };
        sites.iter().map(levels).max().unwrap_or(1)
    }

    /// The most that the code writes above its frame.
    fn scratch_bytes(&self, schedule: &Schedule) -> u32 {
        let nodes = schedule.flow.order.iter().flat_map(|&block| &self.graph[block].chain);
        let bytes = nodes.map(|&node| match self.graph.op(node) {
            Op::Call { .. } | Op::Concatenate => argument_offset(self.graph[node].inputs.len()),
            Op::Step(step)
            | Op::QuietStep(step)
            | Op::GetGlobal { step, .. }
            | Op::SetGlobal { step, .. } => self.graph.steps[step].frame_words * 8,
            Op::CallList => argument_offset(MAX_LISTED_ARGUMENTS as usize),
            _ => 0,
        });
        bytes.max().unwrap_or(0)
    }

    fn check_stack(&mut self, start: Value, scratch_bytes: u32) {
        let end = self.binary_with(Binary::Add, start, (self.frame.bytes + scratch_bytes).into());
        let (short, rest) = (self.cold_block(), self.block());
        if self.request.is_metered && self.request.entry == Entry::Call {
            let is_spent = self.charge();
            self.leave_if(is_spent, short);
        }
        let limit = self.emit(Type::I32, Operation::StackLimit);
        let is_past = self.compare(Compare::Above, end, limit);
        self.leave_if(is_past, short);
        let is_short = self.emit(Type::Flag, Operation::NativeStackIsShort);
        self.branch(is_short, short, rest);

        self.start(short);
        let result = self.runtime(RuntimeCall::EnterFrame, &[end], true);
        let failed = self.failed(result);
        self.when(failed, |this| this.end(End::Return(result)));
        self.fall_into(rest, &[]);
    }

    /// Takes one fuel, and gives whether there was none.
    fn charge(&mut self) -> Value {
        let fuel = self.load(Type::I64, fixed(cage::FUEL));
        let left = self.binary_with(Binary::Subtract, fuel, 1);
        self.store(fixed(cage::FUEL), left);
        self.compare_with(Compare::Less, left, 0u64)
    }

    fn argument_count(&mut self) -> Value {
        let high = self.high_half(self.frame.parameters[0]);
        self.binary_with(Binary::And, high, !CONSTRUCT_BIT >> 32)
    }

    /// `None` for the one that cannot be made until the frame exists.
    fn read_parameter(&mut self, parameter: Parameter, window: Value) -> Option<Value> {
        let call = self.frame.parameters[0];
        let (is_given, address) = match parameter {
            Parameter::ArgumentList => return None,
            Parameter::Callee => return Some(self.resize(Type::Offset, call)),
            Parameter::This => return Some(self.frame.parameters[1]),
            Parameter::Register(register) => {
                let registers = self.resize(Type::Offset, self.frame.parameters[2]);
                return Some(
                    self.load(Type::I64, at(registers, cell::ITEMS + u32::from(register.0) * 8)),
                );
            }
            Parameter::Argument(index) if usize::from(index) < REGISTER_ARGUMENTS => {
                return Some(self.frame.parameters[2 + usize::from(index)]);
            }
            Parameter::Argument(index) => {
                let count = self.argument_count();
                (
                    self.compare_with(Compare::Above, count, index),
                    at(window, argument_offset(index.into())),
                )
            }
            Parameter::NewTarget => {
                (self.compare_with(Compare::Less, call, 0u64), fixed(cage::NEW_TARGET))
            }
        };
        let (given, undefined) =
            (self.load(Type::I64, address), self.js_constant(JsValue::UNDEFINED));
        Some(self.select(is_given, given, undefined))
    }

    pub fn take_parameter(&mut self, node: NodeId, parameter: Parameter) -> Value {
        if parameter != Parameter::ArgumentList {
            return self.value(node);
        }
        let window = self.frame_start();
        for index in 0..REGISTER_ARGUMENTS {
            self.store(at(window, argument_offset(index)), self.frame.parameters[2 + index]);
        }
        let start = self.word(window);
        let arguments = [
            self.binary_with(Binary::Add, start, argument_offset(0).into()),
            self.argument_count(),
        ];
        let list = self.call_runtime(node, RuntimeCall::CollectArguments, &arguments);
        self.resize(Type::Offset, list)
    }

    /// Loading this again costs no more than keeping it would.
    pub fn frame_start(&mut self) -> Value {
        self.load(Type::Offset, fixed(cage::COMPILED_FRAME))
    }

    pub fn link_address(&self, link: LinkId) -> Address {
        Address { base: self.frame.links, offset: function::link_slot(link.0) }
    }

    pub fn epilogue(&mut self, result: Value) {
        let frame = self.frame_start();
        let previous = self.load(Type::Offset, at(frame, function::FRAME_PREVIOUS));
        self.store(fixed(cage::COMPILED_FRAME), previous);
        self.store(fixed(cage::STACK_TOP), frame);
        self.end(End::Return(result));
    }

    /// The block that returns `THROWN`.
    pub fn unwind(&mut self) -> BlockId {
        let unwind = self.frame.unwind.unwrap_or_else(|| {
            let block = self.cold_block();
            self.aside(block, |this| {
                let thrown = this.js_constant(JsValue::THROWN);
                this.epilogue(thrown);
            })
        });
        *self.frame.unwind.insert(unwind)
    }

    pub fn poll(&mut self, node: NodeId, charges: bool) {
        let limit = self.emit(Type::I32, Operation::StackLimit);
        let mut must_ask = self.compare_with(Compare::Equal, limit, 0u32);
        if charges {
            let is_spent = self.charge();
            must_ask = self.binary(Binary::Or, must_ask, is_spent);
        }
        self.detour(must_ask, |this, _| {
            this.keeping_mark(|this| {
                this.set_call_site(node);
                this.call_cold(RuntimeCall::Poll, &[]);
            });
        });
    }

    pub fn spend_budget(&mut self, node: NodeId) {
        let template = self.input(node, 0);
        let budget = self.load(Type::I32, at(template, function::TEMPLATE_BUDGET));
        let left = self.binary_with(Binary::Subtract, budget, 1);
        self.store(at(template, function::TEMPLATE_BUDGET), left);
        let is_spent = self.compare_with(Compare::Less, left, 0u32);
        if self.request.is_draft {
            // Asking for code may empty links, which only the interpreter is ready for.
            let exit = self.exit(node, ExitReason::Hot);
            return self.leave_if(is_spent, exit);
        }
        self.detour(is_spent, |this, _| {
            let answer = this.runtime(RuntimeCall::BudgetSpent, &[template], true);
            let (must_exit, exit) =
                (this.resize(Type::I32, answer), this.exit(node, ExitReason::Hot));
            this.leave_if(must_exit, exit);
        });
    }
}
