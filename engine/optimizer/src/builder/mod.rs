//! Builds the graph by interpreting bytecode abstractly, in one forward pass.
//!
//! Registers hold tagged nodes. An operation is spelled out as check, unbox, operate and box, and each
//! node is simplified as it is made, so most boxes never reach the graph.
//!
//! # Invariants
//!
//! - An instruction's guards come before its effects and before it writes a register, because an exit
//!   runs the instruction again.
//! - An instruction that takes several paths ends each with [`Builder::next`].

mod allocation;
mod arguments;
mod arithmetic;
mod call;
mod callback;
mod collection;
mod comparison;
mod construct;
mod control;
mod conversion;
mod coroutine;
mod element;
mod frame;
mod inline;
mod iteration;
mod jump;
mod known;
mod links;
mod loops;
mod property;
mod scope;
mod spread;
mod step;
mod stepper;
mod string;
mod truncation;
mod values;
mod view;
mod visitor;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use seawall_bytecode::{FunctionId, Instruction, Label, Register};
use seawall_code::{CallSite, Entry, ExitReason, Request, Tier};
use seawall_layout::{Tag, Value};

use self::control::Path;
use self::frame::{Analysis, Frame};
use self::iteration::ListedKey;
use self::links::Links;
use crate::facts::Verdict;
use crate::graph::{Class, Graph, NodeId, Op, Parameter, Places};
use crate::types::KindSet;
use crate::{Budget, Error};

struct Builder<'a> {
    request: &'a Request,
    graph: Graph,
    path: Path,
    /// The function being compiled, and then those being inlined into it.
    frames: Vec<Frame<'a>>,
    links: Links<'a>,
    analyses: FxHashMap<FunctionId, Rc<Analysis>>,
    sites: FxHashMap<CallSite, u32>,
    /// The `arguments` objects that nothing has had a chance to change.
    untouched_arguments: FxHashSet<NodeId>,
    /// The array literals that have been added to since they were made.
    extended_arrays: FxHashSet<NodeId>,
    /// For each key that `for…in` gave, where it came from.
    key_lists: FxHashMap<NodeId, ListedKey>,
    /// Instructions inlined so far.
    inlined_size: usize,
    /// Counts what makes peeling an enclosing loop useless: loops, and calls on paths that are not cold.
    peeling_obstacles: u32,
    is_peeling: bool,
    /// The last instruction that is compiled, if the rest of the function is left to the interpreter.
    last_compiled: Option<Label>,
    /// The loops that are being built, each inside the last.
    open_loops: u32,
    /// The memory of `analyses`.
    analysis_bytes: usize,
    /// The memory of the paths that wait in `frames`.
    waiting_bytes: usize,
}

pub(crate) fn build(request: &Request, budget: &Budget) -> Result<Graph, Error> {
    let function =
        request.bytecode(request.function).ok_or(Error::UnknownFunction(request.function))?;
    let start = match request.entry {
        Entry::Call => Label(0),
        Entry::At(label) if label.index() < function.code.len() => label,
        Entry::At(_) => return Err(Error::UnknownEntry),
    };
    let mut graph = Graph::within(budget.clone());
    let undefined = graph.constant(Value::UNDEFINED);
    let path = Path::new(graph.add_block(), vec![undefined; function.register_count.into()]);
    let mut builder = Builder {
        request,
        links: Links::new(&mut graph),
        graph,
        path,
        frames: Vec::new(),
        analyses: FxHashMap::default(),
        sites: FxHashMap::default(),
        untouched_arguments: FxHashSet::default(),
        extended_arrays: FxHashSet::default(),
        key_lists: FxHashMap::default(),
        inlined_size: 0,
        peeling_obstacles: 0,
        is_peeling: false,
        last_compiled: None,
        open_loops: 0,
        analysis_bytes: 0,
        waiting_bytes: 0,
    };
    builder.analyze(request.function, function)?;
    builder.push_frame(request.function, function, None);
    builder.frame_mut().pc = start;
    match request.entry {
        Entry::Call => builder.take_arguments(),
        Entry::At(_) => {
            builder.take_registers();
            builder.keep_to_loops_if_huge(start);
        }
    }
    builder.build_range(start, function.code.len(), None);
    Ok(builder.graph)
}

impl Builder<'_> {
    /// Whether to stop, rather than take `more_bytes`. If so the path is dead, and so is each later one.
    fn is_over_budget(&mut self, more_bytes: usize) -> bool {
        let is_over =
            self.graph.is_over_budget(self.analysis_bytes + self.waiting_bytes + more_bytes);
        self.path.is_dead |= is_over;
        is_over
    }

    fn take_arguments(&mut self) {
        let function = self.frame().function;
        let mut take = |register: Register, parameter, kinds: KindSet| {
            let node = self.append(Op::Parameter(parameter, kinds), &[]);
            let value = kinds.unboxed_tag().map_or(node, |tag: Tag| self.graph.boxed(tag, node));
            self.path.registers[register.index()] = value;
        };
        take(Register::CALLEE, Parameter::Callee, KindSet::OBJECT);
        take(Register::THIS, Parameter::This, KindSet::SCRIPT | KindSet::HOLE);
        for index in 0..function.parameter_count {
            take(Register::parameter(index), Parameter::Argument(index), KindSet::SCRIPT);
        }
        if let Some(register) = function.new_target {
            take(register, Parameter::NewTarget, KindSet::OBJECT | KindSet::UNDEFINED);
        }
        if let Some(register) = function.argument_list {
            take(register, Parameter::ArgumentList, KindSet::CELL);
        }
        self.spend_budget();
    }

    fn take_registers(&mut self) {
        let (analysis, pc) = (Rc::clone(&self.frame().analysis), self.frame().pc);
        let before = pc.index().checked_sub(1).map(|index| self.frame().function.code[index]);
        for register in analysis.liveness.before(pc).iter() {
            let parameter = match before {
                Some(Instruction::Suspend { sent, .. }) if sent.0 == register => {
                    Parameter::Argument(1)
                }
                Some(Instruction::Suspend { mode, .. }) if mode.0 == register => {
                    Parameter::Argument(2)
                }
                _ => Parameter::Register(register),
            };
            let op = Op::Parameter(parameter, KindSet::all());
            self.path.registers[register.index()] = self.append(op, &[]);
        }
    }

    /// Generic code and drafts have to notice when they are hot.
    fn spend_budget(&mut self) {
        if self.request.tier == Tier::Generic || self.request.is_draft && self.frames.len() == 1 {
            let template = self.template(self.frame().id);
            self.append(Op::SpendBudget, &[template]);
        }
    }

    /// Adds a fixed node to the chain, unless it is needless, and returns the node with its value.
    fn append(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let node = self.append_uncaught(op, inputs);
        if op.throws() && !self.path.is_dead {
            self.catch(node);
        }
        node
    }

    fn append_uncaught(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let node = self.graph.add(op, inputs);
        if self.path.is_dead {
            return node;
        }
        match (self.path.facts.visit(&mut self.graph, node), op) {
            (Verdict::Replace(earlier), _) => return earlier,
            (Verdict::AlwaysExits, Op::Guard(reason)) => self.exit(reason),
            _ => self.push(node),
        }
        node
    }

    fn push(&mut self, node: NodeId) {
        let op = self.graph.op(node);
        self.graph[node].site = self.site();
        if op.exits() {
            self.graph[node].state = Some(self.checkpoint());
        }
        self.graph[self.path.block].chain.push(node);
        self.touch_inputs(node);

        // An exit to a checkpoint from before a cell was made makes the cell again.
        let initializes = matches!(op, Op::Store(_)) && {
            let cell = self.graph.input(node, 0);
            matches!(self.graph.op(cell), Op::Allocate(_)) && self.path.checkpoint < Some(cell)
        };
        if op.class() == Class::Effect {
            self.path.has_acted = true;
            self.path.checkpoint = self.path.checkpoint.filter(|_| initializes);
        }
        if op.traits().writes == Places::ALL && !self.graph[self.path.block].is_cold {
            self.peeling_obstacles += 1;
        }
    }

    /// An object that has been given to a node may have changed.
    fn touch_inputs(&mut self, node: NodeId) {
        if !self.untouched_arguments.is_empty() {
            for &input in &self.graph[node].inputs {
                self.untouched_arguments.remove(&self.graph.through_box(input));
            }
        }
    }

    fn guard(&mut self, condition: NodeId, reason: ExitReason) {
        self.append(Op::Guard(reason), &[condition]);
    }

    fn guard_not(&mut self, condition: NodeId, reason: ExitReason) {
        let opposite = self.graph.not(condition);
        self.guard(opposite, reason);
    }

    fn exit(&mut self, reason: ExitReason) {
        self.end(Op::Exit(reason), &[]);
    }

    /// Ends the block, and with it the path.
    fn end(&mut self, op: Op, inputs: &[NodeId]) {
        if !self.path.is_dead {
            let node = self.graph.add(op, inputs);
            self.push(node);
            self.path.is_dead = true;
        }
    }
}
