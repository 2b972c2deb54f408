//! A first-in, first-out list in the cage, which one value stands for.

use seawall_heap::Cage;
use seawall_layout::{Ref, Value};

/// The item that a node leaves to its queue.
const NEXT: u32 = 0;

/// The last node of a ring, or `undefined`. A node is a `Values` cell.
#[derive(Clone, Copy)]
pub(crate) struct Queue(pub(crate) Value);

impl Queue {
    pub(crate) const EMPTY: Self = Self(Value::UNDEFINED);

    #[inline]
    pub(crate) fn last(self) -> Option<Ref> {
        self.0.as_reference()
    }

    #[inline]
    pub(crate) fn first(self, cage: Cage) -> Option<Ref> {
        cage.item(self.last()?, NEXT).as_reference()
    }

    #[inline]
    pub(crate) fn push(&mut self, cage: Cage, node: Ref) {
        cage.store_item(node, NEXT, Value::cell(self.first(cage).unwrap_or(node)));
        if let Some(last) = self.last() {
            cage.store_item(last, NEXT, Value::cell(node));
        }
        self.0 = Value::cell(node);
    }

    #[inline]
    pub(crate) fn pop(&mut self, cage: Cage) -> Option<Ref> {
        let (first, last) = (self.first(cage)?, self.last()?);
        cage.store_item(last, NEXT, cage.item(first, NEXT));
        // An old node that is dead must not keep the young ones after it alive.
        cage.set_item(first, NEXT, Value::UNDEFINED);
        if first == last {
            *self = Self::EMPTY;
        }
        Some(first)
    }
}
