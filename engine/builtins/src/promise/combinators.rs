//! `Promise.all`, `allSettled`, `any` and `race`.

use seawall_layout::{Ref, cage};
use seawall_vm::prelude::*;
use seawall_vm::promise::PromiseCapability;

use super::{invoke_then, new_record};

/// Each captures a [`Gathering`] and its own index in it.
pub(super) static NATIVES: &[&Native] = &[&KEEP, &KEEP_FULFILLED, &KEEP_REJECTED];

static KEEP: Native = Native::new("", 1, |cx, call| keep(cx, call, call.argument(0)));
static KEEP_FULFILLED: Native =
    Native::new("", 1, |cx, call| keep_status(cx, call, names::FULFILLED, names::VALUE));
static KEEP_REJECTED: Native =
    Native::new("", 1, |cx, call| keep_status(cx, call, names::REJECTED, names::REASON));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// The results of one combinator's promises: a `Values` cell of the items below.
#[derive(Clone, Copy)]
struct Gathering(Ref);

/// A `Values` cell, with the hole for each result that has not come.
const RESULTS: u32 = 0;
const COUNT: u32 = 1;
/// The results that have not come, and one more until the iteration ends.
const AWAITED: u32 = 2;
/// The function that is given all of them.
const RECIPIENT: u32 = 3;
/// Whether they are reasons, to be wrapped in an AggregateError.
const ARE_REASONS: u32 = 4;

impl Gathering {
    fn new(cx: &mut Context, recipient: Value, are_reasons: bool) -> Completion<Self> {
        let items = [
            Value::cell(cage::EMPTY_VALUES),
            Value::int32(0),
            Value::int32(1),
            recipient,
            are_reasons.into(),
        ];
        Ok(Self(cx.heap.new_values_from(&items)?))
    }

    fn results(self, cx: &Context) -> Ref {
        Ref::new(cx.heap.item(self.0, RESULTS).payload())
    }

    /// Gives the new number.
    fn add(self, cx: &Context, item: u32, change: i32) -> u32 {
        let sum = cx.heap.item(self.0, item).payload().wrapping_add_signed(change);
        cx.heap.set_item(self.0, item, Value::int32(sum as i32));
        sum
    }

    /// Makes room for one more result, and gives what its handlers capture.
    fn expect(self, cx: &mut Context) -> Completion<[Value; 2]> {
        let (results, index) = (self.results(cx), self.add(cx, COUNT, 1) - 1);
        if index == cx.heap.length(results) {
            let larger = cx.heap.resized_values(results, index * 2 + 4, Value::HOLE)?;
            cx.heap.store_item(self.0, RESULTS, Value::cell(larger));
        }
        self.add(cx, AWAITED, 1);
        Ok([Value::cell(self.0), Value::uint32(index)])
    }

    /// Counts one arrival, and gives the array or the error after the last.
    fn arrive(self, cx: &mut Context) -> Completion<Option<Value>> {
        if self.add(cx, AWAITED, -1) != 0 {
            return Ok(None);
        }
        let array = JsObject::array_from_list(
            cx,
            self.results(cx),
            0..cx.heap.item(self.0, COUNT).payload(),
        )?
        .into();
        if cx.heap.item(self.0, ARE_REASONS) == Value::FALSE {
            return Ok(Some(array));
        }
        let error = cx.new_error(ErrorKind::Aggregate, "All promises were rejected")?;
        error.define_data(cx, names::ERRORS, array, Attributes::HIDDEN)?;
        Ok(Some(error.into()))
    }
}

fn keep_status(
    cx: &mut Context,
    call: Call,
    status: PropertyKey,
    field: PropertyKey,
) -> Completion<Value> {
    let record =
        new_record(cx, &[(names::STATUS, status.string().into()), (field, call.argument(0))])?;
    keep(cx, call, record)
}

/// <https://tc39.es/ecma262/#sec-promise.all-resolve-element-functions>
fn keep(cx: &mut Context, call: Call, result: Value) -> Completion<Value> {
    let (gathering, index) =
        (Gathering(Ref::new(call.captured(0).payload())), call.captured(1).payload());
    let results = gathering.results(cx);
    if !cx.heap.item(results, index).is_hole() {
        return Ok(Value::UNDEFINED);
    }
    cx.heap.store_item(results, index, result);
    match gathering.arrive(cx)? {
        Some(outcome) => {
            cx.call(cx.heap.item(gathering.0, RECIPIENT), Value::UNDEFINED, &[outcome])
        }
        None => Ok(Value::UNDEFINED),
    }
}

/// <https://tc39.es/ecma262/#sec-promise.all>
pub(super) fn combine(cx: &mut Context, call: Call, combinator: Combinator) -> Completion<Value> {
    let capability = PromiseCapability::new(cx, call.this())?;
    let subscribed = subscribe(cx, call, combinator, capability);
    capability.reject_if_thrown(cx, subscribed)
}

fn subscribe(
    cx: &mut Context,
    call: Call,
    combinator: Combinator,
    capability: PromiseCapability,
) -> Completion<()> {
    let PromiseCapability { resolve, reject, .. } = capability;
    let coerce = cx.get(call.this(), names::RESOLVE)?;
    if !cx.is_callable(coerce) {
        return Err(cx.type_error("Promise resolve or reject function is not callable"));
    }
    let is_any = combinator == Combinator::Any;
    let gathering = Gathering::new(cx, if is_any { reject } else { resolve }, is_any)?;
    cx.iterate(call.argument(0), |cx, item| {
        let promise = cx.call(coerce, call.this(), &[item])?;
        let captured = gathering.expect(cx)?;
        let mut handler =
            |native: &'static Native| native.instantiate(cx, &captured).map(Value::from);
        let handlers = match combinator {
            Combinator::All => [handler(&KEEP)?, reject],
            Combinator::AllSettled => [handler(&KEEP_FULFILLED)?, handler(&KEEP_REJECTED)?],
            Combinator::Any => [resolve, handler(&KEEP)?],
            Combinator::Race => [resolve, reject],
        };
        invoke_then(cx, promise, &handlers).map(drop)
    })?;
    match (gathering.arrive(cx)?, combinator) {
        (None, _) | (_, Combinator::Race) => Ok(()),
        (Some(error), Combinator::Any) => Err(cx.throw(error)),
        (Some(results), _) => capability.settle(cx, Ok(results)),
    }
}
