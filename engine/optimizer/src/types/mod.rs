//! What is known of a node's value: how it may be encoded, and which numbers it may be.

mod numbers;
mod rule;
#[cfg(test)]
mod tests;

use std::fmt;

use seawall_layout::{Kinds, Tag, Value};

pub(crate) use numbers::{Numbers, Relation};
pub(crate) use rule::{result_type, type_of};

bitflags::bitflags! {
    /// A set of encodings. An unboxed node has the one that boxing would give it.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(crate) struct KindSet: u16 {
        const DOUBLE = 1;
        const INT32 = 1 << 1;
        const BOOLEAN = 1 << 2;
        const UNDEFINED = 1 << 3;
        const NULL = 1 << 4;
        const HOLE = 1 << 5;
        const STRING = 1 << 6;
        const SYMBOL = 1 << 7;
        const BIGINT = 1 << 8;
        const CELL = 1 << 9;
        const OBJECT = 1 << 10;
    }
}

impl KindSet {
    pub const NUMBER: Self = Self::DOUBLE.union(Self::INT32);
    pub const NULLISH: Self = Self::UNDEFINED.union(Self::NULL);
    pub const NUMBER_OR_ODDBALL: Self = Self::NUMBER.union(Self::BOOLEAN).union(Self::NULLISH);
    pub const REFERENCE: Self =
        Self::STRING.union(Self::SYMBOL).union(Self::BIGINT).union(Self::CELL).union(Self::OBJECT);
    /// What a script can hold.
    pub const SCRIPT: Self = Self::all().difference(Self::HOLE.union(Self::CELL));
    /// What is strictly equal to nothing but its own bits.
    pub const IDENTITY: Self =
        Self::all().difference(Self::NUMBER.union(Self::STRING).union(Self::BIGINT));

    pub const TAGS: [Tag; 9] = [
        Tag::Int32,
        Tag::Boolean,
        Tag::Nullish,
        Tag::Marker,
        Tag::String,
        Tag::Symbol,
        Tag::BigInt,
        Tag::Cell,
        Tag::Object,
    ];

    pub const fn of_tag(tag: Tag) -> Self {
        match tag {
            Tag::Int32 => Self::INT32,
            Tag::Boolean => Self::BOOLEAN,
            Tag::Nullish => Self::NULLISH,
            Tag::Marker => Self::HOLE,
            Tag::String => Self::STRING,
            Tag::Symbol => Self::SYMBOL,
            Tag::BigInt => Self::BIGINT,
            Tag::Cell => Self::CELL,
            Tag::Object => Self::OBJECT,
        }
    }

    pub fn of_value(value: Value) -> Self {
        match Self::TAGS.into_iter().find(|&tag| value.has_tag(tag)) {
            None => Self::DOUBLE,
            Some(Tag::Nullish) if value.is_null() => Self::NULL,
            Some(Tag::Nullish) => Self::UNDEFINED,
            Some(tag) => Self::of_tag(tag),
        }
    }

    /// The tag that all of these have, if their payload can be held unboxed.
    pub fn unboxed_tag(self) -> Option<Tag> {
        let tag = Self::TAGS.into_iter().find(|&tag| Self::of_tag(tag) == self)?;
        (!matches!(tag, Tag::Nullish | Tag::Marker)).then_some(tag)
    }

    pub fn is_within(self, allowed: Self) -> bool {
        allowed.contains(self)
    }
}

impl From<Kinds> for KindSet {
    fn from(kinds: Kinds) -> Self {
        [
            (Kinds::INT32, Self::INT32),
            (Kinds::DOUBLE, Self::DOUBLE),
            (Kinds::BOOLEAN, Self::BOOLEAN),
            (Kinds::NULLISH, Self::NULLISH),
            (Kinds::STRING, Self::STRING),
            (Kinds::SYMBOL, Self::SYMBOL),
            (Kinds::BIGINT, Self::BIGINT),
            (Kinds::OBJECT, Self::OBJECT),
        ]
        .into_iter()
        .filter_map(|(kind, set)| kinds.intersects(kind).then_some(set))
        .collect()
    }
}

impl fmt::Debug for KindSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.contains(Self::SCRIPT) {
            return f.write_str("any");
        }
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(if names.is_empty() { "none" } else { "" })?;
        f.write_str(&names.join("|"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub kinds: KindSet,
    pub numbers: Numbers,
}

impl Type {
    pub const NONE: Self = Self { kinds: KindSet::empty(), numbers: Numbers::NONE };
    pub const BOOLEAN: Self = Self::of(KindSet::BOOLEAN);
    pub const INT32: Self = Self::of(KindSet::INT32);

    pub const fn of(kinds: KindSet) -> Self {
        let numbers = if kinds.contains(KindSet::DOUBLE) {
            Numbers::ALL
        } else if kinds.contains(KindSet::INT32) {
            Numbers::INT32
        } else {
            Numbers::NONE
        };
        Self { kinds, numbers }
    }

    pub fn of_value(value: Value) -> Self {
        let numbers = value.as_number().map_or(Numbers::NONE, Numbers::only);
        Self { kinds: KindSet::of_value(value), numbers }
    }

    /// The int32s among `numbers`.
    pub fn int32(numbers: Numbers) -> Self {
        Self { kinds: KindSet::INT32, numbers: numbers.intersection(Numbers::INT32) }
    }

    pub fn float(numbers: Numbers) -> Self {
        Self { kinds: KindSet::DOUBLE, numbers }
    }

    pub fn union(self, other: Self) -> Self {
        Self { kinds: self.kinds | other.kinds, numbers: self.numbers.union(other.numbers) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { kinds: self.kinds & other.kinds, numbers: self.numbers.intersection(other.numbers) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.kinds)?;
        if self.numbers != Self::of(self.kinds).numbers {
            write!(f, "{}", self.numbers)?;
        }
        Ok(())
    }
}
