//! The operators, on signs and magnitudes. Each fills `result` and returns whether it is negative.

use seawall_layout::bigint::Operation;

use super::limbs::{self, assign};
use super::{Lack, borrow, divide, multiply};

#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub negative: bool,
    /// Has no leading zero.
    pub limbs: &'a [u32],
}

impl Signed<'_> {
    /// The endless two's complement form.
    fn complement(self) -> impl Iterator<Item = u32> {
        let flip = if self.negative { u32::MAX } else { 0 };
        let mut carry = self.negative;
        self.limbs.iter().copied().chain(core::iter::repeat(0)).map(move |limb| {
            let sum;
            (sum, carry) = (limb ^ flip).overflowing_add(u32::from(carry));
            sum
        })
    }
}

/// Applies an operation on two BigInts. A divisor is not zero.
pub fn combine(
    operation: Operation,
    result: &mut [u32],
    lhs: Signed<'_>,
    rhs: Signed<'_>,
    scratch: &mut [u32],
) -> Result<bool, Lack> {
    let lengths = (lhs.limbs.len(), rhs.limbs.len());
    Ok(match operation {
        Operation::Add => add(result, lhs, rhs),
        Operation::Subtract => add(result, lhs, Signed { negative: !rhs.negative, ..rhs }),
        Operation::Multiply => {
            let scratch = borrow(scratch, multiply::scratch_limbs(lengths.0, lengths.1))?;
            multiply::multiply(result, lhs.limbs, rhs.limbs, scratch);
            lhs.negative != rhs.negative
        }
        Operation::Divide | Operation::Remainder => {
            let scratch = borrow(scratch, divide::scratch_limbs(lengths.0, lengths.1))?;
            let (quotient, remainder) = divide::divide(lhs.limbs, rhs.limbs, scratch);
            let wants_quotient = operation == Operation::Divide;
            assign(result, if wants_quotient { quotient } else { remainder });
            lhs.negative != (wants_quotient && rhs.negative)
        }
        Operation::And => bitwise(result, lhs, rhs, |a, b| a & b),
        Operation::Or => bitwise(result, lhs, rhs, |a, b| a | b),
        _ => bitwise(result, lhs, rhs, |a, b| a ^ b),
    })
}

/// Applies an operation on a BigInt and a number of bits.
pub fn adjust(operation: Operation, result: &mut [u32], value: Signed<'_>, bits: usize) -> bool {
    match operation {
        Operation::ShiftLeft => {
            limbs::shift_left(result, value.limbs, bits);
            value.negative
        }
        Operation::ShiftRight => shift_right(result, value, bits),
        _ => truncate(result, value, bits, operation == Operation::AsIntN),
    }
}

fn add(result: &mut [u32], lhs: Signed<'_>, rhs: Signed<'_>) -> bool {
    let rhs_is_larger = limbs::compare(lhs.limbs, rhs.limbs).is_lt();
    let (larger, smaller) = if rhs_is_larger { (rhs, lhs) } else { (lhs, rhs) };
    assign(result, larger.limbs);
    if lhs.negative == rhs.negative {
        limbs::add(result, smaller.limbs);
    } else {
        limbs::subtract(result, smaller.limbs);
    }
    larger.negative
}

fn bitwise(
    result: &mut [u32],
    lhs: Signed<'_>,
    rhs: Signed<'_>,
    operator: impl Fn(u32, u32) -> u32,
) -> bool {
    for (limb, (a, b)) in result.iter_mut().zip(lhs.complement().zip(rhs.complement())) {
        *limb = operator(a, b);
    }
    let negative = operator(lhs.negative.into(), rhs.negative.into()) != 0;
    if negative {
        limbs::negate(result);
    }
    negative
}

fn shift_right(result: &mut [u32], value: Signed<'_>, bits: usize) -> bool {
    limbs::shift_right(result, value.limbs, bits);
    // A negative number rounds away from zero.
    if value.negative
        && let Some(lowest) = value.limbs.iter().position(|&limb| limb != 0)
        && lowest * 32 + (value.limbs[lowest].trailing_zeros() as usize) < bits
    {
        limbs::increment(result);
    }
    value.negative
}

/// Keeps the low `bits` bits, at least one, of the two's complement. `result` has room for more.
fn truncate(result: &mut [u32], value: Signed<'_>, bits: usize, signed: bool) -> bool {
    result.iter_mut().zip(value.complement()).for_each(|(limb, next)| *limb = next);
    let negative = signed && limbs::bits_at(result, bits - 1) & 1 != 0;
    if negative {
        limbs::negate(result);
    }
    result[bits / 32] &= (1 << (bits % 32)) - 1;
    result[bits / 32 + 1..].fill(0);
    negative
}
