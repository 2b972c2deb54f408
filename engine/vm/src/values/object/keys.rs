//! Lists of an object's own keys.

use seawall_layout::Ref;
use seawall_layout::cage::EMPTY_VALUES;
use seawall_layout::object::{KEYS_IN_SLOT_ORDER, SLOTS};

use super::Shape;
use super::field::{Field, Flags};
use super::proxy::Proxy;
use super::shape::{ENUMERABLE_KEYS, Traits};
use crate::prelude::*;
use crate::values::buffer::TypedArray;

const IN_SLOT_ORDER: CellField<u8> = CellField::at(KEYS_IN_SLOT_ORDER);

/// Keys in a `Values` cell, after a first item that is left to `for…in` and before any holes.
#[derive(Clone, Copy, Debug)]
pub struct KeyList {
    cell: Ref,
    length: u32,
}

impl KeyList {
    pub const EMPTY: Self = Self { cell: EMPTY_VALUES, length: 0 };

    pub(super) fn cell(self) -> Ref {
        self.cell
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.length
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn get(self, cx: &Context, position: u32) -> PropertyKey {
        debug_assert!(position < self.length);
        PropertyKey::from_raw(cx.heap.item(self.cell, position + 1))
    }

    /// Appends to a list that no object gave out.
    #[inline]
    pub fn push(&mut self, cx: &mut Context, key: PropertyKey) -> Completion<()> {
        cx.poll()?;
        self.reserve(cx, 1)?;
        self.length += 1;
        cx.heap.store_item(self.cell, self.length, key.raw());
        Ok(())
    }

    #[inline]
    pub(super) fn reserve(&mut self, cx: &mut Context, more: u32) -> Completion<()> {
        let needed = self.length.saturating_add(more).saturating_add(1);
        if needed > cx.heap.length(self.cell) {
            self.cell =
                cx.heap.resized_values(self.cell, needed.max(2 * self.length), Value::HOLE)?;
        }
        Ok(())
    }

    pub(super) fn sort_indices_from(self, cx: &mut Context, start: u32) {
        if start < self.length {
            let indices =
                &mut cx.heap.values_mut(self.cell)[start as usize + 1..=self.length as usize];
            indices.sort_unstable_by_key(|index| index.payload());
        }
    }

    /// A new array of the keys, as strings and symbols.
    pub fn to_array(self, cx: &mut Context) -> Completion<JsObject> {
        let array = JsObject::array_from_list(cx, self.cell, 1..self.length + 1)?;
        array.widen_elements(cx, seawall_layout::object::ElementKind::ANY);
        for position in 0..self.length {
            let key = self.get(cx, position);
            if key.as_index().is_some() {
                cx.work(1)?;
                let digits = key.to_value(cx)?;
                array.put_dense(cx, position, digits);
            }
        }
        Ok(array)
    }
}

impl Shape {
    /// Appends the string keys that have all of `required`.
    fn list_strings(self, cx: &mut Context, keys: &mut KeyList, required: Flags) -> Completion<()> {
        self.list(cx, keys, |key, flags| !key.is_symbol() && flags.contains(required))
    }

    fn list(
        self,
        cx: &mut Context,
        keys: &mut KeyList,
        wanted: impl Fn(PropertyKey, Flags) -> bool,
    ) -> Completion<()> {
        let count = self.fields(cx).filter(|&(key, field)| wanted(key, field.flags)).count();
        keys.reserve(cx, count as u32)?;
        for entry in 0..self.count(cx) {
            if let Some((key, _)) =
                self.entry(cx, entry).filter(|&(key, field)| wanted(key, field.flags))
            {
                keys.push(cx, key)?;
            }
        }
        Ok(())
    }

    /// The enumerable string keys, in a list that is kept for the next time. Its first item is this
    /// shape.
    #[inline]
    pub(super) fn enumerable_names(self, cx: &mut Context) -> Completion<KeyList> {
        if let Some(cell) = cx.heap.get(self.cell(), ENUMERABLE_KEYS) {
            return Ok(KeyList { cell, length: cx.heap.length(cell) - 1 });
        }
        let mut keys = KeyList::EMPTY;
        self.list_strings(cx, &mut keys, Flags::ENUMERABLE)?;
        cx.heap.store_item(keys.cell, 0, self.value());
        if self.is_shared(cx) {
            cx.heap.set(keys.cell, IN_SLOT_ORDER, self.count_in_slot_order(cx));
        }
        cx.heap.set(self.cell(), ENUMERABLE_KEYS, Some(keys.cell));
        Ok(keys)
    }

    fn count_in_slot_order(self, cx: &Context) -> u8 {
        let is_in_place = |&((key, field), offset): &((PropertyKey, Field), u32)| {
            field.offset == offset
                && field.has(Flags::ENUMERABLE)
                && !field.has(Flags::INDIRECT | Flags::OVERFLOW)
                && !key.is_symbol()
        };
        self.fields(cx).zip((SLOTS..).step_by(8)).take_while(is_in_place).count() as u8
    }
}

impl JsObject {
    /// `[[OwnPropertyKeys]]`.
    pub fn own_keys(self, cx: &mut Context) -> Completion<KeyList> {
        if let Some(proxy) = Proxy::of(cx, self) {
            return proxy.own_keys(cx);
        }
        let mut keys = self.string_keys(cx, Flags::empty())?;
        self.shape(cx)
            .list(cx, &mut keys, |key, flags| key.is_symbol() && !flags.contains(Flags::PRIVATE))?;
        Ok(keys)
    }

    /// The own keys that are no indices, of an object that is no proxy.
    pub fn own_named_keys(self, cx: &mut Context) -> Completion<KeyList> {
        let mut keys = KeyList::EMPTY;
        self.shape(cx).list(cx, &mut keys, |_, flags| !flags.contains(Flags::PRIVATE))?;
        Ok(keys)
    }

    /// The value of `key` without a lookup, if it is enumerable data and at this `position` among
    /// the named properties.
    #[inline]
    pub fn enumerable_data_at(
        self,
        cx: &Context,
        position: u32,
        key: PropertyKey,
    ) -> Option<Value> {
        let shape = self.shape(cx);
        if position >= shape.count(cx) || shape.is(cx, Traits::EXOTIC) {
            return None;
        }
        let (found, field) = shape.entry(cx, position)?;
        let is_plain = field.has(Flags::ENUMERABLE) && !field.has(Flags::INDIRECT);
        (found == key && is_plain).then(|| field.stored(cx, self))
    }

    /// The indices and names that have all of `required`, of an object that is no proxy.
    fn string_keys(self, cx: &mut Context, required: Flags) -> Completion<KeyList> {
        let mut keys = KeyList::EMPTY;
        let typed = TypedArray::of(cx, self);
        let implied = match typed {
            Some(array) => array.length(cx),
            None if self.kind(cx) == CellKind::StringObject => self.wrapped_string(cx).len(cx),
            None => 0,
        };
        if implied > 0 {
            keys.reserve(cx, implied)?;
            (0..implied).try_for_each(|index| keys.push(cx, PropertyKey::index(index)))?;
        }
        if typed.is_none() {
            self.list_elements(cx, &mut keys, required)?;
        }
        self.shape(cx).list_strings(cx, &mut keys, required)?;
        if self.kind(cx) == CellKind::ModuleNamespace {
            for position in 0..keys.len() {
                let key = keys.get(cx, position).string().to_key(cx)?;
                cx.heap.store_item(keys.cell, position + 1, key.raw());
            }
        }
        cx.work(keys.len().into())?;
        Ok(keys)
    }

    /// Whether the shape alone says which own properties there are.
    #[inline]
    pub fn has_only_named_properties(self, cx: &Context) -> bool {
        !self.may_have_indices(cx)
    }

    /// The own enumerable string keys, as `Object.keys` finds them.
    #[inline]
    pub fn enumerable_keys(self, cx: &mut Context) -> Completion<KeyList> {
        if self.has_only_named_properties(cx) {
            let keys = self.shape(cx).enumerable_names(cx)?;
            cx.work(keys.len().into())?;
            return Ok(keys);
        }
        if !self.is_proxy(cx) && self.kind(cx) != CellKind::ModuleNamespace {
            return self.string_keys(cx, Flags::ENUMERABLE);
        }
        let (all, mut keys) = (self.own_keys(cx)?, KeyList::EMPTY);
        for position in 0..all.len() {
            let key = all.get(cx, position);
            if !key.is_symbol() && self.has_enumerable_property(cx, key)? {
                keys.push(cx, key)?;
            }
        }
        Ok(keys)
    }

    /// Reads each own enumerable property, symbols included, as spreading and `Object.assign` do.
    pub fn for_each_enumerable(
        self,
        cx: &mut Context,
        excluded: &[PropertyKey],
        mut visit: impl FnMut(&mut Context, PropertyKey, Value) -> Completion<()>,
    ) -> Completion<()> {
        let shape = self.shape(cx);
        // A shared shape never changes, so it can stand for the list of keys.
        let is_listed = shape.is_shared(cx)
            && !shape.is(cx, Traits::HAS_SYMBOLS)
            && self.has_only_named_properties(cx);
        let keys = match is_listed {
            true => KeyList::EMPTY,
            false if self.is_proxy(cx) => self.own_keys(cx)?,
            // The fuel is not to tell which kind of shape an object has.
            false => cx.unmetered(|cx| self.own_keys(cx))?,
        };
        for position in 0..if is_listed { shape.count(cx) } else { keys.len() } {
            cx.work(1)?;
            let entry = if is_listed { shape.entry(cx, position) } else { None };
            let key = entry.map_or_else(|| keys.get(cx, position), |(key, _)| key);
            let value = match entry {
                _ if excluded.contains(&key) => None,
                Some((_, field)) if self.shape(cx) == shape && !field.has(Flags::INDIRECT) => {
                    field.has(Flags::ENUMERABLE).then(|| field.stored(cx, self))
                }
                _ => self.get_if_enumerable(cx, key)?,
            };
            value.map_or(Ok(()), |value| visit(cx, key, value))?;
        }
        Ok(())
    }
}
