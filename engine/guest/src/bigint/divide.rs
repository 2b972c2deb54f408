//! Long division, and for large operands a recursive one that is built on multiplication.

use super::limbs::{self, add, assign, decrement, subtract};
use super::multiply::{self, multiply};

const RECURSIVE_LIMBS: usize = 64;

/// The limbs of scratch space that [`divide`] needs.
pub fn scratch_limbs(dividend: usize, divisor: usize) -> usize {
    2 * (dividend + divisor + 1) + multiply::scratch_limbs(divisor, divisor)
}

/// Returns the quotient and the remainder, both in `scratch`. The divisor's top limb is not zero.
pub fn divide<'a>(
    dividend: &[u32],
    divisor: &[u32],
    scratch: &'a mut [u32],
) -> (&'a [u32], &'a [u32]) {
    let (rest, scratch) = scratch.split_at_mut(dividend.len() + 1);
    if dividend.len() < divisor.len() {
        assign(rest, dividend);
        return (&[], rest);
    }
    let (quotient, scratch) = scratch.split_at_mut(rest.len() - divisor.len());
    let (normal, scratch) = scratch.split_at_mut(divisor.len());
    if let [limb] = *divisor {
        assign(quotient, dividend);
        normal[0] = limbs::divide_by_limb(quotient, limb);
        return (quotient, normal);
    }
    // With the divisor's top bit set, an estimate from the leading limbs is at most 2 too large.
    let shift = divisor[divisor.len() - 1].leading_zeros() as usize;
    limbs::shift_left(normal, divisor, shift);
    limbs::shift_left(rest, dividend, shift);
    divide_normal(quotient, rest, normal, scratch);
    limbs::shift_right(normal, rest, shift);
    (quotient, normal)
}

/// Leaves the remainder in `rest`, which is as long as the quotient and the divisor together, and
/// whose leading limbs are less than the divisor.
fn divide_normal(quotient: &mut [u32], rest: &mut [u32], divisor: &[u32], scratch: &mut [u32]) {
    if quotient.len().min(divisor.len()) < RECURSIVE_LIMBS {
        for (index, limb) in quotient.iter_mut().enumerate().rev() {
            *limb = next_limb(&mut rest[index..=index + divisor.len()], divisor);
        }
    } else if quotient.len() >= divisor.len() {
        let (low, high) = quotient.split_at_mut(quotient.len() / 2);
        divide_normal(high, &mut rest[low.len()..], divisor, scratch);
        divide_normal(low, &mut rest[..low.len() + divisor.len()], divisor, scratch);
    } else {
        divide_by_estimate(quotient, rest, divisor, scratch);
    }
}

/// Finds a short quotient from as many leading limbs of the divisor, and then corrects it.
fn divide_by_estimate(
    quotient: &mut [u32],
    rest: &mut [u32],
    divisor: &[u32],
    scratch: &mut [u32],
) {
    let (ignored, leading) = divisor.split_at(divisor.len() - quotient.len());
    let top = &mut rest[ignored.len()..];
    if top[leading.len()..] == *leading {
        quotient.fill(u32::MAX);
        top[leading.len()..].fill(0);
        add(top, leading);
    } else {
        divide_normal(quotient, top, leading, scratch);
    }
    let (excess, scratch) = scratch.split_at_mut(divisor.len());
    multiply(excess, quotient, ignored, scratch);
    let mut negative = subtract(rest, excess);
    while negative {
        decrement(quotient);
        negative = !add(rest, divisor);
    }
}

/// One step of Knuth's algorithm D: `window` is one limb longer than the divisor.
fn next_limb(window: &mut [u32], divisor: &[u32]) -> u32 {
    const LIMB_MAX: u64 = u32::MAX as u64;
    let length = divisor.len();
    let [second, first] = [divisor[length - 2], divisor[length - 1]].map(u64::from);
    let top = u64::from(window[length]) << 32 | u64::from(window[length - 1]);
    let mut estimate = (top / first).min(LIMB_MAX);
    let mut left = top - estimate * first;
    while left <= LIMB_MAX && estimate * second > left << 32 | u64::from(window[length - 2]) {
        estimate -= 1;
        left += first;
    }

    let mut borrow = 0;
    for (limb, &other) in window.iter_mut().zip(divisor) {
        let product = estimate * u64::from(other) + borrow;
        let (difference, wrapped) = limb.overflowing_sub(product as u32);
        *limb = difference;
        borrow = (product >> 32) + u64::from(wrapped);
    }
    if subtract(&mut window[length..], &[borrow as u32]) {
        estimate -= 1;
        add(window, divisor);
    }
    estimate as u32
}
