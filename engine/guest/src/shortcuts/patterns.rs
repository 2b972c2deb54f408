//! A RegExp's `test` and `exec`, and a `replace` that finds nothing, for a pattern that has been compiled.

use core::mem::MaybeUninit;

use seawall_layout::cell::{ITEMS, KIND, LENGTH, header as cell_header};
use seawall_layout::object::{self, ARRAY_BYTES, ElementKind};
use seawall_layout::regexp::object::*;
use seawall_layout::regexp::{Status, header, rules_out, scratch};
use seawall_layout::{CellKind, Tag, Value, cage};

use super::{allocate, needs_barrier, strings, value_at, write_start};
use crate::memory::{read, write};
use crate::regexp::{compiled, find_first};
use crate::string::{characters, length, width_log2};

/// A search that needs more is left to the runtime.
const SCRATCH_WORDS: usize = 1024;
const MAX_GROUPS: u32 = 32;

pub(super) fn test(regexp: u32, text: u32, realm: u32) -> Option<Value> {
    is_prototype_intact(realm).then_some(())?;
    search([regexp, text, realm], false, Value::FALSE, |_| Some(Value::TRUE))
}

pub(super) fn lacks(regexp: u32, text: u32, realm: u32) -> Option<Value> {
    // The builtin repeats a search that succeeds.
    const MAX_LENGTH: u32 = 200;
    let is_worthwhile = length(text) <= MAX_LENGTH && is_prototype_intact(realm);
    let searched =
        is_worthwhile.then(|| search([regexp, text, realm], true, Value::TRUE, |_| None));
    searched.flatten().or(Some(Value::FALSE))
}

#[inline(always)]
fn is_prototype_intact(realm: u32) -> bool {
    value_at(realm + INTACT_AT) == Value::tagged(Tag::Int32, read(cage::WATCHED_CHANGES))
}

pub(super) fn exec(regexp: u32, text: u32, realm: u32) -> Option<Value> {
    let pattern: u32 = read(regexp + PATTERN);
    if read::<u8>(regexp + KIND) != CellKind::RegExp as u8
        || read::<u8>(pattern + FLAGS) & HAS_INDICES != 0
        || read::<u32>(pattern + NAMES) != 0
    {
        return None;
    }
    search([regexp, text, realm], false, Value::NULL, |spans| {
        new_result(value_at(realm + RESULT_SHAPE).as_reference()?.offset(), text, spans)
    })
}

/// `describe` is given the address and the number of a match's spans.
#[inline(always)]
fn search(
    [regexp, text, realm]: [u32; 3],
    is_replacing: bool,
    absent: Value,
    describe: impl FnOnce((u32, u32)) -> Option<Value>,
) -> Option<Value> {
    if Value::tagged(Tag::Cell, read(regexp + object::SHAPE)) != value_at(realm + FIRST_SHAPE) {
        return None;
    }
    let last_index = u32::try_from(value_at(regexp + LAST_INDEX).as_int32()?).ok()?;
    let (pattern, width) = (value_at(regexp + PATTERN), width_log2(strings::flat(text)?));
    let flags: u8 = read(pattern.payload() + FLAGS);
    let (resumes, sticky) = (flags & (GLOBAL | STICKY) != 0, flags & STICKY != 0);
    let wants_all = is_replacing && flags & GLOBAL != 0;
    let (start, bytes) = (
        if resumes && !wants_all { last_index } else { 0 },
        read::<u32>(pattern.payload() + PROGRAMS + 4 * width),
    );
    if bytes == 0 || start > length(text) {
        return None;
    }

    let (program, units, fuel) = (bytes + ITEMS, characters(text), read::<u64>(cage::FUEL) as i64);
    let finish = |fuel: i64, end: u32| {
        write(cage::FUEL, fuel as u64);
        if resumes {
            write(regexp + LAST_INDEX, Value::tagged(Tag::Int32, end).bits());
        }
    };
    let mask = if width == 0 { 0xFF } else { 0xFFFF };
    let unit =
        |index: u32| (index < length(text)).then(|| read::<u16>(units + (index << width)) & mask);
    if !wants_all && rules_out(|offset| read(program + offset), (unit, length(text)), start, sticky)
    {
        return (fuel > 0).then(|| finish(fuel - 1, 0)).map(|()| absent);
    }

    let attempt = compiled::recall(program)?;
    let mut room = MaybeUninit::<[u64; SCRATCH_WORDS]>::uninit();
    let cell = room.as_mut_ptr().expose_provenance() as u32;
    let space = cell + ITEMS;
    write(cell + LENGTH, 8 * SCRATCH_WORDS as u32 - ITEMS);
    write(space + scratch::STEPS, fuel as u64);
    write(space + scratch::START, start);
    let status = find_first(program, [units, length(text)], sticky, cell, attempt);
    let left = read::<u64>(space + scratch::STEPS) as i64;
    if !matches!(status, Status::Finished | Status::Paused) || left < 0 {
        return None;
    } else if read::<u32>(space + scratch::FOUND) == 0 {
        finish(left, 0);
        return Some(absent);
    } else if needs_barrier(realm) {
        return None;
    }
    let spans = space + scratch::MATCHES;
    let result = describe((spans, read(program + 4 * header::GROUPS as u32)))?;
    let subject = Value::tagged(Tag::String, text);
    for (index, value) in
        (0..).zip([pattern, subject, Value::tagged(Tag::Int32, read(spans)), subject])
    {
        write(realm + LAST_MATCH + 8 * index, value.bits());
    }
    finish(left, read(spans + 4));
    Some(result)
}

/// The array, its elements, and an overflow cell with no hash, `index`, `input` and `groups`.
#[inline(always)]
fn new_result(shape: u32, text: u32, (spans, count): (u32, u32)) -> Option<Value> {
    const OVERFLOW_BYTES: u32 = ITEMS + 4 * 8;
    let mut room = MaybeUninit::<[u64; MAX_GROUPS as usize]>::uninit();
    let texts = (count <= MAX_GROUPS).then_some(room.as_mut_ptr().expose_provenance() as u32)?;
    for group in 0..count {
        let part = match read(spans + 8 * group) {
            scratch::UNSET => Value::UNDEFINED,
            start => strings::substring(text, start, read(spans + 8 * group + 4))?,
        };
        write(texts + 8 * group, part.bits());
    }
    let array = allocate(ARRAY_BYTES + OVERFLOW_BYTES + ITEMS + 8 * count, |array| {
        let (overflow, elements) = (array + ARRAY_BYTES, array + ARRAY_BYTES + OVERFLOW_BYTES);
        write_start(
            array,
            cell_header(CellKind::Array, ElementKind::ANY.0, (ARRAY_BYTES / 8) as u8),
            shape,
        );
        write(array + object::OVERFLOW, overflow);
        write(array + object::ELEMENTS, elements);
        write(array + object::ARRAY_LENGTH, u64::from(count));
        write_start(overflow, cell_header(CellKind::Values, 0, 0), 4);
        let properties = [
            Value::UNDEFINED,
            Value::tagged(Tag::Int32, read(spans)),
            Value::tagged(Tag::String, text),
            Value::UNDEFINED,
        ];
        (0..)
            .zip(properties)
            .for_each(|(index, value)| write(overflow + ITEMS + 8 * index, value.bits()));
        super::lists::write_list(elements, count, (texts, count), Value::UNDEFINED);
    });
    array.map(|array| Value::tagged(Tag::Object, array))
}
