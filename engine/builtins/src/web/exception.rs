//! `DOMException`: an error whose name and message are behind getters.
//! <https://webidl.spec.whatwg.org/#idl-DOMException>

use seawall_vm::prelude::*;

use super::getter;

macro_rules! legacy_codes {
    ($($code:literal $constant:literal $($name:literal)?,)*) => {
        const CODES: &[(&str, i32)] = &[$($(($name, $code),)?)*];
        const CONSTANTS: &[Member] = &[$(Member::constant($constant, $code as f64).enumerable(),)*];
        const MEMBERS: &[Member] = &[
            getter("name", |cx, call| Ok(this_parts(cx, call)?[0])),
            getter("message", |cx, call| Ok(this_parts(cx, call)?[1])),
            getter("code", code),
            $(Member::constant($constant, $code as f64).enumerable(),)*
            Member::tag("DOMException"),
        ];
    };
}

legacy_codes! {
    1 "INDEX_SIZE_ERR" "IndexSizeError",
    2 "DOMSTRING_SIZE_ERR",
    3 "HIERARCHY_REQUEST_ERR" "HierarchyRequestError",
    4 "WRONG_DOCUMENT_ERR" "WrongDocumentError",
    5 "INVALID_CHARACTER_ERR" "InvalidCharacterError",
    6 "NO_DATA_ALLOWED_ERR",
    7 "NO_MODIFICATION_ALLOWED_ERR" "NoModificationAllowedError",
    8 "NOT_FOUND_ERR" "NotFoundError",
    9 "NOT_SUPPORTED_ERR" "NotSupportedError",
    10 "INUSE_ATTRIBUTE_ERR" "InUseAttributeError",
    11 "INVALID_STATE_ERR" "InvalidStateError",
    12 "SYNTAX_ERR" "SyntaxError",
    13 "INVALID_MODIFICATION_ERR" "InvalidModificationError",
    14 "NAMESPACE_ERR" "NamespaceError",
    15 "INVALID_ACCESS_ERR" "InvalidAccessError",
    16 "VALIDATION_ERR",
    17 "TYPE_MISMATCH_ERR" "TypeMismatchError",
    18 "SECURITY_ERR" "SecurityError",
    19 "NETWORK_ERR" "NetworkError",
    20 "ABORT_ERR" "AbortError",
    21 "URL_MISMATCH_ERR" "URLMismatchError",
    22 "QUOTA_EXCEEDED_ERR" "QuotaExceededError",
    23 "TIMEOUT_ERR" "TimeoutError",
    24 "INVALID_NODE_TYPE_ERR" "InvalidNodeTypeError",
    25 "DATA_CLONE_ERR" "DataCloneError",
}

pub const DOM_EXCEPTION: Group = Group::class(
    Intrinsic::DomException,
    Intrinsic::DomExceptionPrototype,
    Native::new("DOMException", 0, construct),
)
.inherits(Intrinsic::ErrorPrototype)
.statics(CONSTANTS)
.members(MEMBERS);

/// The private keys of the name and the message.
const PARTS: [PropertyKey; 2] = [symbols::DOM_NAME, symbols::DOM_MESSAGE];

/// The name and the message, if `object` is a DOMException.
pub fn parts(cx: &mut Context, object: JsObject) -> Completion<Option<[Value; 2]>> {
    if !object.has_own_property(cx, PARTS[0])? {
        return Ok(None);
    }
    Ok(Some([object.get(cx, PARTS[0])?, object.get(cx, PARTS[1])?]))
}

pub fn set_parts(cx: &mut Context, error: JsObject, parts: [Value; 2]) -> Completion<()> {
    PARTS
        .into_iter()
        .zip(parts)
        .try_for_each(|(key, part)| error.define_data(cx, key, part, Attributes::NONE))
}

fn this_parts(cx: &mut Context, call: Call) -> Completion<[Value; 2]> {
    let error = call.this_of_kind(cx, CellKind::Error)?;
    parts(cx, error)?.ok_or_else(|| call.incompatible_receiver(cx))
}

pub fn new_dom(cx: &mut Context, name: &str, message: &str) -> Completion<Value> {
    let prototype = cx.intrinsic(Intrinsic::DomExceptionPrototype)?;
    let error = cx.new_bare_error(prototype, None)?;
    let parts = [cx.new_string(name)?.into(), cx.new_string(message)?.into()];
    set_parts(cx, error, parts).map(|()| error.into())
}

pub fn throw_dom(cx: &mut Context, name: &str, message: &str) -> Thrown {
    new_dom(cx, name, message).map_or_else(|thrown| thrown, |error| cx.throw(error))
}

fn text_or(cx: &mut Context, value: Value, default: &str) -> Completion<Value> {
    if value.is_undefined() { cx.new_string(default) } else { cx.to_string(value) }.map(Value::from)
}

fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let new_target = call.require_new_target(cx)?;
    let prototype =
        cx.get_prototype_from_constructor(new_target, Intrinsic::DomExceptionPrototype)?;
    let error = cx.new_bare_error(prototype, None)?;
    let message = text_or(cx, call.argument(0), "")?;
    let mut name = call.argument(1);
    // Node also takes the name in an object, beside a cause.
    if let Some(options) = name.as_object() {
        name = options.get(cx, names::NAME)?;
        if options.has_property(cx, names::CAUSE)? {
            let cause = options.get(cx, names::CAUSE)?;
            error.define_data(cx, names::CAUSE, cause, Attributes::HIDDEN)?;
        }
    }
    let name = text_or(cx, name, "Error")?;
    set_parts(cx, error, [name, message]).map(|()| error.into())
}

fn code(cx: &mut Context, call: Call) -> Completion<Value> {
    let [name, _] = this_parts(cx, call)?;
    let name = cx.to_flat_string(name)?.units(cx);
    Ok(CODES.iter().find(|(known, _)| name.is(known)).map_or(0, |&(_, code)| code).into())
}
