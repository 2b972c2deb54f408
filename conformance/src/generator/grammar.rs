//! Reads `grammar.txt`, and grows random trees from it.
//!
//! | Notation | Meaning |
//! | --- | --- |
//! | `[name]` | A rule. Each line below it is a template, and the first is the simplest |
//! | `[name] else other` | A rule that grows, and that is `other` once the tree's size is spent |
//! | `[@name] local`, `[@name] global` | A declaration, written in or before a function that needs it |
//! | `<3> template` | Its weight, which is otherwise 1 |
//! | `<if "text"> template` | It suits only a program that holds the text |
//! | `$name` | An expansion of the rule. With a digit after it, equal ones expand alike |
//! | `@name` | The name that the declaration declares |

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| parse(include_str!("grammar.txt")));

#[derive(Default)]
pub struct Rule {
    fallback: Option<&'static str>,
    pub is_local: bool,
    templates: Vec<Template>,
}

#[derive(Default)]
struct Template {
    weight: u32,
    needs: &'static str,
    parts: Vec<Part>,
    /// Each child's placeholder.
    children: Vec<&'static str>,
}

enum Part {
    Text(&'static str),
    Child(usize),
    Declared(&'static str),
}

/// A piece of a rendered tree.
pub enum Piece {
    Text(&'static str),
    /// The name of a declaration's rule.
    Declared(&'static str),
}

/// One expansion of a rule.
#[derive(Clone)]
pub struct Tree {
    rule: &'static Rule,
    template: &'static Template,
    pub children: Vec<Tree>,
}

/// Ignores a placeholder's digit.
pub fn rule(name: &str) -> &'static Rule {
    let rule = RULES.get(name.trim_end_matches(|it: char| it.is_ascii_digit()));
    rule.unwrap_or_else(|| panic!("grammar.txt has no rule {name}"))
}

impl Rule {
    /// A tree with at most `size` expansions of growing rules, besides their fallbacks.
    pub fn grow(&'static self, random: &mut Rng, size: u32) -> Tree {
        self.grow_to_suit(random, size, "").expect("the rule has a template with no condition")
    }

    pub fn grow_to_suit(&'static self, random: &mut Rng, size: u32, program: &str) -> Option<Tree> {
        let source = if size == 0 { self.smallest() } else { self };
        let suitable = source.templates.iter().filter(|template| program.contains(template.needs));
        let total: u32 = suitable.clone().map(|template| template.weight).sum();
        let mut point = random.choice(0..total)?;
        let template = suitable.into_iter().find(|template| {
            point.checked_sub(template.weight).map(|rest| point = rest).is_none()
        })?;

        let mut children: Vec<_> = template.children.iter().map(|name| (rule(name), 0)).collect();
        let mut growing: Vec<_> =
            children.iter_mut().filter(|it| it.0.fallback.is_some()).collect();
        // A template that only names another rule costs nothing.
        let cost = u32::from(template.parts.len() > 1);
        for _ in cost..size {
            if let Some(chosen) = random.choice(0..growing.len()) {
                growing[chosen].1 += 1;
            }
        }
        let children = children.into_iter().map(|(rule, size)| rule.grow(random, size)).collect();
        Some(Tree { rule: self, template, children })
    }

    fn smallest(&'static self) -> &'static Self {
        self.fallback.map_or(self, rule)
    }

    fn simplest(&'static self) -> Tree {
        let template = &self.smallest().templates[0];
        let children = template.children.iter().map(|name| rule(name).simplest()).collect();
        Tree { rule: self, template, children }
    }
}

impl Tree {
    pub fn render(&self, write: &mut impl FnMut(Piece)) {
        for part in &self.template.parts {
            match *part {
                Part::Text(text) => write(Piece::Text(text)),
                Part::Declared(name) => write(Piece::Declared(name)),
                Part::Child(index) => self.children[index].render(write),
            }
        }
    }

    /// What could stand in its place: the rule's simplest tree, and its own parts of the same sort.
    pub fn replacements(&self) -> Vec<Self> {
        let mut found = vec![self.rule.simplest()];
        let mut pending: Vec<_> = self.children.iter().collect();
        while let Some(part) = pending.pop() {
            if std::ptr::eq(part.rule.smallest(), self.rule.smallest()) {
                found.push(part.clone());
            }
            pending.extend(&part.children);
        }
        found
    }
}

fn parse(text: &'static str) -> HashMap<&'static str, Rule> {
    let mut rules = HashMap::new();
    let lines = |paragraph: &'static str| paragraph.lines().filter(|line| !line.starts_with('#'));
    // A template can start with a bracket too, so only a paragraph's first line is a heading.
    for mut lines in text.split("\n\n").map(lines) {
        let Some(heading) = lines.next() else { continue };
        let (name, role) = heading[1..].split_once(']').expect("a rule starts with its [name]");
        let (fallback, is_local) = (role.strip_prefix(" else "), role == " local");
        let rule = Rule { fallback, is_local, templates: lines.map(Template::parse).collect() };
        assert!(rules.insert(name, rule).is_none(), "grammar.txt has two rules called {name}");
    }
    rules
}

impl Template {
    fn parse(line: &'static str) -> Self {
        let mut template = Self { weight: 1, ..Self::default() };
        let mut rest = line;
        if let Some((mark, body)) = line.strip_prefix('<').and_then(|it| it.split_once('>')) {
            match mark.strip_prefix("if ") {
                Some(quoted) => template.needs = quoted.trim_matches('"'),
                None => template.weight = mark.parse().expect("a weight is a number"),
            }
            rest = body.strip_prefix(' ').unwrap_or(body);
        }
        while !rest.is_empty() {
            rest = template.take_part(rest);
        }
        template
    }

    /// Returns what follows the part.
    fn take_part(&mut self, text: &'static str) -> &'static str {
        let is_name = |pair: &[u8]| b"$@".contains(&pair[0]) && pair[1].is_ascii_alphabetic();
        let start = text.as_bytes().windows(2).position(is_name).unwrap_or(text.len());
        if start > 0 {
            self.parts.push(Part::Text(&text[..start]));
            return &text[start..];
        }
        let length = text.bytes().skip(1).take_while(u8::is_ascii_alphanumeric).count();
        let (name, rest) = text.split_at(1 + length);
        let Some(name) = name.strip_prefix('$') else {
            self.parts.push(Part::Declared(name));
            return rest;
        };
        let is_numbered = name.ends_with(|it: char| it.is_ascii_digit());
        let earlier = self.children.iter().position(|&other| is_numbered && other == name);
        self.parts.push(Part::Child(earlier.unwrap_or(self.children.len())));
        self.children.extend(earlier.is_none().then_some(name));
        rest
    }
}
