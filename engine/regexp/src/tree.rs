//! A pattern as it is written, with its escapes decoded.

use std::collections::HashMap;
use std::rc::Rc;

use crate::{Flags, GroupName};

pub(crate) struct Tree {
    pub(crate) body: Alternatives,
    pub(crate) names: Names,
}

#[derive(Default)]
pub(crate) struct Names {
    /// In order of first appearance.
    pub(crate) all: Vec<GroupName>,
    pub(crate) indices: HashMap<String, usize>,
}

pub(crate) type Alternatives = Vec<Vec<Term>>;

pub(crate) enum Term {
    Character(u32),
    Dot,
    Escape(Escape),
    Property(Rc<Property>),
    Class(Box<Class>),
    Start,
    End,
    WordBoundary { negated: bool },
    Capture(Alternatives),
    Group { body: Alternatives, added: Flags, removed: Flags },
    Look { body: Alternatives, backward: bool, negated: bool },
    Repeat { body: Box<Term>, min: u32, max: u32, greedy: bool },
    Reference(u32),
    NamedReference(String),
}

/// `\d`, `\s` or `\w`, or the capital of one.
#[derive(Clone, Copy)]
pub(crate) struct Escape {
    pub(crate) kind: EscapeKind,
    pub(crate) negated: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum EscapeKind {
    Digit,
    Space,
    Word,
}

pub(crate) struct Property {
    pub(crate) name: String,
    pub(crate) value: Option<String>,
    pub(crate) negated: bool,
    pub(crate) has_strings: bool,
}

pub(crate) struct Class {
    pub(crate) negated: bool,
    pub(crate) operator: Operator,
    pub(crate) members: Vec<Member>,
    /// <https://tc39.es/ecma262/#sec-static-semantics-maycontainstrings>
    pub(crate) may_have_strings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Union,
    Intersection,
    Subtraction,
}

pub(crate) enum Member {
    Character(u32),
    Range(u32, u32),
    Escape(Escape),
    Property(Rc<Property>),
    Class(Box<Class>),
    /// `\q{…}`
    Strings(Vec<Vec<u32>>),
}

impl Member {
    pub(crate) fn may_have_strings(&self) -> bool {
        match self {
            Self::Character(_) | Self::Range(..) | Self::Escape(_) => false,
            Self::Property(property) => property.has_strings,
            Self::Class(class) => class.may_have_strings,
            Self::Strings(strings) => strings.iter().any(|text| text.len() != 1),
        }
    }
}
