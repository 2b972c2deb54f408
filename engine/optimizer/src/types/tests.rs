//! Every type rule is sound, so that its type holds the value, and monotonic, so that the typer ends.
//!
//! An unboxed value is written here as the value that boxing it would give.

use proptest::prelude::*;
use proptest::sample::select;
use seawall_bytecode::Operator;
use seawall_layout::object::TypedElement;
use seawall_layout::{MathFunction, Tag, Value, number};

use super::{KindSet, Numbers, Relation, Type, result_type};
use crate::graph::{Checked, FloatOp, IntOp, Op, Repr};

/// A value, a type that holds it, and a type that holds that one.
#[derive(Clone, Copy, Debug)]
struct Sample {
    value: Value,
    narrow: Type,
    wide: Type,
}

impl Sample {
    fn int(self) -> i32 {
        self.value.payload() as i32
    }

    fn number(self) -> f64 {
        self.value.as_number().unwrap_or(match self.value {
            Value::TRUE => 1.0,
            Value::FALSE | Value::NULL => 0.0,
            _ => f64::NAN,
        })
    }
}

fn int32() -> impl Strategy<Value = i32> + Clone {
    let edges = select(vec![i32::MIN, i32::MIN + 1, -65_536, 31, 32, 255, 65_535, i32::MAX]);
    prop_oneof![-3..4, -40..40, edges, any::<i32>()]
}

fn double() -> impl Strategy<Value = f64> + Clone {
    let safe = Numbers::ALL.max as f64;
    let edges = vec![-0.0, 0.5, -0.5, 2f64.powi(31), 2f64.powi(32), safe, safe + 1.0, -safe, 1e300];
    let others = select(vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
    prop_oneof![6 => int32().prop_map(f64::from), 3 => select(edges), 1 => others]
}

fn samples(values: impl Strategy<Value = Value> + Clone) -> impl Strategy<Value = Sample> {
    let more = || prop::collection::vec(values.clone(), 0..3);
    (values.clone(), more(), more()).prop_map(|(value, near, far)| {
        let grow =
            |ty, values: Vec<Value>| values.into_iter().map(Type::of_value).fold(ty, Type::union);
        let narrow = grow(Type::of_value(value), near);
        Sample { value, narrow, wide: grow(narrow, far) }
    })
}

fn ints() -> impl Strategy<Value = Sample> {
    samples(int32().prop_map(Value::int32))
}

fn doubles() -> impl Strategy<Value = Sample> {
    samples(double().prop_map(Value::double))
}

fn primitives() -> Vec<Value> {
    let cells = [Tag::String, Tag::Symbol, Tag::BigInt].map(|tag| Value::tagged(tag, 8));
    [&[Value::TRUE, Value::FALSE, Value::NULL, Value::UNDEFINED][..], &cells].concat()
}

fn values() -> impl Strategy<Value = Sample> {
    let others = select([primitives(), vec![Value::tagged(Tag::Object, 8)]].concat());
    samples(prop_oneof![int32().prop_map(Value::int32), double().prop_map(Value::double), others])
}

fn is_within(inner: Type, outer: Type) -> bool {
    inner.kinds.is_within(outer.kinds) && inner.numbers.is_within(outer.numbers)
}

/// `result` is what `op` gives on the samples' values, or `None` if it exits or throws.
fn check(op: Op, inputs: &[Sample], result: Option<Value>) -> Result<(), TestCaseError> {
    let none = result_type(op, inputs.len(), |_| Type::NONE);
    let exact = result_type(op, inputs.len(), |index| Type::of_value(inputs[index].value));
    let narrow = result_type(op, inputs.len(), |index| inputs[index].narrow);
    let wide = result_type(op, inputs.len(), |index| inputs[index].wide);
    prop_assert!(
        result.is_none_or(|it| is_within(Type::of_value(it), exact)),
        "{op:?}: {exact} lacks {result:?}"
    );
    for (inner, outer) in [(none, exact), (exact, narrow), (narrow, wide)] {
        prop_assert!(is_within(inner, outer), "{op:?}: {inner} is not within {outer}");
    }
    Ok(())
}

fn check_int(op: Op, inputs: &[Sample], result: i32) -> Result<(), TestCaseError> {
    check(op, inputs, Some(Value::int32(result)))
}

fn check_double(op: Op, inputs: &[Sample], result: f64) -> Result<(), TestCaseError> {
    check(op, inputs, Some(Value::foreign_double(result)))
}

/// Some of the values that the specification lets an operator give on these primitives.
fn operator_results(operator: Operator, lhs: Value, rhs: Value) -> Vec<Value> {
    use Operator::*;
    let (int, double) = (Value::int32(1), Value::double(0.5));
    match operator {
        Less | LessOrEqual | Greater | GreaterOrEqual | Equal | StrictEqual => vec![Value::TRUE],
        _ if lhs.is_symbol() || rhs.is_symbol() => vec![],
        Add if lhs.is_string() || rhs.is_string() => vec![Value::tagged(Tag::String, 8)],
        ShiftRightUnsigned | ToNumber if lhs.is_bigint() => vec![],
        _ if lhs.is_bigint() && rhs.is_bigint() => vec![lhs],
        _ if lhs.is_bigint() || rhs.is_bigint() => vec![],
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | BitNot => vec![int],
        _ => vec![int, double],
    }
}

fn relation_holds(relation: Relation, lhs: f64, rhs: f64) -> bool {
    // The two that a failed comparison gives hold for NaN too.
    let is_unordered = lhs.is_nan() || rhs.is_nan();
    match relation {
        Relation::Less => lhs < rhs,
        Relation::LessOrEqual => lhs <= rhs,
        Relation::Greater => lhs > rhs || is_unordered,
        Relation::GreaterOrEqual => lhs >= rhs || is_unordered,
        Relation::Equal => lhs == rhs,
        Relation::NotEqual => lhs != rhs,
        Relation::Below => (lhs as i32 as u32) < rhs as i32 as u32,
    }
}

fn check_narrowing(relation: Relation, a: Sample, b: Sample) -> Result<(), TestCaseError> {
    let narrow = a.narrow.numbers.narrowed(relation, b.narrow.numbers);
    prop_assert!(narrow.is_within(a.wide.numbers.narrowed(relation, b.wide.numbers)));
    if relation_holds(relation, a.number(), b.number()) {
        prop_assert!(Numbers::only(a.number()).is_within(narrow), "{relation:?} gives {narrow}");
        if let Some(reversed) = relation.reversed() {
            let other = b.narrow.numbers.narrowed(reversed, a.narrow.numbers);
            prop_assert!(Numbers::only(b.number()).is_within(other), "{reversed:?} gives {other}");
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3000))]

    #[test]
    fn wrapping_operations(a in ints(), b in ints()) {
        use IntOp::*;
        let bitwise = [And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned];
        for op in [Add, Subtract, Multiply, Min, Max].into_iter().chain(bitwise) {
            check_int(Op::Int(op), &[a, b], op.apply(a.int(), b.int()))?;
        }
    }

    #[test]
    fn checked_operations(a in ints(), b in ints()) {
        let (lhs, rhs) = (a.number(), b.number());
        for (op, result) in [
            (Checked::Add, lhs + rhs),
            (Checked::Subtract, lhs - rhs),
            (Checked::Multiply, lhs * rhs),
            (Checked::Divide, lhs / rhs),
            (Checked::Remainder, number::remainder(lhs, rhs)),
        ] {
            let int = number::exact_int32(result).map(Value::int32);
            check(Op::Checked(op), &[a, b], int)?;
            check(Op::InRange(op), &[a, b], int)?;
            // The checks of these three are removed on this word.
            if !matches!(op, Checked::Divide | Checked::Remainder) {
                let results = op.results(a.narrow.numbers, b.narrow.numbers);
                prop_assert!(Numbers::only(result).is_within(results));
            }
        }
    }

    #[test]
    fn conversions_of_int32s(a in ints()) {
        check(Op::Int32(a.int()), &[], Some(a.value))?;
        check(Op::Box(Tag::Int32), &[a], Some(a.value))?;
        check(Op::Narrow, &[a], Some(a.value))?;
        check_int(Op::LeadingZeros, &[a], a.int().leading_zeros() as i32)?;
        check_double(Op::IntToFloat, &[a], a.number())?;
        check_double(Op::UintToFloat, &[a], (a.int() as u32).into())?;
    }

    #[test]
    fn operations_on_doubles(a in doubles(), b in doubles()) {
        let (lhs, rhs) = (a.number(), b.number());
        check_double(Op::Float(FloatOp::Add), &[a, b], lhs + rhs)?;
        check_double(Op::Float(FloatOp::Subtract), &[a, b], lhs - rhs)?;
        check_double(Op::Float(FloatOp::Multiply), &[a, b], lhs * rhs)?;
        check_double(Op::Float(FloatOp::Divide), &[a, b], lhs / rhs)?;
        check_double(Op::Negate, &[a], -lhs)?;
        for &function in MathFunction::ALL {
            let second = if function.arity() == 1 { a } else { b };
            check_double(Op::Math(function), &[a, second], function.apply(lhs, second.number()))?;
        }
    }

    #[test]
    fn conversions_of_doubles(a in doubles()) {
        check(Op::Float64(a.value.bits()), &[], Some(a.value))?;
        check(Op::BoxFloat, &[a], Some(a.value))?;
        check_int(Op::Truncate, &[a], number::to_int32(a.number()))?;
        check(Op::ExactInt32, &[a], number::exact_int32(a.number()).map(Value::int32))?;
    }

    #[test]
    fn conversions_of_values(a in values()) {
        let has = |kinds: KindSet| KindSet::of_value(a.value).is_within(kinds);
        check(Op::Constant(a.value), &[], Some(a.value))?;
        for tag in [Tag::Int32, Tag::Boolean, Tag::String, Tag::Object] {
            check(Op::Unbox(tag), &[a], a.value.has_tag(tag).then_some(a.value))?;
        }
        for kinds in [KindSet::DOUBLE, KindSet::NUMBER, KindSet::NUMBER_OR_ODDBALL] {
            let number = has(kinds).then(|| a.number());
            check(Op::ToFloat(kinds), &[a], number.map(Value::double))?;
            check(Op::TruncateValue(kinds), &[a], number.map(number::to_int32).map(Value::int32))?;
        }
        // An array of doubles holds an int32 as a double.
        check(Op::Admit, &[a, a], Some(a.value))?;
        check(Op::Admit, &[a, a], a.value.as_int32().map(|int| Value::double(int.into())))?;
    }

    #[test]
    fn merges(a in values(), b in values(), c in values()) {
        for chosen in [b, c] {
            check(Op::Select(Repr::Tagged), &[a, b, c], Some(chosen.value))?;
            check(Op::Phi(Repr::Tagged), &[b, c], Some(chosen.value))?;
        }
    }

    #[test]
    fn operators_on_any_values(a in values(), b in values(), of_object in select(primitives())) {
        let primitive = |it: Sample| if it.value.is_object() { of_object } else { it.value };
        for &operator in Operator::ALL.iter() {
            for result in operator_results(operator, primitive(a), primitive(b)) {
                check(Op::Operate(operator), &[a, b], Some(result))?;
            }
        }
    }

    #[test]
    fn elements_and_characters(bits in int32(), double in double()) {
        use TypedElement::*;
        for (element, value) in [
            (Int8, (bits as i8).into()),
            (Uint8, (bits as u8).into()),
            (Uint8Clamped, (bits as u8).into()),
            (Int16, (bits as i16).into()),
            (Uint16, (bits as u16).into()),
            (Int32, bits),
            (Uint32, bits),
        ] {
            check_int(Op::LoadTyped(element), &[], value)?;
        }
        check_double(Op::LoadTyped(Float32), &[], (double as f32).into())?;
        check_double(Op::LoadTyped(Float64), &[], double)?;
        check_int(Op::CodeUnit, &[], (bits as u16).into())?;
    }

    #[test]
    fn narrowing(a in ints(), b in ints(), x in doubles(), y in doubles()) {
        use Relation::*;
        for relation in [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual] {
            check_narrowing(relation, a, b)?;
            check_narrowing(relation, x, y)?;
        }
        check_narrowing(Below, a, b)?;
    }

    #[test]
    fn widening_loses_nothing_and_keeps_int32s_so(a in ints(), x in doubles()) {
        for Sample { narrow, wide, .. } in [a, x] {
            prop_assert!(wide.numbers.is_within(wide.numbers.widened(narrow.numbers)));
        }
        prop_assert!(a.wide.numbers.widened(a.narrow.numbers).is_within(Numbers::INT32));
    }
}
