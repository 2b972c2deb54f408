//! Prints integers, and does the arithmetic that has no instruction.

use seawall_layout::string::CHARS;
use seawall_layout::{MathFunction, Tag, Value, cage, number};

use super::strings::new_flat;
use crate::memory::write;

#[inline(always)]
pub(super) fn math(function: u32, first: f64, second: f64) -> Option<Value> {
    const POW: u32 = MathFunction::Pow as u32;
    const REMAINDER: u32 = MathFunction::Remainder as u32;
    Some(Value::foreign_double(match function {
        POW => number::exponentiate(first, second),
        REMAINDER => number::remainder(first, second),
        _ => return None,
    }))
}

#[inline(always)]
pub(super) fn to_string(value: Value) -> Option<Value> {
    if value.is_string() {
        return Some(value);
    }
    let mut rest = u32::try_from(value.as_int32()?).ok()?;
    if rest < 10 {
        return Some(Value::reference(Tag::String, cage::character_string(b'0' + rest as u8)));
    }
    let digits = rest.ilog10() + 1;
    let text = new_flat(digits, 0, |text| {
        for place in (0..digits).rev() {
            write(text + CHARS + place, b'0' + (rest % 10) as u8);
            rest /= 10;
        }
    });
    text.map(|text| Value::tagged(Tag::String, text))
}
