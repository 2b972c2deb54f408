//! Turns oxc's tree into nodes for one width of subject.

use std::cmp::Reverse;

use oxc_regular_expression::ast::{
    self, BoundaryAssertionKind as Boundary, LookAroundAssertionKind as Look, Term,
};
use seawall_layout::regexp::UNBOUNDED;

use crate::class::{Class, Evaluator};
use crate::node::{Characters, Kind, Node, Pattern, Repeat, Unit};
use crate::set::{CharSet, MAX_CODE_POINT};
use crate::{Flags, PatternError};

type Lowered = Result<Node, PatternError>;

pub(crate) fn lower(
    tree: &ast::Pattern<'_>,
    flags: Flags,
    wide: bool,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Pattern, PatternError> {
    let unicode = flags.is_unicode();
    let max_character = match (wide, unicode) {
        (false, _) => 0xFF,
        (true, false) => 0xFFFF,
        (true, true) => MAX_CODE_POINT,
    };
    let classes = Evaluator::default();
    let mut lowering = Lowering {
        is_interrupted,
        classes,
        max_character,
        group_count: 1,
        has_backreferences: false,
    };
    let root = lowering.disjunction(&tree.body, flags)?;
    let Lowering { group_count, has_backreferences, .. } = lowering;
    Ok(Pattern { root, group_count, has_backreferences, wide, unicode })
}

struct Lowering<'a> {
    is_interrupted: &'a dyn Fn() -> bool,
    classes: Evaluator<'a>,
    max_character: u32,
    group_count: u32,
    has_backreferences: bool,
}

impl<'a> Lowering<'a> {
    fn disjunction(&mut self, disjunction: &ast::Disjunction<'a>, flags: Flags) -> Lowered {
        let mut choices = Vec::with_capacity(disjunction.body.len());
        for alternative in &disjunction.body {
            let mut items = Vec::new();
            for term in &alternative.body {
                append(&mut items, self.term(term, flags)?);
            }
            choices.push(sequence(items));
        }
        Ok(self.alternatives(choices))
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

    fn term(&mut self, term: &Term<'a>, flags: Flags) -> Lowered {
        if (self.is_interrupted)() {
            return Err(PatternError::Interrupted);
        }
        let kind = match term {
            Term::Character(character) => return self.character(character.value, flags),
            Term::Dot(_) => {
                let excluded = match flags.contains(Flags::DOT_ALL) {
                    true => CharSet::default(),
                    false => CharSet::line_terminators(),
                };
                return Ok(self.characters(excluded.complement()));
            }
            Term::CharacterClassEscape(escape) => {
                return self.classes.escape(escape.kind, flags).map(|set| self.characters(set));
            }
            Term::UnicodePropertyEscape(escape) => {
                return self.classes.property(escape, flags).and_then(|all| self.class(all, flags));
            }
            Term::CharacterClass(class) => {
                return self.classes.class(class, flags).and_then(|all| self.class(all, flags));
            }
            Term::IgnoreGroup(group) => {
                return self.disjunction(&group.body, modified(flags, group.modifiers.as_ref()));
            }
            Term::Quantifier(quantifier) => return self.quantifier(quantifier, flags),
            Term::BoundaryAssertion(assertion) => self.boundary(&assertion.kind, flags)?,
            Term::LookAroundAssertion(look) => Kind::Look {
                body: Box::new(self.disjunction(&look.body, flags)?),
                backward: matches!(look.kind, Look::Lookbehind | Look::NegativeLookbehind),
                negated: matches!(look.kind, Look::NegativeLookahead | Look::NegativeLookbehind),
            },
            Term::CapturingGroup(group) => {
                let index = self.group_count;
                self.group_count += 1;
                Kind::Group(index, Box::new(self.disjunction(&group.body, flags)?))
            }
            Term::IndexedReference(reference) => {
                self.has_backreferences = true;
                let ignore_case = flags.contains(Flags::IGNORE_CASE);
                Kind::Backreference { group: reference.index, ignore_case }
            }
            // `prepare` has replaced each valid one.
            Term::NamedReference(_) => {
                return Err(PatternError::Syntax("Invalid named reference".to_owned()));
            }
        };
        Ok(Node::new(kind))
    }

    fn boundary(&mut self, boundary: &Boundary, flags: Flags) -> Result<Kind, PatternError> {
        let multiline = flags.contains(Flags::MULTILINE);
        Ok(match boundary {
            Boundary::Start if multiline => Kind::LineStart,
            Boundary::Start => Kind::InputStart,
            Boundary::End if multiline => Kind::LineEnd,
            Boundary::End => Kind::InputEnd,
            Boundary::Boundary | Boundary::NegativeBoundary => Kind::WordBoundary {
                word: self.classes.escape(ast::CharacterClassEscapeKind::W, flags)?,
                negated: *boundary == Boundary::NegativeBoundary,
            },
        })
    }

    fn quantifier(&mut self, quantifier: &ast::Quantifier<'a>, flags: Flags) -> Lowered {
        let first_group = self.group_count;
        let body = self.term(&quantifier.body, flags)?;
        let count = |count: u64| u32::try_from(count).unwrap_or(UNBOUNDED);
        let (min, max) = (count(quantifier.min), quantifier.max.map_or(UNBOUNDED, count));
        // An optional iteration must consume something, and a required one that cannot is like the last.
        let consumes = body.max_length > 0 && !body.never_matches();
        Ok(match if consumes { (min, max) } else { (min.min(1), min.min(1)) } {
            (_, 0) => Node::empty(),
            (1, 1) => body,
            _ => {
                let (greedy, groups) = (quantifier.greedy, first_group..self.group_count);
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
        let mut strings = Vec::from_iter(class.strings);
        strings.sort_by_key(|text| Reverse(text.len()));
        let has_empty = strings.pop_if(|text| text.is_empty()).is_some();
        let mut choices = Vec::with_capacity(strings.len() + 2);
        for text in strings {
            let mut items = Vec::new();
            for character in text {
                append(&mut items, self.character(character, flags)?);
            }
            choices.push(sequence(items));
        }
        choices.push(self.characters(class.characters));
        choices.extend(has_empty.then(Node::empty));
        Ok(self.alternatives(choices))
    }
}

fn modified(mut flags: Flags, modifiers: Option<&ast::Modifiers>) -> Flags {
    let Some(modifiers) = modifiers else { return flags };
    for (modifier, flag) in [
        (ast::Modifier::I, Flags::IGNORE_CASE),
        (ast::Modifier::M, Flags::MULTILINE),
        (ast::Modifier::S, Flags::DOT_ALL),
    ] {
        let is_enabled = flags.contains(flag) || modifiers.enabling.contains(modifier);
        flags.set(flag, is_enabled && !modifiers.disabling.contains(modifier));
    }
    flags
}

/// Adds to a sequence, and joins neighbouring text.
fn append(items: &mut Vec<Node>, node: Node) {
    let node = surrogate_pair(&node).unwrap_or(node);
    if let Kind::Text(more) = &node.kind
        && let Some(Node { kind: Kind::Text(mut units), .. }) =
            items.pop_if(|last| matches!(last.kind, Kind::Text(_)))
    {
        units.extend_from_slice(more);
        items.push(Node::new(Kind::Text(units)));
    } else {
        items.push(node);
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
    if items.len() == 1 { items.remove(0) } else { Node::new(Kind::Sequence(items)) }
}
