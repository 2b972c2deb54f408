//! The type of each operation, given the types of its inputs.

use seawall_bytecode::Operator;
use seawall_layout::object::TypedElement;
use seawall_layout::{MathFunction, Tag, Value, string};

use super::{KindSet, Numbers, Type};
use crate::graph::{Checked, Field, FloatOp, Graph, NodeId, Op, Place, Repr};

pub(crate) fn type_of(graph: &Graph, op: Op, inputs: &[NodeId]) -> Type {
    result_type(op, inputs.len(), |index| graph.ty(inputs[index]))
}

/// The type of `op` on `count` inputs. Narrower inputs never give a wider result.
pub(crate) fn result_type(op: Op, count: usize, input: impl Fn(usize) -> Type) -> Type {
    let numbers = |index: usize| input(index).numbers;
    match op {
        Op::Constant(value) => Type::of_value(value),
        Op::Int32(int) => Type::of_value(Value::int32(int)),
        Op::Float64(bits) => Type::float(Numbers::only(f64::from_bits(bits))),
        Op::Box(Tag::Int32) | Op::Unbox(Tag::Int32) => Type::int32(numbers(0)),
        Op::Box(tag) | Op::Unbox(tag) | Op::FixedLink(_, tag) => Type::of(KindSet::of_tag(tag)),
        Op::BoxFloat | Op::IntToFloat => Type::float(numbers(0)),
        Op::ToFloat(kinds) if kinds.is_within(KindSet::NUMBER) => Type::float(numbers(0)),
        Op::UintToFloat => Type::float(numbers(0).unsigned()),
        Op::Truncate => Type::int32(numbers(0).wrapped()),
        Op::TruncateValue(_) => Type::INT32,
        Op::ExactInt32 | Op::Narrow => Type::int32(numbers(0)),
        Op::Int(op) => Type::int32(numbers(0).int32_result(op, numbers(1))),
        Op::LeadingZeros => Type::int32(Numbers::range(0, 32)),
        Op::Checked(op) | Op::InRange(op) => Type::int32(op.results(numbers(0), numbers(1))),
        Op::Float(FloatOp::Add) => Type::float(numbers(0).sum(numbers(1))),
        Op::Float(FloatOp::Subtract) => Type::float(numbers(0).difference(numbers(1))),
        Op::Float(FloatOp::Multiply) => Type::float(numbers(0).product(numbers(1))),
        Op::Negate => Type::float(numbers(0).product(Numbers::range(-1, -1))),
        Op::Math(function) => Type::float(math_results(function, numbers(0), numbers(1))),
        Op::Float(FloatOp::Divide) | Op::ToFloat(_) => Type::float(Numbers::ALL),
        Op::Select(_) => input(1).union(input(2)),
        Op::Phi(_) => (0..count).map(&input).fold(Type::NONE, Type::union),
        Op::Peek(field) | Op::Load(field) => field_type(field),
        Op::LoadTyped(element) => typed_element_type(element),
        Op::CodeUnit => Type::int32(Numbers::range(0, 0xFFFF)),
        Op::Operate(operator) => Type::of(operator_kinds(operator, input(0), input(1))),
        Op::Admit => {
            let kinds = input(1).kinds;
            let converted =
                if kinds.contains(KindSet::INT32) { KindSet::DOUBLE } else { KindSet::empty() };
            Type::of(kinds | converted)
        }
        Op::Parameter(_, kinds)
        | Op::Link(_, kinds)
        | Op::LoadItem(kinds)
        | Op::StepResult(_, kinds)
        | Op::Runtime(_, kinds) => Type::of(kinds),
        Op::Call { constructs_wholly: true, .. } | Op::Arguments { .. } => {
            Type::of(KindSet::OBJECT)
        }
        Op::Has { .. } => Type::BOOLEAN,
        Op::LoadSlot
        | Op::Call { .. }
        | Op::CallList
        | Op::Resume
        | Op::GetNamed(_)
        | Op::GetKeyed(_)
        | Op::GetGlobal { .. } => Type::of(KindSet::SCRIPT),
        _ => match op.traits().repr {
            Repr::Bool => Type::BOOLEAN,
            Repr::Ref => Type::of(KindSet::REFERENCE),
            Repr::Int32 => Type::INT32,
            Repr::Float64 => Type::float(Numbers::ALL),
            Repr::Tagged => Type::of(KindSet::all()),
            Repr::Void => Type::NONE,
        },
    }
}

impl Checked {
    /// What the operator makes of int32s. For `/` and `%`, only the results that pass the check count.
    pub fn results(self, lhs: Numbers, rhs: Numbers) -> Numbers {
        match self {
            Self::Add => lhs.sum(rhs),
            Self::Subtract => lhs.difference(rhs),
            Self::Multiply => lhs.product(rhs),
            Self::Divide => lhs.quotient(rhs),
            Self::Remainder => lhs.remainder(rhs),
        }
    }
}

fn math_results(function: MathFunction, first: Numbers, second: Numbers) -> Numbers {
    use MathFunction::*;
    let is_from =
        |numbers: Numbers, least| !numbers.others && !numbers.minus_zero && numbers.min >= least;
    match function {
        _ if first.is_empty() || second.is_empty() => Numbers::NONE,
        Remainder if is_from(first, 0) && is_from(second, 1) => first.remainder(second),
        Abs => first.magnitude(),
        Min => first.extreme(second, i64::min),
        Max => first.extreme(second, i64::max),
        Ceil | Floor | Round | Trunc if !first.others => first,
        _ => Numbers::ALL,
    }
}

fn field_type(field: Field) -> Type {
    match field.repr {
        Repr::Int32 if field.is_byte() => Type::int32(Numbers::range(0, 255)),
        Repr::Int32 if field == Field::LENGTH => {
            Type::int32(Numbers::range(0, string::MAX_LENGTH.into()))
        }
        Repr::Int32 if field.place == Place::Constant => Type::int32(Numbers::NATURAL_INT32),
        _ => Type::of(field.kinds),
    }
}

fn typed_element_type(element: TypedElement) -> Type {
    let range = |min: i32, max: i32| Type::int32(Numbers::range(min.into(), max.into()));
    match element {
        TypedElement::Int8 => range(-128, 127),
        TypedElement::Uint8 | TypedElement::Uint8Clamped => range(0, 255),
        TypedElement::Int16 => range(-32_768, 32_767),
        TypedElement::Uint16 => range(0, 65_535),
        TypedElement::Int32 | TypedElement::Uint32 => Type::INT32,
        _ => Type::float(Numbers::ALL),
    }
}

fn operator_kinds(operator: Operator, lhs: Type, rhs: Type) -> KindSet {
    use Operator::*;
    // A BigInt mixes with nothing else, so one operand that cannot give one rules it out.
    let may_give = |operand: Type, kind| operand.kinds.intersects(kind | KindSet::OBJECT);
    let mut bigint = KindSet::empty();
    bigint.set(KindSet::BIGINT, may_give(lhs, KindSet::BIGINT) && may_give(rhs, KindSet::BIGINT));
    match operator {
        _ if lhs.kinds.is_empty() || rhs.kinds.is_empty() => KindSet::empty(),
        Add if lhs.kinds == KindSet::STRING || rhs.kinds == KindSet::STRING => KindSet::STRING,
        Add if may_give(lhs, KindSet::STRING) || may_give(rhs, KindSet::STRING) => {
            KindSet::NUMBER | KindSet::STRING | bigint
        }
        Add | Subtract | Multiply | Divide | Remainder | Exponentiate | Negate | Increment
        | Decrement | ToNumeric => KindSet::NUMBER | bigint,
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | BitNot => KindSet::INT32 | bigint,
        ShiftRightUnsigned | ToNumber => KindSet::NUMBER,
        Less | LessOrEqual | Greater | GreaterOrEqual | Equal | StrictEqual => KindSet::BOOLEAN,
    }
}
