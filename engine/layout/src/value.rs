//! The 64-bit encoding of a JavaScript value.
//!
//! A value whose high half is below [`Tag::Int32`] is a double, bit for bit. Otherwise the high
//! half is a [`Tag`] and the low half its payload. So any word with a small high half is a harmless
//! double to the collector, and cells keep raw integers in such words.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign};

use crate::{Ref, number};

/// The high half of a value that is no double. Tags from `String` up hold a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
#[repr(u32)]
pub enum Tag {
    Int32 = 0xFFFF_FFF7,
    Boolean = 0xFFFF_FFF8,
    /// `undefined` or `null`.
    Nullish = 0xFFFF_FFF9,
    /// A signal within the engine, which scripts never see.
    Marker = 0xFFFF_FFFA,
    String = 0xFFFF_FFFB,
    Symbol = 0xFFFF_FFFC,
    BigInt = 0xFFFF_FFFD,
    /// A cell that is no JavaScript value, such as a scope or a shape.
    Cell = 0xFFFF_FFFE,
    Object = 0xFFFF_FFFF,
}

/// A JavaScript value. `==` compares bits: a Number such as 1 may be an int32 or a double.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const UNDEFINED: Self = Self::tagged(Tag::Nullish, 0);
    pub const NULL: Self = Self::tagged(Tag::Nullish, 1);
    pub const FALSE: Self = Self::boolean(false);
    pub const TRUE: Self = Self::boolean(true);
    pub const NAN: Self = Self(0x7FF8_0000_0000_0000);
    /// A missing element, an uninitialized binding, or the end of an iteration.
    pub const HOLE: Self = Self::tagged(Tag::Marker, 0);
    /// What compiled code and runtime calls return when they throw or are terminated.
    pub const THROWN: Self = Self::tagged(Tag::Marker, 1);

    #[inline]
    pub const fn tagged(tag: Tag, payload: u32) -> Self {
        Self((tag as u64) << 32 | payload as u64)
    }

    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub const fn int32(value: i32) -> Self {
        Self::tagged(Tag::Int32, value as u32)
    }

    #[inline]
    pub const fn uint32(value: u32) -> Self {
        if value <= i32::MAX as u32 {
            Self::int32(value as i32)
        } else {
            Self::double(value as f64)
        }
    }

    /// A double from arithmetic on values, which cannot make a NaN that looks like a tag.
    #[inline]
    pub const fn double(value: f64) -> Self {
        Self(value.to_bits())
    }

    /// Any double: an int32 where that is exact, and with its NaN made canonical.
    #[inline]
    pub const fn number(value: f64) -> Self {
        match number::exact_int32(value) {
            Some(int) => Self::int32(int),
            None => Self::foreign_double(value),
        }
    }

    /// A double whose bits a script or the host chose.
    #[inline]
    pub const fn foreign_double(value: f64) -> Self {
        if value.is_nan() { Self::NAN } else { Self::double(value) }
    }

    #[inline]
    pub const fn boolean(value: bool) -> Self {
        Self::tagged(Tag::Boolean, value as u32)
    }

    #[inline]
    pub const fn reference(tag: Tag, cell: Ref) -> Self {
        Self::tagged(tag, cell.offset())
    }

    #[inline]
    pub const fn cell(cell: Ref) -> Self {
        Self::reference(Tag::Cell, cell)
    }

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub const fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub const fn payload(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub const fn has_tag(self, tag: Tag) -> bool {
        self.high() == tag as u32
    }

    #[inline]
    pub const fn is_double(self) -> bool {
        self.high() < Tag::Int32 as u32
    }

    #[inline]
    pub const fn is_int32(self) -> bool {
        self.has_tag(Tag::Int32)
    }

    #[inline]
    pub const fn is_number(self) -> bool {
        self.high() <= Tag::Int32 as u32
    }

    #[inline]
    pub const fn is_undefined(self) -> bool {
        self.0 == Self::UNDEFINED.0
    }

    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == Self::NULL.0
    }

    #[inline]
    pub const fn is_nullish(self) -> bool {
        self.has_tag(Tag::Nullish)
    }

    #[inline]
    pub const fn is_hole(self) -> bool {
        self.0 == Self::HOLE.0
    }

    #[inline]
    pub const fn is_string(self) -> bool {
        self.has_tag(Tag::String)
    }

    #[inline]
    pub const fn is_symbol(self) -> bool {
        self.has_tag(Tag::Symbol)
    }

    #[inline]
    pub const fn is_bigint(self) -> bool {
        self.has_tag(Tag::BigInt)
    }

    #[inline]
    pub const fn is_object(self) -> bool {
        self.has_tag(Tag::Object)
    }

    #[inline]
    pub const fn as_int32(self) -> Option<i32> {
        if self.is_int32() { Some(self.payload() as i32) } else { None }
    }

    #[inline]
    pub const fn as_double(self) -> Option<f64> {
        if self.is_double() { Some(f64::from_bits(self.0)) } else { None }
    }

    #[inline]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int32() { Some(self.payload() as i32 as f64) } else { self.as_double() }
    }

    #[inline]
    pub const fn as_boolean(self) -> Option<bool> {
        if self.has_tag(Tag::Boolean) { Some(self.payload() != 0) } else { None }
    }

    /// The cell that this value refers to, whatever its tag.
    #[inline]
    pub const fn as_reference(self) -> Option<Ref> {
        if self.high() >= Tag::String as u32 { Some(Ref::new(self.payload())) } else { None }
    }

    /// This value's one kind. Markers and internal cells have none.
    #[inline]
    pub const fn kind(self) -> Kinds {
        const BY_TAG: [Kinds; 9] = [
            Kinds::INT32,
            Kinds::BOOLEAN,
            Kinds::NULLISH,
            Kinds::NONE,
            Kinds::STRING,
            Kinds::SYMBOL,
            Kinds::BIGINT,
            Kinds::NONE,
            Kinds::OBJECT,
        ];
        if self.is_double() {
            Kinds::DOUBLE
        } else {
            BY_TAG[(self.high() - Tag::Int32 as u32) as usize]
        }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(value: bool) -> Self {
        Self::boolean(value)
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(value: i32) -> Self {
        Self::int32(value)
    }
}

impl From<u32> for Value {
    #[inline]
    fn from(value: u32) -> Self {
        Self::uint32(value)
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(value: f64) -> Self {
        Self::number(value)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UNDEFINED => f.write_str("undefined"),
            Self::NULL => f.write_str("null"),
            Self::TRUE => f.write_str("true"),
            Self::FALSE => f.write_str("false"),
            Self::HOLE => f.write_str("hole"),
            Self::THROWN => f.write_str("thrown"),
            _ if self.is_int32() => write!(f, "{}", self.payload() as i32),
            _ if self.is_double() => write!(f, "{:?}", f64::from_bits(self.0)),
            _ if self.kind().is_empty() => write!(f, "internal@{:#x}", self.payload()),
            _ => write!(f, "{:?}@{:#x}", self.kind(), self.payload()),
        }
    }
}

/// A set of kinds of value, as a feedback site records them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
pub struct Kinds(pub u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const INT32: Self = Self(1);
    pub const DOUBLE: Self = Self(2);
    pub const BOOLEAN: Self = Self(4);
    pub const NULLISH: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const SYMBOL: Self = Self(32);
    pub const BIGINT: Self = Self(64);
    pub const OBJECT: Self = Self(128);
    pub const NUMBER: Self = Self(Self::INT32.0 | Self::DOUBLE.0);
    pub const NUMBER_OR_ODDBALL: Self = Self(Self::NUMBER.0 | Self::BOOLEAN.0 | Self::NULLISH.0);
    pub const ANY: Self = Self(u8::MAX);

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether something was seen, and nothing outside `allowed`.
    #[inline]
    pub const fn is_only(self, allowed: Self) -> bool {
        self.0 != 0 && self.0 & !allowed.0 == 0
    }

    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Kinds {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 8] =
            ["int32", "double", "boolean", "nullish", "string", "symbol", "bigint", "object"];
        let mut present = (0..8).filter(|bit| self.0 >> bit & 1 == 1).map(|bit| NAMES[bit]);
        f.write_str(present.next().unwrap_or("none"))?;
        present.try_for_each(|name| write!(f, "|{name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn no_foreign_double_looks_like_a_tag(low: u32, high in 0xFFF0_0000..=u32::MAX) {
            let double = f64::from_bits(u64::from(high) << 32 | u64::from(low));
            proptest::prop_assert!(Value::number(double).is_double());
        }
    }

    #[test]
    fn minus_zero_stays_a_double() {
        assert_eq!(Value::number(0.0), Value::int32(0));
        assert_eq!(Value::number(-0.0).kind(), Kinds::DOUBLE);
    }
}
