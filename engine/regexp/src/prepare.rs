//! Rewrites a pattern into text that oxc parses rightly, in one pass with no recursion.
//!
//! oxc takes UTF-8 and has no depth limit. It also counts `(?i:…)` as a capturing group, compares
//! group names without decoding them, misreads `[\cA]` and `\400`, and refuses huge counts. So names
//! are resolved here, and those escapes and lone surrogates are given a plain spelling.

use std::collections::HashMap;
use std::fmt::Write;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use crate::{Flags, GroupName, MAX_DEPTH, MAX_GROUPS, MAX_PATTERN_LENGTH, PatternError};

/// Room for every code unit of the longest pattern to become an escape.
const MAX_TEXT_BYTES: usize = 8 * MAX_PATTERN_LENGTH;

pub(crate) struct Prepared {
    pub(crate) text: String,
    /// The deepest nesting of groups and classes.
    pub(crate) depth: usize,
    pub(crate) names: Vec<GroupName>,
}

type Step<T = ()> = Result<T, PatternError>;

fn syntax<T>(message: &str) -> Step<T> {
    Err(PatternError::Syntax(message.to_owned()))
}

pub(crate) fn prepare(pattern: &[u16], flags: Flags) -> Step<Prepared> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Err(PatternError::TooLarge);
    }
    let first = Scanner::new(pattern, flags, None).scan()?;
    // What `\1` and `\k` mean depends on groups that may come after them.
    let scanner = match first.has_references {
        true => Scanner::new(pattern, flags, Some(&first.groups)).scan()?,
        false => first,
    };
    Ok(Prepared { text: scanner.text, depth: scanner.depth, names: scanner.groups.names })
}

#[derive(Default)]
struct Groups {
    count: u32,
    names: Vec<GroupName>,
    name_indices: HashMap<String, usize>,
}

/// A group that is not yet closed, or the whole pattern.
struct Open {
    /// The number of capturing groups that start before its contents.
    groups_before: u32,
    /// The number of capturing groups that start before its current alternative.
    groups_before_alternative: u32,
}

struct Scanner<'a> {
    rest: &'a [u16],
    flags: Flags,
    /// All of the pattern's groups, on the second pass.
    known: Option<&'a Groups>,
    groups: Groups,
    open: Vec<Open>,
    class_depth: usize,
    depth: usize,
    has_references: bool,
    text: String,
}

impl<'a> Scanner<'a> {
    fn new(pattern: &'a [u16], flags: Flags, known: Option<&'a Groups>) -> Self {
        Self {
            rest: pattern,
            flags,
            known,
            groups: Groups::default(),
            open: vec![Open { groups_before: 0, groups_before_alternative: 0 }],
            class_depth: 0,
            depth: 0,
            has_references: false,
            text: String::with_capacity(pattern.len()),
        }
    }

    fn scan(mut self) -> Step<Self> {
        while let Some(character) = self.next(self.flags.is_unicode()) {
            let in_class = self.class_depth > 0;
            match char::from_u32(character) {
                Some('\\') => self.escape()?,
                Some('(') if !in_class => self.open_group()?,
                Some('{') if !in_class => self.brace(),
                Some(plain) => self.plain(plain)?,
                None => self.push_escaped(character),
            }
            self.depth = self.depth.max(self.open.len() - 1 + self.class_depth);
            if self.depth > MAX_DEPTH {
                return Err(PatternError::TooDeep);
            }
            if self.text.len() > MAX_TEXT_BYTES {
                return Err(PatternError::TooLarge);
            }
        }
        match (self.class_depth, self.open.len()) {
            (0, 1) => Ok(self),
            (0, _) => syntax("Unterminated group"),
            _ => syntax("Unterminated character class"),
        }
    }

    fn next(&mut self, join_pairs: bool) -> Option<u32> {
        let &unit = self.rest.first()?;
        let pair = char::decode_utf16(self.rest.iter().copied()).next()?.ok();
        let (character, length) = match pair {
            Some(character) if join_pairs => (character.into(), character.len_utf16()),
            _ => (unit.into(), 1),
        };
        self.rest = &self.rest[length..];
        Some(character)
    }

    fn peek(&self) -> Option<char> {
        char::from_u32((*self.rest.first()?).into())
    }

    fn looking_at(&self, text: &str) -> bool {
        self.rest.iter().copied().take(text.len()).eq(text.bytes().map(u16::from))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.looking_at(text);
        if found {
            self.rest = &self.rest[text.len()..];
        }
        found
    }

    /// Reads at least one digit and at most `most`. A value too large for `u32` saturates.
    fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let mut value: Option<u32> = None;
        for _ in 0..most {
            let Some(digit) = self.peek().and_then(|next| next.to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0).saturating_mul(radix).saturating_add(digit));
            self.rest = &self.rest[1..];
        }
        value
    }

    /// Runs `read`, and goes back to where it started if that finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        let found = read(self);
        if found.is_none() {
            self.rest = start;
        }
        found
    }

    fn push(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.text.write_fmt(text);
    }

    fn push_escaped(&mut self, character: u32) {
        if self.flags.is_unicode() {
            self.push(format_args!("\\u{{{character:x}}}"));
        } else {
            self.push(format_args!("\\u{character:04x}"));
        }
    }

    fn plain(&mut self, character: char) -> Step {
        let in_class = self.class_depth > 0;
        match character {
            '[' if !in_class || self.flags.contains(Flags::UNICODE_SETS) => self.class_depth += 1,
            ']' if in_class => self.class_depth -= 1,
            ')' if !in_class && self.open.len() == 1 => return syntax("Unmatched ')'"),
            ')' if !in_class => drop(self.open.pop()),
            '|' if !in_class => {
                if let Some(open) = self.open.last_mut() {
                    open.groups_before_alternative = self.groups.count;
                }
            }
            _ => {}
        }
        self.text.push(character);
        Ok(())
    }

    fn brace(&mut self) {
        let counts = self.attempt(|scanner| {
            let min = scanner.number(10, usize::MAX)?;
            let max = if scanner.eat(",") { scanner.number(10, usize::MAX) } else { Some(min) };
            scanner.eat("}").then_some((min, max))
        });
        match counts {
            Some((min, Some(max))) => self.push(format_args!("{{{min},{max}}}")),
            Some((min, None)) => self.push(format_args!("{{{min},}}")),
            None if self.flags.is_unicode() => self.text.push('{'),
            None => self.text.push_str("\\{"),
        }
    }

    fn open_group(&mut self) -> Step {
        let is_named = !self.looking_at("?<=") && !self.looking_at("?<!") && self.eat("?<");
        if is_named || !self.looking_at("?") {
            self.groups.count += 1;
            if self.groups.count > MAX_GROUPS {
                return syntax("Too many captures");
            }
        }
        if is_named {
            let name = self.group_name()?;
            self.declare(name)?;
            // Without its name, `(?<a>?:)` would read as another kind of group.
            if self.looking_at("?") {
                return syntax("Nothing to repeat");
            }
        }
        let count = self.groups.count;
        self.open.push(Open { groups_before: count, groups_before_alternative: count });
        self.text.push('(');
        Ok(())
    }

    /// Names the newest group.
    fn declare(&mut self, name: String) -> Step {
        let Groups { count, names, name_indices } = &mut self.groups;
        let index = *name_indices.entry(name).or_insert_with_key(|name| {
            names.push(GroupName { name: name.clone(), groups: Vec::new() });
            names.len() - 1
        });
        // Its namesakes exclude one another, so it is enough to be apart from the last.
        if let Some(&earlier) = names[index].groups.last() {
            let shared = self.open.iter().rfind(|open| open.groups_before < earlier);
            if shared.is_none_or(|open| open.groups_before_alternative < earlier) {
                return syntax("Duplicate capture group name");
            }
        }
        names[index].groups.push(*count);
        Ok(())
    }

    /// Reads a name and the `>` after it.
    fn group_name(&mut self) -> Step<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let code = if self.eat("\\u") { self.unicode_escape() } else { self.next(true) };
            let is_allowed = |&character: &char| match character {
                '$' | '_' => true,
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

    /// Reads what follows `\u`, by the rules of the `u` flag.
    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let code = self.number(16, usize::MAX)?;
            return (self.eat("}") && code <= char::MAX.into()).then_some(code);
        }
        let first = self.four_hex_digits()?;
        let pair = self.attempt(|scanner| {
            let second = scanner.eat("\\u").then(|| scanner.four_hex_digits())??;
            char::decode_utf16([first, second]).next()?.ok().filter(|pair| pair.len_utf16() == 2)
        });
        Some(pair.map_or(first.into(), u32::from))
    }

    fn four_hex_digits(&mut self) -> Option<u16> {
        let before = self.rest.len();
        let value = self.number(16, 4)?;
        (before - self.rest.len() == 4).then_some(value as u16)
    }

    fn escape(&mut self) -> Step {
        let unicode = self.flags.is_unicode();
        if self.peek().is_some_and(|next| next.is_ascii_digit()) {
            return self.decimal_escape();
        }
        let Some(code) = self.next(unicode) else { return syntax("\\ at end of pattern") };
        match char::from_u32(code) {
            Some('c') => return self.control_escape(),
            Some('k') => return self.named_reference(),
            Some('u') if unicode => match self.unicode_escape() {
                Some(code) => self.push_escaped(code),
                None => return syntax("Invalid Unicode escape"),
            },
            Some('u') => {
                let code = self.attempt(Self::four_hex_digits).unwrap_or(b'u'.into());
                self.push_escaped(code.into());
            }
            Some(character) => self.text.extend(['\\', character]),
            None if unicode => return syntax("Invalid escape"),
            None => self.push_escaped(code),
        }
        Ok(())
    }

    fn control_escape(&mut self) -> Step {
        let is_legacy_class = self.class_depth > 0 && !self.flags.is_unicode();
        let letter = self.peek().filter(|&next| {
            next.is_ascii_alphabetic() || is_legacy_class && (next.is_ascii_digit() || next == '_')
        });
        match letter {
            Some(letter) => {
                self.rest = &self.rest[1..];
                self.push_escaped(u32::from(letter) % 32);
            }
            None if self.flags.is_unicode() => return syntax("Invalid Unicode escape"),
            None => self.text.push_str("\\\\c"),
        }
        Ok(())
    }

    fn decimal_escape(&mut self) -> Step {
        let is_zero = self.looking_at("0");
        if self.class_depth == 0 && !is_zero {
            self.has_references = true;
            let count = self.known.map_or(u32::MAX, |known| known.count);
            let group =
                self.attempt(|scanner| scanner.number(10, usize::MAX).filter(|&n| n <= count));
            if let Some(group) = group {
                self.push(format_args!("\\{group}"));
                return Ok(());
            }
        }
        if self.flags.is_unicode() {
            if !self.eat("0") || self.peek().is_some_and(|next| next.is_ascii_digit()) {
                return syntax(if is_zero { "Invalid decimal escape" } else { "Invalid escape" });
            }
            self.push_escaped(0);
            return Ok(());
        }
        let digits = if self.peek() < Some('4') { 3 } else { 2 };
        if let Some(code) = self.number(8, digits).or_else(|| self.next(false)) {
            self.push_escaped(code);
        }
        Ok(())
    }

    fn named_reference(&mut self) -> Step {
        self.has_references = true;
        let is_reference = |known: &&Groups| self.flags.is_unicode() || !known.names.is_empty();
        let Some(known) = self.known.filter(is_reference) else {
            self.text.push('k');
            return Ok(());
        };
        if self.class_depth > 0 {
            return syntax("Invalid escape");
        }
        if !self.eat("<") {
            return syntax("Invalid named reference");
        }
        let Some(&index) = known.name_indices.get(&self.group_name()?) else {
            return syntax("Invalid named capture referenced");
        };
        // A reference to a group that took no part matches nothing, so only the live one counts.
        self.text.push_str("(?:");
        for group in &known.names[index].groups {
            self.push(format_args!("\\{group}"));
        }
        self.text.push(')');
        Ok(())
    }
}
