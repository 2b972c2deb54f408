//! `Number`, and the global functions on numbers.

mod format;
mod parse;

use std::ops::RangeInclusive;

use seawall_vm::native::LocaleMethod;
use seawall_vm::prelude::*;

use crate::locale::localize;

const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;

pub(crate) static GROUPS: &[Group] = &[
    Group::class(
        Intrinsic::Number,
        Intrinsic::NumberPrototype,
        Native::new("Number", 1, construct).known(KnownFunction::NumberConstructor),
    )
    .allocate(|cx, parent| JsObject::with_slots(cx, CellKind::NumberObject, parent, &[0.into()]))
    .statics(&[
        Member::method("isFinite", 1, |_, call| test_number(call, f64::is_finite))
            .known(KnownFunction::NumberIsFinite),
        Member::method("isInteger", 1, |_, call| test_number(call, |n| n.fract() == 0.0))
            .known(KnownFunction::NumberIsInteger),
        Member::method("isNaN", 1, |_, call| test_number(call, f64::is_nan))
            .known(KnownFunction::NumberIsNaN),
        Member::method("isSafeInteger", 1, |_, call| test_number(call, is_safe_integer))
            .known(KnownFunction::NumberIsSafeInteger),
        Member::intrinsic("parseFloat", Intrinsic::ParseFloat),
        Member::intrinsic("parseInt", Intrinsic::ParseInt),
        Member::constant("MAX_VALUE", f64::MAX),
        Member::constant("MIN_VALUE", f64::from_bits(1)),
        Member::constant("NaN", f64::NAN),
        Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::constant("POSITIVE_INFINITY", f64::INFINITY),
        Member::constant("MAX_SAFE_INTEGER", MAX_SAFE),
        Member::constant("MIN_SAFE_INTEGER", -MAX_SAFE),
        Member::constant("EPSILON", f64::EPSILON),
    ])
    .members(&[
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("valueOf", 0, |cx, call| call.this_primitive(cx, CellKind::NumberObject)),
        Member::method("toLocaleString", 0, to_locale_string),
    ]),
    Group::function(Intrinsic::ParseFloat, Native::new("parseFloat", 1, parse::parse_float))
        .global("parseFloat"),
    Group::function(Intrinsic::ParseInt, Native::new("parseInt", 2, parse::parse_int))
        .global("parseInt"),
    Group::globals(&[
        Member::method("isFinite", 1, |cx, call| {
            Ok(cx.to_number(call.argument(0))?.is_finite().into())
        })
        .known(KnownFunction::GlobalIsFinite),
        Member::method("isNaN", 1, |cx, call| Ok(cx.to_number(call.argument(0))?.is_nan().into()))
            .known(KnownFunction::GlobalIsNaN),
    ]),
];

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let numeric = cx.to_numeric(call.given_argument(0).unwrap_or(0.into()))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| bigint.to_f64(cx).into());
    let Some(new_target) = call.new_target() else { return Ok(number) };
    let (prototype, kind) = (Intrinsic::NumberPrototype, CellKind::NumberObject);
    Ok(cx.create_from_constructor(new_target, prototype, kind, &[number])?.into())
}

fn test_number(call: Call, test: impl Fn(f64) -> bool) -> Completion<Value> {
    Ok(call.argument(0).as_number().is_some_and(test).into())
}

fn is_safe_integer(number: f64) -> bool {
    number.abs() <= MAX_SAFE && number as i64 as f64 == number
}

fn this_number(cx: &mut Context, call: Call) -> Completion<f64> {
    Ok(call.this_primitive(cx, CellKind::NumberObject)?.as_number().unwrap_or(f64::NAN))
}

fn within(cx: &mut Context, count: f64, range: RangeInclusive<u8>, what: &str) -> Completion<u8> {
    let (least, most) = range.into_inner();
    if count < least.into() || count > most.into() {
        return Err(cx.range_error(format_args!("{what} must be between {least} and {most}")));
    }
    Ok(count as u8)
}

/// The argument of a numeric `toString`.
pub(crate) fn to_radix(cx: &mut Context, radix: Value) -> Completion<u32> {
    if radix.is_undefined() {
        return Ok(10);
    }
    let radix = cx.to_integer_or_infinity(radix)?;
    within(cx, radix, 2..=36, "toString() radix").map(u32::from)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(cx: &mut Context, call: Call) -> Completion<Value> {
    let number = this_number(cx, call)?;
    let digits = cx.to_integer_or_infinity(call.argument(0))?;
    if !number.is_finite() {
        return Ok(cx.number_to_string(number)?.into());
    }
    let digits = within(cx, digits, 0..=100, "toExponential() argument")?;
    let digits = (!call.argument(0).is_undefined()).then_some(digits.into());
    Ok(cx.new_string(&format::exponential(number, digits))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(cx: &mut Context, call: Call) -> Completion<Value> {
    let number = this_number(cx, call)?;
    let digits = cx.to_integer_or_infinity(call.argument(0))?;
    let digits = within(cx, digits, 0..=100, "toFixed() digits argument")?;
    Ok(cx.new_string(ryu_js::Buffer::new().format_to_fixed(number, digits))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(cx: &mut Context, call: Call) -> Completion<Value> {
    let number = this_number(cx, call)?;
    let digits = cx.to_integer_or_infinity(call.argument(0))?;
    if call.argument(0).is_undefined() || !number.is_finite() {
        return Ok(cx.number_to_string(number)?.into());
    }
    let digits = within(cx, digits, 1..=100, "toPrecision() argument")?;
    Ok(cx.new_string(&format::precision(number, digits.into()))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(cx: &mut Context, call: Call) -> Completion<Value> {
    let number = this_number(cx, call)?;
    let radix = to_radix(cx, call.argument(0))?;
    if radix == 10 || !number.is_finite() {
        return Ok(cx.number_to_string(number)?.into());
    }
    if is_safe_integer(number) {
        return Ok(cx
            .new_string(format::whole_in_radix(number as i64, radix, &mut [0; _]))?
            .into());
    }
    Ok(cx.new_string(&format::in_radix(number, radix))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>
fn to_locale_string(cx: &mut Context, call: Call) -> Completion<Value> {
    let number = this_number(cx, call)?;
    localize(cx, LocaleMethod::Number, call, |cx, _| Ok(cx.to_string(number.into())?.into()))
}
