//! Evaluates character classes.

use std::collections::{BTreeSet, HashMap};

use crate::case::Cases;
use crate::meter::Meter;
use crate::set::CharSet;
use crate::tree::{self, Escape, EscapeKind, Member, Operator, Property};
use crate::{Flags, PatternError, property};

/// The most ranges and characters that a pattern's classes may involve. A short escape can stand
/// for thousands, so the pattern's length does not bound this.
const MAX_WORK: usize = 1 << 21;
const MAX_UNMERGED_RANGES: usize = 1 << 14;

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
pub(crate) struct Evaluator<'a> {
    meter: &'a Meter<'a>,
    properties: HashMap<(&'a str, Option<&'a str>), Class>,
    work: usize,
}

type Evaluated<T = Class> = Result<T, PatternError>;

impl<'a> Evaluator<'a> {
    pub(crate) fn new(meter: &'a Meter<'a>) -> Self {
        Self { meter, properties: HashMap::new(), work: 0 }
    }

    /// Counts work on so many ranges, and room for them.
    pub(crate) fn charge(&mut self, work: usize) -> Evaluated<()> {
        self.work += work;
        if self.work > MAX_WORK {
            Err(PatternError::TooLarge)
        } else {
            self.meter.take(work * size_of::<(u32, u32)>())
        }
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
        let set = match escape.kind {
            EscapeKind::Digit => CharSet::digits(),
            EscapeKind::Space => CharSet::white_space(),
            EscapeKind::Word => self.with_cases(CharSet::word_characters(), flags)?,
        };
        Ok(if escape.negated { set.complement() } else { set })
    }

    pub(crate) fn property(&mut self, escape: &'a Property, flags: Flags) -> Evaluated {
        let key = (escape.name.as_str(), escape.value.as_deref());
        let mut class = match self.properties.get(&key) {
            Some(class) => class.clone(),
            None => {
                let class = property::lookup(key.0, key.1)
                    .ok_or_else(|| PatternError::Syntax("Invalid property name".to_owned()))?;
                self.meter.take(class.size() * size_of::<(u32, u32)>())?;
                self.properties.entry(key).or_insert(class).clone()
            }
        };
        self.charge(class.size())?;
        // `v` negates after it adds the other cases, and `u` before.
        let negates_last = flags.contains(Flags::UNICODE_SETS);
        if escape.negated && !negates_last {
            class.characters = class.characters.complement();
        }
        class.characters = self.with_cases(class.characters, flags)?;
        if escape.negated && negates_last {
            class.characters = class.characters.complement();
        }
        class.strings = class.strings.into_iter().map(|text| canonical(text, flags)).collect();
        Ok(class)
    }

    pub(crate) fn class(&mut self, class: &'a tree::Class, flags: Flags) -> Evaluated {
        let mut result = match class.operator {
            Operator::Union => self.union(&class.members, flags)?,
            Operator::Intersection => self.narrow(&class.members, true, flags)?,
            Operator::Subtraction => self.narrow(&class.members, false, flags)?,
        };
        if class.negated {
            result.characters = result.characters.complement();
        }
        Ok(result)
    }

    /// Keeps of the first operand what is in every other one, or what is in none.
    fn narrow(&mut self, operands: &'a [Member], keep_shared: bool, flags: Flags) -> Evaluated {
        let mut operands = operands.chunks(1);
        let mut result = self.union(operands.next().unwrap_or_default(), flags)?;
        for operand in operands {
            let other = self.union(operand, flags)?;
            self.charge(result.size() + 1)?;
            result.characters = match keep_shared {
                true => result.characters.intersection(&other.characters),
                false => result.characters.difference(&other.characters),
            };
            result.strings.retain(|text| other.strings.contains(text) == keep_shared);
        }
        Ok(result)
    }

    fn union(&mut self, members: &'a [Member], flags: Flags) -> Evaluated {
        let (mut written, mut evaluated) = (Vec::new(), Vec::new());
        let mut strings = BTreeSet::new();
        let mut merged_length = 0;
        self.meter.check(4 * members.len() * size_of::<(u32, u32)>())?;
        for member in members {
            let class = match *member {
                Member::Character(only) => {
                    written.push((only, only));
                    continue;
                }
                Member::Range(first, last) => {
                    written.push((first, last));
                    continue;
                }
                Member::Strings(ref texts) => {
                    for text in texts {
                        self.meter.take(4 * size_of::<Vec<u32>>() + size_of_val(&text[..]))?;
                        match text[..] {
                            [only] => written.push((only, only)),
                            _ => drop(strings.insert(canonical(text.clone(), flags))),
                        }
                    }
                    continue;
                }
                Member::Escape(escape) => self.escape(escape, flags)?.into(),
                Member::Property(ref escape) => self.property(escape, flags)?,
                Member::Class(ref nested) => self.class(nested, flags)?,
            };
            self.charge(class.size())?;
            evaluated.extend_from_slice(class.characters.ranges());
            // Sorting cannot be interrupted, so repeats are not left to pile up.
            if evaluated.len() > 2 * merged_length + MAX_UNMERGED_RANGES {
                evaluated = CharSet::new(evaluated).ranges().to_vec();
                merged_length = evaluated.len();
            }
            for text in class.strings {
                self.meter.check(0)?;
                strings.insert(text);
            }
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
