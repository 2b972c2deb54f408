//! Binary data: buffers, typed arrays, DataView and Atomics.

mod array_buffer;
mod atomics;
mod construct;
mod data_view;
pub(crate) mod encoding;
mod sort;
mod typed_array;

use seawall_layout::object::TypedElement;
use seawall_vm::buffer::{Span, TypedArray};
use seawall_vm::prelude::*;

pub(crate) use self::typed_array::count_unequal;

macro_rules! groups {
    ($($element:ident),*) => {
        &[
            array_buffer::ARRAY_BUFFER,
            array_buffer::SHARED_ARRAY_BUFFER,
            atomics::ATOMICS,
            atomics::NATIVES,
            data_view::DATA_VIEW,
            typed_array::TYPED_ARRAY,
            construct::class::<{ TypedElement::Uint8 as usize }>()
                .statics(encoding::STATICS)
                .members(encoding::MEMBERS),
            $(construct::class::<{ TypedElement::$element as usize }>(),)*
        ]
    };
}

pub(crate) static GROUPS: &[Group] = groups!(
    Int8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64
);

/// The TypeError that the callee was given a buffer that is detached, or too short for its view.
#[cold]
fn detached(cx: &mut Context, call: Call) -> Thrown {
    let name = seawall_vm::native::qualified_name(cx, call.callee());
    cx.type_error(format_args!("Cannot perform {name} on a detached or out-of-bounds ArrayBuffer"))
}

/// A typed array that was in bounds, and what it covered then.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    pub array: TypedArray,
    pub element: TypedElement,
    pub span: Span,
}

impl Elements {
    #[inline]
    fn of(cx: &mut Context, call: Call, array: TypedArray) -> Completion<Self> {
        let span = array.view().span(cx).ok_or_else(|| detached(cx, call))?;
        Ok(Self { array, element: array.element(cx), span })
    }

    /// <https://tc39.es/ecma262/#sec-validatetypedarray>
    #[inline]
    fn of_value(cx: &mut Context, call: Call, value: Value) -> Completion<Self> {
        let array = require_typed_array(cx, value)?;
        Self::of(cx, call, array)
    }

    #[inline]
    pub fn of_this(cx: &mut Context, call: Call) -> Completion<Self> {
        Self::of_value(cx, call, call.this())
    }

    /// The same array, checked again after script has run.
    #[inline]
    fn again(self, cx: &mut Context, call: Call) -> Completion<Self> {
        Self::of(cx, call, self.array)
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.span.len() >> self.element.size_log2()
    }

    /// Those of the elements from `start` up to `end` that exist.
    #[inline]
    fn between(self, start: u32, end: u32) -> Self {
        let [start, end] =
            [start, end].map(|index| index.min(self.len()) << self.element.size_log2());
        Self { span: self.span.first(end).after(start), ..self }
    }

    #[inline]
    fn load(self, cx: &Context, index: u32) -> u64 {
        self.span.load(cx, self.element, index << self.element.size_log2())
    }

    #[inline]
    fn store(self, cx: &mut Context, index: u32, bits: u64) {
        self.span.store(cx, self.element, index << self.element.size_log2(), bits);
    }
}

#[inline]
fn require_typed_array(cx: &mut Context, value: Value) -> Completion<TypedArray> {
    let array = value.as_object().and_then(|object| TypedArray::of(cx, object));
    array.ok_or_else(|| cx.value_error(value, "is not a typed array"))
}

/// The positions that two arguments name among `length` items, in order.
fn relative_range(cx: &mut Context, call: Call, first: u32, length: u32) -> Completion<(u32, u32)> {
    let start = cx.to_relative_index(call.argument(first), length.into(), 0)?;
    let end = cx.to_relative_index(call.argument(first + 1), length.into(), length.into())?;
    Ok((start as u32, end.max(start) as u32))
}
