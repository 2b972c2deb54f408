//! The commonest cases of some runtime calls, so that compiled WebAssembly need not cross to the host.
//!
//! A shortcut gives what its runtime call would, for the same fuel, or else changes nothing and makes
//! that call. It never collects, and leaves a cell that needs the write barrier to the runtime.
//! `RuntimeCall::SHORTCUTS` lists them.

mod collections;
mod lists;
mod numbers;
mod patterns;
mod strings;

use seawall_layout::cell::{GC_FLAGS, MAX_INLINE_BYTES, UNLOGGED};
use seawall_layout::{Value, cage};

use crate::memory::{read, write};
use crate::string::OVERRUN_BYTES;

#[link(wasm_import_module = "cage")]
unsafe extern "C" {
    safe fn runtime(call: u32, a: u64, b: u64, c: u64, d: u64) -> u64;
}

/// Exports functions that take the call's words, and give `None` to decline.
macro_rules! shortcuts {
    ($($name:ident($($argument:ident: $type:ty),*) => $function:path;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(call: u32, a: u64, b: u64, c: u64, _: u64) -> u64 {
            write(cage::DIRECT_GUEST_CALLS, read::<u64>(cage::DIRECT_GUEST_CALLS).wrapping_add(1));
            let [$($argument,)* ..] = [a, b, c];
            $function($(<$type>::from_word($argument)),*).map_or_else(|| runtime(call, a, b, c, 0), Value::bits)
        }
    )*};
}

shortcuts! {
    add_strings(left: u32, right: u32) => strings::add;
    collect_arguments(first: u32, count: u32) => lists::collect;
    collection_get(map: u32, key: Value) => collections::get;
    collection_has(collection: u32, key: Value) => collections::has;
    compare_strings(left: u32, right: u32) => strings::compare;
    concatenate(count: u32) => strings::concatenate;
    exec_pattern(regexp: u32, text: u32, realm: u32) => patterns::exec;
    find_string(text: u32, needle: u32, from: u32) => strings::find;
    flatten(rope: u32) => strings::flatten;
    grow_elements(array: u32, index: u32) => lists::grow_elements;
    grow_overflow(object: u32, index: u32) => lists::grow_overflow;
    is_string_at(text: u32, needle: u32, start: u32) => strings::is_at;
    lacks_pattern(regexp: u32, text: u32, realm: u32) => patterns::lacks;
    math(function: u32, first: f64, second: f64) => numbers::math;
    new_rest(list: u32, skip: u32, shape: u32) => lists::rest;
    primitive_to_string(value: Value) => numbers::to_string;
    strict_equal(left: Value, right: Value) => strings::strict_equal;
    substring(text: u32, start: u32, end: u32) => strings::substring;
    test_pattern(regexp: u32, text: u32, realm: u32) => patterns::test;
}

trait FromWord {
    fn from_word(word: u64) -> Self;
}

impl FromWord for u32 {
    #[inline(always)]
    fn from_word(word: u64) -> Self {
        word as u32
    }
}

impl FromWord for f64 {
    #[inline(always)]
    fn from_word(word: u64) -> Self {
        Self::from_bits(word)
    }
}

impl FromWord for Value {
    #[inline(always)]
    fn from_word(word: u64) -> Self {
        Self::from_bits(word)
    }
}

/// Has `fill` write cells of `bytes` in all, if the current run has room for those and an overrun. They are taken only once they are
/// whole, since a deadline can stop any loop.
#[inline(always)]
fn allocate(bytes: u32, fill: impl FnOnce(u32)) -> Option<u32> {
    let top: u32 = read(cage::ALLOCATION_TOP);
    if bytes > MAX_INLINE_BYTES || top + bytes + OVERRUN_BYTES > read(cage::ALLOCATION_LIMIT) {
        return None;
    }
    fill(top);
    write(cage::ALLOCATION_TOP, top + bytes);
    Some(top)
}

/// The first eight bytes of a cell.
#[inline(always)]
fn write_start(cell: u32, header: u32, second: u32) {
    write(cell, u64::from(header) | u64::from(second) << 32);
}

#[inline(always)]
fn needs_barrier(cell: u32) -> bool {
    read::<u8>(cell + GC_FLAGS) & UNLOGGED != 0
}

#[inline(always)]
fn value_at(at: u32) -> Value {
    Value::from_bits(read(at))
}

/// Declines if there is not enough.
#[inline(always)]
fn charge(fuel: u32) -> Option<()> {
    let left = read::<u64>(cage::FUEL) as i64 - i64::from(fuel);
    (left >= 0).then(|| write(cage::FUEL, left as u64))
}
