//! The iterators of Map and Set.

use super::{Collection, Cursor};
use crate::prelude::*;

/// The collection, or `undefined` once the iterator is done.
const COLLECTION: u32 = 0;
const TABLE: u32 = 1;
const INDEX: u32 = 2;
const ITERATION: u32 = 3;

/// What an iterator over keys and values yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

impl IterationKind {
    pub const fn to_slot(self) -> Value {
        Value::int32(self as i32)
    }

    #[inline]
    pub fn from_slot(slot: Value) -> Self {
        [Self::Keys, Self::Values]
            .into_iter()
            .find(|kind| kind.to_slot() == slot)
            .unwrap_or(Self::Entries)
    }

    #[inline]
    pub fn item(self, cx: &mut Context, key: Value, value: Value) -> Completion<Value> {
        Ok(match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => JsObject::new_array(cx, &[key, value])?.into(),
        })
    }
}

/// <https://tc39.es/ecma262/#sec-createmapiterator>
pub fn new_iterator(
    cx: &mut Context,
    collection: Collection,
    iteration: IterationKind,
) -> Completion<JsObject> {
    let (prototype, kind) = match collection.0.kind(cx) {
        CellKind::Map => (Intrinsic::MapIteratorPrototype, CellKind::MapIterator),
        _ => (Intrinsic::SetIteratorPrototype, CellKind::SetIterator),
    };
    let slots = [collection.0.into(), Value::UNDEFINED, 0.into(), iteration.to_slot()];
    cx.create_from_intrinsic(prototype, kind, &slots)
}

/// Where an iterator is, unless it is done, and what it yields.
#[inline]
pub fn remaining(cx: &Context, iterator: JsObject) -> (Option<Cursor>, IterationKind) {
    let cursor = iterator.slot(cx, COLLECTION).as_object().map(|object| Cursor {
        collection: Collection(object),
        table: iterator.slot(cx, TABLE),
        index: iterator.slot(cx, INDEX).payload(),
    });
    (cursor, IterationKind::from_slot(iterator.slot(cx, ITERATION)))
}

/// <https://tc39.es/ecma262/#sec-%mapiteratorprototype%.next>, with no result object.
#[inline]
pub fn step(cx: &mut Context, iterator: JsObject) -> Completion<Option<Value>> {
    let (Some(mut cursor), iteration) = remaining(cx, iterator) else { return Ok(None) };
    let Some((key, value)) = cursor.next(cx) else {
        iterator.set_slot(cx, COLLECTION, Value::UNDEFINED);
        iterator.set_slot(cx, TABLE, Value::UNDEFINED);
        return Ok(None);
    };
    iterator.set_slot(cx, TABLE, cursor.table);
    iterator.set_slot(cx, INDEX, cursor.index.into());
    iteration.item(cx, key, value).map(Some)
}
