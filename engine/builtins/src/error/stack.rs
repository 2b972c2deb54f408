//! `error.stack`, in V8's form. Frames are recorded at once, and become text when it is first read.
//!
//! <https://v8.dev/docs/stack-trace-api>

use seawall_vm::error::{FRAMES_SLOT, STACK_SLOT};
use seawall_vm::prelude::*;

/// The error whose slots hold the stack of `receiver`, or of the nearest prototype that has one.
fn stack_holder(cx: &mut Context, receiver: Value) -> Completion<Option<(JsObject, JsObject)>> {
    let mut next = receiver.as_object();
    while let Some(owner) = next {
        cx.work(1)?;
        if let Some(holder) = own_holder(cx, owner)? {
            return Ok(Some((owner, holder)));
        }
        next = owner.prototype(cx);
    }
    Ok(None)
}

fn own_holder(cx: &mut Context, object: JsObject) -> Completion<Option<JsObject>> {
    if object.kind(cx) == CellKind::Error {
        return Ok(Some(object));
    }
    Ok(object.find_private(cx, symbols::CAPTURED_STACK).and_then(Value::as_object))
}

pub(super) fn get(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some((owner, holder)) = stack_holder(cx, call.this())? else { return Ok(Value::UNDEFINED) };
    if holder.slot(cx, STACK_SLOT).is_hole() {
        // A getter of `message` may read `stack` again.
        holder.set_slot(cx, STACK_SLOT, Value::UNDEFINED);
        let text = format(cx, owner, holder.slot(cx, FRAMES_SLOT));
        holder.set_slot(cx, STACK_SLOT, text.map_or(Value::HOLE, Value::from));
        text?;
    }
    Ok(holder.slot(cx, STACK_SLOT))
}

pub(super) fn set(cx: &mut Context, call: Call) -> Completion<Value> {
    if let Some((_, holder)) = stack_holder(cx, call.this())? {
        holder.set_slot(cx, STACK_SLOT, call.argument(0));
    }
    Ok(Value::UNDEFINED)
}

fn format(cx: &mut Context, error: JsObject, frames: Value) -> Completion<JsString> {
    let (heading, lines) = (super::heading(cx, error)?, frame_lines(cx, frames)?);
    cx.concat(heading, lines)
}

/// A line for each frame, with a newline before it.
pub(crate) fn frame_lines(cx: &mut Context, frames: Value) -> Completion<JsString> {
    let mut lines = StringBuilder::new();
    for frame in cx.stack_frames(frames) {
        cx.work(1)?;
        lines.push_str(cx, &format!("\n    at {frame}"))?;
    }
    lines.finish(cx)
}

pub(super) fn capture_stack_trace(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some(object) = call.argument(0).as_object().filter(|object| !object.is_proxy(cx)) else {
        return Err(
            cx.type_error(format_args!("Invalid argument {}", cx.describe(call.argument(0))))
        );
    };
    let (getter, setter) = cx.stack_accessors()?;
    let accessor =
        PropertyDescriptor::accessor(Some(getter), Some(setter), Attributes::CONFIGURABLE);
    object.define_property_or_throw(cx, names::STACK, accessor)?;

    let above = call.argument(1).as_object().filter(|function| function.is_callable(cx));
    let slots = cx.capture_error_slots(above)?;
    match own_holder(cx, object)? {
        Some(holder) => (0..).zip(slots).for_each(|(slot, value)| holder.set_slot(cx, slot, value)),
        None => {
            let holder = JsObject::with_slots(cx, CellKind::Error, None, &slots)?;
            object.define_private(cx, symbols::CAPTURED_STACK, holder.into())?;
        }
    }
    Ok(Value::UNDEFINED)
}
