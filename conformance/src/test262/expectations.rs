//! The list of tests that are known to fail: one name on each line, with `#` before a comment.
//!
//! A test that was not run keeps its line, so the file suits any copy or part of the suite.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

const HEADER: &str =
    "# The test262 tests that are known to fail. `test262 --update` rewrites this file.\n";

#[derive(Default)]
pub struct Expectations {
    failing: BTreeSet<String>,
}

impl Expectations {
    pub fn read(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::parse(&text))
    }

    fn parse(text: &str) -> Self {
        let names =
            text.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Self { failing: names.map(str::to_owned).collect() }
    }

    /// Notes a test's result, and returns whether it is the expected one.
    pub fn record(&mut self, name: &str, has_passed: bool) -> bool {
        let has_changed = if has_passed {
            self.failing.remove(name)
        } else {
            self.failing.insert(name.to_owned())
        };
        !has_changed
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let lines = self.failing.iter().flat_map(|name| [name, "\n"]);
        let text: String = [HEADER].into_iter().chain(lines).collect();
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_surprise_count_and_absent_tests_stay() {
        let mut expectations = Expectations::parse("# note\nfixed.js\nknown.js # why\nabsent.js\n");
        assert!(expectations.record("known.js", false));
        assert!(expectations.record("fine.js", true));
        assert!(!expectations.record("fixed.js", true));
        assert!(!expectations.record("broken.js", false));
        assert_eq!(Vec::from_iter(&expectations.failing), ["absent.js", "broken.js", "known.js"]);
    }
}
