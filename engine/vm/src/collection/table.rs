//! The ordered hash table behind Map and Set.
//!
//! A table is one `Values` cell: a header, the buckets, and then the entries in the order of their
//! insertion. Its raw words have small high halves, so the collector takes them for doubles. A
//! deleted entry stays as a hole until the table is replaced, and a replaced table names its
//! successor, so that a [`Cursor`] can find its place again.

use seawall_layout::object::{COLLECTION_TABLE, SLOTS, TABLE_SIZE};
use seawall_layout::{Ref, cell};

use crate::prelude::*;

/// The internal slot of a Map or a Set: its table, or `undefined` before its first entry.
const TABLE: u32 = (COLLECTION_TABLE - SLOTS) / 8;

/// `u32`: the entries that have been written, holes included.
const USED: u32 = cell::ITEMS;
/// `u32`: the entries that are no holes.
const LIVE: u32 = TABLE_SIZE;
/// `u32`: a power of two; the number of buckets, and of entries that fit.
const CAPACITY: u32 = cell::ITEMS + 8;
/// `u32`: the holes before the first live entry, which a queue would otherwise scan again and again.
const LEADING_HOLES: u32 = cell::ITEMS + 12;
/// Value: zero; or the table that replaced this one; or `undefined` if it was cleared.
const SUCCESSOR: u32 = cell::ITEMS + 16;
/// `u32`s: the offset in the cell of each bucket's newest entry, or zero.
const BUCKETS: u32 = cell::ITEMS + 24;

// The fields of an entry. It starts with the offset of its bucket's next entry.
const HASH: u32 = 4;
const KEY: u32 = 8;
const VALUE: u32 = 16;

const MIN_CAPACITY: u32 = 4;
const MAX_CAPACITY: u32 = 1 << 26;

/// A value in the form in which equal keys, but for strings and BigInts, have equal bits.
#[derive(Clone, Copy)]
pub struct Key {
    pub value: Value,
    hash: u32,
}

impl Key {
    /// Gives an object its identity hash.
    #[inline]
    pub fn new(cx: &mut Context, value: Value) -> Completion<Self> {
        match value.as_object() {
            Some(object) => Ok(Self::hashed(value, object.identity_hash(cx)?)),
            None => Self::primitive(cx, value),
        }
    }

    /// `None` for an object that has never been a key.
    #[inline]
    fn existing(cx: &mut Context, value: Value) -> Completion<Option<Self>> {
        match value.as_object() {
            Some(object) => {
                Ok(object.existing_identity_hash(cx).map(|hash| Self::hashed(value, hash)))
            }
            None => Self::primitive(cx, value).map(Some),
        }
    }

    #[inline]
    fn hashed(value: Value, hash: u32) -> Self {
        Self { value, hash: hash & i32::MAX as u32 }
    }

    #[inline]
    fn primitive(cx: &mut Context, value: Value) -> Completion<Self> {
        let mix =
            |bits: u64| ((bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
        // Adding zero turns -0 into 0.
        let value = value.as_double().map_or(value, |number| Value::number(number + 0.0));
        let hash = if let Some(string) = value.as_string() {
            string.hash(cx)?
        } else if let Some(symbol) = value.as_symbol() {
            symbol.hash(cx)
        } else if let Some(number) = value.as_bigint() {
            cx.work(number.bit_length(cx) / 512)?;
            mix(number.hash(cx))
        } else {
            mix(value.bits())
        };
        Ok(Self::hashed(value, hash))
    }
}

#[derive(Clone, Copy)]
struct Table {
    cell: Ref,
    entry_bytes: u32,
}

impl Table {
    fn new(cx: &mut Context, entry_bytes: u32, capacity: u32) -> Completion<Self> {
        let bytes = BUCKETS - cell::ITEMS + capacity * (4 + entry_bytes);
        let cell = cx.heap.new_list(CellKind::Values, bytes / 8)?;
        cx.heap.set_u32(cell, CAPACITY, capacity);
        Ok(Self { cell, entry_bytes })
    }

    #[inline]
    fn field(self, cx: &Context, offset: u32) -> u32 {
        cx.heap.u32(self.cell, offset)
    }

    #[inline]
    fn bucket(self, cx: &Context, hash: u32) -> u32 {
        BUCKETS + (hash & (self.field(cx, CAPACITY) - 1)) * 4
    }

    #[inline]
    fn entry(self, cx: &Context, index: u32) -> u32 {
        BUCKETS + self.field(cx, CAPACITY) * 4 + index * self.entry_bytes
    }

    #[inline]
    fn is_hole(self, cx: &Context, index: u32) -> bool {
        cx.heap.value(self.cell, self.entry(cx, index) + KEY).is_hole()
    }

    /// The offset of an entry's value. In a Set that is its key.
    #[inline]
    fn value_offset(self, entry: u32) -> u32 {
        entry + self.entry_bytes - 8
    }

    /// The offset of the link that leads to the key's entry.
    #[inline]
    fn find_link(self, cx: &mut Context, key: Key) -> Completion<Option<u32>> {
        let mut link = self.bucket(cx, key.hash);
        loop {
            cx.poll()?;
            let entry = self.field(cx, link);
            if entry == 0 {
                return Ok(None);
            }
            let candidate = cx.heap.value(self.cell, entry + KEY);
            if candidate == key.value
                || (self.field(cx, entry + HASH) == key.hash
                    && cx.is_strictly_equal(candidate, key.value)?)
            {
                return Ok(Some(link));
            }
            link = entry;
        }
    }

    /// Adds an entry, for which there is room, with no write barrier.
    #[inline]
    fn append(self, cx: &mut Context, key: Key, value: Value) {
        let (used, bucket) = (self.field(cx, USED), self.bucket(cx, key.hash));
        let entry = self.entry(cx, used);
        cx.heap.set_u32(self.cell, entry, self.field(cx, bucket));
        cx.heap.set_u32(self.cell, entry + HASH, key.hash);
        cx.heap.set_value(self.cell, self.value_offset(entry), value);
        cx.heap.set_value(self.cell, entry + KEY, key.value);
        cx.heap.set_u32(self.cell, bucket, entry);
        cx.heap.set_u32(self.cell, USED, used + 1);
        cx.heap.set_u32(self.cell, LIVE, self.field(cx, LIVE) + 1);
    }

    /// A table of the live entries, with room for half as many again.
    fn compacted(self, cx: &mut Context) -> Completion<Self> {
        let live = self.field(cx, LIVE);
        let capacity = (live + live / 2 + 1).next_power_of_two().clamp(MIN_CAPACITY, MAX_CAPACITY);
        let copy = Self::new(cx, self.entry_bytes, capacity)?;
        for index in self.field(cx, LEADING_HOLES)..self.field(cx, USED) {
            let entry = self.entry(cx, index);
            let key = Key {
                value: cx.heap.value(self.cell, entry + KEY),
                hash: self.field(cx, entry + HASH),
            };
            if !key.value.is_hole() {
                cx.heap.barrier(copy.cell);
                copy.append(cx, key, cx.heap.value(self.cell, self.value_offset(entry)));
            }
            cx.poll()?;
        }
        Ok(copy)
    }
}

/// A Map or a Set. The value of a Set's entry is its key.
#[derive(Clone, Copy)]
pub struct Collection(pub JsObject);

impl Collection {
    /// The internal slots of an empty one.
    pub const EMPTY: &[Value] = &[Value::UNDEFINED];

    /// An empty Map or Set of the current realm.
    pub fn new(cx: &mut Context, kind: CellKind) -> Completion<Self> {
        let prototype =
            if kind == CellKind::Map { Intrinsic::MapPrototype } else { Intrinsic::SetPrototype };
        cx.create_from_intrinsic(prototype, kind, Self::EMPTY).map(Self)
    }

    /// The collection that a root holds, which is made on first use.
    pub fn in_root(cx: &mut Context, root: Root, kind: CellKind) -> Completion<Self> {
        let existing = cx.root(root).as_object();
        let object =
            existing.map_or_else(|| JsObject::with_slots(cx, kind, None, Self::EMPTY), Ok)?;
        cx.set_root(root, object.into());
        Ok(Self(object))
    }

    /// The collection that an internal slot holds, which is made if that is `undefined`.
    pub fn in_slot(
        cx: &mut Context,
        owner: JsObject,
        slot: u32,
        kind: CellKind,
    ) -> Completion<Self> {
        if let Some(existing) = owner.slot(cx, slot).as_object() {
            return Ok(Self(existing));
        }
        let collection = Self::new(cx, kind)?;
        owner.set_slot(cx, slot, collection.0.into());
        Ok(collection)
    }

    #[inline]
    fn entry_bytes(self, cx: &Context) -> u32 {
        8 + if self.0.kind(cx) == CellKind::Map { VALUE } else { KEY }
    }

    #[inline]
    fn table_in(self, cx: &Context, value: Value) -> Option<Table> {
        value.as_reference().map(|cell| Table { cell, entry_bytes: self.entry_bytes(cx) })
    }

    #[inline]
    fn table(self, cx: &Context) -> Option<Table> {
        self.table_in(cx, self.0.slot(cx, TABLE))
    }

    fn replace_table(self, cx: &mut Context, successor: Value) {
        if let Some(table) = self.table(cx) {
            cx.heap.store_value(table.cell, SUCCESSOR, successor);
        }
        self.0.set_slot(cx, TABLE, successor);
    }

    #[inline]
    pub fn size(self, cx: &Context) -> u32 {
        self.table(cx).map_or(0, |table| table.field(cx, LIVE))
    }

    #[inline]
    fn find_link(self, cx: &mut Context, key: Value) -> Completion<Option<(Table, u32)>> {
        let (Some(key), Some(table)) = (Key::existing(cx, key)?, self.table(cx)) else {
            return Ok(None);
        };
        Ok(table.find_link(cx, key)?.map(|link| (table, link)))
    }

    #[inline]
    pub fn get(self, cx: &mut Context, key: Value) -> Completion<Option<Value>> {
        let found = self.find_link(cx, key)?;
        Ok(found.map(|(table, link)| {
            cx.heap.value(table.cell, table.value_offset(table.field(cx, link)))
        }))
    }

    #[inline]
    pub fn has(self, cx: &mut Context, key: Value) -> Completion<bool> {
        Ok(self.find_link(cx, key)?.is_some())
    }

    /// Adds or replaces an entry. A Set ignores `value`.
    #[inline]
    pub fn set(self, cx: &mut Context, key: Value, value: Value) -> Completion<()> {
        let key = Key::new(cx, key)?;
        let mut table = self.table(cx);
        if let Some(table) = table
            && let Some(link) = table.find_link(cx, key)?
        {
            if table.entry_bytes > VALUE {
                cx.heap.store_value(table.cell, table.field(cx, link) + VALUE, value);
            }
            return Ok(());
        }
        table = table.filter(|table| table.field(cx, USED) < table.field(cx, CAPACITY));
        let table = table.map_or_else(|| self.rebuild(cx), Ok)?;
        if key.value.as_reference().or(value.as_reference()).is_some() {
            cx.heap.barrier(table.cell);
        }
        table.append(cx, key, value);
        Ok(())
    }

    /// The collection of this kind that a Map has for `key`, which is made on first use.
    pub fn inner(self, cx: &mut Context, key: Value, kind: CellKind) -> Completion<Self> {
        if let Some(inner) = self.get(cx, key)?.and_then(Value::as_object) {
            return Ok(Self(inner));
        }
        let inner = Self::new(cx, kind)?;
        self.set(cx, key, inner.0.into()).map(|()| inner)
    }

    #[inline]
    pub fn add(self, cx: &mut Context, key: Value) -> Completion<()> {
        self.set(cx, key, Value::UNDEFINED)
    }

    /// Moves to a table that suits the size, and has room for another entry.
    #[inline(never)]
    fn rebuild(self, cx: &mut Context) -> Completion<Table> {
        if self.size(cx) == MAX_CAPACITY {
            return Err(cx.range_error(format_args!("{:?} maximum size exceeded", self.0.kind(cx))));
        }
        let table = match self.table(cx) {
            Some(table) => table.compacted(cx)?,
            None => Table::new(cx, self.entry_bytes(cx), MIN_CAPACITY)?,
        };
        self.replace_table(cx, Value::cell(table.cell));
        Ok(table)
    }

    pub fn delete(self, cx: &mut Context, key: Value) -> Completion<bool> {
        let Some((table, link)) = self.find_link(cx, key)? else { return Ok(false) };
        let (entry, live) = (table.field(cx, link), table.field(cx, LIVE) - 1);
        cx.heap.set_u32(table.cell, link, table.field(cx, entry));
        cx.heap.set_value(table.cell, table.value_offset(entry), Value::HOLE);
        cx.heap.set_value(table.cell, entry + KEY, Value::HOLE);
        cx.heap.set_u32(table.cell, LIVE, live);
        let (holes, used) = (table.field(cx, LEADING_HOLES), table.field(cx, USED));
        let first = (holes..used).find(|&index| !table.is_hole(cx, index));
        cx.heap.set_u32(table.cell, LEADING_HOLES, first.unwrap_or(used));
        if live < table.field(cx, CAPACITY) / 8 && table.field(cx, CAPACITY) > 4 * MIN_CAPACITY {
            self.rebuild(cx)?;
        }
        Ok(true)
    }

    pub fn clear(self, cx: &mut Context) {
        self.replace_table(cx, Value::UNDEFINED);
    }

    /// A new collection of the current realm with the same entries.
    pub fn copy(self, cx: &mut Context) -> Completion<Self> {
        cx.work(self.size(cx).into())?;
        let copy = Self::new(cx, self.0.kind(cx))?;
        if let Some(table) = self.table(cx) {
            let table = table.compacted(cx)?;
            copy.replace_table(cx, Value::cell(table.cell));
        }
        Ok(copy)
    }

    pub fn cursor(self) -> Cursor {
        Cursor { collection: self, table: Value::UNDEFINED, index: 0 }
    }
}

/// A place among the entries of a collection, which may change between steps.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub collection: Collection,
    /// The table that `index` counts in, or `undefined` at the start.
    pub table: Value,
    pub index: u32,
}

impl Cursor {
    /// The next key and value.
    #[inline]
    pub fn next(&mut self, cx: &Context) -> Option<(Value, Value)> {
        let current = self.collection.0.slot(cx, TABLE);
        if self.table != current {
            self.catch_up(cx, current);
        }
        let table = self.collection.table_in(cx, current)?;
        let start = self.index.max(table.field(cx, LEADING_HOLES));
        let end = cx.heap.plausible(table.field(cx, USED).into());
        let index = (start..end).find(|&index| !table.is_hole(cx, index))?;
        self.index = index + 1;
        let entry = table.entry(cx, index);
        Some(
            [entry + KEY, table.value_offset(entry)].map(|at| cx.heap.value(table.cell, at)).into(),
        )
    }

    /// As [`Self::next`], for a loop in a builtin.
    #[inline]
    pub fn step(&mut self, cx: &mut Context) -> Completion<Option<(Value, Value)>> {
        cx.work(1)?;
        Ok(self.next(cx))
    }

    fn catch_up(&mut self, cx: &Context, current: Value) {
        let mut walk = cx.heap.walk();
        while self.table != current {
            walk.step();
            let Some(old) = self.collection.table_in(cx, self.table) else {
                self.table = current;
                break;
            };
            self.table = cx.heap.value(old.cell, SUCCESSOR);
            let passed =
                if self.table.is_undefined() { 0 } else { cx.heap.plausible(self.index.into()) };
            self.index = (0..passed).filter(|&index| !old.is_hole(cx, index)).count() as u32;
        }
    }
}
