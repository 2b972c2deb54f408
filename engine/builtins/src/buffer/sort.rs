//! Sorting a typed array.

use seawall_layout::object::TypedElement;
use seawall_vm::buffer::element;
use seawall_vm::prelude::*;

use super::Elements;
use crate::array::sort::{comparator, is_reversed, merge_sort};

/// The most elements that are sorted with no look at the limits.
const MOST_AT_ONCE: u32 = 1 << 17;

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>, and `toSorted`.
pub fn sort(cx: &mut Context, call: Call, makes_copy: bool) -> Completion<Value> {
    let comparator = comparator(cx, call.argument(0))?;
    let this = Elements::of_this(cx, call)?;
    let elements = if makes_copy { this.copy(cx)? } else { this };
    match comparator {
        Some(comparator) => sort_by(cx, elements, comparator)?,
        None => sort_by_value(cx, elements)?,
    }
    Ok(elements.array.into())
}

fn sort_by(cx: &mut Context, elements: Elements, comparator: Value) -> Completion<()> {
    let mut values = ValueList::with_capacity(cx, elements.len())?;
    for index in 0..elements.len() {
        cx.work(1)?;
        let value = element::decode(cx, elements.element, elements.load(cx, index))?;
        values.push(cx, value)?;
    }
    merge_sort(cx, values.cell(), values.len(), |cx, a, b| is_reversed(cx, comparator, a, b))?;
    (0..values.len()).try_for_each(|index| {
        cx.poll()?;
        elements.array.set(cx, index, values.get(cx, index))
    })
}

/// Turns the elements into unsigned keys of the same order, sorts those, and turns them back.
fn sort_by_value(cx: &mut Context, elements: Elements) -> Completion<()> {
    use TypedElement::{BigInt64, Float16, Float32, Float64, Int8, Int16, Int32};
    let bits = 8 << elements.element.size_log2();
    let (sign, all) = (1 << (bits - 1), u64::MAX >> (64 - bits));
    let infinity = element::encode_number(elements.element, f64::INFINITY);
    let (flip_positive, flip_negative, largest) = match elements.element {
        Int8 | Int16 | Int32 | BigInt64 => (sign, sign, all),
        Float16 | Float32 | Float64 => (sign, all, infinity),
        _ => return sort_keys(cx, elements, bits - 8),
    };
    transform(cx, elements, |bits| match (bits & !sign > largest, bits & sign != 0) {
        (true, _) => all,
        (_, true) => bits ^ flip_negative,
        (_, false) => bits ^ flip_positive,
    })?;
    sort_keys(cx, elements, bits - 8)?;
    transform(cx, elements, |key| key ^ if key & sign == 0 { flip_negative } else { flip_positive })
}

fn transform(cx: &mut Context, elements: Elements, map: impl Fn(u64) -> u64) -> Completion<()> {
    (0..elements.len()).try_for_each(|index| {
        elements.store(cx, index, map(elements.load(cx, index)));
        cx.poll()
    })
}

/// Sorts keys that agree above the byte at bit `shift`. Long runs are first split by that byte.
fn sort_keys(cx: &mut Context, keys: Elements, shift: u32) -> Completion<()> {
    if keys.len() <= MOST_AT_ONCE {
        cx.work(keys.len().into())?;
        let bytes = keys.span.bytes_mut(cx);
        match keys.element.size_log2() {
            0 => bytes.sort_unstable(),
            1 => bytes.as_chunks_mut().0.sort_unstable_by_key(|&key| u16::from_le_bytes(key)),
            2 => bytes.as_chunks_mut().0.sort_unstable_by_key(|&key| u32::from_le_bytes(key)),
            _ => bytes.as_chunks_mut().0.sort_unstable_by_key(|&key| u64::from_le_bytes(key)),
        }
        return Ok(());
    }
    cx.check_stack()?;
    let bounds = distribute(cx, keys, shift)?;
    let Some(shift) = shift.checked_sub(8) else { return Ok(()) };
    bounds.windows(2).try_for_each(|run| sort_keys(cx, keys.between(run[0], run[1]), shift))
}

/// Groups the keys in place by one byte, and returns where the groups start and end.
fn distribute(cx: &mut Context, keys: Elements, shift: u32) -> Completion<[u32; 257]> {
    let group_of = |key: u64| usize::from((key >> shift) as u8);
    let mut bounds = [0; 257];
    for index in 0..keys.len() {
        cx.work(1)?;
        bounds[group_of(keys.load(cx, index)) + 1] += 1;
    }
    (1..bounds.len()).for_each(|group| bounds[group] += bounds[group - 1]);
    let mut next = bounds;
    for group in 0..256 {
        while next[group] < bounds[group + 1] {
            cx.poll()?;
            let key = keys.load(cx, next[group]);
            let home = next[group_of(key)];
            keys.store(cx, next[group], keys.load(cx, home));
            keys.store(cx, home, key);
            next[group_of(key)] += 1;
        }
    }
    Ok(bounds)
}
