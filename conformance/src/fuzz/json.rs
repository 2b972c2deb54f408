//! `JSON.parse` and `JSON.stringify`, against serde_json.

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::meter::Budget;
use super::script::Script;
use super::{Target, seeds, text};

const BUDGET: Budget =
    Budget { milliseconds: 30, microseconds_per_byte: 30, mebibytes: 1, bytes_per_byte: 256 };

pub(super) struct Json(Script);

impl Json {
    pub fn new() -> Result<Self> {
        Script::new(None).map(Self)
    }
}

impl Target for Json {
    fn seeds(&self) -> Result<Vec<Vec<u8>>> {
        let mut all = seeds::files(&["conformance/scripts"], &["json"])?;
        all.extend(seeds::literals(&["conformance/scripts/json"], b"'`\"")?);
        let long = ["«[»1«]»", r#"{«"k№":-1.5e3,»"":null}"#, r#"«{"a":»"«\u00e9»"«}»"#, "0.«12»"];
        all.extend(long.map(text::repeating));
        Ok(all)
    }

    fn check(&mut self, input: &[u8]) -> Result<bool> {
        let text = text::expand(input);
        let written: Option<String> = BUDGET.run(text.len(), || self.0.call("json", &text))??;
        // When it only skips a value, serde_json takes any depth, number and lone surrogate.
        let is_json = serde_json::from_str::<IgnoredAny>(&text).is_ok();
        ensure!(written.is_some() == is_json, "serde_json disagrees on whether it is JSON");
        if let (Some(written), Ok(expected)) = (&written, serde_json::from_str(&text)) {
            let is_right = serde_json::from_str(written).is_ok_and(|it| are_alike(&it, &expected));
            ensure!(is_right, "it is read as {written}, and by serde_json as {expected}");
        }
        Ok(is_json)
    }
}

fn are_alike(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| are_alike(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            let has = |(key, a)| right.get::<String>(key).is_some_and(|b| are_alike(a, b));
            left.len() == right.len() && left.iter().all(has)
        }
        // serde_json's own reading of a number may be off in its last places.
        _ => left.as_f64().zip(right.as_f64()).map_or(left == right, |(a, b)| {
            (a - b).abs() <= a.abs() * 4.0 * f64::EPSILON + f64::MIN_POSITIVE
        }),
    }
}
