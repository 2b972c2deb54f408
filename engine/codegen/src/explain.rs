//! A compilation, phase by phase, for a person to read.

use seawall_code::Request;

use crate::{CompileError, Target, native};

/// What each phase of a compilation made, as text that ends with the machine code.
pub fn explain(request: &Request, target: &Target) -> Result<String, CompileError> {
    let mut report = String::new();
    let optimized = seawall_optimizer::explain(request, &mut report)?;
    native::emit(&optimized.function, target, Some(&mut report))?;
    Ok(report)
}
