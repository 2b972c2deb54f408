//! The graph as text, for `seawall explain` and for tests.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Class, Graph, NodeId, Op, Repr};
use crate::schedule::Schedule;

struct Listing<'a> {
    graph: &'a Graph,
    /// Nodes are numbered as they appear, so that a listing does not depend on dead ones.
    numbers: FxHashMap<NodeId, usize>,
    text: String,
}

impl Graph {
    pub fn listing(&self, schedule: &Schedule) -> String {
        let mut listing =
            Listing { graph: self, numbers: FxHashMap::default(), text: String::new() };
        for &block in &schedule.flow.order {
            let role = if self.is_loop(block) { " loop" } else { "" };
            let heat = if self[block].is_cold { " cold" } else { "" };
            let _ = write!(listing.text, "{block}:{role}{heat}");
            for &node in self[block].phis.iter().chain(&schedule.blocks[block]) {
                listing.line(node);
            }
            for successor in &self[block].successors {
                let _ = write!(listing.text, " {successor}");
            }
            listing.text.push('\n');
        }
        listing.text
    }

    pub(super) fn operation(&self, node: NodeId) -> String {
        match self.op(node) {
            Op::Step(step) | Op::QuietStep(step) => format!("Step({})", self.steps[step].name),
            Op::Parameter(parameter, _) => format!("{parameter:?}"),
            Op::Link(link, _) => format!("Link({link:?})"),
            Op::State(frame) => format!("State({:?})", self.frames[frame].site),
            op => format!("{op:?}"),
        }
    }

    pub(super) fn type_name(&self, node: NodeId) -> String {
        if self.repr(node) == Repr::Ref { "ref".to_owned() } else { self.ty(node).to_string() }
    }

    /// How a constant is written.
    pub(super) fn literal(&self, node: NodeId) -> Option<String> {
        Some(match self.op(node) {
            Op::Constant(value) => format!("{value:?}"),
            Op::Int32(int) => int.to_string(),
            Op::Float64(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Bool(value) => value.to_string(),
            Op::Static(offset) => format!("{offset:#x}"),
            Op::FixedLink(link, _) => format!("{link:?}"),
            _ => return None,
        })
    }
}

impl Listing<'_> {
    fn line(&mut self, id: NodeId) {
        let node = &self.graph[id];
        self.text.push_str("\n  ");
        if self.graph.repr(id) != Repr::Void {
            let name = self.name(id);
            let _ = write!(self.text, "{name}: {} = ", self.graph.type_name(id));
        }
        self.text.push_str(&self.graph.operation(id));
        if !node.inputs.is_empty() {
            let inputs = self.inputs(id);
            let _ = write!(self.text, " {inputs}");
        }
        if let Some(Op::State(frame)) = node.state.map(|state| self.graph.op(state)) {
            let _ = write!(self.text, "  ; resume {:?}", self.graph.frames[frame].site);
        }
    }

    fn inputs(&mut self, node: NodeId) -> String {
        let inputs = self.graph[node].inputs.iter();
        inputs.map(|&input| self.name(input)).collect::<Vec<_>>().join(", ")
    }

    fn name(&mut self, node: NodeId) -> String {
        if let Some(literal) = self.graph.literal(node) {
            return literal;
        }
        match self.graph.op(node) {
            Op::Box(_) | Op::BoxFloat => format!("Box({})", self.inputs(node)),
            Op::Is(kinds) => format!("Is({}, {kinds:?})", self.inputs(node)),
            Op::Matches(_) => format!("Matches({})", self.inputs(node)),
            op if op.class() == Class::Cheap => format!("{op:?}({})", self.inputs(node)),
            _ => {
                let next = self.numbers.len();
                format!("v{}", self.numbers.entry(node).or_insert(next))
            }
        }
    }
}
