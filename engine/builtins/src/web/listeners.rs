//! The listeners of an event target. Adding or removing one takes constant time, and leaves nothing
//! behind.

use seawall_vm::prelude::*;

use super::{abort, object_slot};
use crate::collections::Collection;

/// A target's slot: a Map from each type that has listeners to its [`Listeners`], or `undefined`.
const BY_TYPE: u32 = 1;

// The slots of `Listeners`.
/// A Set of them, oldest first.
const ORDER: u32 = 0;
/// Maps from their callbacks, or `undefined`: for those that do not capture, and for those that do.
const BY_CALLBACK: [u32; 2] = [1, 2];

// The slots of a `Listener`.
const CALLBACK: u32 = 0;
const CAPTURES: u32 = 1;
const ONCE: u32 = 2;
const TARGET: u32 = 3;
const TYPE: u32 = 4;
// The last keeps alive the signal that removes it, if there is one.

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub captures: bool,
    pub once: bool,
    pub signal: Option<JsObject>,
}

/// The listeners of one target for one type of event. Scripts never see it.
#[derive(Clone, Copy)]
pub struct Listeners(JsObject);

impl Listeners {
    pub fn existing(cx: &mut Context, target: JsObject, kind: Value) -> Completion<Option<Self>> {
        let Some(by_type) = target.slot(cx, BY_TYPE).as_object() else { return Ok(None) };
        Ok(Collection(by_type).get(cx, kind)?.and_then(Value::as_object).map(Self))
    }

    fn new(cx: &mut Context, target: JsObject, kind: Value) -> Completion<Self> {
        let slots =
            [Collection::new(cx, CellKind::Set)?.0.into(), Value::UNDEFINED, Value::UNDEFINED];
        let listeners = JsObject::with_slots(cx, CellKind::HostObject, None, &slots)?;
        Collection::in_slot(cx, target, BY_TYPE, CellKind::Map)?.set(cx, kind, listeners.into())?;
        Ok(Self(listeners))
    }

    /// A Set of the objects of [`Listener`]s.
    pub fn in_order(self, cx: &Context) -> Collection {
        Collection(object_slot(cx, self.0, ORDER))
    }

    fn by_callback(self, cx: &mut Context, captures: bool) -> Completion<Collection> {
        Collection::in_slot(cx, self.0, BY_CALLBACK[usize::from(captures)], CellKind::Map)
    }

    pub fn find(
        self,
        cx: &mut Context,
        callback: Value,
        captures: bool,
    ) -> Completion<Option<Listener>> {
        let found = self.by_callback(cx, captures)?.get(cx, callback)?;
        Ok(found.and_then(Value::as_object).map(Listener))
    }
}

/// Scripts never see it.
#[derive(Clone, Copy)]
pub struct Listener(pub JsObject);

impl Listener {
    /// <https://dom.spec.whatwg.org/#add-an-event-listener>
    pub fn add(
        cx: &mut Context,
        target: JsObject,
        kind: Value,
        callback: Value,
        Options { captures, once, signal }: Options,
    ) -> Completion<()> {
        if signal.is_some_and(|signal| abort::reason(cx, signal).is_some()) {
            return Ok(());
        }
        let existing = Listeners::existing(cx, target, kind)?;
        let listeners = existing.map_or_else(|| Listeners::new(cx, target, kind), Ok)?;
        if listeners.find(cx, callback, captures)?.is_some() {
            return Ok(());
        }
        let remover = signal.map_or(Value::UNDEFINED, Value::from);
        let slots = [callback, captures.into(), once.into(), target.into(), kind, remover];
        let listener = JsObject::with_slots(cx, CellKind::HostObject, None, &slots)?;
        listeners.in_order(cx).add(cx, listener.into())?;
        listeners.by_callback(cx, captures)?.set(cx, callback, listener.into())?;
        signal.map_or(Ok(()), |signal| abort::remove_on_abort(cx, signal, Self(listener)))?;
        abort::note_listeners(cx, target)
    }

    pub fn callback(self, cx: &Context) -> Value {
        self.0.slot(cx, CALLBACK)
    }

    pub fn is_once(self, cx: &Context) -> bool {
        self.0.slot(cx, ONCE) == Value::TRUE
    }

    /// Does nothing if it has been removed.
    pub fn remove(self, cx: &mut Context) -> Completion<()> {
        let (target, kind) = (object_slot(cx, self.0, TARGET), self.0.slot(cx, TYPE));
        let Some(listeners) = Listeners::existing(cx, target, kind)? else { return Ok(()) };
        if !listeners.in_order(cx).delete(cx, self.0.into())? {
            return Ok(());
        }
        let captures = self.0.slot(cx, CAPTURES) == Value::TRUE;
        listeners.by_callback(cx, captures)?.delete(cx, self.callback(cx))?;
        if listeners.in_order(cx).size(cx) == 0 {
            Collection(object_slot(cx, target, BY_TYPE)).delete(cx, kind)?;
        }
        abort::note_listeners(cx, target)
    }
}
