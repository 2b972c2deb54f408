//! The fields that nodes load and store, and which of them can overlap.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seawall_bytecode::Text;
use seawall_layout::object::{self, ElementKind};
use seawall_layout::{CellKind, cage, cell, collection, function};

use super::Repr;
use crate::types::KindSet;

/// A class of memory. A store to one class never changes another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// Fixed when its cell is made.
    Constant,
    Shape,
    Overflow,
    Elements,
    ElementKind,
    ArrayLength,
    Item,
    TypedItem,
    /// The entries of Maps and Sets.
    Collection,
    /// The internal slots of iterators, coroutines and promises.
    Internal,
    /// Link slots and protectors, which only the runtime changes.
    Assumption,
    /// The properties and globals whose names have this hash.
    Named(u8),
    /// A property whose key is not known until run time.
    Keyed,
    /// The scope variables whose slots have this hash.
    Scoped(u8),
}

impl Place {
    pub fn named(name: &Text) -> Self {
        Self::Named((FxBuildHasher.hash_one(name) % 80) as u8)
    }

    pub const fn set(self) -> Places {
        Places(match self {
            Self::Constant => 0,
            Self::Shape => 1,
            Self::Overflow => 2,
            Self::Elements => 4,
            Self::ElementKind => 8,
            Self::ArrayLength => 16,
            Self::Item => 32,
            Self::TypedItem => 64,
            Self::Assumption => 128,
            Self::Collection => 256,
            Self::Internal => 512,
            Self::Scoped(hash) => 1 << (16 + hash),
            Self::Named(hash) => 1 << (48 + hash),
            Self::Keyed => u128::MAX << 48,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Places(u128);

impl Places {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);
    /// Wherever a word of a new cell may be written.
    pub const WORDS: Self =
        Self(u128::MAX << 16).with(Place::Item).with(Place::ArrayLength).with(Place::Internal);

    pub const fn with(self, place: Place) -> Self {
        self.union(place.set())
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub offset: u32,
    pub repr: Repr,
    pub place: Place,
    /// What it may hold, or for a store what is stored.
    pub kinds: KindSet,
}

impl Field {
    pub const CELL_KIND: Self = Self::int32(cell::KIND, Place::Constant);
    pub const ELEMENT_KIND: Self = Self::int32(cell::VARIANT, Place::ElementKind);
    pub const KEYS_IN_SLOT_ORDER: Self = Self::int32(object::KEYS_IN_SLOT_ORDER, Place::Constant);
    /// The length of a string or of a `Values` cell.
    pub const LENGTH: Self = Self::int32(cell::LENGTH, Place::Constant);
    pub const SHAPE: Self = Self::reference(object::SHAPE, Place::Shape);
    pub const OVERFLOW: Self = Self::reference(object::OVERFLOW, Place::Overflow);
    pub const ELEMENTS: Self = Self::reference(object::ELEMENTS, Place::Elements);
    pub const ARRAY_LENGTH: Self = Self::int32(object::ARRAY_LENGTH, Place::ArrayLength);
    /// Of a shape. Only the runtime changes it.
    pub const PROTOTYPE: Self = Self::reference(object::SHAPE_PROTOTYPE, Place::Assumption);
    pub const SHAPE_TRAITS: Self = Self::int32(object::SHAPE_TRAITS, Place::Assumption);
    pub const TYPED_BYTES: Self = Self::reference(object::ELEMENTS, Place::Constant);
    pub const TYPED_LENGTH: Self = Self::int32(object::TYPED_LENGTH, Place::Constant);
    pub const TYPED_OFFSET: Self = Self::int32(object::TYPED_BYTE_OFFSET, Place::Constant);
    pub const TYPED_BUFFER: Self = Self::reference(object::TYPED_BUFFER, Place::Constant);
    /// Of a buffer whose length is fixed, while none has been detached.
    pub const BUFFER_BYTES: Self = Self::reference(object::BUFFER_BYTES, Place::Constant);
    pub const BUFFER_MAX_LENGTH: Self =
        Self::value(object::BUFFER_MAX_LENGTH, Place::Constant, KindSet::SCRIPT);
    pub const TEMPLATE: Self = Self::reference(function::CLOSURE_TEMPLATE, Place::Constant);
    pub const CLOSURE_SCOPE: Self = Self::scope(function::CLOSURE_SCOPE);
    pub const SCOPE_PARENT: Self = Self::scope(function::SCOPE_PARENT);
    pub const BOUND_TARGET: Self =
        Self::value(function::BOUND_TARGET, Place::Constant, KindSet::OBJECT);
    pub const BOUND_THIS: Self =
        Self::value(function::BOUND_THIS, Place::Constant, KindSet::SCRIPT);
    pub const BOUND_ARGUMENTS: Self = Self::reference(function::BOUND_ARGUMENTS, Place::Constant);
    pub const COLLECTION_TABLE: Self =
        Self::value(collection::TABLE, Place::Collection, KindSet::CELL.union(KindSet::UNDEFINED));
    pub const TABLE_SIZE: Self = Self::int32(collection::LIVE, Place::Collection);
    pub const TABLE_USED: Self = Self::int32(collection::USED, Place::Collection);
    pub const TABLE_CAPACITY: Self = Self::int32(collection::CAPACITY, Place::Collection);
    /// Loaded from the cell at offset zero.
    pub const PROTECTORS: Self = Self::int32(cage::FALLEN_PROTECTORS, Place::Assumption);

    pub fn is_byte(self) -> bool {
        matches!(self, Self::CELL_KIND | Self::ELEMENT_KIND | Self::KEYS_IN_SLOT_ORDER)
    }

    pub const fn value(offset: u32, place: Place, kinds: KindSet) -> Self {
        Self { offset, repr: Repr::Tagged, place, kinds }
    }

    pub const fn internal(offset: u32, kinds: KindSet) -> Self {
        Self::value(offset, Place::Internal, kinds)
    }

    pub const fn item(index: u32, place: Place, kinds: KindSet) -> Self {
        Self::value(cell::ITEMS.wrapping_add(index.wrapping_mul(8)), place, kinds)
    }

    pub fn closure_prototype() -> Self {
        Self::value(
            function::CLOSURE_PROTOTYPE,
            Place::named(&Text::from("prototype")),
            KindSet::all(),
        )
    }

    pub const fn scope_slot(slot: u32) -> Self {
        Self::value(function::scope_slot(slot), Place::Scoped((slot % 32) as u8), KindSet::all())
    }

    const fn scope(offset: u32) -> Self {
        Self::value(offset, Place::Constant, KindSet::CELL.union(KindSet::UNDEFINED))
    }

    const fn int32(offset: u32, place: Place) -> Self {
        Self { offset, repr: Repr::Int32, place, kinds: KindSet::INT32 }
    }

    pub const fn reference(offset: u32, place: Place) -> Self {
        Self { offset, repr: Repr::Ref, place, kinds: KindSet::REFERENCE }
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Named(_) | Place::Keyed => write!(f, "Property+{}", self.offset),
            Place::Scoped(_) => write!(f, "Variable+{}", self.offset),
            place => write!(f, "{place:?}+{}", self.offset),
        }
    }
}

/// A cell that compiled code makes. Its node's inputs are the items of a `Values` cell, or else an
/// object's shape, its elements and its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Values,
    Object(CellKind, ElementKind),
}

impl Layout {
    /// The inputs of an object that come before its words.
    pub const OBJECT_PREFIX: usize = 2;

    pub fn offset_of_input(self, input: usize) -> u32 {
        match (self, input) {
            (Self::Values, _) => cell::ITEMS + 8 * input as u32,
            (Self::Object(..), 0) => object::SHAPE,
            (Self::Object(..), 1) => object::ELEMENTS,
            (Self::Object(..), _) => object::SLOTS + 8 * (input - Self::OBJECT_PREFIX) as u32,
        }
    }

    pub fn input_at(self, offset: u32, inputs: usize) -> Option<usize> {
        (0..inputs).find(|&input| self.offset_of_input(input) == offset)
    }

    pub fn bytes(self, inputs: usize) -> u32 {
        self.offset_of_input(inputs)
    }

    /// The cell's first four bytes.
    pub fn header(self, inputs: usize) -> u32 {
        match self {
            Self::Values => cell::header(CellKind::Values, 0, 0),
            Self::Object(kind, elements) => {
                cell::header(kind, elements.0, (self.bytes(inputs) / 8) as u8)
            }
        }
    }
}

/// A run of consecutive element kinds, one bit each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ElementKinds(pub u32);

impl ElementKinds {
    pub const DENSE: Self = Self(0b11_1111);
    pub const INT32: Self = Self(0b00_0011);
    pub const DOUBLE: Self = Self(0b00_1100);
    pub const ANY: Self = Self(0b11_0000);
    pub const PACKED: Self = Self(0b01_0101);
    /// The typed arrays of fixed length.
    pub const TYPED: Self = Self(0xFFF << ElementKind::typed(object::TypedElement::Int8).0);

    pub const fn only(kind: ElementKind) -> Self {
        Self(1 << kind.0)
    }

    pub const fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether an object stays in this set however its elements are widened.
    pub const fn is_stable(self) -> bool {
        matches!(self, Self::DENSE | Self::ANY) || self.is_within(Self::TYPED)
    }
}

impl fmt::Debug for ElementKinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DENSE_NAMES: [&str; 6] =
            ["int32", "holey int32", "double", "holey double", "any", "holey any"];
        let name = |kind: u8| match ElementKind(kind).typed_element() {
            Some(element) => format!("{element:?}"),
            None => DENSE_NAMES.get(usize::from(kind)).unwrap_or(&"sparse").to_string(),
        };
        let names: Vec<_> = (0..32).filter(|kind| self.0 >> kind & 1 == 1).map(name).collect();
        f.write_str(&names.join("|"))
    }
}
