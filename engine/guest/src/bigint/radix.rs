//! Conversion between magnitudes and digits.
//!
//! A chunk is as many digits as fit in a limb. A number's chunks take at least as many limbs as its
//! magnitude, so it is converted in place, by halves.

use super::divide::{self, divide};
use super::limbs::{self, add, assign, trimmed};
use super::multiply::multiply;
use super::{Lack, borrow};

/// Fewer chunks than this are converted one at a time.
const SPLIT_CHUNKS: usize = 32;

#[derive(Clone, Copy)]
struct Chunking {
    /// The value of a chunk's place.
    base: u32,
    digits: usize,
}

impl Chunking {
    fn of(radix: u32) -> Self {
        let digits = u32::MAX.ilog(radix);
        Self { base: radix.pow(digits), digits: digits as usize }
    }
}

/// Powers of a chunk's base. The one with exponent `k`, a power of two, is in limbs `k..2 * k`.
struct Powers<'a> {
    base: u32,
    table: &'a [u32],
}

impl<'a> Powers<'a> {
    /// Takes room for `count` chunks from `scratch`, and returns it with their powers and the rest.
    fn prepare(
        base: u32,
        count: usize,
        scratch: &'a mut [u32],
    ) -> Result<(&'a mut [u32], Self, &'a mut [u32]), Lack> {
        let table_limbs = if count < SPLIT_CHUNKS { 2 } else { count.next_power_of_two() };
        let working = divide::scratch_limbs(count, table_limbs / 2);
        let (chunks, scratch) = borrow(scratch, count + table_limbs + working)?.split_at_mut(count);
        let (table, scratch) = scratch.split_at_mut(table_limbs);
        table[1] = base;
        for exponent in (1..table_limbs.ilog2()).map(|level| 1 << level) {
            let (known, next) = table.split_at_mut(exponent);
            let root = trimmed(&known[exponent / 2..]);
            multiply(&mut next[..exponent], root, root, scratch);
        }
        Ok((chunks, Self { base, table }, scratch))
    }

    /// Where to cut `count` chunks, and the value of that place.
    fn split(&self, count: usize) -> (usize, &[u32]) {
        let exponent = count.next_power_of_two() / 2;
        (exponent, trimmed(&self.table[exponent..2 * exponent]))
    }

    fn split_into_chunks(&self, number: &mut [u32], scratch: &mut [u32]) {
        if number.len() < SPLIT_CHUNKS {
            let rest = &mut scratch[..number.len()];
            rest.copy_from_slice(number);
            for (done, chunk) in number.iter_mut().enumerate() {
                let length = rest.len() - done;
                *chunk = limbs::divide_by_limb(&mut rest[..length], self.base);
            }
            return;
        }
        let (cut, power) = self.split(number.len());
        let (quotient, remainder) = divide(trimmed(number), power, scratch);
        let (low, high) = number.split_at_mut(cut);
        assign(low, remainder);
        assign(high, quotient);
        self.split_into_chunks(low, scratch);
        self.split_into_chunks(high, scratch);
    }

    fn join_chunks(&self, chunks: &mut [u32], scratch: &mut [u32]) {
        let count = chunks.len();
        if count < SPLIT_CHUNKS {
            for (done, &chunk) in chunks.iter().rev().enumerate() {
                scratch[done] = limbs::scale(&mut scratch[..done], self.base, chunk);
            }
        } else {
            let (cut, power) = self.split(count);
            let (low, high) = chunks.split_at_mut(cut);
            self.join_chunks(low, scratch);
            self.join_chunks(high, scratch);
            let (number, scratch) = scratch.split_at_mut(count);
            multiply(number, trimmed(high), power, scratch);
            add(number, low);
        }
        chunks.copy_from_slice(&scratch[..count]);
    }
}

fn digit_character(digit: u32) -> u8 {
    b"0123456789abcdefghijklmnopqrstuvwxyz"[digit as usize]
}

/// Writes a magnitude other than zero at the start of `text`, and returns the number of digits.
pub fn print(
    text: &mut [u8],
    value: &[u32],
    radix: u32,
    scratch: &mut [u32],
) -> Result<usize, Lack> {
    let bits = limbs::bit_length(value);
    if radix.is_power_of_two() {
        let width = radix.ilog2() as usize;
        let length = bits.div_ceil(width);
        for (place, character) in text[..length].iter_mut().rev().enumerate() {
            *character = digit_character(limbs::bits_at(value, place * width) & (radix - 1));
        }
        return Ok(length);
    }
    let Chunking { base, digits } = Chunking::of(radix);
    let count = bits.div_ceil(base.ilog2() as usize);
    let (chunks, powers, scratch) = Powers::prepare(base, count, scratch)?;
    assign(chunks, value);
    powers.split_into_chunks(chunks, scratch);

    let chunks = trimmed(chunks);
    let length = (chunks.len() - 1) * digits + chunks[chunks.len() - 1].ilog(radix) as usize + 1;
    for (group, &(mut chunk)) in text[..length].rchunks_mut(digits).zip(chunks) {
        for character in group.iter_mut().rev() {
            *character = digit_character(chunk % radix);
            chunk /= radix;
        }
    }
    Ok(length)
}

/// Fills `value` from `text`, which holds only digits of the radix.
pub fn parse(value: &mut [u32], text: &[u8], radix: u32, scratch: &mut [u32]) -> Result<(), Lack> {
    let digit = |character: &u8| char::from(*character).to_digit(radix).unwrap_or(0);
    if radix.is_power_of_two() {
        let mut digits = text.iter().rev().map(digit);
        let (mut pending, mut pending_bits) = (0, 0);
        for limb in value {
            while pending_bits < 32 {
                pending |= u64::from(digits.next().unwrap_or(0)) << pending_bits;
                pending_bits += radix.ilog2();
            }
            *limb = pending as u32;
            pending >>= 32;
            pending_bits -= 32;
        }
        return Ok(());
    }
    let Chunking { base, digits } = Chunking::of(radix);
    let (chunks, powers, scratch) = Powers::prepare(base, text.len().div_ceil(digits), scratch)?;
    for (chunk, group) in chunks.iter_mut().zip(text.rchunks(digits)) {
        *chunk = group.iter().map(digit).fold(0, |sum, next| sum * radix + next);
    }
    powers.join_chunks(chunks, scratch);
    assign(value, chunks);
    Ok(())
}
