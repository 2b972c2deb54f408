//! Reads characters, numbers and names from a pattern.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Parsed, Parser, syntax};

impl Parser<'_> {
    pub(super) fn next(&mut self) -> Option<u32> {
        self.next_joining(self.flags.is_unicode())
    }

    fn next_joining(&mut self, joins_pairs: bool) -> Option<u32> {
        let (character, length) = match *self.rest {
            [high @ 0xD800..0xDC00, low @ 0xDC00..0xE000, ..] if joins_pairs => {
                (0x1_0000 + (u32::from(high - 0xD800) << 10) + u32::from(low - 0xDC00), 2)
            }
            [unit, ..] => (unit.into(), 1),
            [] => return None,
        };
        self.rest = &self.rest[length..];
        Some(character)
    }

    /// Half of a surrogate pair is seen as U+FFFD.
    pub(super) fn peek(&self) -> Option<char> {
        let &unit = self.rest.first()?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub(super) fn skip(&mut self) {
        self.rest = &self.rest[1..];
    }

    #[inline]
    pub(super) fn looking_at(&self, text: &str) -> bool {
        self.rest.iter().copied().take(text.len()).eq(text.bytes().map(u16::from))
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.looking_at(text);
        if found {
            self.rest = &self.rest[text.len()..];
        }
        found
    }

    /// Reads at least one digit and at most `most`. A value too large for `u32` saturates.
    pub(super) fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let mut value: Option<u32> = None;
        for _ in 0..most {
            let Some(digit) = self.peek().and_then(|next| next.to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0).saturating_mul(radix).saturating_add(digit));
            self.skip();
        }
        value
    }

    /// Runs `read`, and goes back to where it started if that finds nothing.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        let found = read(self);
        if found.is_none() {
            self.rest = start;
        }
        found
    }

    pub(super) fn hex_digits(&mut self, count: usize) -> Option<u32> {
        self.attempt(|parser| {
            let before = parser.rest.len();
            parser.number(16, count).filter(|_| before - parser.rest.len() == count)
        })
    }

    /// Reads what follows `\u`, by the rules of the `u` flag.
    pub(super) fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let code = self.number(16, usize::MAX)?;
            return (self.eat("}") && code <= char::MAX.into()).then_some(code);
        }
        let first = self.hex_digits(4)?;
        let pair = self.attempt(|parser| {
            let second = parser.eat("\\u").then(|| parser.hex_digits(4))??;
            let decoded = char::decode_utf16([first as u16, second as u16]).next()?;
            decoded.ok().filter(|pair| pair.len_utf16() == 2)
        });
        Some(pair.map_or(first, u32::from))
    }

    /// Reads a name and the `>` after it.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            self.meter.take(NAME_BYTES_PER_CHARACTER)?;
            let code =
                if self.eat("\\u") { self.unicode_escape() } else { self.next_joining(true) };
            let is_allowed = |&character: &char| match character {
                '$' | '_' | 'a'..='z' | 'A'..='Z' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(character),
                '\u{200c}' | '\u{200d}' => true,
                _ => CodePointSetData::new::<IdContinue>().contains(character),
            };
            match code.and_then(char::from_u32).filter(is_allowed) {
                Some(character) => name.push(character),
                None => return syntax("Invalid capture group name"),
            }
        }
        Ok(name)
    }
}

/// A name is kept in a list and in a table.
const NAME_BYTES_PER_CHARACTER: usize = 8;
