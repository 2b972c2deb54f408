//! A compilation, phase by phase, for a person to read.

use std::fmt;

use seawall_code::Request;
use seawall_optimizer::Phase;

use crate::{Budget, CompileError, Cost, Target, native};

pub struct Explanation {
    /// They end with the machine code, unless there is an error.
    pub phases: Vec<Phase>,
    pub error: Option<CompileError>,
}

pub fn explain(request: &Request, target: &Target) -> Explanation {
    let mut phases = Vec::new();
    let error = compile(request, target, &mut phases).err();
    Explanation { phases, error }
}

fn compile(
    request: &Request,
    target: &Target,
    phases: &mut Vec<Phase>,
) -> Result<(), CompileError> {
    let optimized = seawall_optimizer::explain(request, phases)?;
    let size = optimized.function.size(&Budget::default())?;
    Cost::of_machine_code(&size).fit(Cost::MOST_IN_A_BUILD)?;
    let mut listing = String::new();
    native::emit(&optimized.function, target, Some(&mut listing))?;
    phases.push(Phase::of_text("machine code", listing));
    Ok(())
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Phase { name, listing, .. } in &self.phases {
            writeln!(f, "== {name} ==\n{listing}")?;
        }
        self.error.iter().try_for_each(|error| writeln!(f, "The compiler gave up: {error}"))
    }
}
