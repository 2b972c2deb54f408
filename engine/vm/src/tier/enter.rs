//! Calls into compiled code, and entry 0, by which it calls everything else.

use seawall_code::abi::{self, CONSTRUCT_BIT, call_word};
use seawall_layout::{Ref, Tag, cage};

use super::store::Runnable;
use super::wasm;
use super::{CodeIndex, deoptimize, host, install};
use crate::function::Template;
use crate::interpreter::Window;
use crate::prelude::*;

/// Returned in place of a result, when a frame is to go on in another tier.
pub(super) const HANDED_OVER: Value = Value::tagged(Tag::Marker, 2);

/// Lets a frame go back and forth between the tiers without using more native stack each time.
#[derive(Default)]
pub(super) struct Handover {
    /// The start of the interpreted frame that the innermost [`enter_at`] is running.
    resumed_frame: u32,
    /// The code that this frame is to enter.
    entry: Option<CodeIndex>,
    /// The exit that an inner entry's code has just taken.
    pub(super) exit: Option<u32>,
}

#[inline(always)]
fn completion(result: Value) -> Completion<Value> {
    if result == Value::THROWN { Err(Thrown) } else { Ok(result) }
}

#[inline(always)]
pub(super) fn result_word(completion: Completion<Value>) -> u64 {
    completion.unwrap_or(Value::THROWN).bits()
}

#[inline(always)]
fn run(cx: &mut Context, index: CodeIndex, words: [u64; 5]) -> Completion<Value> {
    if cx.tiers.uncounted.is_some() {
        count_inherited(cx, index);
    }
    if !cx.tiers.wasm_modules.is_empty()
        && matches!(cx.tiers.code(index).runnable, Runnable::Wasm(..))
    {
        return completion(wasm::call(cx, index, words));
    }
    let entry_point = cx.tiers.entries.get(index);
    // SAFETY: the code is installed, so it is mapped and linked, and this is its calling convention.
    completion(host::lend_context(cx, |base| unsafe { abi::enter(entry_point, base, words) }))
}

#[cold]
fn count_inherited(cx: &mut Context, index: CodeIndex) {
    let flag = cx.tiers.uncounted.as_mut().and_then(|flags| flags.get_mut(index.0 as usize));
    if flag.is_some_and(std::mem::take) {
        install::count(cx, index);
    }
}

/// Calls a closure whose template has an entry. The caller restores the stack's top.
#[inline]
pub(crate) fn call_compiled(
    cx: &mut Context,
    template: Template,
    window: Window,
    new_target: Value,
) -> Completion<Value> {
    let cage = cx.heap.cage();

    let mut call = call_word(window.callee(cage).payload(), window.count);
    if !new_target.is_undefined() {
        cage.set_value_at(cage::NEW_TARGET, new_target);
        call |= CONSTRUCT_BIT;
    }
    let (this, [first, second, third]) =
        (window.this(cage).bits(), [0, 1, 2].map(|index| window.argument(cage, index).bits()));
    cage.set_word(cage::STACK_TOP, window.start);
    run(cx, CodeIndex(template.entry(cage)), [call, this, first, second, third])
}

/// Goes on in compiled code from the registers at `start`, which no interpreted frame now owns, and
/// gives the function's result. The caller restores the stack's top.
pub(crate) fn enter_at(cx: &mut Context, mut index: CodeIndex, start: u32) -> Completion<Value> {
    if cx.tiers.handover.resumed_frame == start {
        cx.tiers.handover.entry = Some(index);
        return Ok(HANDED_OVER);
    }
    loop {
        let result = run_inner_entry(cx, index, start)?;
        let Some(exit) = cx.tiers.handover.exit.take() else { return Ok(result) };
        cx.heap.set_word(cage::STACK_TOP, start);
        let outer = std::mem::replace(&mut cx.tiers.handover.resumed_frame, start);
        let result = deoptimize::resume(cx, index, exit);
        cx.tiers.handover.resumed_frame = outer;
        let Some(next) = cx.tiers.handover.entry.take() else { return result };
        index = next;
    }
}

#[inline(always)]
fn run_inner_entry(cx: &mut Context, index: CodeIndex, start: u32) -> Completion<Value> {
    let links = Value::cell(cx.tiers.code(index).links.cell()).bits();
    let (call, absent) = (call_word(cx.heap.word(start), 0), Value::UNDEFINED.bits());
    cx.heap.set_word(cage::STACK_TOP, start);
    run(cx, index, [call, links, absent, absent, absent])
}

/// # Safety
///
/// Only compiled code may call this, as [`seawall_code::abi::EntryPoint`] describes.
pub(super) unsafe extern "C-unwind" fn entry_zero(
    base: *mut u8,
    call: u64,
    this: u64,
    first: u64,
    second: u64,
    third: u64,
) -> u64 {
    // SAFETY: the caller is compiled code.
    unsafe {
        abi::serve(|| call_anything(host::borrow_context(base), [call, this, first, second, third]))
    }
}

#[inline(always)]
fn call_anything(cx: &mut Context, [call, this, first, second, third]: [u64; 5]) -> u64 {
    // SAFETY: a context keeps its heap, and the cage is not used after this call.
    let cage = unsafe { cx.heap.unbound() };
    let window =
        Window { start: cage.word(cage::STACK_TOP), count: ((call & !CONSTRUCT_BIT) >> 32) as u32 };
    let (callee, this) = (JsObject::from_cell(Ref::new(call as u32)), Value::from_bits(this));
    window.set_callee(cage, callee.into());
    window.set_this(cage, this);
    window.set_argument(cage, 0, Value::from_bits(first));
    window.set_argument(cage, 1, Value::from_bits(second));
    window.set_argument(cage, 2, Value::from_bits(third));
    cage.set_word(cage::STACK_TOP, window.end());

    let result = if call & CONSTRUCT_BIT != 0 {
        construct(cx, window, callee, this)
    } else if cage.kind(callee.cell()) == CellKind::NativeFunction {
        let call = Call::new(cage, window.start, window.count, Value::UNDEFINED);
        cx.check_stack().and_then(|()| cx.call_native(call))
    } else if cage.kind(callee.cell()).is_callable() {
        cx.call_window(window)
    } else {
        Err(cx.not_callable_at_site(callee.into()))
    };
    cage.set_word(cage::STACK_TOP, window.start);
    result_word(result)
}

#[inline(never)]
fn construct(cx: &mut Context, window: Window, callee: JsObject, this: Value) -> Completion<Value> {
    let new_target = cx.heap.value_at(cage::NEW_TARGET);
    if !cx.is_constructor(callee) {
        Err(cx.not_callable_at_site(callee.into()))
    } else if this.is_hole() {
        cx.construct_window(window, new_target)
    } else {
        cx.initialize_window(window, new_target)
    }
}
