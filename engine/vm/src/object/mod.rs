//! Objects: their shapes, their properties and the operations on them.
//!
//! Named properties are described by a [`Shape`], and their values are in the object or its
//! overflow cell. Indexed properties are its elements.

mod arguments;
mod array;
mod create;
mod dense;
mod descriptor;
mod elements;
mod exotic;
mod field;
mod for_in;
mod global;
mod keys;
mod methods;
mod named;
mod operations;
mod private;
pub mod proxy;
mod refusal;
mod shape;
mod table;
mod transition;
mod watch;

pub use dense::DenseArray;
pub use descriptor::{Attributes, Property, PropertyDescriptor};
pub(crate) use exotic::{character, export_place, numeric_name};
pub(crate) use field::{AccessorPair, Field, Flags};
pub use for_in::next_key_by_shape;
pub use global::Globals;
pub use keys::KeyList;
pub use operations::IntegrityLevel;
use seawall_layout::Ref;
use seawall_layout::object::{SHAPE, SLOTS};
pub use shape::Shape;
pub(crate) use shape::Traits;
pub(crate) use table::{name_hash, spread};
pub(crate) use transition::Step;
pub(crate) use watch::Bucket;

use crate::handle::define_handle;
use crate::prelude::*;

define_handle! {
    /// Any object, functions and proxies included.
    JsObject, Object
}

impl JsObject {
    #[inline(always)]
    pub fn kind(self, cx: &Context) -> CellKind {
        cx.heap.kind(self.0)
    }

    #[inline(always)]
    pub fn shape(self, cx: &Context) -> Shape {
        Shape::from_cell(cx.heap.reference(self.0, SHAPE))
    }

    #[inline(always)]
    pub fn is_callable(self, cx: &Context) -> bool {
        self.kind(cx).is_callable()
    }

    #[inline(always)]
    pub fn is_proxy(self, cx: &Context) -> bool {
        matches!(self.kind(cx), CellKind::Proxy | CellKind::CallableProxy)
    }

    /// The prototype, without asking a proxy, which has none of its own.
    #[inline(always)]
    pub fn prototype(self, cx: &Context) -> Option<Self> {
        self.shape(cx).prototype(cx)
    }

    /// An internal slot, or after those an inline property.
    #[inline(always)]
    pub fn slot(self, cx: &Context, index: u32) -> Value {
        cx.heap.value(self.0, SLOTS + index * 8)
    }

    #[inline(always)]
    pub fn set_slot(self, cx: &mut Context, index: u32, value: Value) {
        cx.heap.store_value(self.0, SLOTS + index * 8, value);
    }

    /// The cell in a slot that is known to hold one.
    #[inline(always)]
    pub fn slot_cell(self, cx: &Context, index: u32) -> Ref {
        cx.heap.reference(self.0, SLOTS + index * 8)
    }
}
