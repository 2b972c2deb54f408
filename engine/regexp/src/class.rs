//! Evaluates character classes.

use std::collections::{BTreeSet, HashMap};

use oxc_regular_expression::ast::{
    self, CharacterClassContents as Contents, CharacterClassContentsKind as Operator,
    CharacterClassEscapeKind as Escape,
};

use crate::case::Cases;
use crate::set::CharSet;
use crate::{Flags, PatternError, property};

/// The most ranges and characters that a pattern's classes may involve. A short escape can stand
/// for thousands, so the pattern's length does not bound this.
const MAX_WORK: usize = 1 << 21;

#[derive(Clone, Debug, Default)]
pub(crate) struct Class {
    pub(crate) characters: CharSet,
    /// The members that are not one character long.
    pub(crate) strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Class {
    fn from(characters: CharSet) -> Self {
        Self { characters, strings: BTreeSet::new() }
    }
}

impl Class {
    fn size(&self) -> usize {
        self.characters.ranges().len()
            + self.strings.iter().map(|text| 16 + text.len()).sum::<usize>()
    }
}

/// Under the `i` flag, every class that this returns has all the cases of its characters, and its
/// strings are in canonical case.
#[derive(Default)]
pub(crate) struct Evaluator<'a> {
    properties: HashMap<(&'a str, Option<&'a str>), Class>,
    work: usize,
}

type Evaluated<T = Class> = Result<T, PatternError>;

impl<'a> Evaluator<'a> {
    fn charge(&mut self, work: usize) -> Evaluated<()> {
        self.work += work;
        if self.work > MAX_WORK { Err(PatternError::TooLarge) } else { Ok(()) }
    }

    pub(crate) fn with_cases(&mut self, set: CharSet, flags: Flags) -> Evaluated<CharSet> {
        if !flags.contains(Flags::IGNORE_CASE) {
            return Ok(set);
        }
        let cases = Cases::of(flags.is_unicode());
        self.charge(cases.closing_cost(&set) / 8)?;
        Ok(cases.close(&set))
    }

    pub(crate) fn escape(&mut self, escape: Escape, flags: Flags) -> Evaluated<CharSet> {
        let set = match escape {
            Escape::D | Escape::NegativeD => CharSet::digits(),
            Escape::S | Escape::NegativeS => CharSet::white_space(),
            Escape::W | Escape::NegativeW => self.with_cases(CharSet::word_characters(), flags)?,
        };
        let is_negated =
            matches!(escape, Escape::NegativeD | Escape::NegativeS | Escape::NegativeW);
        Ok(if is_negated { set.complement() } else { set })
    }

    pub(crate) fn property(
        &mut self,
        escape: &ast::UnicodePropertyEscape<'a>,
        flags: Flags,
    ) -> Evaluated {
        let key = (escape.name.as_str(), escape.value.map(|value| value.as_str()));
        let mut class = match self.properties.get(&key) {
            Some(class) => class.clone(),
            None => {
                let class = property::lookup(key.0, key.1)
                    .ok_or_else(|| PatternError::Syntax("Invalid property name".to_owned()))?;
                self.properties.entry(key).or_insert(class).clone()
            }
        };
        self.charge(class.size())?;
        // `v` negates after it adds the other cases, and `u` before.
        let negates_last = flags.contains(Flags::UNICODE_SETS);
        if escape.negative && !negates_last {
            class.characters = class.characters.complement();
        }
        class.characters = self.with_cases(class.characters, flags)?;
        if escape.negative && negates_last {
            class.characters = class.characters.complement();
        }
        class.strings = class.strings.into_iter().map(|text| canonical(text, flags)).collect();
        Ok(class)
    }

    pub(crate) fn class(&mut self, class: &ast::CharacterClass<'a>, flags: Flags) -> Evaluated {
        let mut result = match class.kind {
            Operator::Union => self.union(&class.body, flags)?,
            Operator::Intersection => self.narrow(&class.body, true, flags)?,
            Operator::Subtraction => self.narrow(&class.body, false, flags)?,
        };
        if class.negative {
            result.characters = result.characters.complement();
        }
        Ok(result)
    }

    /// Keeps of the first operand what is in every other one, or what is in none.
    fn narrow(&mut self, operands: &[Contents<'a>], keep_shared: bool, flags: Flags) -> Evaluated {
        let mut operands = operands.chunks(1);
        let mut result = self.union(operands.next().unwrap_or_default(), flags)?;
        for operand in operands {
            let other = self.union(operand, flags)?;
            self.charge(result.size())?;
            result.characters = match keep_shared {
                true => result.characters.intersection(&other.characters),
                false => result.characters.difference(&other.characters),
            };
            result.strings.retain(|text| other.strings.contains(text) == keep_shared);
        }
        Ok(result)
    }

    fn union(&mut self, members: &[Contents<'a>], flags: Flags) -> Evaluated {
        let (mut written, mut evaluated) = (Vec::new(), Vec::new());
        let mut strings = BTreeSet::new();
        for member in members {
            let class = match member {
                Contents::Character(character) => {
                    written.push((character.value, character.value));
                    continue;
                }
                Contents::CharacterClassRange(range) => {
                    written.push((range.min.value, range.max.value));
                    continue;
                }
                Contents::ClassStringDisjunction(disjunction) => {
                    for string in &disjunction.body {
                        let text: Vec<u32> = string.body.iter().map(|each| each.value).collect();
                        match text[..] {
                            [only] => written.push((only, only)),
                            _ => drop(strings.insert(canonical(text, flags))),
                        }
                    }
                    continue;
                }
                Contents::CharacterClassEscape(escape) => self.escape(escape.kind, flags)?.into(),
                Contents::UnicodePropertyEscape(escape) => self.property(escape, flags)?,
                Contents::NestedCharacterClass(nested) => self.class(nested, flags)?,
            };
            self.charge(class.size())?;
            evaluated.extend_from_slice(class.characters.ranges());
            strings.extend(class.strings);
        }
        evaluated.extend_from_slice(self.with_cases(CharSet::new(written), flags)?.ranges());
        Ok(Class { characters: CharSet::new(evaluated), strings })
    }
}

fn canonical(mut text: Vec<u32>, flags: Flags) -> Vec<u32> {
    if flags.contains(Flags::IGNORE_CASE) {
        text.iter_mut().for_each(|character| *character = Cases::of(true).canonical(*character));
    }
    text
}
