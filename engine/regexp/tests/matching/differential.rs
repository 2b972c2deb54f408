//! Random patterns and subjects, against `regress`.

use fastrand::Rng;
use seawall_layout::regexp::Status;

use crate::{Groups, Matcher, compile, flags, utf16, widths};

const LETTERS: &[&str] =
    &["a", "a", "a", "b", "b", "c", "A", "B", "1", " ", "\n", "é", "ÿ", "Ж", "ж", "😀"];
const CLASSES: &[&str] =
    &[".", r"\w", r"\W", r"\d", r"\s", r"\S", "[ab]", "[^a]", "[a-c1]", "[^b\n]", "[Ж-я]", "[^]"];
const ASSERTIONS: &[&str] = &["^", "$", r"\b", r"\B"];
const COUNTS: &[&str] = &["*", "*", "+", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"];

struct Generator {
    random: Rng,
    groups: u32,
    closed_groups: Vec<u32>,
    unicode: bool,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn letter(&mut self) -> &'static str {
        // Without `u`, regress reads a pair in the pattern as one character.
        self.pick(&LETTERS[..LETTERS.len() - usize::from(!self.unicode)])
    }

    fn count(&mut self) -> String {
        format!("{}{}", self.pick(COUNTS), self.pick(&["", "", "?"]))
    }

    /// regress does not end on some loops that can match nothing, so a `solid` part never can.
    fn disjunction(&mut self, depth: u32, solid: bool) -> String {
        let choices = [1, 1, 1, 2, 2, 5][self.random.usize(..6)];
        let alternative = |_| {
            let mut terms = Vec::from_iter((0..self.random.u32(..4)).map(|_| self.term(depth)));
            if solid {
                let atom = if self.random.bool() { self.letter() } else { self.pick(CLASSES) };
                terms.insert(self.random.usize(..=terms.len()), atom.into());
            }
            terms.concat()
        };
        Vec::from_iter((0..choices).map(alternative)).join("|")
    }

    fn group(&mut self, depth: u32, solid: bool) -> String {
        if self.random.bool() {
            return format!("(?:{})", self.disjunction(depth, solid));
        }
        self.groups += 1;
        let (index, body) = (self.groups, self.disjunction(depth, solid));
        self.closed_groups.push(index);
        format!("({body})")
    }

    fn term(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth == 0 { 9 } else { 14 }) {
            0..=2 => self.letter().into(),
            3 => self.pick(CLASSES).into(),
            4 => format!("{}{}", self.letter(), self.count()),
            5 | 6 => format!("{}{}", self.pick(CLASSES), self.count()),
            7 => self.pick(ASSERTIONS).into(),
            8 => match self.random.choice(&self.closed_groups) {
                Some(group) => format!(r"(?:\{group})"),
                None => String::new(),
            },
            9 | 10 => self.group(depth - 1, false),
            11 | 12 => format!("{}{}", self.group(depth - 1, true), self.count()),
            _ => {
                let open = self.pick(&["(?=", "(?!", "(?<=", "(?<!"]);
                format!("{open}{})", self.disjunction(depth - 1, false))
            }
        }
    }

    fn subject(&mut self, longest: usize) -> String {
        let letters = self.random.usize(4..=LETTERS.len());
        (0..self.random.usize(..longest)).map(|_| self.pick(&LETTERS[..letters])).collect()
    }
}

fn oracle(regex: &regress::Regex, subject: &[u16], start: usize, unicode: bool) -> Option<Groups> {
    let found = match unicode {
        true => regex.find_from_utf16(subject, start).next(),
        false => regex.find_from_ucs2(subject, start).next(),
    };
    found.map(|found| found.groups().collect())
}

#[test]
fn agrees_with_regress() {
    let mut matcher = Matcher { steps: 20_000, ..Matcher::new() };
    let (mut matches, mut misses) = (0, 0);
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let letters: String = "imsu".chars().filter(|_| random.u8(..3) == 0).collect();
        let unicode = letters.contains('u');
        let mut generator = Generator { random, groups: 0, closed_groups: Vec::new(), unicode };
        let pattern = generator.disjunction(seed as u32 % 3, seed % 2 == 0);
        let regex = regress::Regex::with_flags(&pattern, letters.as_str()).unwrap();
        let programs =
            [false, true].map(|wide| compile(&utf16(&pattern), flags(&letters), wide).unwrap());
        for round in 0..12 {
            // Nested loops take regress exponential time.
            let text = generator.subject([40, 20, 9][seed as usize % 3]);
            let start: usize = text.chars().take(round % 3).map(char::len_utf16).sum();
            let (subject, sticky) = (utf16(&text), round % 4 == 3);
            for wide in widths(&subject) {
                let words = &programs[usize::from(wide)].words;
                if matcher.find(words, &subject, start, false) == Err(Status::OutOfSteps) {
                    continue;
                }
                let found = matcher.find(words, &subject, start, sticky).ok();
                let expected = oracle(&regex, &subject, start, unicode).filter(|groups| {
                    !sticky || groups[0].as_ref().is_some_and(|all| all.start == start)
                });
                *if found.is_some() { &mut matches } else { &mut misses } += 1;
                assert_eq!(
                    found, expected,
                    "{pattern:?} {letters} on {text:?} from {start}, wide: {wide}"
                );
            }
        }
    }
    assert!(matches > 5000 && misses > 5000, "{matches} matches and {misses} misses");
}
