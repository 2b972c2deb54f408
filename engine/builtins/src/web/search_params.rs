//! `URLSearchParams`. <https://url.spec.whatwg.org/#interface-urlsearchparams>

use seawall_layout::Ref;
use seawall_vm::buffer::Span;
use seawall_vm::prelude::*;
use url::form_urlencoded;

use super::text::{for_each_utf8, from_utf8, to_utf8};
use super::{
    Class, coded_error, getter, instantiate, method, object_slot, require_arguments, wrong_argument,
};
use crate::array::iterator::IterationKind::{self, Entries, Keys, Values};
use crate::array::sort::merge_sort;
use crate::collections::Collection;

/// An array that scripts never see, of a cell with a name and a value for each pair.
const PAIRS: u32 = 1;
/// Whether the pairs have changed since a URL last read them. It does so only when it is asked
/// for its text, so that many changes take linear time.
const CHANGED: u32 = 2;
/// A Map from each name to an array of its cells, once a name is looked for among many; or `undefined`.
const BY_NAME: u32 = 3;
/// How many cells of [`PAIRS`] stand for deleted pairs, and have `undefined` for a value.
const DELETED: u32 = 4;

/// So many pairs are searched one by one.
const MAX_UNINDEXED: u32 = 16;

// An iterator's slots.
const SOURCE: u32 = 1;
const INDEX: u32 = 2;
const ITERATION: u32 = 3;

pub const SEARCH_PARAMS: Group = Group::class(
    Intrinsic::UrlSearchParams,
    Intrinsic::UrlSearchParamsPrototype,
    Native::new("URLSearchParams", 0, construct),
)
.members(&[
    getter("size", |cx, call| Ok(SearchParams::this(cx, call)?.len(cx).into())),
    method("append", 2, append),
    method("delete", 1, delete),
    method("get", 1, |cx, call| {
        Ok(values(cx, call, false, 1)?.values(cx).first().copied().unwrap_or(Value::NULL))
    }),
    method("getAll", 1, |cx, call| Ok(values(cx, call, false, u32::MAX)?.to_array(cx)?.into())),
    method("has", 1, |cx, call| Ok((!values(cx, call, true, 1)?.is_empty()).into())),
    method("set", 2, set),
    method("sort", 0, sort),
    method("entries", 0, |cx, call| iterate(cx, call, Entries)),
    method("forEach", 1, for_each),
    method("keys", 0, |cx, call| iterate(cx, call, Keys)),
    method("values", 0, |cx, call| iterate(cx, call, Values)),
    method("toString", 0, |cx, call| SearchParams::this(cx, call)?.serialize(cx)),
    Member::tag("URLSearchParams"),
    Member::alias("[Symbol.iterator]", "entries"),
]);

pub const ITERATOR: Group = Group::object(Intrinsic::UrlSearchParamsIteratorPrototype)
    .inherits(Intrinsic::IteratorPrototype)
    .members(&[method("next", 0, next), Member::tag("URLSearchParams Iterator")]);

type Pair = [JsString; 2];

fn unpack(cx: &Context, cell: Value) -> Pair {
    let string = |index| cx.heap.item(Ref::new(cell.payload()), index).payload();
    [0, 1].map(|index| JsString::from_cell(Ref::new(string(index))))
}

fn list_under_name(cx: &mut Context, by_name: Collection, cell: Value) -> Completion<()> {
    let name = unpack(cx, cell)[0].into();
    if let Some(namesakes) = by_name.get(cx, name)?.and_then(Value::as_object) {
        return namesakes.push(cx, cell);
    }
    let namesakes = JsObject::new_array(cx, &[cell])?;
    by_name.set(cx, name, namesakes.into())
}

fn is_deleted(cx: &Context, cell: Value) -> bool {
    cx.heap.item(Ref::new(cell.payload()), 1).is_undefined()
}

/// The cells of an array that are not deleted.
fn remaining(cx: &mut Context, array: JsObject) -> Completion<ValueList> {
    let mut cells = ValueList::new();
    for index in 0..array.array_length(cx) {
        cx.work(1)?;
        if let Some(cell) = array.dense_element(cx, index).filter(|&cell| !is_deleted(cx, cell)) {
            cells.push(cx, cell)?;
        }
    }
    Ok(cells)
}

/// <https://webidl.spec.whatwg.org/#js-USVString>
fn to_well_formed(cx: &mut Context, value: Value) -> Completion<JsString> {
    let text = cx.to_string(value)?;
    if !text.is_wide(cx) {
        return Ok(text);
    }
    let text = text.flatten(cx)?;
    let bytes = to_utf8(cx, text)?.span(cx);
    from_utf8(cx, bytes)
}

/// Decodes the start of `rest` in place, up to one of `ends`, and leaves `rest` at that byte.
fn take_component(cx: &mut Context, rest: &mut Span, ends: &[u8]) -> Completion<JsString> {
    let (output, mut length) = (*rest, 0);
    loop {
        cx.work(1)?;
        let bytes = rest.bytes(cx);
        let digit = |index| char::from(*bytes.get(index)?).to_digit(16);
        let (byte, width) = match bytes.first().filter(|byte| !ends.contains(byte)) {
            None => return from_utf8(cx, output.first(length)),
            Some(b'+') => (b' ', 1),
            Some(b'%') => {
                digit(1).zip(digit(2)).map_or((b'%', 1), |(high, low)| ((high << 4 | low) as u8, 3))
            }
            Some(&byte) => (byte, 1),
        };
        output.bytes_mut(cx)[length as usize] = byte;
        (*rest, length) = (rest.after(width), length + 1);
    }
}

#[derive(Clone, Copy)]
pub struct SearchParams(pub JsObject);

impl SearchParams {
    fn empty_slots(cx: &mut Context) -> Completion<[Value; 5]> {
        let pairs = JsObject::new_array(cx, &[])?;
        Ok([Class::SearchParams.tag(), pairs.into(), Value::FALSE, Value::UNDEFINED, 0.into()])
    }

    pub fn new(cx: &mut Context) -> Completion<Self> {
        let slots = Self::empty_slots(cx)?;
        cx.create_from_intrinsic(Intrinsic::UrlSearchParamsPrototype, CellKind::HostObject, &slots)
            .map(Self)
    }

    fn this(cx: &mut Context, call: Call) -> Completion<Self> {
        Class::SearchParams.this(cx, call).map(Self)
    }

    pub fn of(cx: &Context, object: JsObject) -> Option<Self> {
        Class::SearchParams.instance(cx, object.into()).map(Self)
    }

    pub fn len(self, cx: &Context) -> u32 {
        object_slot(cx, self.0, PAIRS).array_length(cx) - self.0.slot(cx, DELETED).payload()
    }

    /// The array of cells, without those of deleted pairs.
    fn pairs(self, cx: &mut Context) -> Completion<JsObject> {
        if self.0.slot(cx, DELETED).payload() > 0 {
            let pairs = remaining(cx, object_slot(cx, self.0, PAIRS))?.to_array(cx)?;
            self.0.set_slot(cx, PAIRS, pairs.into());
            self.0.set_slot(cx, DELETED, 0.into());
        }
        Ok(object_slot(cx, self.0, PAIRS))
    }

    pub fn pair(self, cx: &mut Context, index: u32) -> Completion<Option<Pair>> {
        Ok(self.pairs(cx)?.dense_element(cx, index).map(|cell| unpack(cx, cell)))
    }

    fn push(self, cx: &mut Context, pair: Pair) -> Completion<()> {
        let cell = cx.heap.new_values_from(&pair.map(Value::from))?;
        self.0.set_slot(cx, CHANGED, Value::TRUE);
        if let Some(by_name) = self.0.slot(cx, BY_NAME).as_object() {
            list_under_name(cx, Collection(by_name), Value::cell(cell))?;
        }
        object_slot(cx, self.0, PAIRS).push(cx, Value::cell(cell))
    }

    /// An array of cells that has all those with this name, in order, if there can be any.
    fn candidates(self, cx: &mut Context, name: JsString) -> Completion<Option<JsObject>> {
        if self.0.slot(cx, BY_NAME).is_undefined() {
            let pairs = self.pairs(cx)?;
            if self.len(cx) <= MAX_UNINDEXED {
                return Ok(Some(pairs));
            }
            let by_name = Collection::new(cx, CellKind::Map)?;
            for index in 0..self.len(cx) {
                cx.work(1)?;
                let cell = pairs.dense_element(cx, index);
                cell.map_or(Ok(()), |cell| list_under_name(cx, by_name, cell))?;
            }
            self.0.set_slot(cx, BY_NAME, by_name.0.into());
        }
        let by_name = Collection(object_slot(cx, self.0, BY_NAME));
        Ok(by_name.get(cx, name.into())?.and_then(Value::as_object))
    }

    /// The cells of the first pairs that match.
    fn matching(self, cx: &mut Context, pattern: &Pattern, most: u32) -> Completion<ValueList> {
        let (candidates, mut cells) = (self.candidates(cx, pattern.0)?, ValueList::new());
        let mut index = 0;
        while cells.len() < most
            && let Some(cell) = candidates.and_then(|all| all.dense_element(cx, index))
        {
            cx.work(1)?;
            if pattern.matches(cx, unpack(cx, cell))? {
                cells.push(cx, cell)?;
            }
            index += 1;
        }
        Ok(cells)
    }

    /// Removes the pairs in `cells` after the first `kept`. They all have this name.
    fn remove(
        self,
        cx: &mut Context,
        name: JsString,
        cells: &ValueList,
        kept: u32,
    ) -> Completion<()> {
        self.0.set_slot(cx, CHANGED, Value::TRUE);
        if cells.len() <= kept {
            return Ok(());
        }
        for cell in &cells.values(cx)[kept as usize..] {
            cx.heap.set_item(Ref::new(cell.payload()), 1, Value::UNDEFINED);
        }
        let deleted = self.0.slot(cx, DELETED).payload() + cells.len() - kept;
        self.0.set_slot(cx, DELETED, deleted.into());
        if deleted > self.len(cx) {
            self.pairs(cx)?;
        }
        if let Some(by_name) = self.0.slot(cx, BY_NAME).as_object().map(Collection)
            && let Some(namesakes) = by_name.get(cx, name.into())?.and_then(Value::as_object)
        {
            match remaining(cx, namesakes)?.to_array(cx)? {
                rest if rest.array_length(cx) > 0 => by_name.set(cx, name.into(), rest.into())?,
                _ => drop(by_name.delete(cx, name.into())?),
            }
        }
        Ok(())
    }

    /// Removes every pair, and returns their cells.
    fn take(self, cx: &mut Context) -> Completion<ValueList> {
        let cells = remaining(cx, object_slot(cx, self.0, PAIRS))?;
        let empty = JsObject::new_array(cx, &[])?;
        self.0.set_slot(cx, PAIRS, empty.into());
        self.0.set_slot(cx, BY_NAME, Value::UNDEFINED);
        self.0.set_slot(cx, DELETED, 0.into());
        self.0.set_slot(cx, CHANGED, Value::TRUE);
        Ok(cells)
    }

    /// Whether there has been a change since this was last asked.
    pub fn take_change(self, cx: &mut Context) -> bool {
        let changed = self.0.slot(cx, CHANGED);
        self.0.set_slot(cx, CHANGED, Value::FALSE);
        changed == Value::TRUE
    }

    /// Replaces the pairs with those of a query, which may start with `?`.
    pub fn parse(self, cx: &mut Context, query: JsString) -> Completion<()> {
        self.take(cx)?;
        let query = query.flatten(cx)?;
        let mut rest = to_utf8(cx, query)?.span(cx);
        let skip =
            |cx: &Context, rest: Span, byte| rest.after(rest.bytes(cx).starts_with(&[byte]).into());
        rest = skip(cx, rest, b'?');
        while let Some(&next) = rest.bytes(cx).first() {
            cx.work(1)?;
            if next != b'&' {
                let name = take_component(cx, &mut rest, b"=&")?;
                rest = skip(cx, rest, b'=');
                let value = take_component(cx, &mut rest, b"&")?;
                self.push(cx, [name, value])?;
            }
            rest = rest.after(1);
        }
        self.take_change(cx);
        Ok(())
    }

    pub fn serialize(self, cx: &mut Context) -> Completion<Value> {
        let mut query = StringBuilder::new();
        for index in 0..self.len(cx) {
            let separators = [if index == 0 { "" } else { "&" }, "="];
            for (separator, part) in
                separators.into_iter().zip(self.pair(cx, index)?.into_iter().flatten())
            {
                query.push_str(cx, separator)?;
                cx.work(1)?;
                let part = part.flatten(cx)?;
                for_each_utf8(cx, part, u32::MAX, |cx, _, bytes| {
                    form_urlencoded::byte_serialize(bytes)
                        .try_for_each(|piece| query.push_str(cx, piece))
                })?;
            }
        }
        Ok(query.finish(cx)?.into())
    }

    fn push_values(self, cx: &mut Context, name: Value, value: Value) -> Completion<()> {
        let pair = [to_well_formed(cx, name)?, to_well_formed(cx, value)?];
        self.push(cx, pair)
    }

    fn push_sequence(self, cx: &mut Context, sequence: Value) -> Completion<()> {
        let items = sequence.as_object().map(|_| cx.iterable_to_list(sequence)).transpose()?;
        let Some(items) = items.filter(|items| items.len() == 2) else {
            let message = "Each query pair must be an iterable [name, value] tuple";
            return Err(coded_error(cx, ErrorKind::Type, "ERR_INVALID_TUPLE", message));
        };
        self.push_values(cx, items.get(cx, 0), items.get(cx, 1))
    }
}

fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let slots = SearchParams::empty_slots(cx)?;
    let params = SearchParams(instantiate(cx, call, Intrinsic::UrlSearchParamsPrototype, &slots)?);
    let init = call.argument(0);
    match (init.as_object(), init.is_undefined()) {
        (None, true) => {}
        (None, false) => cx.to_string(init).and_then(|query| params.parse(cx, query))?,
        (Some(record), _) => match cx.get_method(init, symbols::ITERATOR)? {
            Some(method) => {
                let iterator = cx.get_iterator_from_method(init, method)?;
                iterator.for_each(cx, |cx, sequence| params.push_sequence(cx, sequence))?;
            }
            None => {
                let keys = record.enumerable_keys(cx)?;
                for index in 0..keys.len() {
                    cx.work(1)?;
                    let key = keys.get(cx, index);
                    let (name, value) = (key.to_value(cx)?, record.get(cx, key)?);
                    params.push_values(cx, name, value)?;
                }
            }
        },
    }
    Ok(params.0.into())
}

/// The name that a call is about, and the value if it takes one and has one.
struct Pattern(JsString, Option<JsString>);

impl Pattern {
    fn new(cx: &mut Context, call: Call, takes_value: bool) -> Completion<Self> {
        require_arguments(cx, call, &["name"])?;
        let name = to_well_formed(cx, call.argument(0))?;
        let value = Some(call.argument(1)).filter(|value| takes_value && !value.is_undefined());
        Ok(Self(name, value.map(|value| to_well_formed(cx, value)).transpose()?))
    }

    fn matches(&self, cx: &mut Context, [name, value]: Pair) -> Completion<bool> {
        Ok(name.equals(cx, self.0)?
            && self.1.map_or(Ok(true), |wanted| value.equals(cx, wanted))?)
    }
}

/// The values of the first pairs that a call is about.
fn values(cx: &mut Context, call: Call, takes_value: bool, most: u32) -> Completion<ValueList> {
    let (params, pattern) = (SearchParams::this(cx, call)?, Pattern::new(cx, call, takes_value)?);
    let mut found = params.matching(cx, &pattern, most)?;
    for index in 0..found.len() {
        found.set(cx, index, unpack(cx, found.get(cx, index))[1].into());
    }
    Ok(found)
}

fn append(cx: &mut Context, call: Call) -> Completion<Value> {
    let params = SearchParams::this(cx, call)?;
    require_arguments(cx, call, &["name", "value"])?;
    params.push_values(cx, call.argument(0), call.argument(1)).map(|()| Value::UNDEFINED)
}

fn delete(cx: &mut Context, call: Call) -> Completion<Value> {
    let (params, pattern) = (SearchParams::this(cx, call)?, Pattern::new(cx, call, true)?);
    let cells = params.matching(cx, &pattern, u32::MAX)?;
    params.remove(cx, pattern.0, &cells, 0).map(|()| Value::UNDEFINED)
}

fn set(cx: &mut Context, call: Call) -> Completion<Value> {
    let params = SearchParams::this(cx, call)?;
    require_arguments(cx, call, &["name", "value"])?;
    let pattern = Pattern::new(cx, call, false)?;
    let value = to_well_formed(cx, call.argument(1))?;
    let cells = params.matching(cx, &pattern, u32::MAX)?;
    match cells.values(cx).first().and_then(|first| first.as_reference()) {
        Some(first) => cx.heap.store_item(first, 1, value.into()),
        None => params.push(cx, [pattern.0, value])?,
    }
    params.remove(cx, pattern.0, &cells, 1).map(|()| Value::UNDEFINED)
}

fn sort(cx: &mut Context, call: Call) -> Completion<Value> {
    let params = SearchParams::this(cx, call)?;
    let cells = params.take(cx)?;
    merge_sort(cx, cells.cell(), cells.len(), |cx, earlier, later| {
        let [earlier, later] = [earlier, later].map(|cell| unpack(cx, cell)[0]);
        Ok(earlier.compare(cx, later)?.is_gt())
    })?;
    let sorted = cells.to_array(cx)?;
    params.0.set_slot(cx, PAIRS, sorted.into());
    Ok(Value::UNDEFINED)
}

fn for_each(cx: &mut Context, call: Call) -> Completion<Value> {
    let (params, callback, mut index) = (SearchParams::this(cx, call)?, call.argument(0), 0);
    if !cx.is_callable(callback) {
        return Err(wrong_argument(cx, "callback", "of type function", callback));
    }
    while let Some([name, value]) = params.pair(cx, index)? {
        cx.work(1)?;
        cx.call(callback, call.argument(1), &[value.into(), name.into(), call.this()])?;
        index += 1;
    }
    Ok(Value::UNDEFINED)
}

fn iterate(cx: &mut Context, call: Call, kind: IterationKind) -> Completion<Value> {
    let params = SearchParams::this(cx, call)?;
    let slots = [Class::SearchParamsIterator.tag(), params.0.into(), 0.into(), kind.to_slot()];
    let prototype = Intrinsic::UrlSearchParamsIteratorPrototype;
    Ok(cx.create_from_intrinsic(prototype, CellKind::HostObject, &slots)?.into())
}

fn next(cx: &mut Context, call: Call) -> Completion<Value> {
    let iterator = Class::SearchParamsIterator.this(cx, call)?;
    let index = iterator.slot(cx, INDEX).payload();
    let Some([name, value]) = SearchParams(object_slot(cx, iterator, SOURCE)).pair(cx, index)?
    else {
        return cx.next_result(None);
    };
    iterator.set_slot(cx, INDEX, (index + 1).into());
    let item = IterationKind::from_slot(iterator.slot(cx, ITERATION)).item(
        cx,
        name.into(),
        value.into(),
    )?;
    cx.next_result(Some(item))
}
