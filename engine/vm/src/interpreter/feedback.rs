//! The operator, branch and call sites of a feedback vector. A `site` is an offset in the cage.

use seawall_bytecode::profile::{CallProfile, Operands};
use seawall_heap::Cage;
use seawall_layout::feedback::operands;
use seawall_layout::function::CLOSURE_TEMPLATE;
use seawall_layout::{CellKind, Kinds, KnownFunction, MathFunction, Ref, Value, cage};

use crate::context::Context;
use crate::function::{BoundFunction, Template};
use crate::handle::ValueExt;
use crate::native::Call;
use crate::object::JsObject;

// A branch's operands are in the high half of its first word, which no count may be: a large one
// would look like a tag.
const BRANCH_TAKEN: u32 = 0;
pub(super) const BRANCH_OPERANDS: u32 = 4;
const BRANCH_NOT_TAKEN: u32 = 8;

const CALL_CALLEE: u32 = 0;
const CALL_COUNT: u32 = 8;
/// `u8`: a builtin gave a result that compiled code would have guessed it never does.
const CALL_SURPRISED: u32 = 12;
/// `u8`: a bit for each number of arguments that a bound callee had. The last stands for all the rest.
const CALL_BOUND_COUNTS: u32 = 13;
/// Value: the function that the callee called in turn, or the shape that `Construct` made.
pub const CALL_TARGET: u32 = 16;
/// Values: the callees, in the order of meeting. With too many, the first says so and the rest are zero.
const CALLEES: [u32; CallProfile::MAX_TARGETS] = [CALL_CALLEE, 24, 32, 40];

/// With only these bits, the high half of a word is no tag, whatever another heap has made of it.
const UNTAGGED: u32 = u32::MAX >> 1;

const NO_CALLEE: Value = Value::from_bits(0);
const MANY_CALLEES: Value = Value::TRUE;

/// The functions that a call site has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callees {
    None,
    One(JsObject),
    /// Different closures of one function.
    Closures(Template),
    Many,
}

impl Callees {
    fn decode(word: Value) -> Self {
        match word.as_reference() {
            Some(cell) if word.is_object() => Self::One(JsObject::from_cell(cell)),
            Some(cell) => Self::Closures(Template::from_cell(cell)),
            None if word == NO_CALLEE => Self::None,
            None => Self::Many,
        }
    }
}

/// What an `ArithSite` saw.
pub fn operands(cage: Cage, site: u32) -> Operands {
    let bits = cage.u32(Ref::new(site), 0);
    Operands {
        lhs: Kinds(bits as u8),
        rhs: Kinds((bits >> 8) as u8),
        inexact: bits & operands::INEXACT != 0,
    }
}

/// What a `BranchSite` saw, and how often its jump was and was not taken.
pub fn branch(cage: Cage, site: u32) -> (Operands, u32, u32) {
    let count = |field| cage.u32(Ref::new(site), field);
    (operands(cage, site + BRANCH_OPERANDS), count(BRANCH_TAKEN), count(BRANCH_NOT_TAKEN))
}

pub fn call_count(cage: Cage, site: u32) -> u32 {
    cage.u32(Ref::new(site), CALL_COUNT)
}

pub fn was_surprised(cage: Cage, site: u32) -> bool {
    cage.u8(Ref::new(site), CALL_SURPRISED) != 0
}

#[inline(always)]
pub(super) fn note_result(cage: Cage, site: u32, builtin: KnownFunction, result: Value) {
    use MathFunction::{Ceil, Floor, Round, Trunc};
    let is_surprising = match builtin {
        KnownFunction::StringCharAt => result.payload() == cage::EMPTY_STRING.offset(),
        KnownFunction::StringCharCodeAt
        | KnownFunction::StringCodePointAt
        | KnownFunction::Math(Ceil | Floor | Round | Trunc) => !result.is_int32(),
        _ => false,
    };
    if is_surprising {
        cage.set_u8(Ref::new(site), CALL_SURPRISED, 1);
    }
}

/// Records the callback of an array method, and whether compiled code could loop over its receiver.
pub(super) fn note_callback(cx: &mut Context, site: u32, call: Call) {
    add_forwarded(cx, site, call.argument(0));
    let is_dense =
        |array: JsObject| array.kind(cx) == CellKind::Array && array.element_kind(cx).is_dense();
    if !call.this().as_object().is_some_and(is_dense) {
        cx.heap.set_u8(Ref::new(site), CALL_SURPRISED, 1);
    }
}

pub(super) fn note_bound(cx: &mut Context, site: u32, bound: BoundFunction) {
    let count =
        cx.heap.length(bound.arguments(cx)).min(u32::from(CallProfile::MAX_BOUND_ARGUMENTS) + 1);
    let counts = cx.heap.u8(Ref::new(site), CALL_BOUND_COUNTS);
    cx.heap.set_u8(Ref::new(site), CALL_BOUND_COUNTS, counts | 1 << count);
    add_forwarded(cx, site, bound.target(cx).into());
}

/// How many arguments the site's bound callees had, if they agreed.
pub fn bound_arguments(cage: Cage, site: u32) -> Option<u8> {
    let counts = cage.u8(Ref::new(site), CALL_BOUND_COUNTS);
    let count = counts.trailing_zeros() as u8;
    (counts.is_power_of_two() && count <= CallProfile::MAX_BOUND_ARGUMENTS).then_some(count)
}

/// Each different function that the site has called, or else one `Many`.
pub fn callees(cage: Cage, site: u32) -> impl Iterator<Item = Callees> {
    let words = CALLEES.into_iter().map(move |field| cage.value(Ref::new(site), field));
    words.map(Callees::decode).take_while(|&callees| callees != Callees::None)
}

/// What the callee called in turn. It means nothing at a `Construct`.
pub fn forwarded_callees(cage: Cage, site: u32) -> Callees {
    Callees::decode(cage.value(Ref::new(site), CALL_TARGET))
}

/// Joins another isolate's `ArithSite` into this one.
pub(crate) fn join_operands(cage: Cage, site: u32, other: Cage, twin: u32) {
    note_operands(cage, site, other.word(twin) & UNTAGGED);
}

pub(crate) fn join_branch(cage: Cage, site: u32, other: Cage, twin: u32) {
    join_operands(cage, site + BRANCH_OPERANDS, other, twin + BRANCH_OPERANDS);
    for field in [BRANCH_TAKEN, BRANCH_NOT_TAKEN] {
        join_count(cage, site + field, other, twin + field);
    }
}

pub(crate) fn join_call_count(cage: Cage, site: u32, other: Cage, twin: u32) {
    join_count(cage, site + CALL_COUNT, other, twin + CALL_COUNT);
    // This word has the bound counts too.
    let flags = cage.word(site + CALL_SURPRISED) | other.word(twin + CALL_SURPRISED);
    cage.set_word(site + CALL_SURPRISED, flags & UNTAGGED);
}

/// The twin went on from an earlier value of this count.
fn join_count(cage: Cage, count: u32, other: Cage, twin: u32) {
    cage.set_word(count, cage.word(count).max(other.word(twin)));
}

/// Widens a site's callees, or what it has forwarded to, and says whether that changed them.
pub(crate) fn join_callees(cx: &mut Context, site: u32, is_forwarded: bool, more: Callees) -> bool {
    let more = match more {
        Callees::None => return false,
        Callees::One(function) => function.value(),
        Callees::Closures(template) => template.value(),
        Callees::Many => MANY_CALLEES,
    };
    widen(cx, site, if is_forwarded { &[CALL_TARGET] } else { &CALLEES }, more)
}

#[inline(always)]
pub(super) fn note_operands(cage: Cage, site: u32, seen: u32) {
    let site = Ref::new(site);
    cage.set_u32(site, 0, cage.u32(site, 0) | seen);
}

#[inline(always)]
pub(super) fn note_branch(cage: Cage, site: u32, taken: bool) {
    count(cage, site, if taken { BRANCH_TAKEN } else { BRANCH_NOT_TAKEN });
}

/// Counts a call, and returns whether the site already stands for `callee`.
#[inline(always)]
pub(super) fn note_call(cage: Cage, site: u32, callee: Value) -> bool {
    count(cage, site, CALL_COUNT);
    covers(cage, cage.value(Ref::new(site), CALL_CALLEE), callee)
}

#[inline(always)]
fn count(cage: Cage, site: u32, field: u32) {
    let site = Ref::new(site);
    cage.set_u32(site, field, cage.u32(site, field).wrapping_add(1));
}

#[inline(always)]
fn covers(cage: Cage, seen: Value, callee: Value) -> bool {
    seen == callee || seen == MANY_CALLEES || template_word(cage, callee) == Some(seen)
}

#[inline(always)]
fn template_word(cage: Cage, callee: Value) -> Option<Value> {
    let cell = Ref::new(callee.payload());
    (callee.is_object() && cage.kind(cell) == CellKind::Closure)
        .then(|| cage.value(cell, CLOSURE_TEMPLATE))
}

#[cold]
#[inline(never)]
pub(super) fn add_callee(cx: &mut Context, site: u32, callee: Value) {
    widen(cx, site, &CALLEES, if callee.is_object() { callee } else { MANY_CALLEES });
}

#[inline]
pub(super) fn add_forwarded(cx: &mut Context, site: u32, callee: Value) {
    let cage = cx.heap.cage();
    if !covers(cage, cage.value(Ref::new(site), CALL_TARGET), callee) {
        widen(cx, site, &[CALL_TARGET], if callee.is_object() { callee } else { MANY_CALLEES });
    }
}

/// Makes one of a site's fields stand for `more`, and says whether that changed any.
#[inline]
fn widen(cx: &mut Context, site: u32, fields: &[u32], more: Value) -> bool {
    let cage = cx.heap.cage();
    if cage.value(Ref::new(site), fields[0]) == MANY_CALLEES {
        return false;
    }
    let function_of = |word| template_word(cage, word).unwrap_or(word);
    for &field in fields.iter().filter(|_| more != MANY_CALLEES) {
        let joined = match cage.value(Ref::new(site), field) {
            NO_CALLEE => more,
            seen if covers(cage, seen, more) => return false,
            seen if function_of(seen) == function_of(more) => function_of(seen),
            _ => continue,
        };
        cx.heap.store_value_at(site + field, joined);
        return true;
    }
    fields.iter().for_each(|&field| cage.set_value(Ref::new(site), field, NO_CALLEE));
    cage.set_value(Ref::new(site), fields[0], MANY_CALLEES);
    true
}
