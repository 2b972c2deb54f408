//! Functions that suspend: generators, async functions and async generators.

mod async_generator;
mod generator;

use seawall_bytecode::{Label, ResumeMode, SuspendReason};
use seawall_heap::Cage;
use seawall_layout::{Ref, cell, object};

pub use generator::Resumed;

use crate::function::Template;
use crate::interpreter;
use crate::prelude::*;
use crate::program::FunctionIndex;
use crate::promise::{JobKind, JsPromise, Queue, Settlement};

// A generator's internal slots. An async function's state is a `Values` cell with the same fields.
const STATE: u32 = object::SLOTS;
const TEMPLATE: u32 = object::SLOTS + 8;
/// A `Values` cell, or `undefined` once the function is over.
const REGISTERS: u32 = object::SLOTS + 16;
/// The `Suspend` at which it waits.
const PC: u32 = object::SLOTS + 24;
/// An async function's promise, or an async generator's [`Queue`] of requests.
const OUTLET: u32 = object::SLOTS + 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    AtStart,
    AtYield,
    /// At a `yield*`, whose value is an iterator result.
    AtDelegation,
    AtAwait,
    /// An async generator is over, but still has requests to answer.
    Draining,
    Completed,
}

/// The state of one call of a function that suspends.
#[derive(Clone, Copy)]
pub struct Coroutine(Ref);

impl Coroutine {
    /// `cell` is a generator, an async generator, or what `NewGenerator` made for an async function.
    #[inline]
    pub fn from_cell(cell: Ref) -> Self {
        Self(cell)
    }

    /// Does `NewGenerator`.
    pub(crate) fn create(cx: &mut Context, closure: JsObject) -> Completion<Value> {
        let template = Template::of_closure(cx.heap.cage(), closure);
        let function = template.function(cx);
        let (is_async, is_generator, count) =
            (function.is_async, function.is_generator, function.register_count);
        let registers = Value::cell(cx.heap.new_values(count.into(), Value::UNDEFINED)?);
        let (state, pc) = (Value::int32(State::Running as i32), Value::int32(0));
        if !is_generator {
            let promise = JsPromise::new(cx)?.into();
            let items = [Value::UNDEFINED, state, template.value(), registers, pc, promise];
            return Ok(Value::cell(cx.heap.new_values_from(&items)?));
        }
        let (prototype, kind) = if is_async {
            (Intrinsic::AsyncGeneratorPrototype, CellKind::AsyncGenerator)
        } else {
            (Intrinsic::GeneratorPrototype, CellKind::Generator)
        };
        let slots = [state, template.value(), registers, pc, Queue::EMPTY.0];
        Ok(cx.create_from_constructor(closure, prototype, kind, &slots)?.into())
    }

    /// Does `Suspend`, for the frame whose registers are at `start`.
    #[inline(never)]
    pub(crate) fn suspend(self, cage: Cage, start: u32, pc: Label, reason: SuspendReason) {
        let registers = cage.reference(self.0, REGISTERS);
        cage.copy(start, registers.offset() + cell::ITEMS, cage.length(registers) * 8);
        cage.barrier(registers);
        cage.set_value(self.0, PC, Value::uint32(pc.0));
        let state = match reason {
            SuspendReason::Start => State::AtStart,
            SuspendReason::Yield => State::AtYield,
            SuspendReason::Delegate => State::AtDelegation,
            SuspendReason::Await => State::AtAwait,
        };
        self.set_state(cage, state);
    }

    /// Does `Await`.
    pub(crate) fn start_await(self, cx: &mut Context, value: Value) -> Completion<Value> {
        cx.await_value(value, JobKind::Await, Value::cell(self.0))?;
        Ok(self.promise(cx).map_or(Value::UNDEFINED, Value::from))
    }

    pub(crate) fn finish_await(self, cx: &mut Context, settlement: Settlement) -> Completion<()> {
        let (mode, sent) = match settlement {
            Ok(value) => (ResumeMode::Next, value),
            Err(reason) => (ResumeMode::Throw, reason),
        };
        if cx.heap.kind(self.0) == CellKind::AsyncGenerator {
            return self.serve(cx, mode, sent);
        }
        self.run(cx, mode, sent).map(drop)
    }

    /// Does `AsyncSettle`.
    pub(crate) fn settle(self, cx: &mut Context, settlement: Settlement) -> Completion<Value> {
        let Some(promise) = self.promise(cx) else { return Ok(Value::UNDEFINED) };
        promise.settle(cx, settlement)?;
        Ok(promise.into())
    }

    /// The `await` at which it is suspended.
    pub(crate) fn awaiting_at(self, cx: &Context) -> Option<(FunctionIndex, Label)> {
        let cage = cx.heap.cage();
        let function = Template::from_cell(cage.reference(self.0, TEMPLATE)).index(cage);
        (self.state(cage) == State::AtAwait).then_some((function, Label(cage.u32(self.0, PC))))
    }

    /// The promise that it will settle next.
    pub(crate) fn next_answer(self, cx: &Context) -> Option<JsPromise> {
        match cx.heap.kind(self.0) {
            CellKind::AsyncGenerator => self.oldest_promise(cx),
            _ => self.promise(cx),
        }
    }

    #[inline]
    fn promise(self, cx: &Context) -> Option<JsPromise> {
        JsPromise::of(cx, cx.heap.value(self.0, OUTLET))
    }

    #[inline]
    fn state(self, cage: Cage) -> State {
        use State::*;
        let states = [Running, AtStart, AtYield, AtDelegation, AtAwait, Draining];
        states.get(cage.u32(self.0, STATE) as usize).copied().unwrap_or(Completed)
    }

    #[inline]
    fn set_state(self, cage: Cage, state: State) {
        cage.set_value(self.0, STATE, Value::int32(state as i32));
    }

    fn complete(self, cage: Cage) {
        self.set_state(cage, State::Completed);
        cage.set_value(self.0, REGISTERS, Value::UNDEFINED);
    }

    /// Runs until the function suspends again, or completes.
    #[inline]
    fn run(self, cx: &mut Context, mode: ResumeMode, sent: Value) -> Completion<Value> {
        let cage = cx.heap.cage();
        self.set_state(cage, State::Running);
        let template = Template::from_cell(cage.reference(self.0, TEMPLATE));
        let (pc, registers) = (Label(cage.u32(self.0, PC)), cage.reference(self.0, REGISTERS));
        let result = interpreter::resume_suspended(cx, template, pc, registers, (mode, sent));
        if self.state(cx.heap.cage()) == State::Running {
            self.complete(cx.heap.cage());
        }
        result
    }
}
