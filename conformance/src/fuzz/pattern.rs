//! Patterns, against variants that mean the same and against regress.
//!
//! An input is a pattern, its flags and a subject, with a NUL between them.

use std::ops::Range;

use anyhow::{Result, ensure};
use seawall::{Error, Stop};

use super::meter::Budget;
use super::script::{MEMORY_MEBIBYTES, Script};
use super::{Target, seeds, text};

/// It ends a match that backtracks for long.
const FUEL: u64 = 100_000;
/// One property escape can stand for thousands of ranges or strings, hence the rate.
const BUDGET: Budget = Budget {
    milliseconds: 400,
    microseconds_per_byte: 200,
    mebibytes: MEMORY_MEBIBYTES,
    bytes_per_byte: 0,
};

const FLAGS: [&str; 6] = ["", "i", "u", "v", "ms", "iv"];

type Groups = Vec<Option<(usize, usize)>>;

pub(super) struct Patterns(Script);

impl Patterns {
    pub fn new() -> Result<Self> {
        Script::new(Some(FUEL)).map(Self)
    }
}

impl Target for Patterns {
    fn seeds(&self) -> Result<Vec<Vec<u8>>> {
        let mut all = seeds::literals(&["conformance/scripts/regexp"], b"/")?;
        all.extend(seeds::literals(&["engine/regexp/tests"], b"\"")?);
        all.extend(["«(?<n№>a)»", "«(?:a|»b«)»", "«ab№|»c", r"[«\u{№}a-z»]"].map(text::repeating));
        let complete = |(pattern, flags): (Vec<u8>, &&str)| {
            [&pattern, flags.as_bytes(), "aab Ac1é".as_bytes()].join(&0)
        };
        Ok(all.into_iter().zip(FLAGS.iter().cycle()).map(complete).collect())
    }

    fn check(&mut self, input: &[u8]) -> Result<bool> {
        let text = text::expand(input);
        let mut parts = text.splitn(3, '\0');
        let case @ [pattern, flags, subject] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let found: Groups = match BUDGET.run(text.len(), || self.0.call("pattern", &case))? {
            Ok(Some(found)) => found,
            Ok(None) | Err(Error::Stopped { reason: Stop::Fuel | Stop::Memory, .. }) => {
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        };
        if let Some(expected) = by_regress(pattern, flags, subject) {
            ensure!(found == expected, "{case:?} matches {found:?}, and for regress {expected:?}");
        }
        Ok(true)
    }
}

/// `None` where regress might not end, or is known to depart from the standard.
fn by_regress(pattern: &str, flags: &str, subject: &str) -> Option<Groups> {
    let is_repeat = |byte: &u8| b"*+{".contains(byte);
    let repeats_more_than_a_character = pattern
        .as_bytes()
        .windows(2)
        .any(|pair| matches!(pair[0], b')' | b'>' | b'1'..=b'9') && is_repeat(&pair[1]));
    let is_quick = pattern.len() <= 48
        && subject.len() <= 16
        && pattern.bytes().filter(is_repeat).count() <= 4
        && !repeats_more_than_a_character;
    let is_unicode = flags.contains('u');
    let is_standard = flags.chars().all(|flag| "imsu".contains(flag))
        // Without `u`, it reads pairs and some escapes, and folds case, as with it.
        && (is_unicode || (pattern.is_ascii() && subject.is_ascii() && !pattern.contains(r"\u")));
    if !is_quick || !is_standard {
        return None;
    }
    let regex = regress::Regex::with_flags(pattern, flags).ok()?;
    let subject = Vec::from_iter(subject.encode_utf16());
    let found = match is_unicode {
        true => regex.find_from_utf16(&subject, 0).next(),
        false => regex.find_from_ucs2(&subject, 0).next(),
    };
    let ends = |group: Option<Range<usize>>| group.map(|range| (range.start, range.end));
    Some(found.map_or_else(Vec::new, |found| found.groups().map(ends).collect()))
}
