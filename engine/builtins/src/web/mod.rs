//! The web platform's globals that libraries expect. None reaches a file or the network.

mod abort;
mod clone;
mod event;
mod exception;
mod iso_2022_jp;
mod listeners;
mod platform;
mod search_params;
mod text;
mod timers;
mod url;

use seawall_layout::Ref;
use seawall_vm::native::NativeFn;
use seawall_vm::prelude::*;

pub(crate) use self::search_params::SearchParams;

pub(crate) static GROUPS: &[Group] = &[
    timers::GLOBALS,
    timers::NATIVES,
    clone::GLOBALS,
    text::GLOBALS,
    text::ENCODER,
    text::DECODER,
    url::URL,
    search_params::SEARCH_PARAMS,
    search_params::ITERATOR,
    exception::DOM_EXCEPTION,
    event::EVENT,
    event::EVENT_TARGET,
    event::NATIVES,
    abort::CONTROLLER,
    abort::SIGNAL,
    abort::NATIVES,
    platform::CRYPTO,
    platform::PERFORMANCE,
];

// Web IDL makes its properties enumerable.

const fn method(name: &'static str, length: u8, function: NativeFn) -> Member {
    Member::method(name, length, function).enumerable()
}

const fn getter(name: &'static str, get: NativeFn) -> Member {
    Member::getter(name, get).enumerable()
}

const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
    Member::accessor(name, get, set).enumerable()
}

/// The first internal slot of a `HostObject`. Each class numbers its own slots from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    AbortController,
    AbortSignal,
    Event,
    EventTarget,
    SearchParams,
    SearchParamsIterator,
    TextDecoder,
    TextEncoder,
    Url,
}

impl Class {
    const fn tag(self) -> Value {
        Value::int32(self as i32)
    }

    fn instance(self, cx: &Context, value: Value) -> Option<JsObject> {
        let object = value.as_object().filter(|object| object.kind(cx) == CellKind::HostObject)?;
        (object.slot(cx, 0) == self.tag()).then_some(object)
    }

    fn this(self, cx: &mut Context, call: Call) -> Completion<JsObject> {
        self.instance(cx, call.this()).ok_or_else(|| call.incompatible_receiver(cx))
    }

    /// The body of a getter that answers with an internal slot.
    fn slot_of_this(self, cx: &mut Context, call: Call, slot: u32) -> Completion<Value> {
        Ok(self.this(cx, call)?.slot(cx, slot))
    }
}

/// The object that a constructor makes. `slots` starts with a [`Class::tag`].
fn instantiate(
    cx: &mut Context,
    call: Call,
    prototype: Intrinsic,
    slots: &[Value],
) -> Completion<JsObject> {
    let new_target = call.require_new_target(cx)?;
    cx.create_from_constructor(new_target, prototype, CellKind::HostObject, slots)
}

/// An internal slot that always holds an object.
fn object_slot(cx: &Context, object: JsObject, slot: u32) -> JsObject {
    JsObject::from_cell(Ref::new(object.slot(cx, slot).payload()))
}

/// An error with the `code` that Node gives it.
fn coded_error(cx: &mut Context, kind: ErrorKind, code: &str, message: &str) -> Thrown {
    let error = cx.new_error(kind, message).and_then(|error| {
        let code = cx.new_string(code)?;
        error.define_data(cx, names::CODE, code.into(), Attributes::ALL).map(|()| error)
    });
    error.map_or_else(|thrown| thrown, |error| cx.throw(error.into()))
}

fn wrong_argument(cx: &mut Context, name: &str, expected: &str, value: Value) -> Thrown {
    let message =
        format!("The \"{name}\" argument must be {expected}. Received {}", cx.describe(value));
    coded_error(cx, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", &message)
}

fn require_arguments(cx: &mut Context, call: Call, names: &[&str]) -> Completion<()> {
    let Some(name) = names.get(call.count() as usize) else { return Ok(()) };
    let message = format!("The \"{name}\" argument must be specified");
    Err(coded_error(cx, ErrorKind::Type, "ERR_MISSING_ARGS", &message))
}

/// A member of a dictionary argument, which may be left out.
fn option(cx: &mut Context, options: Value, name: &str) -> Completion<Value> {
    let key = cx.key(name)?;
    match options.as_object() {
        Some(options) => options.get(cx, key),
        None if options.is_nullish() => Ok(Value::UNDEFINED),
        None => Err(wrong_argument(cx, "options", "of type object", options)),
    }
}

fn flag(cx: &mut Context, options: Value, name: &str) -> Completion<bool> {
    option(cx, options, name).map(|value| cx.to_boolean(value))
}

/// A plain object of what `console` shows for an instance of one of these classes.
pub(crate) fn inspected(cx: &mut Context, object: JsObject) -> Completion<Option<JsObject>> {
    const SHOWN: &[(Class, &str)] = &[
        (Class::AbortController, "signal"),
        (Class::AbortSignal, "aborted"),
        (Class::Event, "type defaultPrevented cancelable timeStamp"),
        (Class::TextDecoder, "encoding fatal ignoreBOM"),
        (Class::TextEncoder, "encoding"),
        (
            Class::Url,
            "href origin protocol username password host hostname port pathname search searchParams hash",
        ),
    ];
    let shown = SHOWN.iter().find(|(class, _)| class.instance(cx, object.into()).is_some());
    let Some((_, names)) = shown else { return Ok(None) };
    let fields = JsObject::new(cx)?;
    for name in names.split(' ') {
        let key = cx.key(name)?;
        let value = object.get(cx, key)?;
        fields.define_data(cx, key, value, Attributes::ALL)?;
    }
    Ok(Some(fields))
}
