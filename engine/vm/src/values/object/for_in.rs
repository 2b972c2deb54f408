//! The keys that `for…in` visits.
//!
//! <https://tc39.es/ecma262/#sec-enumerate-object-properties>

use seawall_heap::Cage;
use seawall_layout::Ref;

use super::keys::KeyList;
use super::shape::Traits;
use crate::prelude::*;

const SHORT_CHAIN: u32 = 6;

impl JsObject {
    fn may_have_enumerable(self, cx: &Context) -> bool {
        self.shape(cx).is(cx, Traits::HAS_ENUMERABLE) || self.may_have_indices(cx)
    }

    /// The number of objects on the chain, this one included, that could add a key.
    fn enumerated_depth(self, cx: &Context) -> u32 {
        let mut depth = 1;
        let prototypes = std::iter::successors(self.prototype(cx), |link| link.prototype(cx));
        for (link, count) in cx.heap.walk().along(prototypes).zip(2..) {
            if link.is_proxy(cx) {
                return u32::MAX;
            } else if link.may_have_enumerable(cx) {
                depth = count;
            }
        }
        if self.is_proxy(cx) { u32::MAX } else { depth }
    }

    /// Like [`Self::enumerate_chain`], where looking each key up again is quicker than a set.
    fn enumerate_short_chain(self, cx: &mut Context, depth: u32) -> Completion<KeyList> {
        let (mut keys, mut next) = (KeyList::EMPTY, Some(self));
        for _ in 0..depth {
            let Some(holder) = next else { break };
            let own = holder.enumerable_keys(cx)?;
            keys.reserve(cx, own.len())?;
            for position in 0..own.len() {
                let key = own.get(cx, position);
                if !self.hides(cx, holder, key)? {
                    keys.push(cx, key)?;
                }
            }
            next = holder.prototype(cx);
        }
        Ok(keys)
    }

    /// Whether this object, or one on its chain before `holder`, has the key.
    fn hides(self, cx: &mut Context, holder: Self, key: PropertyKey) -> Completion<bool> {
        let mut next = Some(self);
        while let Some(link) = next.filter(|&link| link != holder) {
            cx.poll()?;
            if link.has_own_property(cx, key)? {
                return Ok(true);
            }
            next = link.prototype(cx);
        }
        Ok(false)
    }

    fn enumerate_chain(self, cx: &mut Context, depth: u32) -> Completion<KeyList> {
        let (mut keys, mut proxies) = (KeyList::EMPTY, 0);
        let seen = Self::with_prototype(cx, None)?;
        seen.become_dictionary(cx)?;
        let mut holder = self;
        for left in (0..depth).rev() {
            // What the last object hides is of no interest.
            let own = if left == 0 { holder.enumerable_keys(cx)? } else { holder.own_keys(cx)? };
            for position in 0..own.len() {
                let key = own.get(cx, position);
                if key.is_symbol() || seen.has_own_property(cx, key)? {
                    continue;
                }
                // A proxy is asked about each key when its turn comes.
                if holder.is_proxy(cx) || holder.has_enumerable_property(cx, key)? {
                    keys.push(cx, key)?;
                }
                if left > 0 {
                    seen.define_data(cx, key, Value::TRUE, Attributes::ALL)?;
                }
            }
            let Some(next) = holder.next_on_chain(cx, &mut proxies)? else { break };
            holder = next;
        }
        Ok(keys)
    }

    /// Whether the first object on the chain that has the key lets it be enumerated.
    fn enumerates(self, cx: &mut Context, key: PropertyKey) -> Completion<bool> {
        let (mut next, mut proxies) = (Some(self), 0);
        while let Some(holder) = next {
            if let Some(attributes) = holder.own_attributes(cx, key)? {
                return Ok(attributes.is_enumerable());
            }
            next = holder.next_on_chain(cx, &mut proxies)?;
        }
        Ok(false)
    }
}

/// The next key, or the hole, if the object's shape proves that it still has them all.
#[inline(always)]
pub fn next_key_by_shape(cage: Cage, object: Value, keys: Value, cursor: u32) -> Option<Value> {
    let list = Ref::new(keys.payload());
    if cursor + 1 >= cage.length(list) {
        return Some(Value::HOLE);
    }
    let shape = cage.get(object.as_object()?.cell(), cells::SHAPE);
    (cage.item(list, 0) == shape.value()).then(|| cage.item(list, cursor + 1))
}

/// Lists the keys for `for…in`, as an internal cell.
pub fn for_in_keys(cx: &mut Context, value: Value) -> Completion<Value> {
    if value.is_nullish() {
        return Ok(Value::cell(KeyList::EMPTY.cell()));
    }
    let object = cx.to_object(value)?;
    let keys = match object.enumerated_depth(cx) {
        1 => object.enumerable_keys(cx)?,
        depth @ ..=SHORT_CHAIN => object.enumerate_short_chain(cx, depth)?,
        depth => object.enumerate_chain(cx, depth)?,
    };
    // The list may vouch for its keys by this shape, which a deletion must then replace.
    let shape = object.shape(cx);
    if !shape.is_shared(cx) {
        shape.add_traits(cx, Traits::CACHED);
    }
    Ok(Value::cell(keys.cell()))
}

/// The next key that `object` still has, or the hole.
#[inline]
pub fn for_in_next(
    cx: &mut Context,
    object: Value,
    keys: Value,
    cursor: &mut u32,
) -> Completion<Value> {
    loop {
        let proven = next_key_by_shape(cx.heap.cage(), object, keys, *cursor);
        *cursor += 1;
        if let Some(key) = proven {
            return Ok(key);
        }
        let raw = cx.heap.item(Ref::new(keys.payload()), *cursor);
        if raw.is_hole() {
            return Ok(raw);
        }
        let key = PropertyKey::from_raw(raw);
        let is_present =
            |object: JsObject| object.search_chain(cx, key, |cx, _| object.enumerates(cx, key));
        if object.as_object().map_or(Ok(true), is_present)? {
            return key.to_value(cx);
        }
    }
}
