//! Finds a cycle in a walk down through objects, in a time that does not grow with the depth.

use rustc_hash::FxHashSet;
use seawall_vm::prelude::*;

/// So many are quicker to search than to hash.
const SEARCHED: usize = 16;

/// The objects that a recursion is inside. It knows them by their offsets, which hold still because
/// each is a local of the call that has entered it and is yet to leave it.
#[derive(Default)]
pub(crate) struct Ancestors {
    depth: usize,
    outermost: [u32; SEARCHED],
    others: FxHashSet<u32>,
}

impl Ancestors {
    /// Goes into an object, unless it is inside that one already.
    #[inline]
    pub fn enter(&mut self, object: JsObject) -> bool {
        let offset = object.cell().offset();
        if self.outermost[..self.depth.min(SEARCHED)].contains(&offset) {
            return false;
        }
        match self.outermost.get_mut(self.depth) {
            Some(place) => *place = offset,
            None if self.others.insert(offset) => {}
            None => return false,
        }
        self.depth += 1;
        true
    }

    /// Leaves the object that was entered last.
    #[inline]
    pub fn leave(&mut self, object: JsObject) {
        self.depth -= 1;
        // Using it here, at any depth, is what has kept it on the native stack.
        let offset = std::hint::black_box(object).cell().offset();
        if self.depth >= SEARCHED {
            self.others.remove(&offset);
        }
    }

    pub fn contains(&self, object: JsObject) -> bool {
        let offset = object.cell().offset();
        self.outermost[..self.depth.min(SEARCHED)].contains(&offset)
            || self.others.contains(&offset)
    }
}
