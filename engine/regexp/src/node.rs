//! A pattern with its flags applied, and what is known of each part.

use std::ops::Range;

use seawall_layout::regexp::UNBOUNDED;

use crate::guard::Guard;
use crate::set::CharSet;

pub(crate) struct Pattern {
    pub(crate) root: Node,
    /// With the whole match.
    pub(crate) group_count: u32,
    pub(crate) has_backreferences: bool,
    pub(crate) wide: bool,
    pub(crate) unicode: bool,
}

impl Pattern {
    pub(crate) fn max_unit(&self) -> u32 {
        if self.wide { 0xFFFF } else { 0xFF }
    }
}

/// A code unit, or either of two that differ in one bit, as the cases of most letters do.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    /// With the ignored bit clear.
    pub(crate) value: u16,
    pub(crate) ignored_bit: u16,
}

impl Unit {
    pub(crate) fn from_set(set: &CharSet) -> Option<Self> {
        let (low, high) = match *set.ranges() {
            [(low, high)] if high - low <= 1 => (low, high),
            [(low, low_end), (high, high_end)] if low == low_end && high == high_end => (low, high),
            _ => return None,
        };
        let (value, high) = (u16::try_from(low).ok()?, u16::try_from(high).ok()?);
        ((value ^ high).count_ones() <= 1).then_some(Self { value, ignored_bit: value ^ high })
    }

    fn members(self) -> [u32; 2] {
        [self.value.into(), (self.value | self.ignored_bit).into()]
    }

    pub(crate) fn to_set(self) -> CharSet {
        self.members().map(|unit| unit..=unit).into_iter().collect()
    }

    pub(crate) fn guard(self) -> Guard {
        let [low, high] = self.members();
        Guard::unit(low) | Guard::unit(high)
    }
}

/// One character out of a set.
#[derive(Clone)]
pub(crate) struct Characters {
    pub(crate) set: CharSet,
    /// Whether surrogate pairs must be decoded to test it.
    pub(crate) code_points: bool,
}

pub(crate) struct Repeat {
    pub(crate) body: Node,
    pub(crate) min: u32,
    pub(crate) max: u32,
    pub(crate) greedy: bool,
    /// The groups inside the body.
    pub(crate) groups: Range<u32>,
}

pub(crate) enum Kind {
    /// At least one code unit.
    Text(Vec<Unit>),
    Characters(Characters),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Repeat(Box<Repeat>),
    Group(u32, Box<Node>),
    Look {
        body: Box<Node>,
        backward: bool,
        negated: bool,
    },
    Backreference {
        group: u32,
        ignore_case: bool,
    },
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    WordBoundary {
        word: CharSet,
        negated: bool,
    },
}

pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// In code units.
    pub(crate) min_length: u32,
    /// In code units, or [`UNBOUNDED`].
    pub(crate) max_length: u32,
    /// Matching forward, the next code unit passes this unless the node is `transparent`.
    first: Guard,
    /// Whether it can match and leave the next code unit to whatever follows.
    transparent: bool,
}

impl Node {
    pub(crate) fn new(kind: Kind) -> Self {
        let (min_length, max_length) = lengths(&kind);
        let (first, transparent) = first(&kind);
        Self { kind, min_length, max_length, first, transparent }
    }

    pub(crate) fn empty() -> Self {
        Self::new(Kind::Sequence(Vec::new()))
    }

    /// The guard for this node followed by something with the guard `follow`.
    pub(crate) fn guard(&self, follow: Guard) -> Guard {
        if self.transparent { self.first | follow } else { self.first }
    }

    /// Whether no subject of this width can match it.
    pub(crate) fn never_matches(&self) -> bool {
        self.guard(Guard::ALL) == Guard::NONE
    }

    /// The set of a node that matches exactly one character.
    pub(crate) fn as_characters(&self) -> Option<Characters> {
        match &self.kind {
            Kind::Characters(characters) => Some(characters.clone()),
            Kind::Text(units) if units.len() == 1 => {
                Some(Characters { set: units[0].to_set(), code_points: false })
            }
            _ => None,
        }
    }
}

fn lengths(kind: &Kind) -> (u32, u32) {
    match kind {
        Kind::Text(units) => (units.len() as u32, units.len() as u32),
        Kind::Characters(characters) => (1, 1 + u32::from(characters.code_points)),
        Kind::Sequence(items) => items.iter().fold((0, 0), |(min, max), item| {
            (item.min_length.saturating_add(min), item.max_length.saturating_add(max))
        }),
        Kind::Alternatives(items) => items.iter().fold((UNBOUNDED, 0), |(min, max), item| {
            (item.min_length.min(min), item.max_length.max(max))
        }),
        Kind::Repeat(repeat) => (
            repeat.body.min_length.saturating_mul(repeat.min),
            repeat.body.max_length.saturating_mul(repeat.max),
        ),
        Kind::Group(_, body) => (body.min_length, body.max_length),
        Kind::Backreference { .. } => (0, UNBOUNDED),
        Kind::Look { .. }
        | Kind::InputStart
        | Kind::InputEnd
        | Kind::LineStart
        | Kind::LineEnd
        | Kind::WordBoundary { .. } => (0, 0),
    }
}

fn first(kind: &Kind) -> (Guard, bool) {
    match kind {
        Kind::Text(units) => (units[0].guard(), false),
        Kind::Characters(characters) => (Guard::of(&characters.set), false),
        Kind::Sequence(items) => {
            items.iter().rfold((Guard::NONE, true), |(follow, transparent), item| {
                (item.guard(follow), transparent && item.transparent)
            })
        }
        Kind::Alternatives(items) => {
            items.iter().fold((Guard::NONE, false), |(first, transparent), item| {
                (first | item.first, transparent || item.transparent)
            })
        }
        Kind::Repeat(repeat) => (repeat.body.first, repeat.body.transparent || repeat.min == 0),
        Kind::Group(_, body) => (body.first, body.transparent),
        Kind::Look { body, backward: false, negated: false } if !body.transparent => {
            (body.first, false)
        }
        Kind::Backreference { .. } => (Guard::ALL, true),
        Kind::InputEnd => (Guard::END, false),
        Kind::LineEnd => (Guard::END | Guard::of(&CharSet::line_terminators()), false),
        Kind::Look { .. } | Kind::InputStart | Kind::LineStart | Kind::WordBoundary { .. } => {
            (Guard::NONE, true)
        }
    }
}
