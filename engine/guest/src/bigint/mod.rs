//! BigInt arithmetic, in place in the cage. `seawall_layout::bigint` has the protocol.

mod divide;
mod limbs;
mod multiply;
mod radix;
mod signed;

use seawall_layout::bigint::{LACKS_SCRATCH, Operation};
use seawall_layout::{cell, string};

use self::signed::Signed;
use crate::memory::{items, items_mut, read, write};

/// The limbs of scratch space that were needed, and not lent.
struct Lack(usize);

fn borrow(scratch: &mut [u32], limbs: usize) -> Result<&mut [u32], Lack> {
    scratch.get_mut(..limbs).ok_or(Lack(limbs))
}

fn answer(outcome: Result<usize, Lack>) -> u32 {
    outcome.map_or_else(|Lack(limbs)| LACKS_SCRATCH | limbs as u32, |length| length as u32)
}

fn length(list: u32) -> u32 {
    read(list + cell::LENGTH)
}

fn scratch_limbs(bytes: u32) -> &'static mut [u32] {
    if bytes == 0 { &mut [] } else { items_mut(bytes + cell::ITEMS, length(bytes) / 4) }
}

fn operand(number: u32) -> Signed<'static> {
    Signed {
        negative: read::<u8>(number + cell::VARIANT) != 0,
        limbs: limbs::trimmed(items(number + cell::ITEMS, length(number) * 2)),
    }
}

/// Lets `fill` write a magnitude and say whether it is negative.
fn produce(result: u32, fill: impl FnOnce(&mut [u32]) -> Result<bool, Lack>) -> u32 {
    let limbs = items_mut(result + cell::ITEMS, length(result) * 2);
    answer(fill(limbs).map(|negative| {
        let digits = limbs::trimmed(limbs).len().div_ceil(2);
        write(result + cell::VARIANT, u8::from(negative && digits != 0));
        digits
    }))
}

#[unsafe(no_mangle)]
extern "C" fn bigint_operate(operation: u32, result: u32, lhs: u32, rhs: u32, scratch: u32) -> u32 {
    let operation = Operation::ALL[operation as usize];
    produce(result, |result| {
        if operation > Operation::Xor {
            return Ok(signed::adjust(operation, result, operand(lhs), rhs as usize));
        }
        signed::combine(operation, result, operand(lhs), operand(rhs), scratch_limbs(scratch))
    })
}

#[unsafe(no_mangle)]
extern "C" fn bigint_print(text: u32, number: u32, radix: u32, scratch: u32) -> u32 {
    let Signed { negative, limbs } = operand(number);
    let (sign, digits) =
        items_mut(text + string::CHARS, length(text)).split_at_mut(negative.into());
    sign.fill(b'-');
    answer(
        radix::print(digits, limbs, radix, scratch_limbs(scratch)).map(|count| sign.len() + count),
    )
}

#[unsafe(no_mangle)]
extern "C" fn bigint_parse(result: u32, digits: u32, radix: u32, scratch: u32) -> u32 {
    let text = items(digits + cell::ITEMS, length(digits));
    produce(result, |result| {
        radix::parse(result, text, radix, scratch_limbs(scratch)).map(|()| false)
    })
}
