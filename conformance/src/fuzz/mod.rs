//! The targets of coverage-guided fuzzing: one for each kind of text or file that Seawall reads.
//!
//! A target fails on a panic, on an answer that its oracle disputes, and on more time or memory than
//! the input's size explains. `conformance/fuzz.sh` runs one under libFuzzer.

mod artifact;
mod date;
mod json;
mod meter;
mod pattern;
mod profile;
mod script;
mod seeds;
mod source;
mod text;

use anyhow::{Result, bail};

pub use self::meter::{CountingAllocator, judge_time};

pub const TARGETS: &[&str] =
    &["artifact", "profile", "pattern", "json", "date", "javascript", "typescript"];

pub trait Target {
    /// Inputs to start from, made of files in the repository.
    fn seeds(&self) -> Result<Vec<Vec<u8>>>;

    /// Gives whether the input was accepted. An error is a fault in Seawall.
    fn check(&mut self, input: &[u8]) -> Result<bool>;
}

pub fn target(name: &str) -> Result<Box<dyn Target>> {
    Ok(match name {
        "artifact" => Box::new(artifact::Artifacts::new()),
        "profile" => Box::new(profile::Profiles::new()?),
        "pattern" => Box::new(pattern::Patterns::new()?),
        "json" => Box::new(json::Json::new()?),
        "date" => Box::new(date::Dates::new()?),
        "javascript" => Box::new(source::Sources { is_typescript: false }),
        "typescript" => Box::new(source::Sources { is_typescript: true }),
        _ => bail!("there is no target called {name}; there are {}", TARGETS.join(", ")),
    })
}
