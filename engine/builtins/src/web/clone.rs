//! `structuredClone`. <https://html.spec.whatwg.org/#structured-cloning>

use seawall_vm::buffer::{ArrayBuffer, View};
use seawall_vm::prelude::*;

use super::exception::{self, throw_dom};
use super::{method, option, require_arguments};
use crate::collections::Collection;

pub const GLOBALS: Group = Group::globals(&[method("structuredClone", 1, structured_clone)]);

const ERRORS: [(&str, ErrorKind); 6] = [
    ("EvalError", ErrorKind::Eval),
    ("RangeError", ErrorKind::Range),
    ("ReferenceError", ErrorKind::Reference),
    ("SyntaxError", ErrorKind::Syntax),
    ("TypeError", ErrorKind::Type),
    ("URIError", ErrorKind::Uri),
];

fn structured_clone(cx: &mut Context, call: Call) -> Completion<Value> {
    require_arguments(cx, call, &["value"])?;
    let transfer = option(cx, call.argument(1), "transfer")?;
    let transferred = Collection::new(cx, CellKind::Set)?;
    if !transfer.is_undefined() {
        cx.iterate(transfer, |cx, item| {
            let buffer = item.as_object().and_then(|object| ArrayBuffer::of(cx, object));
            if buffer.is_none_or(|buffer| buffer.is_shared(cx) || buffer.is_detached(cx))
                || transferred.has(cx, item)?
            {
                return Err(throw_dom(
                    cx,
                    "DataCloneError",
                    "Found invalid object in transferList",
                ));
            }
            transferred.add(cx, item)
        })?;
    }
    let copy =
        Cloner { copies: Collection::new(cx, CellKind::Map)? }.value(cx, call.argument(0))?;
    let mut cursor = transferred.cursor();
    while let Some(object) = cursor.step(cx)?.and_then(|(buffer, _)| buffer.as_object()) {
        ArrayBuffer::of(cx, object).inspect(|buffer| buffer.detach(cx));
    }
    Ok(copy)
}

fn uncloneable(cx: &mut Context, value: Value) -> Thrown {
    let message = format!("{} could not be cloned.", cx.describe(value));
    throw_dom(cx, "DataCloneError", &message)
}

#[derive(Clone, Copy)]
struct Cloner {
    /// A Map from each object that has been met to its copy.
    copies: Collection,
}

impl Cloner {
    fn value(self, cx: &mut Context, value: Value) -> Completion<Value> {
        cx.work(1)?;
        let Some(object) = value.as_object() else {
            return if value.is_symbol() { Err(uncloneable(cx, value)) } else { Ok(value) };
        };
        if let Some(copy) = self.copies.get(cx, value)? {
            return Ok(copy);
        }
        cx.check_stack()?;
        let copy = self.shell(cx, object)?;
        self.copies.set(cx, value, copy.into())?;
        match object.kind(cx) {
            CellKind::Map | CellKind::Set => {
                self.entries(cx, Collection(object), Collection(copy))?
            }
            CellKind::Error => self.error_fields(cx, object, copy)?,
            _ if matches!(copy.kind(cx), CellKind::Object | CellKind::Array) => {
                self.properties(cx, object, copy)?
            }
            _ => {}
        }
        Ok(copy.into())
    }

    /// A copy that lacks whatever could lead back to the object.
    #[inline(never)]
    fn shell(self, cx: &mut Context, object: JsObject) -> Completion<JsObject> {
        use CellKind::{BigIntObject, BooleanObject, NumberObject, StringObject};
        match object.kind(cx) {
            CellKind::Object | CellKind::Arguments | CellKind::MappedArguments => JsObject::new(cx),
            CellKind::Array => JsObject::new_array_of_length(cx, object.array_length(cx)),
            BooleanObject | NumberObject | StringObject | BigIntObject => {
                cx.to_object(object.slot(cx, 0))
            }
            kind @ CellKind::Date => {
                cx.create_from_intrinsic(Intrinsic::DatePrototype, kind, &[object.slot(cx, 0)])
            }
            kind @ (CellKind::Map | CellKind::Set) => Ok(Collection::new(cx, kind)?.0),
            CellKind::RegExp => {
                let constructor = cx.intrinsic(Intrinsic::RegExp)?;
                cx.construct(constructor, &[object.into()], None)
            }
            CellKind::Error => error_shell(cx, object),
            // Its copy would share its bytes.
            CellKind::SharedArrayBuffer => Ok(object),
            _ => match (ArrayBuffer::of(cx, object), View::of(cx, object)) {
                (Some(buffer), _) if !buffer.is_detached(cx) => copy_buffer(cx, buffer),
                (_, Some(view)) if view.span(cx).is_some() => self.view(cx, view),
                _ => Err(uncloneable(cx, object.into())),
            },
        }
    }

    fn view(self, cx: &mut Context, view: View) -> Completion<JsObject> {
        let element = view.element(cx);
        let prototype = cx.intrinsic(
            element.map_or(Intrinsic::DataViewPrototype, Intrinsic::typed_array_prototype),
        )?;
        let buffer = self.value(cx, view.buffer(cx).into())?.as_object();
        let buffer = buffer.and_then(|copy| ArrayBuffer::of(cx, copy));
        // A getter may have grown the buffer since it was copied.
        let end = view.span(cx).map(|span| view.byte_offset(cx) + span.len());
        let buffer = buffer.filter(|copy| end <= Some(copy.byte_length(cx)));
        let buffer = buffer.ok_or_else(|| uncloneable(cx, view.object().into()))?;
        Ok(View::new(cx, prototype, element, buffer, view.byte_offset(cx), view.stated_length(cx))?
            .object())
    }

    fn properties(self, cx: &mut Context, object: JsObject, copy: JsObject) -> Completion<()> {
        let keys = object.enumerable_keys(cx)?;
        for index in 0..keys.len() {
            let key = keys.get(cx, index);
            if object.has_own_property(cx, key)? {
                let value = object.get(cx, key)?;
                let value = self.value(cx, value)?;
                copy.create_data_property_or_throw(cx, key, value)?;
            }
        }
        Ok(())
    }

    fn entries(self, cx: &mut Context, source: Collection, copy: Collection) -> Completion<()> {
        let mut cursor = source.copy(cx)?.cursor();
        while let Some((key, value)) = cursor.next(cx) {
            cx.poll()?;
            let (key, value) = (self.value(cx, key)?, self.value(cx, value)?);
            copy.set(cx, key, value)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn error_fields(self, cx: &mut Context, error: JsObject, copy: JsObject) -> Completion<()> {
        let stack = error.get(cx, names::STACK)?;
        copy.set(
            cx,
            names::STACK,
            if stack.is_string() { stack } else { Value::UNDEFINED },
            false,
        )?;
        for key in [names::MESSAGE, names::CAUSE] {
            if let Some(Property::Data { value, .. }) = error.get_own_property(cx, key)? {
                let value = if key == names::MESSAGE {
                    cx.to_string(value)?.into()
                } else {
                    self.value(cx, value)?
                };
                copy.define_data(cx, key, value, Attributes::HIDDEN)?;
            }
        }
        Ok(())
    }
}

fn error_shell(cx: &mut Context, error: JsObject) -> Completion<JsObject> {
    let parts = exception::parts(cx, error)?;
    let name = error.get(cx, names::NAME)?;
    let name = cx.to_flat_string(name)?.units(cx);
    let kind =
        ERRORS.iter().find(|(known, _)| name.is(known)).map_or(ErrorKind::Error, |&(_, kind)| kind);
    let prototype = cx.intrinsic(if parts.is_some() {
        Intrinsic::DomExceptionPrototype
    } else {
        kind.prototype()
    })?;
    let copy = cx.new_bare_error(prototype, None)?;
    parts.map_or(Ok(()), |parts| exception::set_parts(cx, copy, parts)).map(|()| copy)
}

fn copy_buffer(cx: &mut Context, buffer: ArrayBuffer) -> Completion<JsObject> {
    let prototype = cx.intrinsic(Intrinsic::ArrayBufferPrototype)?;
    let (length, max_length) =
        (buffer.byte_length(cx).into(), buffer.max_byte_length(cx).map(u64::from));
    let copy = ArrayBuffer::allocate(cx, CellKind::ArrayBuffer, prototype, length, max_length)?;
    copy.span(cx).copy_from(cx, buffer.span(cx))?;
    Ok(copy.object())
}
