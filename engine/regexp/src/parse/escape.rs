//! What follows a backslash.

use std::rc::Rc;

use super::{Parsed, Parser, syntax};
use crate::tree::{Escape, EscapeKind, Member, Property, Term};
use crate::{Flags, property};

/// No property's name and value are longer.
const MAX_PROPERTY_LENGTH: usize = 100;

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Parsed<Term> {
        if let Some(escape) = self.class_escape() {
            return Ok(Term::Escape(escape));
        } else if let Some(property) = self.property()? {
            return Ok(Term::Property(property));
        } else if self.has_named_references() && self.eat("k") {
            return self.named_reference();
        }
        let is_group = |parser: &mut Self| {
            parser.number(10, usize::MAX).filter(|&group| group <= parser.outline.group_count)
        };
        match if self.looking_at("0") { None } else { self.attempt(is_group) } {
            Some(group) => Ok(Term::Reference(group)),
            None => self.character_escape().map(Term::Character),
        }
    }

    pub(super) fn member_escape(&mut self) -> Parsed<Member> {
        if let Some(escape) = self.class_escape() {
            return Ok(Member::Escape(escape));
        }
        match self.property()? {
            Some(property) => Ok(Member::Property(property)),
            None => self.character_escape_in_class().map(Member::Character),
        }
    }

    fn has_named_references(&self) -> bool {
        self.flags.is_unicode() || self.outline.has_names
    }

    fn named_reference(&mut self) -> Parsed<Term> {
        if !self.eat("<") {
            return syntax("Invalid named reference");
        }
        let name = self.group_name()?;
        if !self.names.indices.contains_key(&name) && self.wanted_names.insert(name.clone()) {
            self.meter.take(3 * size_of::<String>())?;
        }
        Ok(Term::NamedReference(name))
    }

    fn class_escape(&mut self) -> Option<Escape> {
        let letter = self.peek()?;
        let kind = match letter.to_ascii_lowercase() {
            'd' => EscapeKind::Digit,
            's' => EscapeKind::Space,
            'w' => EscapeKind::Word,
            _ => return None,
        };
        self.skip();
        Some(Escape { kind, negated: letter.is_ascii_uppercase() })
    }

    fn property(&mut self) -> Parsed<Option<Rc<Property>>> {
        if !self.flags.is_unicode() || !matches!(self.peek(), Some('p' | 'P')) {
            return Ok(None);
        }
        let mut units = self.rest.iter().take(MAX_PROPERTY_LENGTH);
        let Some(end) = units.position(|&unit| unit == b'}'.into()) else {
            return syntax("Invalid property name");
        };
        let text;
        (text, self.rest) = self.rest.split_at(end + 1);
        if let Some(known) = self.properties.get(text) {
            return Ok(Some(Rc::clone(known)));
        }
        let allows_strings = self.flags.contains(Flags::UNICODE_SETS);
        let Some(property) = property::parse(&String::from_utf16_lossy(text), allows_strings)
        else {
            return syntax("Invalid property name");
        };
        self.meter.take(4 * size_of::<Property>())?;
        Ok(Some(Rc::clone(self.properties.entry(text).or_insert(Rc::new(property)))))
    }

    pub(super) fn character_escape_in_class(&mut self) -> Parsed<u32> {
        let is_itself = |next: char| {
            next == '-'
                || self.flags.contains(Flags::UNICODE_SETS) && "&!#%,:;<=>@`~".contains(next)
        };
        if let Some(next) = self.peek().filter(|&next| is_itself(next)) {
            self.skip();
            return Ok(next.into());
        } else if self.eat("b") {
            return Ok(8);
        }
        let legacy_control = |parser: &mut Self| {
            let is_allowed = |next: &char| next.is_ascii_digit() || *next == '_';
            (!parser.flags.is_unicode()
                && parser.eat("c")
                && parser.peek().filter(is_allowed).is_some())
            .then(|| parser.next())?
        };
        self.attempt(legacy_control).map_or_else(|| self.character_escape(), |code| Ok(code % 32))
    }

    fn character_escape(&mut self) -> Parsed<u32> {
        let unicode = self.flags.is_unicode();
        match self.peek() {
            None => return syntax("\\ at end of pattern"),
            Some('0'..='9') => return self.numeric_escape(),
            Some('c') => return self.control_escape(),
            Some(_) => {}
        }
        let code = self.next().unwrap_or_default();
        Ok(match char::from_u32(code).unwrap_or_default() {
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            'x' if unicode => {
                return self.hex_digits(2).map_or_else(|| syntax("Invalid escape"), Ok);
            }
            'x' => self.hex_digits(2).unwrap_or(code),
            'u' if unicode => {
                return self.unicode_escape().map_or_else(|| syntax("Invalid Unicode escape"), Ok);
            }
            'u' => self.hex_digits(4).unwrap_or(code),
            'k' if self.has_named_references() => return syntax("Invalid escape"),
            other if unicode && !"^$\\.*+?()[]{}|/".contains(other) => {
                return syntax("Invalid escape");
            }
            _ => code,
        })
    }

    fn control_escape(&mut self) -> Parsed<u32> {
        let letter = |parser: &mut Self| {
            parser.skip();
            parser.peek().filter(char::is_ascii_alphabetic).and_then(|_| parser.next())
        };
        match self.attempt(letter) {
            Some(letter) => Ok(letter % 32),
            None if self.flags.is_unicode() => syntax("Invalid Unicode escape"),
            // The `c` is then a character of its own.
            None => Ok('\\'.into()),
        }
    }

    /// Digits that name no group.
    fn numeric_escape(&mut self) -> Parsed<u32> {
        if !self.flags.is_unicode() {
            let digits = if self.peek() < Some('4') { 3 } else { 2 };
            return Ok(self.number(8, digits).or_else(|| self.next()).unwrap_or_default());
        } else if !self.eat("0") {
            return syntax("Invalid escape");
        }
        match self.peek() {
            Some('0'..='9') => syntax("Invalid decimal escape"),
            _ => Ok(0),
        }
    }
}
