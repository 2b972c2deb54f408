//! Long multiplication, and Karatsuba's for large operands.

use super::limbs::{add, assign, subtract, trimmed};

const KARATSUBA_LIMBS: usize = 40;

/// The limbs of scratch space that [`multiply`] needs.
pub fn scratch_limbs(lhs: usize, rhs: usize) -> usize {
    let shorter = lhs.min(rhs);
    // Each level takes twice its operand's length and a few limbs, and halves that length.
    if shorter < KARATSUBA_LIMBS { 0 } else { 4 * lhs.max(rhs).min(2 * shorter) + 512 }
}

/// Fills `product`, which is at least as long as both operands together.
pub fn multiply(product: &mut [u32], lhs: &[u32], rhs: &[u32], scratch: &mut [u32]) {
    let (long, short) = if lhs.len() >= rhs.len() { (lhs, rhs) } else { (rhs, lhs) };
    if short.len() < KARATSUBA_LIMBS {
        multiply_by_rows(product, long, short);
    } else if short.len() <= long.len().div_ceil(2) {
        multiply_by_blocks(product, long, short, scratch);
    } else {
        karatsuba(product, long, short, scratch);
    }
}

fn multiply_by_rows(product: &mut [u32], long: &[u32], short: &[u32]) {
    product.fill(0);
    for (row, &factor) in short.iter().enumerate() {
        let mut carry = 0;
        for (limb, &other) in product[row..].iter_mut().zip(long) {
            carry += u64::from(*limb) + u64::from(other) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        product[row + long.len()] = carry as u32;
    }
}

/// Cuts the long operand into blocks the size of the short one.
fn multiply_by_blocks(product: &mut [u32], long: &[u32], short: &[u32], scratch: &mut [u32]) {
    product.fill(0);
    let (partial, scratch) = scratch.split_at_mut(2 * short.len());
    for (index, block) in long.chunks(short.len()).enumerate() {
        multiply(partial, block, short, scratch);
        add(&mut product[index * short.len()..], trimmed(partial));
    }
}

fn karatsuba(product: &mut [u32], long: &[u32], short: &[u32], scratch: &mut [u32]) {
    let half = long.len().div_ceil(2);
    let (long_low, long_high) = long.split_at(half);
    let (short_low, short_high) = short.split_at(half);
    let (low, high) = product.split_at_mut(2 * half);
    multiply(low, long_low, short_low, scratch);
    multiply(high, long_high, short_high, scratch);

    let (long_sum, scratch) = scratch.split_at_mut(half + 1);
    let (short_sum, scratch) = scratch.split_at_mut(half + 1);
    let (middle, scratch) = scratch.split_at_mut(2 * half + 2);
    assign(long_sum, long_low);
    add(long_sum, long_high);
    assign(short_sum, short_low);
    add(short_sum, short_high);
    multiply(middle, trimmed(long_sum), trimmed(short_sum), scratch);
    subtract(middle, low);
    subtract(middle, trimmed(high));
    add(&mut product[half..], trimmed(middle));
}
