//! Rules for boxing, unboxing, converting, and reading what never changes.

use seawall_layout::{Tag, Value, cage, number};

use crate::graph::{Field, FloatOp, Graph, IntOp, Layout, NodeId, Op, Repr};
use crate::types::KindSet;

/// How many operations one truncation is pushed through, which bounds the recursion.
const MAX_TRUNCATION_DEPTH: u32 = 12;

pub(super) fn simplify(graph: &mut Graph, op: Op, input: NodeId) -> Option<NodeId> {
    let inner = graph[input].inputs.first().copied();
    match (op, graph.op(input)) {
        (Op::Box(Tag::Int32), Op::Int32(int)) => Some(graph.constant(Value::int32(int))),
        (Op::Box(Tag::Boolean), Op::Bool(value)) => Some(graph.constant(Value::boolean(value))),
        (Op::Box(tag), Op::Static(offset)) => Some(graph.constant(Value::tagged(tag, offset))),
        (Op::BoxFloat, Op::Float64(bits)) => Some(graph.constant(Value::from_bits(bits))),
        (Op::Box(tag), Op::Unbox(unboxed)) if tag == unboxed => {
            inner.filter(|&value| graph.kinds(value) == KindSet::of_tag(tag))
        }

        (Op::Unbox(tag), Op::Box(boxed)) if tag == boxed => inner,
        (Op::Unbox(tag), Op::Constant(value)) => Some(match Repr::of_payload(tag) {
            Repr::Int32 => graph.int32(value.payload() as i32),
            Repr::Bool => graph.bool(value.payload() != 0),
            _ => graph.pure(Op::Static(value.payload()), &[]),
        }),
        (Op::Unbox(Tag::Cell), Op::Peek(field)) => {
            Some(graph.pure(Op::Peek(Field::reference(field.offset, field.place)), &[inner?]))
        }

        (Op::ToFloat(kinds), _) => to_float(graph, kinds, input),
        (Op::IntToFloat, Op::Int32(int)) => Some(graph.float(int.into())),
        (Op::UintToFloat, Op::Int32(int)) => Some(graph.float((int as u32).into())),
        (Op::UintToFloat, _) if graph.numbers(input).min >= 0 => {
            Some(graph.pure(Op::IntToFloat, &[input]))
        }
        (Op::Negate, Op::Float64(bits)) => Some(graph.float(-f64::from_bits(bits))),
        (Op::Negate, Op::Negate) => inner,
        (Op::LeadingZeros, Op::Int32(int)) => Some(graph.int32(int.leading_zeros() as i32)),

        (Op::Truncate, Op::ToFloat(kinds)) if kinds != KindSet::DOUBLE => {
            Some(graph.pure(Op::TruncateValue(kinds), &[inner?]))
        }
        (Op::Truncate, _) => low_bits(graph, input, MAX_TRUNCATION_DEPTH),
        (Op::TruncateValue(kinds), _) => {
            let float = to_float(graph, kinds, input)?;
            Some(graph.pure(Op::Truncate, &[float]))
        }

        (Op::Peek(Field::LENGTH), Op::Static(offset)) if offset == cage::EMPTY_VALUES.offset() => {
            Some(graph.int32(0))
        }
        (Op::Peek(Field::LENGTH), Op::Concatenate) => inner.map(|length| graph.resolve(length)),
        (Op::Peek(field), Op::Allocate(layout)) => peek_allocation(graph, field, layout, input),
        _ => None,
    }
}

fn to_float(graph: &mut Graph, kinds: KindSet, value: NodeId) -> Option<NodeId> {
    let possible = kinds & graph.kinds(value);
    match graph.op(value) {
        Op::BoxFloat => Some(graph.input(value, 0)),
        Op::Constant(constant) => {
            Some(graph.float(constant.as_number().unwrap_or(match constant {
                Value::TRUE => 1.0,
                Value::FALSE | Value::NULL => 0.0,
                _ => f64::NAN,
            })))
        }
        _ if possible == KindSet::INT32 => {
            let int = graph.unboxed(Tag::Int32, value);
            Some(graph.pure(Op::IntToFloat, &[int]))
        }
        _ if possible != kinds && !possible.is_empty() => {
            Some(graph.pure(Op::ToFloat(possible), &[value]))
        }
        _ => None,
    }
}

/// ToInt32 of a double without the double, where it is built from int32s by exact arithmetic.
fn low_bits(graph: &mut Graph, float: NodeId, depth: u32) -> Option<NodeId> {
    let op = match graph.op(float) {
        Op::Float64(bits) => return Some(graph.int32(number::to_int32(f64::from_bits(bits)))),
        Op::IntToFloat | Op::UintToFloat => return Some(graph.input(float, 0)),
        _ if graph.numbers(float).others || depth == 0 => return None,
        Op::Float(FloatOp::Add) => IntOp::Add,
        Op::Float(FloatOp::Subtract) => IntOp::Subtract,
        Op::Float(FloatOp::Multiply) => IntOp::Multiply,
        _ => return None,
    };
    let lhs = low_bits(graph, graph.input(float, 0), depth - 1)?;
    let rhs = low_bits(graph, graph.input(float, 1), depth - 1)?;
    Some(graph.pure(Op::Int(op), &[lhs, rhs]))
}

fn peek_allocation(
    graph: &mut Graph,
    field: Field,
    layout: Layout,
    cell: NodeId,
) -> Option<NodeId> {
    let inputs = graph[cell].inputs.len();
    match (field, layout) {
        (Field::CELL_KIND, Layout::Object(kind, _)) => Some(graph.int32(kind as i32)),
        (Field::LENGTH, Layout::Values) => Some(graph.int32(inputs as i32)),
        _ => {
            let word = graph.resolve(graph.input(cell, layout.input_at(field.offset, inputs)?));
            match (field.repr, graph.repr(word)) {
                (Repr::Tagged, Repr::Tagged) => Some(word),
                (Repr::Ref, Repr::Tagged) => Some(graph.unboxed(Tag::Cell, word)),
                _ => None,
            }
        }
    }
}
