//! Character classes, in the old grammar and in that of the `v` flag.

use super::{Parsed, Parser, syntax};
use crate::Flags;
use crate::tree::{Class, Member, Operator};

const UNTERMINATED: &str = "Unterminated character class";
const INVALID_OPERATION: &str = "Invalid set operation in character class";

impl Parser<'_> {
    /// Reads what follows `[`.
    pub(super) fn class(&mut self) -> Parsed<Box<Class>> {
        self.descend()?;
        let mut class = Box::new(Class {
            negated: self.eat("^"),
            operator: Operator::Union,
            members: Vec::new(),
            may_have_strings: false,
        });
        match self.flags.contains(Flags::UNICODE_SETS) {
            true => self.set_expression(&mut class)?,
            false => self.ranges(&mut class.members)?,
        }
        if class.negated && class.may_have_strings {
            return syntax("Negated character class may contain strings");
        }
        self.depth -= 1;
        Ok(class)
    }

    fn ranges(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.looking_at("-]") || !self.eat("-") {
                self.keep(members, first)?;
                continue;
            }
            match (first, self.class_atom()?) {
                (Member::Character(first), Member::Character(last)) => {
                    self.keep(members, range(first, last)?)?;
                }
                _ if self.flags.is_unicode() => return syntax("Invalid character class"),
                (first, last) => [first, Member::Character('-'.into()), last]
                    .into_iter()
                    .try_for_each(|member| self.keep(members, member))?,
            }
        }
        Ok(())
    }

    fn class_atom(&mut self) -> Parsed<Member> {
        if self.eat("\\") {
            return self.member_escape();
        }
        self.next().map_or_else(|| syntax(UNTERMINATED), |code| Ok(Member::Character(code)))
    }

    fn set_expression(&mut self, class: &mut Class) -> Parsed<()> {
        let mut is_first = true;
        while !self.eat("]") {
            if !is_first {
                self.operator(class.operator)?;
            }
            let mut member = self.operand()?;
            if is_first && self.looking_at("&&") {
                class.operator = Operator::Intersection;
            } else if is_first && self.looking_at("--") {
                class.operator = Operator::Subtraction;
            } else if let (Operator::Union, &Member::Character(first)) = (class.operator, &member)
                && self.eat("-")
            {
                member = range(first, self.set_character()?)?;
            }
            match class.operator {
                _ if is_first => class.may_have_strings = member.may_have_strings(),
                Operator::Union => class.may_have_strings |= member.may_have_strings(),
                Operator::Intersection => class.may_have_strings &= member.may_have_strings(),
                Operator::Subtraction => {}
            }
            self.keep(&mut class.members, member)?;
            is_first = false;
        }
        Ok(())
    }

    fn operator(&mut self, operator: Operator) -> Parsed<()> {
        let is_there = match operator {
            Operator::Union => true,
            Operator::Intersection => self.eat("&&") && !self.looking_at("&"),
            Operator::Subtraction => self.eat("--"),
        };
        match is_there {
            true => Ok(()),
            false => syntax(if self.rest.is_empty() { UNTERMINATED } else { INVALID_OPERATION }),
        }
    }

    fn operand(&mut self) -> Parsed<Member> {
        if self.eat("[") {
            self.class().map(Member::Class)
        } else if self.eat("\\q{") {
            self.strings().map(Member::Strings)
        } else if self.eat("\\") {
            self.member_escape()
        } else {
            self.set_character().map(Member::Character)
        }
    }

    fn strings(&mut self) -> Parsed<Vec<Vec<u32>>> {
        let (mut strings, mut text) = (Vec::new(), Vec::new());
        loop {
            let is_last = self.eat("}");
            if is_last || self.eat("|") {
                // With no tree, one string that is no single character tells all that is asked.
                if self.keeps_tree || strings.is_empty() && text.len() != 1 {
                    self.meter.take(3 * size_of::<Vec<u32>>())?;
                    strings.push(text.clone());
                }
                text.clear();
            } else {
                self.meter.take(2 * size_of::<u32>())?;
                text.push(self.set_character()?);
            }
            if is_last {
                return Ok(strings);
            }
        }
    }

    fn set_character(&mut self) -> Parsed<u32> {
        let Some(next) = self.peek() else { return syntax(UNTERMINATED) };
        if self.eat("\\") {
            self.character_escape_in_class()
        } else if "()[]{}/-|".contains(next) {
            syntax("Invalid character in character class")
        } else if self.rest.get(1) == self.rest.first() && "&!#$%*+,.:;<=>?@^`~".contains(next) {
            syntax(INVALID_OPERATION)
        } else {
            Ok(self.next().unwrap_or_default())
        }
    }
}

fn range(first: u32, last: u32) -> Parsed<Member> {
    match first <= last {
        true => Ok(Member::Range(first, last)),
        false => syntax("Range out of order in character class"),
    }
}
