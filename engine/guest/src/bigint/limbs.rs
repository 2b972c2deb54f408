//! Linear operations on magnitudes: 32-bit limbs, least significant first.
//!
//! WebAssembly has no 128-bit product, so the guest reads each 64-bit digit as two limbs.

use core::cmp::Ordering;

pub fn trimmed(limbs: &[u32]) -> &[u32] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1)]
}

pub fn bit_length(limbs: &[u32]) -> usize {
    let limbs = trimmed(limbs);
    limbs.last().map_or(0, |top| limbs.len() * 32 - top.leading_zeros() as usize)
}

pub fn compare(lhs: &[u32], rhs: &[u32]) -> Ordering {
    let (lhs, rhs) = (trimmed(lhs), trimmed(rhs));
    lhs.len().cmp(&rhs.len()).then_with(|| lhs.iter().rev().cmp(rhs.iter().rev()))
}

/// Copies as much of `source` as fits, and zeroes the rest.
pub fn assign(target: &mut [u32], source: &[u32]) {
    let (low, high) = target.split_at_mut(source.len().min(target.len()));
    low.copy_from_slice(&source[..low.len()]);
    high.fill(0);
}

/// Adds `addend`, which is no longer than `sum`, and returns the carry.
pub fn add(sum: &mut [u32], addend: &[u32]) -> bool {
    let (low, high) = sum.split_at_mut(addend.len());
    let mut carry = 0;
    for (limb, &other) in low.iter_mut().zip(addend) {
        carry += u64::from(*limb) + u64::from(other);
        *limb = carry as u32;
        carry >>= 32;
    }
    carry != 0 && increment(high)
}

/// Subtracts `subtrahend`, which is no longer than `difference`, and returns the borrow.
pub fn subtract(difference: &mut [u32], subtrahend: &[u32]) -> bool {
    let (low, high) = difference.split_at_mut(subtrahend.len());
    let mut borrow = 0;
    for (limb, &other) in low.iter_mut().zip(subtrahend) {
        borrow += i64::from(*limb) - i64::from(other);
        *limb = borrow as u32;
        borrow >>= 32;
    }
    borrow != 0 && decrement(high)
}

/// Adds one, and returns the carry.
pub fn increment(limbs: &mut [u32]) -> bool {
    limbs.iter_mut().all(|limb| {
        *limb = limb.wrapping_add(1);
        *limb == 0
    })
}

/// Subtracts one, and returns the borrow.
pub fn decrement(limbs: &mut [u32]) -> bool {
    limbs.iter_mut().all(|limb| {
        *limb = limb.wrapping_sub(1);
        *limb == u32::MAX
    })
}

/// Takes the two's complement.
pub fn negate(limbs: &mut [u32]) {
    limbs.iter_mut().for_each(|limb| *limb = !*limb);
    increment(limbs);
}

/// Sets `limbs` to `limbs * factor + addend`, and returns the limb that does not fit.
pub fn scale(limbs: &mut [u32], factor: u32, addend: u32) -> u32 {
    let mut carry = u64::from(addend);
    for limb in limbs {
        carry += u64::from(*limb) * u64::from(factor);
        *limb = carry as u32;
        carry >>= 32;
    }
    carry as u32
}

/// Divides by one limb, and returns the remainder.
pub fn divide_by_limb(limbs: &mut [u32], divisor: u32) -> u32 {
    let divisor = u64::from(divisor);
    let mut remainder = 0;
    for limb in limbs.iter_mut().rev() {
        let dividend = remainder << 32 | u64::from(*limb);
        let quotient = dividend / divisor;
        *limb = quotient as u32;
        remainder = dividend - quotient * divisor;
    }
    remainder as u32
}

/// The 32 bits from bit `position` up, which are zero past the end.
pub fn bits_at(limbs: &[u32], position: usize) -> u32 {
    let limb = |index| u64::from(limbs.get(index).copied().unwrap_or(0));
    ((limb(position / 32 + 1) << 32 | limb(position / 32)) >> (position % 32)) as u32
}

/// Fills `target` with `source << bits`, which must fit.
pub fn shift_left(target: &mut [u32], source: &[u32], bits: usize) {
    let (low, high) = target.split_at_mut(bits / 32);
    low.fill(0);
    let mut carry = 0;
    for (index, limb) in high.iter_mut().enumerate() {
        carry |= u64::from(source.get(index).copied().unwrap_or(0)) << (bits % 32);
        *limb = carry as u32;
        carry >>= 32;
    }
}

/// Fills `target` with `source >> bits`.
pub fn shift_right(target: &mut [u32], source: &[u32], bits: usize) {
    for (index, limb) in target.iter_mut().enumerate() {
        *limb = bits_at(source, bits + index * 32);
    }
}
