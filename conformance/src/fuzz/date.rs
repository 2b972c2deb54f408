//! `Date.parse`, against the formats that `Date` writes and against jiff.

use anyhow::{Result, ensure};

use super::meter::Budget;
use super::script::Script;
use super::{Target, seeds, text};

const BUDGET: Budget =
    Budget { milliseconds: 20, microseconds_per_byte: 2, mebibytes: 1, bytes_per_byte: 8 };

/// The forms that ECMA-262 and jiff both define. `0` is any digit, and `+` either sign.
const SHARED_FORMS: &[&str] = &[
    "0000-00-00T00:00Z",
    "0000-00-00T00:00:00Z",
    "0000-00-00T00:00:00.000Z",
    "0000-00-00T00:00:00+00:00",
    "+000000-00-00T00:00:00.000+00:00",
];

pub(super) struct Dates(Script);

impl Dates {
    pub fn new() -> Result<Self> {
        Script::new(None).map(Self)
    }
}

impl Target for Dates {
    fn seeds(&self) -> Result<Vec<Vec<u8>>> {
        let places = ["conformance/scripts/date", "engine/builtins/src/date"];
        let mut all = seeds::literals(&places, b"\"")?;
        all.extend(SHARED_FORMS.iter().map(|form| form.replace("00", "01").into_bytes()));
        all.extend(["«(»«)» 5 Mar «0»2024", "2024-03-05T12:30:00.«9»Z"].map(text::repeating));
        Ok(all)
    }

    fn check(&mut self, input: &[u8]) -> Result<bool> {
        let text = text::expand(input);
        let time: Option<i64> = BUDGET.run(text.len(), || self.0.call("date", &text))??;
        if let Some(expected) = by_jiff(&text) {
            ensure!(time == Some(expected), "it is read as {time:?}, and by jiff as {expected}");
        }
        Ok(time.is_some())
    }
}

fn by_jiff(text: &str) -> Option<i64> {
    let fits = |(letter, wanted): (u8, u8)| match wanted {
        b'0' => letter.is_ascii_digit(),
        b'+' => matches!(letter, b'+' | b'-'),
        _ => letter == wanted,
    };
    let has_form =
        |form: &&str| form.len() == text.len() && text.bytes().zip(form.bytes()).all(fits);
    // Only jiff has leap seconds, and offsets of a day or more.
    let is_beyond = [":60", "+24:", "+25:", "-24:", "-25:"].iter().any(|it| text.contains(it));
    let shared = Some(text).filter(|_| SHARED_FORMS.iter().any(has_form) && !is_beyond)?;
    shared.parse().ok().map(jiff::Timestamp::as_millisecond)
}
