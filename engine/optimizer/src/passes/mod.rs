//! The passes between building and scheduling. Each leaves no operand that has been forwarded.

mod cold;
mod concatenation;
mod dead_code;
mod escape;
mod reduce;
mod refresh;
mod representation;
mod typer;

use crate::graph::Graph;

pub(crate) struct Pass {
    pub name: &'static str,
    /// Returns whether the pass had anything to work on.
    pub run: fn(&mut Graph) -> bool,
}

pub(crate) const PIPELINE: &[Pass] = &[
    Pass { name: "load and check elimination", run: reduce::run },
    Pass { name: "escape analysis", run: escape::run },
    Pass { name: "typer", run: typer::run },
    Pass { name: "representation selection", run: representation::run },
    Pass { name: "range analysis", run: typer::run_with_tests },
    Pass { name: "string chains", run: concatenation::run },
    Pass { name: "cold paths", run: cold::run },
    Pass { name: "dead code removal and schedule", run: dead_code::run },
];
