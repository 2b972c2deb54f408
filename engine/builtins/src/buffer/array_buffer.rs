//! `ArrayBuffer` and `SharedArrayBuffer`. No other isolate can see a shared one.

use seawall_vm::buffer::{ArrayBuffer, View};
use seawall_vm::prelude::*;

use super::{detached, relative_range};

pub const ARRAY_BUFFER: Group = Group::class(
    Intrinsic::ArrayBuffer,
    Intrinsic::ArrayBufferPrototype,
    Native::new("ArrayBuffer", 1, construct::<false>),
)
.statics(&[Member::method("isView", 1, is_view), Member::SPECIES])
.members(&[
    Member::getter("byteLength", byte_length::<false>),
    Member::method("slice", 2, slice::<false>),
    Member::getter("maxByteLength", max_byte_length::<false>),
    Member::getter("resizable", is_resizable::<false>),
    Member::method("resize", 1, resize::<false>),
    Member::method("transfer", 0, |cx, call| transfer(cx, call, true)),
    Member::method("transferToFixedLength", 0, |cx, call| transfer(cx, call, false)),
    Member::getter("detached", |cx, call| {
        Ok(this_buffer::<false>(cx, call)?.is_detached(cx).into())
    }),
    Member::tag("ArrayBuffer"),
]);

pub const SHARED_ARRAY_BUFFER: Group = Group::class(
    Intrinsic::SharedArrayBuffer,
    Intrinsic::SharedArrayBufferPrototype,
    Native::new("SharedArrayBuffer", 1, construct::<true>),
)
.statics(&[Member::SPECIES])
.members(&[
    Member::getter("byteLength", byte_length::<true>),
    Member::method("slice", 2, slice::<true>),
    Member::getter("maxByteLength", max_byte_length::<true>),
    Member::getter("growable", is_resizable::<true>),
    Member::method("grow", 1, resize::<true>),
    Member::tag("SharedArrayBuffer"),
]);

const INVALID_LENGTH: &str = "Invalid array buffer length";

fn as_buffer<const SHARED: bool>(cx: &Context, value: Value) -> Option<ArrayBuffer> {
    ArrayBuffer::of(cx, value.as_object()?).filter(|buffer| buffer.is_shared(cx) == SHARED)
}

fn this_buffer<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<ArrayBuffer> {
    as_buffer::<SHARED>(cx, call.this()).ok_or_else(|| call.incompatible_receiver(cx))
}

fn require_attached(cx: &mut Context, call: Call, buffer: ArrayBuffer) -> Completion<()> {
    if buffer.is_detached(cx) { Err(detached(cx, call)) } else { Ok(()) }
}

/// <https://tc39.es/ecma262/#sec-arraybuffer-length>
fn construct<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let new_target = call.require_new_target(cx)?;
    let length = cx.to_index(call.argument(0), INVALID_LENGTH)?;
    let options = call.argument(1).as_object();
    let max_length = options.map(|options| options.get(cx, names::MAX_BYTE_LENGTH)).transpose()?;
    let max_length = max_length.filter(|max| !max.is_undefined());
    let max_length =
        max_length.map(|max| cx.to_index(max, "Invalid array buffer max length")).transpose()?;
    if max_length.is_some_and(|max| length > max) {
        return Err(cx.range_error("Invalid array buffer max length"));
    }
    let (kind, default) = match SHARED {
        true => (CellKind::SharedArrayBuffer, Intrinsic::SharedArrayBufferPrototype),
        false => (CellKind::ArrayBuffer, Intrinsic::ArrayBufferPrototype),
    };
    let prototype = cx.get_prototype_from_constructor(new_target, default)?;
    Ok(ArrayBuffer::allocate(cx, kind, prototype, length, max_length)?.into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.isview>
fn is_view(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(call.argument(0).as_object().and_then(|object| View::of(cx, object)).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.bytelength>
fn byte_length<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(this_buffer::<SHARED>(cx, call)?.byte_length(cx).into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.maxbytelength>
fn max_byte_length<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let buffer = this_buffer::<SHARED>(cx, call)?;
    let max_length = buffer.max_byte_length(cx).filter(|_| !buffer.is_detached(cx));
    Ok(max_length.unwrap_or(buffer.byte_length(cx)).into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.resizable>
fn is_resizable<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(this_buffer::<SHARED>(cx, call)?.max_byte_length(cx).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>, and `grow`.
fn resize<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let buffer = this_buffer::<SHARED>(cx, call)?;
    let max_length = buffer.max_byte_length(cx).ok_or_else(|| call.incompatible_receiver(cx))?;
    let length = cx.to_index(call.argument(0), INVALID_LENGTH)?;
    require_attached(cx, call, buffer)?;
    if length > max_length.into() || (SHARED && length < buffer.byte_length(cx).into()) {
        return Err(cx.range_error(INVALID_LENGTH));
    }
    buffer.resize(cx, length as u32)?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice<const SHARED: bool>(cx: &mut Context, call: Call) -> Completion<Value> {
    let source = this_buffer::<SHARED>(cx, call)?;
    require_attached(cx, call, source)?;
    let (start, end) = relative_range(cx, call, 0, source.byte_length(cx))?;
    let default = if SHARED { Intrinsic::SharedArrayBuffer } else { Intrinsic::ArrayBuffer };
    let constructor = cx.species_constructor(source.object(), default)?;
    let made = cx.construct(constructor, &[(end - start).into()], None)?.into();
    let copy = as_buffer::<SHARED>(cx, made)
        .ok_or_else(|| cx.value_error(made, "is not a buffer of this kind"))?;
    require_attached(cx, call, copy)?;
    if copy == source {
        return Err(cx.type_error("ArrayBuffer subclass returned this from species constructor"));
    }
    if copy.byte_length(cx) < end - start {
        return Err(cx.type_error("ArrayBuffer subclass returned too small a buffer"));
    }
    require_attached(cx, call, source)?;
    copy.span(cx).copy_from(cx, source.span(cx).first(end).after(start))?;
    Ok(made)
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(cx: &mut Context, call: Call, stays_resizable: bool) -> Completion<Value> {
    let buffer = this_buffer::<false>(cx, call)?;
    let length = match call.argument(0) {
        Value::UNDEFINED => buffer.byte_length(cx).into(),
        length => cx.to_index(length, INVALID_LENGTH)?,
    };
    require_attached(cx, call, buffer)?;
    let max_length = buffer.max_byte_length(cx).filter(|_| stays_resizable).map(u64::from);
    if max_length.is_some_and(|max| length > max) {
        return Err(cx.range_error(INVALID_LENGTH));
    }
    Ok(buffer.transfer(cx, length, max_length)?.into())
}
