//! `String`

mod access;
mod build;
mod case;
mod collate;
mod html;
mod iterator;
mod pattern;
mod search;
mod unicode;

use seawall_vm::prelude::*;
use seawall_vm::string::charge_pass;

pub(crate) static GROUPS: &[Group] = &[
    Group::class(
        Intrinsic::String,
        Intrinsic::StringPrototype,
        Native::new("String", 1, construct).known(KnownFunction::StringConstructor),
    )
    .allocate(|cx, parent| {
        JsObject::with_slots(cx, CellKind::StringObject, parent, &[JsString::EMPTY.into()])
    })
    .statics(&[
        Member::method("fromCharCode", 1, build::from_char_code)
            .known(KnownFunction::StringFromCharCode),
        Member::method("fromCodePoint", 1, build::from_code_point)
            .known(KnownFunction::StringFromCodePoint),
        Member::method("raw", 1, build::raw),
    ])
    .members(MEMBERS),
    iterator::GROUP,
];

const MEMBERS: &[Member] = &[
    Member::method("anchor", 1, |cx, call| html::wrap(cx, call, "a", Some("name"))),
    Member::method("at", 1, access::at).known(KnownFunction::StringAt),
    Member::method("big", 0, |cx, call| html::wrap(cx, call, "big", None)),
    Member::method("blink", 0, |cx, call| html::wrap(cx, call, "blink", None)),
    Member::method("bold", 0, |cx, call| html::wrap(cx, call, "b", None)),
    Member::method("charAt", 1, access::char_at).known(KnownFunction::StringCharAt),
    Member::method("charCodeAt", 1, access::char_code_at).known(KnownFunction::StringCharCodeAt),
    Member::method("codePointAt", 1, access::code_point_at).known(KnownFunction::StringCodePointAt),
    Member::method("concat", 1, build::concat),
    Member::method("endsWith", 1, search::ends_with).known(KnownFunction::StringEndsWith),
    Member::method("fontcolor", 1, |cx, call| html::wrap(cx, call, "font", Some("color"))),
    Member::method("fontsize", 1, |cx, call| html::wrap(cx, call, "font", Some("size"))),
    Member::method("fixed", 0, |cx, call| html::wrap(cx, call, "tt", None)),
    Member::method("includes", 1, search::includes).known(KnownFunction::StringIncludes),
    Member::method("indexOf", 1, search::index_of).known(KnownFunction::StringIndexOf),
    Member::method("isWellFormed", 0, unicode::is_well_formed),
    Member::method("italics", 0, |cx, call| html::wrap(cx, call, "i", None)),
    Member::method("lastIndexOf", 1, search::last_index_of),
    Member::method("link", 1, |cx, call| html::wrap(cx, call, "a", Some("href"))),
    Member::method("localeCompare", 1, collate::locale_compare),
    Member::method("match", 1, pattern::match_),
    Member::method("matchAll", 1, pattern::match_all),
    Member::method("normalize", 0, unicode::normalize),
    Member::method("padEnd", 1, build::pad_end),
    Member::method("padStart", 1, build::pad_start),
    Member::method("repeat", 1, build::repeat),
    Member::method("replace", 2, pattern::replace).known(KnownFunction::StringReplace),
    Member::method("replaceAll", 2, pattern::replace_all),
    Member::method("search", 1, pattern::search),
    Member::method("slice", 2, access::slice).known(KnownFunction::StringSlice),
    Member::method("small", 0, |cx, call| html::wrap(cx, call, "small", None)),
    Member::method("split", 2, pattern::split),
    Member::method("strike", 0, |cx, call| html::wrap(cx, call, "strike", None)),
    Member::method("sub", 0, |cx, call| html::wrap(cx, call, "sub", None)),
    Member::method("substr", 2, access::substr),
    Member::method("substring", 2, access::substring).known(KnownFunction::StringSubstring),
    Member::method("sup", 0, |cx, call| html::wrap(cx, call, "sup", None)),
    Member::method("startsWith", 1, search::starts_with).known(KnownFunction::StringStartsWith),
    Member::method("toString", 0, value_of),
    Member::method("toWellFormed", 0, unicode::to_well_formed),
    Member::method("trim", 0, |cx, call| access::trim(cx, call, true, true)),
    Member::method("trimStart", 0, |cx, call| access::trim(cx, call, true, false)),
    Member::alias("trimLeft", "trimStart"),
    Member::method("trimEnd", 0, |cx, call| access::trim(cx, call, false, true)),
    Member::alias("trimRight", "trimEnd"),
    Member::method("toLocaleLowerCase", 0, case::to_locale_lower_case),
    Member::method("toLocaleUpperCase", 0, case::to_locale_upper_case),
    Member::method("toLowerCase", 0, case::to_lower_case),
    Member::method("toUpperCase", 0, case::to_upper_case),
    Member::method("valueOf", 0, value_of),
    Member::method("[Symbol.iterator]", 0, iterator::iterate),
];

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let value = call.given_argument(0).unwrap_or(JsString::EMPTY.into());
    let Some(new_target) = call.new_target() else {
        return match value.as_symbol() {
            Some(symbol) => symbol.descriptive_string(cx).map(Value::from),
            None => cx.to_string(value).map(Value::from),
        };
    };
    let (string, kind) = (cx.to_string(value)?.into(), CellKind::StringObject);
    Ok(cx.create_from_constructor(new_target, Intrinsic::StringPrototype, kind, &[string])?.into())
}

/// <https://tc39.es/ecma262/#sec-thisstringvalue>
fn value_of(cx: &mut Context, call: Call) -> Completion<Value> {
    call.this_primitive(cx, CellKind::StringObject)
}

#[inline(always)]
fn this_string(cx: &mut Context, call: Call) -> Completion<JsString> {
    match call.this().as_string() {
        Some(string) => Ok(string),
        None => call.coercible_this(cx).and_then(|this| cx.to_string(this)),
    }
}

#[inline(always)]
fn this_flat(cx: &mut Context, call: Call) -> Completion<FlatString> {
    this_string(cx, call)?.flatten(cx)
}

/// An integer argument clamped between zero and `length`, with `undefined` as `default`.
#[inline]
fn clamped_index(cx: &mut Context, value: Value, length: u32, default: u32) -> Completion<u32> {
    match value.as_int32() {
        Some(index) => Ok((index.max(0) as u32).min(length)),
        None if value.is_undefined() => Ok(default),
        None => Ok((cx.to_integer_or_infinity(value)? as u32).min(length)),
    }
}
