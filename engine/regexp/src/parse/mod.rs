//! Parses a pattern, in time that is linear in its length.
//!
//! <https://tc39.es/ecma262/#sec-patterns>, and without `u` or `v`,
//! <https://tc39.es/ecma262/#sec-regular-expressions-patterns>.

mod class;
mod escape;
mod outline;
mod reader;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use seawall_layout::regexp::UNBOUNDED;

pub(crate) use self::outline::Outline;
use crate::meter::Meter;
use crate::tree::{Alternatives, Names, Property, Term, Tree};
use crate::{Flags, GroupName, MAX_GROUPS, PatternError};

type Parsed<T> = Result<T, PatternError>;

fn syntax<T>(message: &str) -> Parsed<T> {
    Err(PatternError::Syntax(message.to_owned()))
}

/// A group that is not yet closed, or the whole pattern.
struct Open {
    /// The number of capturing groups that start before its contents.
    groups_before: u32,
    /// The number of capturing groups that start before its current alternative.
    groups_before_alternative: u32,
}

struct Parser<'a> {
    rest: &'a [u16],
    flags: Flags,
    outline: Outline,
    meter: &'a Meter<'a>,
    /// Without it, only errors are looked for, and the tree's lists stay empty.
    keeps_tree: bool,
    depth: usize,
    open: Vec<Open>,
    group_count: u32,
    names: Names,
    /// The names that were referred to before any group had them.
    wanted_names: HashSet<String>,
    /// By their text.
    properties: HashMap<&'a [u16], Rc<Property>>,
}

/// It recurses as deeply as `outline` says.
pub(crate) fn parse(
    pattern: &[u16],
    flags: Flags,
    outline: Outline,
    meter: &Meter<'_>,
    keeps_tree: bool,
) -> Parsed<Tree> {
    let mut parser = Parser {
        rest: pattern,
        flags,
        outline,
        meter,
        keeps_tree,
        depth: 0,
        open: Vec::new(),
        group_count: 0,
        names: Names::default(),
        wanted_names: HashSet::new(),
        properties: HashMap::new(),
    };
    let body = parser.alternatives()?;
    if !parser.rest.is_empty() {
        return syntax("Unmatched ')'");
    } else if !parser.wanted_names.iter().all(|name| parser.names.indices.contains_key(name)) {
        return syntax("Invalid named capture referenced");
    }
    Ok(Tree { body, names: parser.names })
}

impl Parser<'_> {
    fn keep<T>(&self, list: &mut Vec<T>, item: T) -> Parsed<()> {
        /// What the allocator adds to a list, or an item holds in a box.
        const OVERHEAD_BYTES: usize = 16;
        if !self.keeps_tree {
            return self.meter.check(0);
        }
        // Most lists have one item.
        let more = if list.len() == list.capacity() { list.len().max(1) } else { 0 };
        self.meter.take(more * size_of::<T>() + OVERHEAD_BYTES)?;
        list.reserve_exact(more);
        list.push(item);
        Ok(())
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > self.outline.depth { Err(PatternError::TooDeep) } else { Ok(()) }
    }

    /// Reads up to a `)` or the pattern's end.
    fn alternatives(&mut self) -> Parsed<Alternatives> {
        let (mut alternatives, groups_before) = (Vec::new(), self.group_count);
        loop {
            self.open.push(Open { groups_before, groups_before_alternative: self.group_count });
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                let term = self.term()?;
                self.keep(&mut terms, term)?;
            }
            self.keep(&mut alternatives, terms)?;
            self.open.pop();
            if !self.eat("|") {
                return Ok(alternatives);
            }
        }
    }

    fn term(&mut self) -> Parsed<Term> {
        let atom = self.atom()?;
        let may_repeat = match atom {
            Term::Start | Term::End | Term::WordBoundary { .. } => false,
            Term::Look { backward, .. } => !backward && !self.flags.is_unicode(),
            _ => true,
        };
        let Some((min, max)) = may_repeat.then(|| self.counts()).flatten() else { return Ok(atom) };
        if min > max {
            return syntax("numbers out of order in {} quantifier");
        }
        self.meter.take(usize::from(self.keeps_tree) * size_of::<Term>())?;
        Ok(Term::Repeat { body: Box::new(atom), min, max, greedy: !self.eat("?") })
    }

    /// Reads a quantifier, but for its `?`.
    fn counts(&mut self) -> Option<(u32, u32)> {
        self.attempt(|parser| match char::from_u32(parser.next()?)? {
            '*' => Some((0, UNBOUNDED)),
            '+' => Some((1, UNBOUNDED)),
            '?' => Some((0, 1)),
            '{' => {
                let min = parser.number(10, usize::MAX)?;
                let max = if parser.eat(",") { parser.number(10, usize::MAX) } else { Some(min) };
                parser.eat("}").then_some((min, max.unwrap_or(UNBOUNDED)))
            }
            _ => None,
        })
    }

    fn atom(&mut self) -> Parsed<Term> {
        if self.counts().is_some() {
            return syntax("Nothing to repeat");
        }
        let code = self.next().unwrap_or_default();
        Ok(match char::from_u32(code).unwrap_or_default() {
            '^' => Term::Start,
            '$' => Term::End,
            '.' => Term::Dot,
            '(' => self.group()?,
            '[' => Term::Class(self.class()?),
            '\\' if self.eat("b") => Term::WordBoundary { negated: false },
            '\\' if self.eat("B") => Term::WordBoundary { negated: true },
            '\\' => self.atom_escape()?,
            '{' if self.flags.is_unicode() => return syntax("Incomplete quantifier"),
            '}' | ']' if self.flags.is_unicode() => return syntax("Lone quantifier brackets"),
            _ => Term::Character(code),
        })
    }

    /// Reads what follows `(`.
    fn group(&mut self) -> Parsed<Term> {
        let looks =
            [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        if let Some((_, backward, negated)) = looks.into_iter().find(|look| self.eat(look.0)) {
            return Ok(Term::Look { body: self.group_body()?, backward, negated });
        }
        let is_named = self.eat("?<");
        if !is_named && self.eat("?") {
            let (added, removed) = self.modifiers()?;
            return Ok(Term::Group { body: self.group_body()?, added, removed });
        }
        self.group_count += 1;
        if self.group_count > MAX_GROUPS {
            return syntax("Too many captures");
        } else if is_named {
            let name = self.group_name()?;
            self.declare(name)?;
        }
        self.group_body().map(Term::Capture)
    }

    fn group_body(&mut self) -> Parsed<Alternatives> {
        self.descend()?;
        let body = self.alternatives()?;
        self.depth -= 1;
        if self.eat(")") { Ok(body) } else { syntax("Unterminated group") }
    }

    /// Reads the flags that a group adds and removes, and the `:` after them.
    fn modifiers(&mut self) -> Parsed<(Flags, Flags)> {
        let (mut added, mut removed) = (Flags::empty(), None);
        loop {
            let flag = match self.next().and_then(char::from_u32) {
                Some('i') => Flags::IGNORE_CASE,
                Some('m') => Flags::MULTILINE,
                Some('s') => Flags::DOT_ALL,
                Some('-') if removed.is_none() => {
                    removed = Some(Flags::empty());
                    continue;
                }
                Some(':') if !(added.is_empty() && removed == Some(Flags::empty())) => {
                    return Ok((added, removed.unwrap_or_default()));
                }
                _ => return syntax("Invalid group"),
            };
            if (added | removed.unwrap_or_default()).contains(flag) {
                return syntax("Repeated flag in flag group");
            }
            removed.as_mut().unwrap_or(&mut added).insert(flag);
        }
    }

    /// Names the newest group.
    fn declare(&mut self, name: String) -> Parsed<()> {
        self.meter.take(5 * size_of::<GroupName>())?;
        let Names { all, indices } = &mut self.names;
        let index = *indices.entry(name).or_insert_with_key(|name| {
            all.push(GroupName { name: name.clone(), groups: Vec::new() });
            all.len() - 1
        });
        // Its namesakes exclude one another, so it is enough to be apart from the last.
        if let Some(&earlier) = all[index].groups.last() {
            let around_both = self.open.partition_point(|open| open.groups_before < earlier);
            let innermost = self.open[..around_both].last();
            if innermost.is_none_or(|open| open.groups_before_alternative < earlier) {
                return syntax("Duplicate capture group name");
            }
        }
        all[index].groups.push(self.group_count);
        Ok(())
    }
}
