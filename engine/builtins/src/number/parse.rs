//! `parseInt` and `parseFloat`.

use seawall_vm::convert::{parse_decimal_prefix, parse_power_of_two_prefix};
use seawall_vm::prelude::*;

/// The characters after any leading white space, once they are paid for.
fn trimmed(cx: &mut Context, text: FlatString) -> Completion<Units<'_>> {
    cx.work(text.units(cx).len() as u64 / 16)?;
    let units = text.units(cx);
    Ok(units.slice(units.trimmed_range()))
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(cx: &mut Context, call: Call) -> Completion<Value> {
    if let Some(number) = call.argument(0).as_number() {
        // -0 prints as "0".
        return Ok((number + 0.0).into());
    }
    let text = cx.to_flat_string(call.argument(0))?;
    Ok(parse_decimal_prefix(trimmed(cx, text)?).map_or(f64::NAN, |(number, _)| number).into())
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub fn parse_int(cx: &mut Context, call: Call) -> Completion<Value> {
    let (input, radix) = (call.argument(0), call.argument(1));
    if let Some(number) = input.as_number()
        && (radix.is_undefined() || radix == Value::int32(10))
        && (1.0..1e21).contains(&number.abs())
    {
        return Ok(number.trunc().into());
    }
    let text = cx.to_flat_string(input)?;
    let radix = cx.to_int32(radix)?;
    if radix != 0 && !(2..=36).contains(&radix) {
        return Ok(Value::NAN);
    }
    Ok(signed_integer(trimmed(cx, text)?, radix as u32).unwrap_or(f64::NAN).into())
}

/// A radix of zero is 10 or 16, as the text says.
fn signed_integer(text: Units<'_>, radix: u32) -> Option<f64> {
    let is_at = |index, options: &[u8]| options.iter().any(|&c| text.get(index) == Some(c.into()));
    let start = usize::from(is_at(0, b"+-"));
    let (start, radix) = match radix {
        0 | 16 if is_at(start, b"0") && is_at(start + 1, b"xX") => (start + 2, 16),
        0 => (start, 10),
        _ => (start, radix),
    };
    let magnitude = magnitude(text.slice(start..text.len()), radix)?;
    Some(if is_at(0, b"-") { -magnitude } else { magnitude })
}

fn magnitude(text: Units<'_>, radix: u32) -> Option<f64> {
    let (mut sum, mut count) = (0.0, 0);
    for digit in text.iter().map_while(|unit| char::from_u32(unit.into())?.to_digit(radix)) {
        // With this digit it is too large for any rounding to bring back.
        if sum == f64::INFINITY {
            return Some(sum);
        }
        sum = sum * f64::from(radix) + f64::from(digit);
        count += 1;
    }
    // A larger sum has been rounded more than once, which these radixes do not allow.
    let exact = match radix {
        _ if sum <= MAX_SAFE_INTEGER as f64 => None,
        10 => parse_decimal_prefix(text.slice(0..count)),
        _ if radix.is_power_of_two() => parse_power_of_two_prefix(text, radix),
        _ => None,
    };
    (count > 0).then(|| exact.map_or(sum, |(number, _)| number))
}
