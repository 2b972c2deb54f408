//! Internal to Seawall: machine code and WebAssembly from the optimizer's low IR.
#![cfg_attr(not(test), forbid(unsafe_code))]

mod explain;
mod matcher;
mod native;
mod target;
mod wasm;

use seawall_code::{Body, Code, Request};
use seawall_optimizer::{Optimized, low};

pub use explain::{Explanation, explain};
pub use matcher::assemble_matchers;
pub use target::{Target, TargetError};
pub use wasm::{WasmFunction, assemble};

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
    #[error("the function is {0} bytes of WebAssembly")]
    TooMuchWasm(usize),
    #[error("the function has {0} low IR instructions")]
    TooLong(usize),
}

/// Register allocation is worse than linear, and a longer function would hold up every other.
const MAX_INSTRUCTIONS: usize = 500_000;

pub fn compile(request: &Request, target: &Target) -> Result<Code, CompileError> {
    let optimized = optimize(request)?;
    let body = Body::Machine(native::emit(&optimized.function, target, None)?);
    Ok(code(request, optimized, body))
}

/// The result is to be [`assemble`]d with others.
pub fn compile_to_wasm(request: &Request) -> Result<WasmFunction, CompileError> {
    emit_wasm(request, optimize(request)?)
}

/// As [`compile_to_wasm`], but wrong on purpose: see [`low::Function::inject_faults`].
#[cfg(feature = "faults")]
pub fn miscompile_to_wasm(request: &Request, seed: u64) -> Result<WasmFunction, CompileError> {
    let mut optimized = optimize(request)?;
    optimized.function.inject_faults(seed);
    emit_wasm(request, optimized)
}

fn emit_wasm(request: &Request, optimized: Optimized) -> Result<WasmFunction, CompileError> {
    WasmFunction::new(wasm::emit(&optimized.function)?, |body| code(request, optimized, body))
}

fn optimize(request: &Request) -> Result<Optimized, CompileError> {
    let optimized = seawall_optimizer::optimize(request)?;
    let low::Function { order, blocks, .. } = &optimized.function;
    match order.iter().map(|&block| blocks[block].body.len()).sum() {
        ..=MAX_INSTRUCTIONS => Ok(optimized),
        instructions => Err(CompileError::TooLong(instructions)),
    }
}

fn code(request: &Request, optimized: Optimized, body: Body) -> Code {
    let Optimized { links, exits, exit_states, call_sites, .. } = optimized;
    let Request { function, entry, tier, is_metered, .. } = *request;
    Code { function, entry, tier, is_metered, body, links, exits, exit_states, call_sites }
}
