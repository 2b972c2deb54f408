//! Checks the graph's invariants. Debug builds run it after every pass.

use cranelift_entity::SecondaryMap;
use seawall_layout::Tag;

use crate::graph::{BlockId, Class, Flow, Graph, Layout, NodeId, Op, Repr, typed_repr};

/// A place on the chain; phis come before position 1.
type Position = (BlockId, usize);

pub(crate) fn verify(graph: &Graph) -> Result<(), String> {
    let flow = Flow::of(graph);
    flow.order.iter().try_for_each(|&block| verify_block(graph, block))?;

    // Where each node's value first exists.
    let mut defined = SecondaryMap::<NodeId, Option<Position>>::new();
    for &block in &flow.order {
        graph[block].phis.iter().for_each(|&phi| defined[phi] = Some((block, 0)));
        graph[block]
            .chain
            .iter()
            .zip(1..)
            .for_each(|(&node, at)| defined[node] = Some((block, at)));
    }
    let nodes = graph.needed_nodes(&flow, |_| true);
    for &node in &nodes {
        verify_node(graph, node)
            .map_err(|fault| format!("{node} = {:?} {fault}", graph.op(node)))?;
        if graph.op(node).floats() || graph.op(node).class() == Class::Description {
            let latest = graph[node].operands().filter_map(|operand| defined[operand]).max();
            defined[node] = Some(latest.unwrap_or((Graph::ENTRY, 0)));
        } else if defined[node].is_none() {
            return Err(format!("{node} = {:?} is used but is in no block", graph.op(node)));
        }
    }

    let check_use = |user: NodeId, operand: NodeId, place: Position| match defined[operand] {
        Some(at) if at >= place || flow.common_dominator(at.0, place.0) != at.0 => {
            Err(format!("{user} = {:?} uses {operand} before it exists", graph.op(user)))
        }
        _ => Ok(()),
    };
    for &block in &flow.order {
        for &phi in &graph[block].phis {
            let mut edges = graph[phi].inputs.iter().zip(&graph[block].predecessors);
            edges.try_for_each(|(&input, &from)| check_use(phi, input, (from, usize::MAX)))?;
        }
        for (&node, at) in graph[block].chain.iter().zip(1..) {
            graph[node].operands().try_for_each(|operand| check_use(node, operand, (block, at)))?;
        }
    }
    Ok(())
}

fn verify_block(graph: &Graph, id: BlockId) -> Result<(), String> {
    let block = &graph[id];
    let ends = block.chain.iter().filter(|&&node| graph.op(node).class() == Class::End).count();
    let successors = block.successors.len();
    let is_ended = match block.chain.last().map(|&end| graph.op(end)) {
        Some(Op::Goto) => successors == 1,
        Some(Op::Branch) => successors == 2,
        Some(Op::Switch) => successors > 0,
        Some(Op::Return | Op::Unwind | Op::Exit(_)) => successors == 0,
        _ => false,
    };
    let back_edges = block.predecessors.iter().filter(|&&from| from >= id).count();
    let fault = if !is_ended || ends != 1 {
        "does not end properly"
    } else if successors > 1
        && block.successors.iter().any(|&to| graph[to].predecessors[..] != [id])
    {
        "has a critical edge"
    } else if back_edges > 0 && (back_edges > 1 || block.predecessors.len() != 2) {
        "is a loop without exactly one entry and one back edge"
    } else if block.phis.iter().any(|&phi| graph[phi].inputs.len() != block.predecessors.len()) {
        "has a phi that does not match its predecessors"
    } else {
        return Ok(());
    };
    Err(format!("{id} {fault}"))
}

fn verify_node(graph: &Graph, id: NodeId) -> Result<(), String> {
    let node = &graph[id];
    if graph.resolve(id) != id {
        return Err("has been replaced".into());
    }
    if !matches!(node.op, Op::State(_)) && node.op.exits() != node.state.is_some() {
        return Err("must have a frame state if and only if it exits".into());
    }
    let first = node.inputs.first().map_or(Repr::Void, |&first| graph.repr(first));
    for (index, &input) in node.inputs.iter().enumerate() {
        let found = graph.repr(input);
        if expected_input(node.op, index, first).is_some_and(|expected| expected != found) {
            return Err(format!("has {found:?} as input {index}"));
        }
    }
    Ok(())
}

/// `None` if the input may have more than one representation.
fn expected_input(op: Op, index: usize, first: Repr) -> Option<Repr> {
    use Repr::*;
    // The last one stands for all the rest.
    let inputs: &[Repr] = match op {
        Op::Box(tag) => &[Repr::of_payload(tag)],
        Op::Phi(repr) => &[repr],
        Op::Select(repr) => &[Bool, repr],
        Op::Same => &[first],
        Op::Matches(_) => &[first, Tagged],
        Op::Store(field) => &[Ref, field.repr],
        Op::StoreTyped(element) => &[Ref, Int32, typed_repr(element)],
        Op::Int(_) | Op::Checked(_) | Op::InRange(_) | Op::Less | Op::Below | Op::Switch => {
            &[Int32]
        }
        Op::IntToFloat | Op::UintToFloat | Op::LeadingZeros | Op::Narrow => &[Int32],
        Op::Concatenate => &[Int32, Ref],
        Op::BoxFloat | Op::Truncate | Op::Float(_) | Op::Negate | Op::Math(_) => &[Float64],
        Op::FloatEqual | Op::FloatLess | Op::FloatLessOrEqual | Op::ExactInt32 => &[Float64],
        Op::Not | Op::And | Op::Or | Op::Guard(_) | Op::Branch => &[Bool],
        Op::Peek(_) | Op::Load(_) | Op::GuardElements(_) | Op::ReserveOverflow(_) => &[Ref],
        Op::SpendBudget => &[Ref],
        Op::Displace | Op::LoadSlot | Op::LoadItem(_) | Op::LoadTyped(_) | Op::CodeUnit => {
            &[Ref, Int32]
        }
        Op::MakeRoom { .. } | Op::StoreItem => &[Ref, Int32, Tagged],
        Op::Admit | Op::Inherits | Op::Step(_) | Op::QuietStep(_) | Op::Resume | Op::Has { .. } => {
            &[Ref, Tagged]
        }
        Op::GetKeyed(_) | Op::SetKeyed { .. } => &[Ref, Tagged],
        Op::GetNamed(_) | Op::SetNamed { .. } => {
            &[Ref, Tagged, Repr::of_payload(Tag::String), Tagged]
        }
        Op::GetGlobal { .. } | Op::SetGlobal { .. } | Op::Suspend { .. } => &[Ref, Ref, Tagged],
        Op::CallList => &[Tagged, Tagged, Ref, Int32],
        Op::Allocate(Layout::Object(..)) | Op::Virtual(Layout::Object(..)) => {
            return (index < Layout::OBJECT_PREFIX).then_some(Ref);
        }
        Op::Runtime(..) => return None,
        _ => &[Tagged],
    };
    inputs.get(index).or(inputs.last()).copied()
}
