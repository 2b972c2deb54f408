//! Checks that memory stays flat over many calls, and that time grows no faster than the work.

mod flat;
mod fresh;
mod linear;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Check {
    /// Fresh instances, among failures and replacements of the plugin
    Fresh {
        #[arg(long, default_value_t = 1_000_000)]
        instances: u64,
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// A long-lived instance for each export of flat.mjs, in every tier
    Flat {
        /// How often each export is called
        #[arg(long, default_value_t = 100_000)]
        calls: u64,
        /// Only the exports whose names contain this
        filter: Option<String>,
    },
    /// Each export of linear.mjs, at two sizes
    Linear {
        /// Only the exports whose names contain this
        filter: Option<String>,
    },
}

/// The names that a module exports, each at the start of a line.
fn exports(source: &str) -> impl Iterator<Item = &str> {
    let declarations = source.lines().filter_map(|line| line.strip_prefix("export "));
    declarations.filter_map(|declaration| declaration.split([' ', '(']).nth(1))
}

fn main() -> Result<()> {
    match Check::parse() {
        Check::Fresh { instances, seed } => fresh::check(instances, seed),
        Check::Flat { calls, filter } => flat::check(calls, &filter.unwrap_or_default()),
        Check::Linear { filter } => linear::check(&filter.unwrap_or_default()),
    }
}
