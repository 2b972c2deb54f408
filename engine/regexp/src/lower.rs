//! Turns the tree into nodes for one width of subject.

use std::cmp::Reverse;

use crate::class::{Class, Evaluator};
use crate::meter::Meter;
use crate::node::{Characters, Kind, Node, Pattern, Repeat, Unit};
use crate::set::{CharSet, MAX_CODE_POINT};
use crate::tree::{Alternatives, Escape, EscapeKind, Names, Term, Tree};
use crate::{Flags, PatternError};

type Lowered = Result<Node, PatternError>;

/// A node in a list that has room to grow, and what is kept for it while it is emitted.
const NODE_BYTES: usize = 2 * size_of::<Node>() + 32;

pub(crate) fn lower(
    tree: &Tree,
    flags: Flags,
    wide: bool,
    meter: &Meter<'_>,
) -> Result<Pattern, PatternError> {
    let unicode = flags.is_unicode();
    let max_character = match (wide, unicode) {
        (false, _) => 0xFF,
        (true, false) => 0xFFFF,
        (true, true) => MAX_CODE_POINT,
    };
    let mut lowering = Lowering {
        meter,
        names: &tree.names,
        classes: Evaluator::new(meter),
        max_character,
        group_count: 1,
        has_backreferences: false,
    };
    let root = lowering.disjunction(&tree.body, flags)?;
    let Lowering { group_count, has_backreferences, .. } = lowering;
    Ok(Pattern { root, group_count, has_backreferences, wide, unicode })
}

struct Lowering<'a> {
    meter: &'a Meter<'a>,
    names: &'a Names,
    classes: Evaluator<'a>,
    max_character: u32,
    group_count: u32,
    has_backreferences: bool,
}

impl<'a> Lowering<'a> {
    fn disjunction(&mut self, alternatives: &'a Alternatives, flags: Flags) -> Lowered {
        self.meter.take(alternatives.len() * NODE_BYTES)?;
        let mut choices = Vec::with_capacity(alternatives.len());
        for terms in alternatives {
            let mut items = Vec::new();
            for term in terms {
                let node = self.term(term, flags)?;
                self.append(&mut items, node)?;
            }
            choices.push(sequence(items));
            self.meter.check(0)?;
        }
        Ok(self.alternatives(choices))
    }

    /// Adds to a sequence, and joins neighbouring text.
    fn append(&self, items: &mut Vec<Node>, node: Node) -> Result<(), PatternError> {
        let node = surrogate_pair(&node).unwrap_or(node);
        if let Kind::Text(more) = &node.kind
            && let Some(Node { kind: Kind::Text(mut units), .. }) =
                items.pop_if(|last| matches!(last.kind, Kind::Text(_)))
        {
            units.extend_from_slice(more);
            items.push(Node::new(Kind::Text(units)));
            return self.meter.take(2 * size_of_val(&more[..]));
        }
        let ranges =
            if let Kind::Characters(it) = &node.kind { size_of_val(it.set.ranges()) } else { 0 };
        // The first has been counted as its alternative.
        let bytes = if items.is_empty() { 0 } else { NODE_BYTES };
        items.push(node);
        self.meter.take(bytes + ranges)
    }

    fn alternatives(&self, mut choices: Vec<Node>) -> Node {
        choices.retain(|choice| !choice.never_matches());
        if choices.len() == 1 {
            return choices.remove(0);
        }
        // Whichever single character matches, the rest of the match is the same.
        match choices.iter().map(Node::as_characters).collect::<Option<Vec<_>>>() {
            Some(all) => {
                let ranges = all.iter().flat_map(|each| each.set.ranges()).copied();
                self.characters(CharSet::new(ranges.collect()))
            }
            None => Node::new(Kind::Alternatives(choices)),
        }
    }

    fn term(&mut self, term: &'a Term, flags: Flags) -> Lowered {
        let multiline = flags.contains(Flags::MULTILINE);
        let kind = match *term {
            Term::Character(character) => return self.character(character, flags),
            Term::Dot => {
                let excluded = match flags.contains(Flags::DOT_ALL) {
                    true => CharSet::default(),
                    false => CharSet::line_terminators(),
                };
                return Ok(self.characters(excluded.complement()));
            }
            Term::Escape(escape) => {
                return self.classes.escape(escape, flags).map(|set| self.characters(set));
            }
            Term::Property(ref escape) => {
                return self.classes.property(escape, flags).and_then(|all| self.class(all, flags));
            }
            Term::Class(ref class) => {
                return self.classes.class(class, flags).and_then(|all| self.class(all, flags));
            }
            Term::Group { ref body, added, removed } => {
                return self.disjunction(body, (flags | added) - removed);
            }
            Term::Repeat { ref body, min, max, greedy } => {
                return self.repeat(body, (min, max), greedy, flags);
            }
            Term::NamedReference(ref name) => return self.named_reference(name, flags),
            Term::Reference(group) => self.reference(group, flags),
            Term::Start if multiline => Kind::LineStart,
            Term::Start => Kind::InputStart,
            Term::End if multiline => Kind::LineEnd,
            Term::End => Kind::InputEnd,
            Term::WordBoundary { negated } => {
                let word = Escape { kind: EscapeKind::Word, negated: false };
                Kind::WordBoundary { word: self.classes.escape(word, flags)?, negated }
            }
            Term::Look { ref body, backward, negated } => {
                Kind::Look { body: Box::new(self.disjunction(body, flags)?), backward, negated }
            }
            Term::Capture(ref body) => {
                let index = self.group_count;
                self.group_count += 1;
                Kind::Group(index, Box::new(self.disjunction(body, flags)?))
            }
        };
        Ok(Node::new(kind))
    }

    fn reference(&mut self, group: u32, flags: Flags) -> Kind {
        self.has_backreferences = true;
        Kind::Backreference { group, ignore_case: flags.contains(Flags::IGNORE_CASE) }
    }

    /// A reference to a group that took no part matches nothing, so only the live one counts.
    fn named_reference(&mut self, name: &str, flags: Flags) -> Lowered {
        let (groups, mut items) = (&self.names.all[self.names.indices[name]].groups, Vec::new());
        self.classes.charge(groups.len())?;
        for &group in groups {
            let node = Node::new(self.reference(group, flags));
            self.append(&mut items, node)?;
        }
        Ok(sequence(items))
    }

    fn repeat(
        &mut self,
        body: &'a Term,
        (min, max): (u32, u32),
        greedy: bool,
        flags: Flags,
    ) -> Lowered {
        let first_group = self.group_count;
        let body = self.term(body, flags)?;
        self.meter.take(NODE_BYTES)?;
        // An optional iteration must consume something, and a required one that cannot is like the last.
        let consumes = body.max_length > 0 && !body.never_matches();
        Ok(match if consumes { (min, max) } else { (min.min(1), min.min(1)) } {
            (_, 0) => Node::empty(),
            (1, 1) => body,
            _ => {
                let groups = first_group..self.group_count;
                Node::new(Kind::Repeat(Box::new(Repeat { body, min, max, greedy, groups })))
            }
        })
    }

    fn character(&mut self, character: u32, flags: Flags) -> Lowered {
        let set = self.classes.with_cases(CharSet::single(character), flags)?;
        Ok(self.characters(set))
    }

    fn characters(&self, set: CharSet) -> Node {
        let set = set.up_to(self.max_character);
        let code_points = self.max_character == MAX_CODE_POINT
            && (set.overlaps(0xD800, 0xDFFF) || set.overlaps(0x1_0000, MAX_CODE_POINT));
        Node::new(match Unit::from_set(&set) {
            Some(unit) if !code_points => Kind::Text(vec![unit]),
            _ => Kind::Characters(Characters { set, code_points }),
        })
    }

    /// The longest member that matches comes first.
    fn class(&mut self, class: Class, flags: Flags) -> Lowered {
        self.meter.take(class.strings.len() * NODE_BYTES)?;
        let mut strings = Vec::from_iter(class.strings);
        strings.sort_by_key(|text| Reverse(text.len()));
        let has_empty = strings.pop_if(|text| text.is_empty()).is_some();
        let mut choices = Vec::with_capacity(strings.len() + 2);
        for text in strings {
            let mut items = Vec::new();
            for character in text {
                let node = self.character(character, flags)?;
                self.append(&mut items, node)?;
            }
            choices.push(sequence(items));
        }
        choices.push(self.characters(class.characters));
        choices.extend(has_empty.then(Node::empty));
        Ok(self.alternatives(choices))
    }
}

/// A lone character above the BMP as text, which needs no decoding.
fn surrogate_pair(node: &Node) -> Option<Node> {
    let Kind::Characters(Characters { set, .. }) = &node.kind else { return None };
    let &[(first @ 0x1_0000.., last)] = set.ranges() else { return None };
    let mut pair = [0; 2];
    char::from_u32(first).filter(|_| first == last)?.encode_utf16(&mut pair);
    Some(Node::new(Kind::Text(pair.map(|value| Unit { value, ignored_bit: 0 }).to_vec())))
}

fn sequence(mut items: Vec<Node>) -> Node {
    if items.iter().any(Node::never_matches) {
        return Node::new(Kind::Characters(Characters {
            set: CharSet::default(),
            code_points: false,
        }));
    }
    if items.len() == 1 {
        return items.remove(0);
    }
    items.shrink_to_fit();
    Node::new(Kind::Sequence(items))
}
