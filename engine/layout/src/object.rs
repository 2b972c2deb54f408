//! Objects, their shapes and their elements.
//!
//! After the 16 bytes described here, every word of an object is a value: first its kind's internal
//! slots, then its inline properties.

/// Reference: the shape, which fixes the object's kind, prototype and named properties.
pub const SHAPE: u32 = 4;
/// Reference: a `Values` cell of the properties that are not inline; shared and empty at first.
pub const OVERFLOW: u32 = 8;
/// Reference: the indexed properties, as the [`ElementKind`] in `VARIANT` describes them.
pub const ELEMENTS: u32 = 12;
/// Where the internal slots start.
pub const SLOTS: u32 = 16;

/// Reference, in a shape: the prototype, or null.
pub const SHAPE_PROTOTYPE: u32 = 4;
/// `u16`, in a shape: flags.
pub const SHAPE_TRAITS: u32 = 40;
/// The flag of a shape that has, among its prototypes, one with indexed properties or with rules for them.
pub const INHERITS_INDICES: u16 = 1 << 11;

/// `u8`, in a shape's list of enumerable keys: how many of the first are for plain values in its first inline slots.
pub const KEYS_IN_SLOT_ORDER: u32 = crate::cell::VARIANT;

/// `u32`, an array's only internal slot: its length. Arrays have no inline properties.
pub const ARRAY_LENGTH: u32 = SLOTS;
/// The size of an array.
pub const ARRAY_BYTES: u32 = SLOTS + 8;
/// No object has more dense elements.
pub const MAX_DENSE_LENGTH: u32 = 1 << 27;

/// Value: the `length` property of an `Arguments` object, which has no internal slots.
pub const ARGUMENTS_LENGTH: u32 = SLOTS;

/// `u32`: a typed array's length when it was made. Its `ELEMENTS` is its buffer's `Bytes` cell.
pub const TYPED_LENGTH: u32 = SLOTS;
/// `u32`: a typed array's offset in its buffer, below 2³¹.
pub const TYPED_BYTE_OFFSET: u32 = SLOTS + 4;
/// Value: a typed array's buffer. Detaching changes only the buffer, whose first internal slot is
/// its `Bytes` cell until then.
pub const TYPED_BUFFER: u32 = SLOTS + 8;

/// Value: a buffer's `Bytes` cell, until it is detached.
pub const BUFFER_BYTES: u32 = SLOTS;
/// Value: how long a buffer may become, or `undefined` if its length is fixed.
pub const BUFFER_MAX_LENGTH: u32 = SLOTS + 16;

/// Value, in an overflow cell that has any item: the object's identity hash, once it has been asked for one.
pub const IDENTITY_HASH: u32 = crate::cell::ITEMS;

/// The capacity that elements grow to when they must hold `length`.
#[inline]
pub const fn roomy(length: u32) -> u32 {
    let roomy = length + if length < 1024 { length } else { length / 2 } + 3;
    if roomy < MAX_DENSE_LENGTH { roomy } else { MAX_DENSE_LENGTH }
}

/// The length that an overflow cell grows to from `length`, when it must have an item at `index`.
#[inline]
pub fn roomy_overflow(length: u32, index: u32) -> u32 {
    (2 * length).max(index + 1).max(5)
}

/// Where a named property's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
pub enum Slot {
    /// At this byte offset in the object.
    Inline(u32),
    /// At this index in the object's `OVERFLOW` cell.
    Overflow(u32),
}

/// How an object stores its indexed properties.
///
/// A dense object is extensible and is no prototype. Its elements are plain writable data in a
/// `Values` cell, whose unused items are holes. A dense array's length is writable and within that
/// cell; other dense objects are always [`Self::HOLEY_ANY`]. Dense kinds only ever widen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
pub struct ElementKind(pub u8);

impl ElementKind {
    /// The bit of a dense kind that allows holes below the length.
    pub const HOLEY_BIT: u8 = 1;

    pub const INT32: Self = Self(0);
    pub const HOLEY_INT32: Self = Self(1);
    /// Every element is a double, whole numbers too.
    pub const DOUBLE: Self = Self(2);
    pub const HOLEY_DOUBLE: Self = Self(3);
    pub const ANY: Self = Self(4);
    pub const HOLEY_ANY: Self = Self(5);
    /// A table from index to property, or an exotic object's own rules. Compiled code never looks.
    pub const SPARSE: Self = Self(6);

    const FIRST_TYPED: u8 = 8;
    /// The bit of a typed array whose buffer can be resized, so that its stored length is not final.
    pub const RESIZABLE_BIT: u8 = 32;

    #[inline]
    pub const fn typed(element: TypedElement) -> Self {
        Self(Self::FIRST_TYPED + element as u8)
    }

    /// The element type of a typed array, resizable or not.
    #[inline]
    pub const fn typed_element(self) -> Option<TypedElement> {
        let index = (self.0 & !Self::RESIZABLE_BIT).wrapping_sub(Self::FIRST_TYPED) as usize;
        if index < TypedElement::ALL.len() { Some(TypedElement::ALL[index]) } else { None }
    }

    #[inline]
    pub const fn is_dense(self) -> bool {
        self.0 <= Self::HOLEY_ANY.0
    }

    #[inline]
    pub const fn is_holey(self) -> bool {
        self.0 & Self::HOLEY_BIT != 0
    }

    #[inline]
    pub const fn holey(self) -> Self {
        Self(self.0 | Self::HOLEY_BIT)
    }

    #[inline]
    pub const fn packed(self) -> Self {
        Self(self.0 & !Self::HOLEY_BIT)
    }

    /// The narrowest dense kind that holds what either does.
    #[inline]
    pub const fn join(self, other: Self) -> Self {
        let wider = if self.0 > other.0 { self } else { other };
        Self(wider.0 | (self.0 | other.0) & Self::HOLEY_BIT)
    }

    /// The narrowest dense kind that holds `value`.
    #[inline]
    pub const fn of(value: crate::Value) -> Self {
        if value.is_int32() {
            Self::INT32
        } else if value.is_double() {
            Self::DOUBLE
        } else if value.is_hole() {
            Self::HOLEY_INT32
        } else {
            Self::ANY
        }
    }
}

/// The element type of a typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
#[repr(u8)]
pub enum TypedElement {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

impl TypedElement {
    pub const ALL: [Self; 12] = [
        Self::Int8,
        Self::Uint8,
        Self::Uint8Clamped,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Float16,
        Self::Float32,
        Self::Float64,
        Self::BigInt64,
        Self::BigUint64,
    ];

    /// The base-2 logarithm of an element's size in bytes.
    #[inline]
    pub const fn size_log2(self) -> u32 {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 0,
            Self::Int16 | Self::Uint16 | Self::Float16 => 1,
            Self::Int32 | Self::Uint32 | Self::Float32 => 2,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 3,
        }
    }
}
