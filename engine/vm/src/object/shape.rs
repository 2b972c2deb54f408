//! Shapes: what objects of one kind, prototype and list of named properties have in common.
//!
//! A *shared* shape never changes, and leads to others by [`super::transition`]s. It sees the first
//! `COUNT` entries of its table, so a chain of additions needs only one table.
//!
//! A *unique* shape belongs to one object, and changes with it. Before a change would make a cached
//! fact false, either the object gets a new shape or the key's version moves on: see [`super::watch`].

use seawall_layout::Ref;
use seawall_layout::cell::{self, ITEMS};
use seawall_layout::object::{ElementKind, SHAPE_PROTOTYPE, SLOTS};

use super::field::{Field, Flags};
use super::table::Table;
use crate::handle::define_handle;
use crate::prelude::*;

/// Reference: the shape before this one. In a watched shape, its object.
pub(super) const PARENT: u32 = 8;
/// Reference: the [`Table`], or null while there is no property.
pub(super) const TABLE: u32 = 12;
/// Reference: the weak set of the shapes that follow this one, or null. A prototype's shape is
/// followed by the roots that inherit from it.
pub(super) const TRANSITIONS: u32 = 16;
/// Reference: the list of enumerable keys, or null until it is needed.
pub(super) const ENUMERABLE_KEYS: u32 = 20;
/// Reference: the name or the prototype that led here from the parent, or null.
pub(super) const STEP_KEY: u32 = 24;
/// Reference: the shape with no parent that this one comes from.
pub(super) const ROOT: u32 = 28;
const REFERENCES: u8 = 7;

/// `u32`: how many of the table's entries are this shape's.
pub(super) const COUNT: u32 = 32;
/// `u32`: the first four bytes of a new object. Only the root's size is kept up to date.
const OBJECT_HEADER: u32 = 36;
/// `u16`: the [`Traits`].
const TRAITS: u32 = 40;
/// `u16`: the number of steps from the root.
pub(super) const DEPTH: u32 = 42;
/// `u8`: the words of an object, header included, up to its first free inline slot.
const WORDS_TAKEN: u32 = 44;
/// `u8`, in a root: the most words that any shape that comes from it has taken.
const MOST_WORDS_TAKEN: u32 = 45;
/// `u8`, in a root: the instances left to make before its size is settled.
const SLACK_COUNTDOWN: u32 = 46;
/// `u8`: how many accessors were added on the way here.
pub(super) const ACCESSORS: u32 = 47;
/// `u32`: the offset of the overflow cell's first item that was never used.
const OVERFLOW_TAKEN: u32 = 48;
/// `u32`: the places taken in [`TRANSITIONS`].
pub(super) const TRANSITION_COUNT: u32 = 52;
/// `u32`: the encoded step that led here. In a unique shape, the offset of a free overflow item.
pub(super) const STEP: u32 = 56;
/// `u32`: the hash of that step.
pub(super) const STEP_HASH: u32 = 60;
/// `u64`, in a unique shape: a filter of the keys that a cache relies on being absent.
pub(super) const ABSENCES: u32 = 64;
/// `u64`: the shape's id in profiles, or zero until it is needed.
const FINGERPRINT: u32 = 72;
const BYTES: u32 = 80;

const HEADER_WORDS: u8 = (SLOTS / 8) as u8;
/// The offset of the overflow cell's first item, which holds the identity hash.
pub(super) const IDENTITY_HASH: u32 = ITEMS;

/// A constructor's first instances get this many inline slots, until it is known what they use.
pub(super) const GENEROUS_SLOTS: u8 = 64;
/// How many instances in a row must need no new slot before the size is settled.
const INSTANCES_TO_SETTLE: u8 = 32;
/// After so many of those, only a little slack is kept.
const INSTANCES_TO_TRIM: u8 = 4;
const TRIMMED_SLACK: u8 = 10;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        const NOT_EXTENSIBLE = 1;
        /// The objects have rules of their own for some names.
        const EXOTIC = 1 << 1;
        /// Some property with a string key is enumerable, or once was.
        const HAS_ENUMERABLE = 1 << 2;
        const UNIQUE = 1 << 3;
        /// Changes to the object move versions on.
        const WATCHED = 1 << 4;
        const PROTOTYPE = 1 << 5;
        /// The object holds global variables, and those that change live in boxes.
        const GLOBAL = 1 << 6;
        /// Something holds this unique shape as proof of what it had.
        const CACHED = 1 << 7;
        /// This unique shape's object has moved on to another.
        const RETIRED = 1 << 8;
        const FIXED_PROTOTYPE = 1 << 9;
        /// Some key is a symbol, or once was.
        const HAS_SYMBOLS = 1 << 10;
    }
}

define_handle! {
    /// A hidden class. It never moves.
    Shape, Cell
}

/// The first four bytes of an object of `kind` with `slots` words after its header.
pub(super) fn object_header(kind: CellKind, slots: u8) -> u32 {
    let elements = match kind {
        CellKind::Array => ElementKind::INT32,
        CellKind::MappedArguments | CellKind::StringObject => ElementKind::SPARSE,
        _ if has_exotic_names(kind) => ElementKind::SPARSE,
        _ => ElementKind::HOLEY_ANY,
    };
    cell::header(kind, elements.0, HEADER_WORDS.saturating_add(slots))
}

fn has_exotic_names(kind: CellKind) -> bool {
    matches!(
        kind,
        CellKind::Proxy
            | CellKind::CallableProxy
            | CellKind::ModuleNamespace
            | CellKind::TypedArray
    )
}

impl Shape {
    /// The most slots, internal and inline, that an object can have.
    pub const MAX_SLOTS: u8 = u8::MAX - HEADER_WORDS;

    fn blank(cx: &mut Context) -> Completion<Self> {
        let header = cell::header(CellKind::Shape, REFERENCES, (BYTES / 8) as u8);
        Ok(Self(cx.heap.allocate_fixed(header, BYTES)?))
    }

    /// A shape with no properties that nothing leads to yet.
    pub(super) fn new_root(
        cx: &mut Context,
        kind: CellKind,
        prototype: Option<JsObject>,
        internal_slots: u8,
        inline_slots: u8,
    ) -> Completion<Self> {
        let shape = Self::blank(cx)?;
        let header = object_header(kind, internal_slots.saturating_add(inline_slots));
        shape.set_prototype(cx, prototype);
        cx.heap.store_ref(shape.0, ROOT, shape.0);
        cx.heap.set_u32(shape.0, OBJECT_HEADER, header);
        cx.heap.set_u8(shape.0, WORDS_TAKEN, HEADER_WORDS + internal_slots);
        cx.heap.set_u8(shape.0, MOST_WORDS_TAKEN, HEADER_WORDS + internal_slots);
        cx.heap.set_u32(shape.0, OVERFLOW_TAKEN, IDENTITY_HASH + 8);
        if has_exotic_names(kind) {
            shape.add_traits(cx, Traits::EXOTIC);
        }
        Ok(shape)
    }

    /// A new shape with the same properties and the same table, which nothing leads to or from.
    pub(super) fn duplicate(self, cx: &mut Context) -> Completion<Self> {
        let copy = Self::blank(cx)?;
        for field in [SHAPE_PROTOTYPE, TABLE, ROOT] {
            cx.heap.store_ref(copy.0, field, cx.heap.reference(self.0, field));
        }
        for field in [COUNT, OBJECT_HEADER, TRAITS, WORDS_TAKEN, OVERFLOW_TAKEN] {
            cx.heap.set_u32(copy.0, field, cx.heap.u32(self.0, field));
        }
        cx.heap.set_u8(copy.0, SLACK_COUNTDOWN, 0);
        Ok(copy)
    }

    #[inline(always)]
    pub fn prototype(self, cx: &Context) -> Option<JsObject> {
        let cell = cx.heap.reference(self.0, SHAPE_PROTOTYPE);
        (!cell.is_null()).then_some(JsObject::from_cell(cell))
    }

    pub(super) fn set_prototype(self, cx: &mut Context, prototype: Option<JsObject>) {
        cx.heap.store_ref(self.0, SHAPE_PROTOTYPE, prototype.map_or(Ref::NULL, JsObject::cell));
    }

    #[inline(always)]
    pub(super) fn object_header(self, cx: &Context) -> u32 {
        cx.heap.u32(self.0, OBJECT_HEADER)
    }

    /// The kind of the objects that have this shape.
    #[inline]
    pub fn kind(self, cx: &Context) -> CellKind {
        CellKind::from_byte(cx.heap.u8(self.0, OBJECT_HEADER + cell::KIND))
    }

    fn object_words(self, cx: &Context) -> u8 {
        cx.heap.u8(self.0, OBJECT_HEADER + cell::WORDS)
    }

    pub(super) fn set_object_words(self, cx: &mut Context, words: u8) {
        cx.heap.set_u8(self.0, OBJECT_HEADER + cell::WORDS, words);
    }

    /// The internal and inline slots of a new object.
    pub fn slot_count(self, cx: &Context) -> u8 {
        self.object_words(cx) - HEADER_WORDS
    }

    #[inline(always)]
    pub(crate) fn traits(self, cx: &Context) -> Traits {
        Traits::from_bits_retain(cx.heap.u16(self.0, TRAITS))
    }

    #[inline(always)]
    pub(crate) fn is(self, cx: &Context, any_of: Traits) -> bool {
        self.traits(cx).intersects(any_of)
    }

    #[inline]
    pub(super) fn set_traits(self, cx: &mut Context, traits: Traits) {
        cx.heap.set_u16(self.0, TRAITS, traits.bits());
    }

    #[inline]
    pub(super) fn add_traits(self, cx: &mut Context, traits: Traits) {
        self.set_traits(cx, self.traits(cx) | traits);
    }

    /// Whether it will always stand for the same properties, whichever object has it.
    #[inline]
    pub fn is_shared(self, cx: &Context) -> bool {
        !self.is(cx, Traits::UNIQUE)
    }

    /// The object of a watched shape.
    pub(crate) fn owner(self, cx: &Context) -> JsObject {
        JsObject::from_cell(cx.heap.reference(self.0, PARENT))
    }

    /// The shape that a shared one follows, unless it is a root.
    pub(crate) fn parent(self, cx: &Context) -> Option<Self> {
        let cell = cx.heap.reference(self.0, PARENT);
        (self.is_shared(cx) && !cell.is_null()).then_some(Self(cell))
    }

    pub(crate) fn fingerprint(self, cx: &Context) -> u64 {
        cx.heap.u64(self.0, FINGERPRINT)
    }

    pub(crate) fn set_fingerprint(self, cx: &mut Context, fingerprint: u64) {
        cx.heap.set_u64(self.0, FINGERPRINT, fingerprint);
    }

    #[inline(always)]
    pub(super) fn table(self, cx: &Context) -> Table {
        Table(cx.heap.reference(self.0, TABLE))
    }

    pub(super) fn set_table(self, cx: &mut Context, table: Table) {
        cx.heap.store_ref(self.0, TABLE, table.0);
        cx.heap.set_u32(self.0, COUNT, table.used(cx));
    }

    /// The number of entries. A unique shape's may have been removed.
    #[inline(always)]
    pub(crate) fn count(self, cx: &Context) -> u32 {
        cx.heap.count(self.0, COUNT)
    }

    /// The property of a key that is no index.
    #[inline(always)]
    pub(crate) fn find(self, cx: &Context, key: PropertyKey) -> Option<Field> {
        let table = self.table(cx);
        let entry = table.find(cx, key.raw(), self.count(cx))?;
        Some(Field::decode(entry, table.data(cx, entry)))
    }

    #[inline]
    pub(crate) fn entry(self, cx: &Context, entry: u32) -> Option<(PropertyKey, Field)> {
        let table = self.table(cx);
        let key = PropertyKey::from_raw(table.key(cx, entry)?);
        Some((key, Field::decode(entry, table.data(cx, entry))))
    }

    /// The named properties, oldest first.
    #[inline]
    pub(crate) fn fields(self, cx: &Context) -> impl Iterator<Item = (PropertyKey, Field)> {
        (0..self.count(cx)).filter_map(move |entry| self.entry(cx, entry))
    }

    /// The property that was added last, in a shared shape that has one.
    #[inline]
    pub(crate) fn last_field(self, cx: &Context) -> Field {
        let entry = self.count(cx) - 1;
        Field::decode(entry, self.table(cx).data(cx, entry))
    }

    /// Gives the shape a table of its own.
    pub(super) fn unshare_table(self, cx: &mut Context, room: u32) -> Completion<()> {
        let table = self.table(cx).copy(cx, self.count(cx), room)?;
        self.set_table(cx, table);
        Ok(())
    }

    /// Changes an entry of a table that no other shape uses.
    pub(super) fn update(self, cx: &mut Context, field: Field) {
        self.table(cx).set_data(cx, field.entry, field.encode());
    }

    /// Makes sure that the next entry can be appended.
    pub(super) fn reserve_entry(self, cx: &mut Context) -> Completion<()> {
        let (table, count) = (self.table(cx), self.count(cx));
        if table.0.is_null() || table.used(cx) != count {
            self.unshare_table(cx, count + 1)?;
        } else if table.is_full(cx) {
            let table = table.rebuilt(cx)?;
            self.set_table(cx, table);
        }
        Ok(())
    }

    /// Appends an entry that was reserved.
    pub(super) fn append(self, cx: &mut Context, key: PropertyKey, field: Field) {
        self.table(cx).push(cx, key.raw(), field.encode());
        cx.heap.set_u32(self.0, COUNT, self.count(cx) + 1);
        self.note_listing(cx, key, field.flags);
    }

    /// Records that `key` was added, or that its attributes changed.
    pub(super) fn note_listing(self, cx: &mut Context, key: PropertyKey, flags: Flags) {
        cx.heap.store_ref(self.0, ENUMERABLE_KEYS, Ref::NULL);
        if key.is_symbol() {
            self.add_traits(cx, Traits::HAS_SYMBOLS);
        } else if flags.contains(Flags::ENUMERABLE) {
            self.add_traits(cx, Traits::HAS_ENUMERABLE);
        }
    }

    /// Takes the next free place for a value, for the next entry.
    pub(super) fn take_slot(self, cx: &mut Context, flags: Flags) -> Field {
        let entry = self.count(cx);
        if flags.contains(Flags::VIRTUAL) {
            return Field { entry, offset: 0, flags };
        }
        let root = Self(cx.heap.reference(self.0, ROOT));
        let taken = cx.heap.u8(self.0, WORDS_TAKEN);
        if taken < root.object_words(cx) {
            cx.heap.set_u8(self.0, WORDS_TAKEN, taken + 1);
            root.note_words_taken(cx, taken + 1);
            return Field { entry, offset: u32::from(taken) * 8, flags };
        }
        let offset = cx.heap.u32(self.0, OVERFLOW_TAKEN);
        cx.heap.set_u32(self.0, OVERFLOW_TAKEN, offset + 8);
        Field { entry, offset, flags: flags | Flags::OVERFLOW }
    }

    fn note_words_taken(self, cx: &mut Context, words: u8) {
        if words > cx.heap.u8(self.0, MOST_WORDS_TAKEN) {
            cx.heap.set_u8(self.0, MOST_WORDS_TAKEN, words);
            if !self.is_settled(cx) {
                self.track_slack(cx);
            }
        }
    }

    /// Lets this root shrink to what its instances turn out to use.
    pub(super) fn track_slack(self, cx: &mut Context) {
        cx.heap.set_u8(self.0, SLACK_COUNTDOWN, INSTANCES_TO_SETTLE);
    }

    #[inline(always)]
    pub(crate) fn is_settled(self, cx: &Context) -> bool {
        cx.heap.u8(self.0, SLACK_COUNTDOWN) == 0
    }

    /// Counts an instance of a root that is not settled.
    #[cold]
    pub(crate) fn count_instance(self, cx: &mut Context) {
        let left = cx.heap.u8(self.0, SLACK_COUNTDOWN) - 1;
        cx.heap.set_u8(self.0, SLACK_COUNTDOWN, left);
        if left == 0 {
            self.trim(cx, 0);
        } else if left == INSTANCES_TO_SETTLE - INSTANCES_TO_TRIM && self.slots_taken(cx) > 0 {
            self.trim(cx, TRIMMED_SLACK);
        }
    }

    /// The most slots that a shape that comes from this root uses.
    pub(crate) fn slots_taken(self, cx: &Context) -> u8 {
        cx.heap.u8(self.0, MOST_WORDS_TAKEN) - HEADER_WORDS
    }

    /// Fixes the size of a root's instances at what they use so far, and `slack` more.
    pub(crate) fn settle(self, cx: &mut Context, slack: u8) {
        if !self.is_settled(cx) {
            cx.heap.set_u8(self.0, SLACK_COUNTDOWN, 0);
            self.trim(cx, slack);
        }
    }

    /// Objects that exist keep their size, so every shape still fits every object that has it.
    fn trim(self, cx: &mut Context, slack: u8) {
        let words = cx.heap.u8(self.0, MOST_WORDS_TAKEN).saturating_add(slack);
        self.set_object_words(cx, words.min(self.object_words(cx)));
    }
}
