//! Internal to Seawall: machine code from the optimizer's low IR.
#![cfg_attr(not(test), forbid(unsafe_code))]

mod explain;
mod native;
mod target;

use seawall_code::{Code, Request};
use seawall_optimizer::Optimized;

pub use explain::explain;
pub use target::{Target, TargetError};

/// Why a compilation was abandoned.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(transparent)]
    Optimizer(#[from] seawall_optimizer::Error),
    #[error("Cranelift refused the function: {0}")]
    Cranelift(String),
    #[error("the machine code holds an address")]
    Relocation,
    #[error("the function needs {0} bytes of native stack")]
    FrameTooLarge(u32),
    #[error("the function has {0} low IR instructions")]
    TooLong(usize),
}

pub fn compile(request: &Request, target: &Target) -> Result<Code, CompileError> {
    let Optimized { function, links, exits, exit_states, call_sites } =
        seawall_optimizer::optimize(request)?;
    Ok(Code {
        function: request.function,
        entry: request.entry,
        tier: request.tier,
        is_metered: request.is_metered,
        machine_code: native::emit(&function, target, None)?,
        links,
        exits,
        exit_states,
        call_sites,
    })
}
