//! The front matter of a test.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub es5id: Option<IgnoredAny>,
    pub features: Option<Vec<String>>,
    pub includes: Vec<String>,
    pub flags: Vec<String>,
    pub negative: Option<Negative>,
}

/// The error that a test must end with.
#[derive(Debug, Deserialize)]
pub struct Negative {
    pub phase: Phase,
    #[serde(rename = "type")]
    pub constructor: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Parse,
    Resolution,
    Runtime,
}

/// One way in which a test is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Sloppy,
    Strict,
    Module,
}

impl Metadata {
    pub fn parse(test: &str) -> Result<Self> {
        let (_, rest) = test.split_once("/*---").context("no front matter")?;
        let (yaml, _) = rest.split_once("---*/").context("the front matter does not end")?;
        serde_norway::from_str(yaml).context("bad front matter")
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|present| present == flag)
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.has_flag("module") {
            &[Mode::Module]
        } else if self.has_flag("onlyStrict") {
            &[Mode::Strict]
        } else if self.has_flag("noStrict") || self.has_flag("raw") {
            &[Mode::Sloppy]
        } else {
            &[Mode::Sloppy, Mode::Strict]
        }
    }

    /// The harness files to run first, in order.
    pub fn harness(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let mut files = vec!["assert.js", "sta.js"];
        files.extend(self.has_flag("async").then_some("doneprintHandle.js"));
        files.extend(self.includes.iter().map(String::as_str));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_choose_the_modes_and_the_harness() {
        let parse = |yaml: &str| Metadata::parse(&format!("/*---\n{yaml}\n---*/")).unwrap();
        assert_eq!(parse("es5id: 15.4").modes(), [Mode::Sloppy, Mode::Strict]);
        assert_eq!(parse("flags: [module, raw]").modes(), [Mode::Module]);
        assert_eq!(parse("flags: [raw]").harness(), [""; 0]);
        assert_eq!(
            parse("flags: [async]\nincludes: [a.js]").harness(),
            ["assert.js", "sta.js", "doneprintHandle.js", "a.js"]
        );
    }
}
