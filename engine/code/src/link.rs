//! The slots that code needs filled from a live heap, and what it claims of them.
//!
//! An empty slot is all zero bits and matches nothing. Code tests a *guarded* link (`Assumptions`,
//! `Shape`, `Callee` or `Key`) before it relies on that link or on any that is resolved through it,
//! and again after anything that can run script. So the linker may refill slots in place at those
//! times. Invalidation is only the emptying of a guarded slot, which may happen in any runtime call.

use bincode::{Decode, Encode};
use seawall_bytecode::profile::{Access, Callee, ShapeId};
use seawall_bytecode::{ConstantId, FunctionId, SiteId};
use seawall_layout::CellKind;

/// An index into [`crate::Code::links`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct LinkId(pub u32);

impl LinkId {
    pub const ASSUMPTIONS: Self = Self(0);
}

impl std::fmt::Debug for LinkId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "link{}", self.0)
    }
}

/// Every slot holds a value; what is no JavaScript value is tagged as an internal cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Link {
    /// `true` while every claim holds that is resolved on a primitive or on the globals.
    Assumptions,
    /// A shape of objects of this kind, for which every claim resolved through this link holds,
    /// transitively. `id` is a hint; candidates are in the caches of those claims' sites.
    Shape {
        id: ShapeId,
        kind: CellKind,
    },
    /// A claim: on this receiver, the instruction at `site` does `access` (whatever shape id an
    /// `Add` names). A keyed instruction's key is the one in the link `key`.
    ///
    /// The slot gets what the access needs: the holder, the box, the constant, the accessor function,
    /// or the shape after an `Add`. If the claim fails, the guarded link that it leads back to is
    /// emptied.
    Resolved {
        receiver: LinkReceiver,
        site: SiteId,
        key: Option<LinkId>,
        access: Access,
    },
    /// The function that the site has called, or forwarded to, if it is as described. For a closure
    /// that is not unique, the code tests `Template` instead.
    Callee {
        site: SiteId,
        callee: Callee,
        is_forwarded: bool,
    },
    /// The one name or symbol that a keyed site has seen.
    Key(SiteId),

    // The rest are always filled, and never change.
    /// A string or a BigInt.
    Constant(FunctionId, ConstantId),
    Template(FunctionId),
    /// The feedback vector. A site's word 0 is this cell's first item.
    Feedback(FunctionId),
    /// The shape that a closure of this function starts with.
    ClosureShape(FunctionId),
    /// The shape that an array starts with.
    ArrayShape,
    /// The shape that `bind` gives, for a target that inherits from `Function.prototype`.
    BoundShape,
    /// The first shapes of a RegExp, a promise and an iterator result.
    RegExpShape,
    PromiseShape,
    IteratorResultShape,
    GlobalThis,
    Realm,
}

impl Link {
    /// Whether it is always filled, and never changes.
    pub fn is_fixed(self) -> bool {
        use Link::*;
        !matches!(self, Assumptions | Shape { .. } | Resolved { .. } | Callee { .. } | Key(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum LinkReceiver {
    /// An object with the shape in this link: a `Shape`, or a `Resolved` whose access is an `Add`, a
    /// `Literal` or an `Instance`.
    Shape(LinkId),
    /// For an `Instance`: the function in this `Callee` link, as `new.target`.
    Constructor(LinkId),
    String,
    Number,
    /// Also the receiver of a `Literal`, and of an `Instance` that starts as its site's first one did.
    Global,
}
