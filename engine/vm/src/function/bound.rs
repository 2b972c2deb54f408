//! What `Function.prototype.bind` makes.

use seawall_layout::function::{BOUND_ARGUMENTS, BOUND_TARGET, BOUND_THIS};
use seawall_layout::object::SLOTS;
use seawall_layout::{Ref, cage};

use crate::prelude::*;

const TARGET: u32 = (BOUND_TARGET - SLOTS) / 8;
const THIS: u32 = (BOUND_THIS - SLOTS) / 8;
const ARGUMENTS: u32 = (BOUND_ARGUMENTS - SLOTS) / 8;
const IS_CONSTRUCTOR: u32 = 3;

#[derive(Clone, Copy)]
pub struct BoundFunction(JsObject);

impl BoundFunction {
    /// <https://tc39.es/ecma262/#sec-boundfunctioncreate>
    pub fn create(
        cx: &mut Context,
        target: JsObject,
        this: Value,
        arguments: impl ExactSizeIterator<Item = Value>,
    ) -> Completion<JsObject> {
        let prototype = target.get_prototype_of(cx)?;
        let list = match arguments.len() as u32 {
            0 => cage::EMPTY_VALUES,
            count => cx.heap.new_values(count, Value::UNDEFINED)?,
        };
        (0..).zip(arguments).for_each(|(index, value)| cx.heap.set_item(list, index, value));
        let slots = [target.into(), this, Value::cell(list), cx.is_constructor(target).into()];
        JsObject::with_slots(cx, CellKind::BoundFunction, prototype, &slots)
    }

    /// `object` is of the kind `BoundFunction`.
    #[inline]
    pub fn from_object(object: JsObject) -> Self {
        Self(object)
    }

    #[inline]
    pub fn target(self, cx: &Context) -> JsObject {
        JsObject::from_cell(Ref::new(self.0.slot(cx, TARGET).payload()))
    }

    #[inline]
    pub fn this(self, cx: &Context) -> Value {
        self.0.slot(cx, THIS)
    }

    /// A `Values` cell.
    #[inline]
    pub fn arguments(self, cx: &Context) -> Ref {
        Ref::new(self.0.slot(cx, ARGUMENTS).payload())
    }

    pub(super) fn is_constructor(self, cx: &Context) -> bool {
        self.0.slot(cx, IS_CONSTRUCTOR) == Value::TRUE
    }
}
