//! Turns the scheduled graph into low IR, spelling out tags, frames, allocation, barriers and exits.

mod allocate;
mod assert;
mod cache;
mod call;
mod checked;
mod condition;
mod coroutine;
mod element;
mod emit;
mod exit;
mod frame;
mod marks;
mod memory;
mod operate;
mod pure;
mod regions;
mod shared;
mod tails;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use seawall_code::{CallSite, Request};

use self::exit::Exits;
use self::marks::Marks;
use crate::graph::{self, Graph, NodeId, Op, Repr};
use crate::low::{Block, BlockId, End, Function, Type, Value};
use crate::schedule::Schedule;
use crate::{Optimized, Overrun};

struct Lowering<'a> {
    request: &'a Request,
    graph: &'a Graph,
    function: Function,
    current: BlockId,
    /// The results of fixed nodes, phis and placed nodes.
    values: SecondaryMap<NodeId, Option<Value>>,
    /// For a load of a value whose tag is known: a load of its payload alone.
    payloads: SecondaryMap<NodeId, Option<Value>>,
    frame: frame::Frame,
    exits: Exits,
    call_sites: Vec<CallSite>,
    call_site_indices: FxHashMap<u32, u32>,
    marks: Option<Marks>,
    /// The cells that need no write barrier until something can collect.
    logged: Vec<NodeId>,
    /// The room for the cells that are about to be made, last first.
    reserved: Vec<Value>,
    /// The floating nodes whose types the current block has asserted.
    asserted: FxHashSet<NodeId>,
}

pub(crate) fn lower(
    request: &Request,
    graph: &Graph,
    schedule: &Schedule,
) -> Result<Optimized, Overrun> {
    let mut function = Function::default();
    let mut lowering = Lowering {
        request,
        graph,
        current: function.blocks.push(Block::default()),
        function,
        values: SecondaryMap::new(),
        payloads: SecondaryMap::new(),
        frame: frame::Frame::default(),
        exits: Exits::default(),
        call_sites: Vec::new(),
        call_site_indices: FxHashMap::default(),
        marks: request.marks_sites.then(|| Marks::new(regions::regions(request, graph, schedule))),
        logged: Vec::new(),
        reserved: Vec::new(),
        asserted: FxHashSet::default(),
    };
    lowering.prologue(schedule);
    lowering.body(schedule)?;
    lowering.finish_exits()?;
    lowering.function.prune();
    let Lowering { function, exits, call_sites, .. } = lowering;
    Ok(Optimized {
        function,
        links: graph.links.clone(),
        exits: exits.exits,
        exit_states: exits.states,
        call_sites,
    })
}

fn low_type(repr: Repr) -> Type {
    match repr {
        Repr::Int32 | Repr::Bool => Type::I32,
        Repr::Float64 => Type::F64,
        Repr::Ref => Type::Offset,
        Repr::Tagged | Repr::Void => Type::I64,
    }
}

/// The cells that need no barrier at the start of a block. A back edge has not been lowered, and has none.
fn logged_on_every_edge(
    graph: &Graph,
    block: graph::BlockId,
    at_end: &FxHashMap<graph::BlockId, Vec<NodeId>>,
) -> Vec<NodeId> {
    let mut edges =
        graph[block].predecessors.iter().map(|it| at_end.get(it).map_or(&[][..], Vec::as_slice));
    let mut logged = edges.next().unwrap_or_default().to_vec();
    edges.for_each(|edge| logged.retain(|cell| edge.contains(cell)));
    logged
}

impl Lowering<'_> {
    fn check_budget(&self) -> Result<(), Overrun> {
        self.graph.budget.check(self.graph.bytes() + self.function.bytes() + self.exits.bytes)
    }

    fn body(&mut self, schedule: &Schedule) -> Result<(), Overrun> {
        let graph = self.graph;
        let mut blocks = FxHashMap::default();
        for &block in &schedule.flow.order {
            self.check_budget()?;
            let low = if graph[block].is_cold { self.cold_block() } else { self.block() };
            for &phi in &graph[block].phis {
                self.values[phi] = Some(self.parameter(low, low_type(graph.repr(phi))));
            }
            blocks.insert(block, low);
        }
        self.jump(blocks[&Graph::ENTRY], &[]);

        let mut logged_at_end = FxHashMap::<graph::BlockId, Vec<NodeId>>::default();
        for &block in &schedule.flow.order {
            self.check_budget()?;
            self.logged = logged_on_every_edge(graph, block, &logged_at_end);
            self.start(blocks[&block]);
            let (&end, nodes) = schedule.blocks[block].split_last().expect("a block has an end");
            self.assert_phis(block);
            self.begin_marks(schedule, block);
            for (index, &node) in nodes.iter().enumerate() {
                self.check_budget()?;
                self.mark_before(nodes, index);
                if graph.op(node).floats() {
                    self.values[node] = Some(self.compute(node));
                    continue;
                }
                self.assert_inputs(&graph[node].inputs);
                self.reserve_for_group(&nodes[index..]);
                self.values[node] = self.fixed(node);
                self.assert_result(node);
            }
            self.end_marks(schedule, block, nodes);
            self.assert_inputs(&graph[end].inputs);
            let successors: Vec<_> = graph[block].successors.iter().map(|it| blocks[it]).collect();
            self.block_end(block, end, successors);
            logged_at_end.insert(block, std::mem::take(&mut self.logged));
        }
        Ok(())
    }

    fn block_end(&mut self, block: graph::BlockId, end: NodeId, successors: Vec<BlockId>) {
        let graph = self.graph;
        match graph.op(end) {
            Op::Goto => {
                let successor = graph[block].successors[0];
                let edge = graph.predecessor_index(block, successor);
                let inputs: Vec<_> =
                    graph[successor].phis.iter().map(|&phi| graph.input(phi, edge)).collect();
                self.assert_inputs(&inputs);
                let arguments: Vec<_> = inputs.into_iter().map(|input| self.value(input)).collect();
                self.jump(successors[0], &arguments);
            }
            Op::Branch => self.test(graph.input(end, 0), successors[0], successors[1]),
            Op::Switch => {
                let index = self.input(end, 0);
                self.end(End::Switch { index, targets: successors });
            }
            Op::Return => {
                let result = self.input(end, 0);
                self.epilogue(result);
            }
            Op::Exit(reason) => {
                let exit = self.exit(end, reason);
                self.jump(exit, &[]);
            }
            _ => {
                let unwind = self.unwind();
                self.jump(unwind, &[]);
            }
        }
    }

    fn value(&mut self, node: NodeId) -> Value {
        self.values[node].unwrap_or_else(|| self.compute(node))
    }

    fn input(&mut self, node: NodeId, index: usize) -> Value {
        self.value(self.graph.input(node, index))
    }

    fn inputs<const N: usize>(&mut self, node: NodeId) -> [Value; N] {
        std::array::from_fn(|index| self.input(node, index))
    }

    /// Emits a fixed node, and returns its result if it has one.
    fn fixed(&mut self, node: NodeId) -> Option<Value> {
        let op = self.graph.op(node);
        let result = match op {
            Op::Parameter(parameter, _) => self.take_parameter(node, parameter),
            Op::Checked(op) => self.checked(node, op),
            Op::InRange(op) => self.in_range(node, op),
            Op::Narrow => self.input(node, 0),
            Op::Concatenate => self.concatenate(node),
            Op::ExactInt32 => {
                let float = self.input(node, 0);
                self.exact_int32(node, float)
            }
            Op::Link(link, _) => self.load_value(node, self.link_address(link)),
            Op::Load(field) => self.load_field(node, field),
            Op::LoadItem(_) | Op::LoadSlot => {
                const _: () =
                    assert!(seawall_layout::cell::ITEMS + 8 == seawall_layout::object::SLOTS);
                let address = self.item_address(node, 3);
                self.load_value(node, address)
            }
            Op::LoadTyped(element) => self.load_typed(node, element),
            Op::CodeUnit => self.code_unit(node),
            Op::Inherits => self.inherits(node),
            Op::StrictEqual => self.strict_equal(node),
            Op::StepResult(register, _) => self.step_result(register, Type::I64),
            Op::Allocate(layout) => self.allocate(node, layout),
            Op::Arguments { has_callee } => self.new_arguments(node, has_callee),
            Op::Admit => self.admit(node),
            Op::Operate(operator) => self.operate(node, operator),
            Op::GetNamed(site) => self.get_named(node, site),
            Op::SetNamed { site, strict } => self.set_named(node, site, strict),
            Op::GetKeyed(site) => self.get_keyed(node, site),
            Op::SetKeyed { site, strict } => self.set_keyed(node, site, strict),
            Op::GetGlobal { site, step } => self.get_global(node, site, step),
            Op::SetGlobal { site, step } => self.set_global(node, site, step),
            Op::Call { target, constructs, .. } => self.call(node, target, constructs),
            Op::CallList => self.call_list(node),
            Op::Resume => self.resume(node),
            Op::Has { is_own } => self.has(node, is_own),
            Op::Step(step) | Op::QuietStep(step) => {
                let result = self.step(node, step, 0);
                self.propagate(node, result)
            }
            Op::Runtime(call, _) => {
                let arguments: Vec<_> =
                    (0..call.arity()).map(|index| self.input(node, index)).collect();
                self.call_runtime(node, call, &arguments)
            }
            _ => {
                self.statement(node, op);
                return None;
            }
        };
        Some(result)
    }

    fn statement(&mut self, node: NodeId, op: Op) {
        match op {
            Op::Guard(reason) => self.guard(node, reason),
            Op::GuardElements(kinds) => self.guard_elements(node, kinds),
            Op::Store(field) => {
                let cell = self.input(node, 0);
                self.store_value(node, emit::at(cell, field.offset));
            }
            Op::StoreItem => {
                let address = self.item_address(node, 3);
                self.store_value(node, address);
            }
            Op::StoreTyped(element) => self.store_typed(node, element),
            Op::MakeRoom { allows_gap } => self.make_room(node, allows_gap),
            Op::ReserveOverflow(index) => self.reserve_overflow(node, index),
            Op::Poll { charges } => self.poll(node, charges),
            Op::Suspend { step, site, state } => self.suspend(node, step, site, state),
            Op::SpendBudget => self.spend_budget(node),
            _ => unreachable!("{op:?} is not on the chain"),
        }
    }
}
