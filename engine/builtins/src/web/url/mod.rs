//! `URL`. <https://url.spec.whatwg.org/#url-class>
//!
//! An instance keeps its text and where that divides.

mod encode;
mod parse;
mod record;

use seawall_vm::prelude::*;

use self::record::{Part, Url};
use super::search_params::SearchParams;
use super::{
    Class, accessor, coded_error, getter, instantiate, method, object_slot, require_arguments,
};

const HREF: u32 = 1;
/// An array of where each [`Part`] starts and ends.
const BOUNDS: u32 = 2;
/// Its `searchParams`, or `undefined` until that is needed.
const PARAMS: u32 = 3;

/// The parser cannot be interrupted, so a longer text is not a URL.
const MAX_LENGTH: u32 = 1 << 19;

macro_rules! part {
    ($name:literal, $part:ident) => {
        accessor(
            $name,
            |cx, call| {
                this_url(cx, call).and_then(|url| Ok(get_part(cx, url, Part::$part)?.into()))
            },
            |cx, call| set_part(cx, call, Part::$part),
        )
    };
}

pub const URL: Group =
    Group::class(Intrinsic::Url, Intrinsic::UrlPrototype, Native::new("URL", 1, construct))
        .statics(&[
            method("canParse", 1, |cx, call| Ok(parse_arguments(cx, call)?.is_some().into())),
            method("parse", 1, parse_or_null),
        ])
        .members(&[
            method("toString", 0, href),
            accessor("href", href, set_href),
            getter("origin", origin),
            part!("protocol", Protocol),
            part!("username", Username),
            part!("password", Password),
            part!("host", Host),
            part!("hostname", Hostname),
            part!("port", Port),
            part!("pathname", Pathname),
            part!("search", Search),
            getter("searchParams", search_params),
            part!("hash", Hash),
            method("toJSON", 0, href),
            Member::tag("URL"),
        ]);

const EMPTY: &[Value] = &[Class::Url.tag(), Value::UNDEFINED, Value::UNDEFINED, Value::UNDEFINED];

/// The text of a URL or of one of its parts, unless it is too long.
fn to_text(cx: &mut Context, value: Value) -> Completion<Option<String>> {
    /// A code unit can become nine characters, in a buffer that grows by doubling.
    const MOST_BYTES_PER_UNIT: usize = 24;
    let text = cx.to_string(value)?;
    if text.len(cx) > MAX_LENGTH {
        return Ok(None);
    }
    cx.work(text.len(cx).into())?;
    drop(cx.heap.charge(text.len(cx) as usize * MOST_BYTES_PER_UNIT)?);
    text.to_rust_string(cx).map(Some)
}

fn parse(cx: &mut Context, input: Value, base: Value) -> Completion<Option<Url>> {
    let Some(input) = to_text(cx, input)? else { return Ok(None) };
    if base.is_undefined() {
        return Ok(Url::parse(&input, None));
    }
    Ok(to_text(cx, base)?.and_then(|base| Url::parse(&input, Some(&Url::parse(&base, None)?))))
}

fn parse_arguments(cx: &mut Context, call: Call) -> Completion<Option<Url>> {
    require_arguments(cx, call, &["url"])?;
    parse(cx, call.argument(0), call.argument(1))
}

fn invalid(cx: &mut Context) -> Thrown {
    coded_error(cx, ErrorKind::Type, "ERR_INVALID_URL", "Invalid URL")
}

fn load(cx: &mut Context, object: JsObject) -> Completion<Url> {
    let href = to_text(cx, object.slot(cx, HREF))?.ok_or_else(|| invalid(cx))?;
    Ok(Url::from_href(&href))
}

fn store(cx: &mut Context, object: JsObject, url: &Url) -> Completion<Value> {
    let href = url.to_string();
    let mut bounds = record::bounds(&href);
    for part in [Part::Search, Part::Hash] {
        if bounds[part as usize].len() == 1 {
            bounds[part as usize] = 0..0;
        }
    }
    let bounds = bounds.map(|part| [part.start, part.end].map(|at| Value::uint32(at as u32)));
    let (href, bounds) = (cx.new_string(&href)?, JsObject::new_array(cx, bounds.as_flattened())?);
    object.set_slot(cx, HREF, href.into());
    object.set_slot(cx, BOUNDS, bounds.into());
    Ok(object.into())
}

fn params(cx: &Context, object: JsObject) -> Option<SearchParams> {
    object.slot(cx, PARAMS).as_object().map(SearchParams)
}

/// `this`, with any changes to its `searchParams` written back.
fn this_url(cx: &mut Context, call: Call) -> Completion<JsObject> {
    let object = Class::Url.this(cx, call)?;
    if let Some(params) = params(cx, object).filter(|params| params.take_change(cx)) {
        let query = params.serialize(cx)?;
        let query = to_text(cx, query)?.ok_or_else(|| invalid(cx))?;
        let mut url = load(cx, object)?;
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        store(cx, object, &url)?;
    }
    Ok(object)
}

fn refresh_params(cx: &mut Context, object: JsObject) -> Completion<Value> {
    if let Some(params) = params(cx, object) {
        let search = get_part(cx, object, Part::Search)?;
        params.parse(cx, search)?;
    }
    Ok(Value::UNDEFINED)
}

fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = instantiate(cx, call, Intrinsic::UrlPrototype, EMPTY)?;
    let url = parse_arguments(cx, call)?.ok_or_else(|| invalid(cx))?;
    store(cx, object, &url)
}

fn parse_or_null(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some(url) = parse_arguments(cx, call)? else { return Ok(Value::NULL) };
    let object = cx.create_from_intrinsic(Intrinsic::UrlPrototype, CellKind::HostObject, EMPTY)?;
    store(cx, object, &url)
}

fn href(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(this_url(cx, call)?.slot(cx, HREF))
}

fn set_href(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = Class::Url.this(cx, call)?;
    let url = parse(cx, call.argument(0), Value::UNDEFINED)?.ok_or_else(|| invalid(cx))?;
    store(cx, object, &url)?;
    refresh_params(cx, object)
}

fn origin(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = Class::Url.this(cx, call)?;
    let origin = load(cx, object)?.origin();
    Ok(cx.new_string(&origin)?.into())
}

fn get_part(cx: &mut Context, object: JsObject, part: Part) -> Completion<JsString> {
    let bounds = object_slot(cx, object, BOUNDS);
    let [start, end] = [0, 1]
        .map(|side| bounds.dense_element(cx, 2 * part as u32 + side).map_or(0, Value::payload));
    let href = cx.to_string(object.slot(cx, HREF))?;
    cx.substring(href, start..end)
}

fn set_part(cx: &mut Context, call: Call, part: Part) -> Completion<Value> {
    let text = to_text(cx, call.argument(0))?.ok_or_else(|| invalid(cx))?;
    let object = this_url(cx, call)?;
    let mut url = load(cx, object)?;
    url.set(part, &text);
    store(cx, object, &url)?;
    if part == Part::Search { refresh_params(cx, object) } else { Ok(Value::UNDEFINED) }
}

fn search_params(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = Class::Url.this(cx, call)?;
    if params(cx, object).is_none() {
        let params = SearchParams::new(cx)?;
        object.set_slot(cx, PARAMS, params.0.into());
        refresh_params(cx, object)?;
    }
    Ok(object.slot(cx, PARAMS))
}
