//! Unboxes the phis whose values all have one encoding, or are all numbers that were boxed for them.

use rustc_hash::FxHashSet;
use seawall_layout::Tag;

use super::reduce;
use crate::graph::{Flow, Graph, NodeId, Op, Repr};
use crate::types::{KindSet, Type};

pub(super) fn run(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    let mixed = mixed_number_phis(graph, &flow);
    let mut changed = false;
    for &block in &flow.order {
        for (index, phi) in graph[block].phis.clone().into_iter().enumerate() {
            if graph.is_over_budget(0) {
                return true;
            }
            let ty = graph.ty(phi);
            let (unbox, rebox, ty) = match ty.kinds.unboxed_tag() {
                _ if graph.repr(phi) != Repr::Tagged => continue,
                Some(tag) => (Op::Unbox(tag), Op::Box(tag), ty),
                None if ty.kinds == KindSet::DOUBLE || mixed.contains(&phi) => {
                    (Op::ToFloat(ty.kinds), Op::BoxFloat, Type::float(ty.numbers))
                }
                None => continue,
            };
            let tagged = graph[phi].inputs.clone();
            let inputs: Vec<_> = tagged.iter().map(|&input| graph.pure(unbox, &[input])).collect();
            let unboxed = graph.add(Op::Phi(unbox.traits().repr), &inputs);
            graph[unboxed].ty = ty;
            graph[block].phis[index] = unboxed;
            let boxed = graph.pure(rebox, &[unboxed]);
            graph.forward(phi, boxed);
            changed = true;
        }
    }
    changed && reduce::run(graph)
}

/// The phis of int32s and doubles that can hold doubles alone. Nothing may ask whether one is an
/// int32, and none may take a number from the runtime, which is usually an int32 and best kept so.
fn mixed_number_phis(graph: &Graph, flow: &Flow) -> FxHashSet<NodeId> {
    let phis = flow.order.iter().flat_map(|&block| graph[block].phis.iter().copied());
    let mut mixed: FxHashSet<_> = phis.filter(|&phi| graph.kinds(phi) == KindSet::NUMBER).collect();
    if mixed.is_empty() {
        return mixed;
    }
    // Code that such a phi's value goes on to may have seen only the int32s.
    let loop_phis = graph.loop_phis(flow);
    let merges_computed_int32 =
        |phi: NodeId| graph[phi].inputs.iter().any(|&it| graph.op(it) == Op::Box(Tag::Int32));
    for node in graph.needed_nodes(flow, |_| true) {
        let wants_int32 = match graph.op(node) {
            Op::Is(kinds) => kinds & KindSet::NUMBER == KindSet::INT32,
            op => matches!(op, Op::Unbox(_)),
        };
        if wants_int32 {
            mixed.remove(&graph.input(node, 0));
        }
        let is_float_use = matches!(
            graph.op(node),
            Op::ToFloat(_) | Op::TruncateValue(_) | Op::Is(_) | Op::State(_)
        );
        for input in graph[node].inputs.iter().filter(|_| !is_float_use) {
            if mixed.contains(input) && !loop_phis.contains(input) && merges_computed_int32(*input)
            {
                mixed.remove(input);
            }
        }
    }
    loop {
        let is_plain = |input: &NodeId| {
            !graph.kinds(*input).contains(KindSet::NUMBER) || mixed.contains(input)
        };
        let kept: FxHashSet<_> =
            mixed.iter().copied().filter(|&phi| graph[phi].inputs.iter().all(is_plain)).collect();
        if kept.len() == mixed.len() || graph.is_over_budget(0) {
            return kept;
        }
        mixed = kept;
    }
}
