//! Internal to Seawall: machine code and WebAssembly from the optimizer's low IR.
#![cfg_attr(not(test), forbid(unsafe_code))]

mod cost;
mod explain;
mod interrupt;
mod matcher;
mod native;
mod target;
mod wasm;

use seawall_code::{Body, Code, Request};
use seawall_optimizer::{Optimized, low};

pub use cost::{Cost, WasmCost};
pub use explain::{Explanation, explain};
pub use interrupt::between_passes;
pub use matcher::{assemble_matchers, matcher_cost};
pub use seawall_optimizer::{Budget, Overrun};
pub use target::{Target, TargetError};
pub use wasm::{WasmFunction, assemble};

/// Why a compilation was abandoned.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(transparent)]
    Optimizer(seawall_optimizer::Error),
    #[error(transparent)]
    Overrun(#[from] Overrun),
    #[error("Cranelift refused the function: {0}")]
    Cranelift(String),
    #[error("the machine code holds an address")]
    Relocation,
    #[error("the function needs {0} bytes of native stack")]
    FrameTooLarge(u32),
    #[error("the function is {0} bytes of WebAssembly")]
    TooMuchWasm(usize),
}

impl From<seawall_optimizer::Error> for CompileError {
    fn from(error: seawall_optimizer::Error) -> Self {
        match error {
            seawall_optimizer::Error::Overrun(overrun) => Self::Overrun(overrun),
            other => Self::Optimizer(other),
        }
    }
}

/// A function that has been optimized and measured, and that no back end has seen yet.
pub struct Lowered<'a> {
    request: &'a Request,
    optimized: Optimized,
    size: low::Size,
}

impl<'a> Lowered<'a> {
    pub fn new(request: &'a Request, budget: &Budget) -> Result<Self, CompileError> {
        let optimized = seawall_optimizer::optimize(request, budget)?;
        let size = optimized.function.size(budget)?;
        Ok(Self { request, optimized, size })
    }

    /// What [`Self::into_machine_code`] will take.
    pub fn machine_code_cost(&self) -> Cost {
        Cost::of_machine_code(&self.size) + self.own_cost()
    }

    /// The least that [`WasmFunction::cost`] can be.
    pub fn least_wasm_cost(&self) -> WasmCost {
        WasmCost::of(&self.size, 0, Cost::default())
    }

    /// What stays in memory while a back end works.
    fn own_cost(&self) -> Cost {
        Cost { bytes: self.optimized.function.bytes() + self.table_bytes(), ..Cost::default() }
    }

    fn table_bytes(&self) -> usize {
        self.optimized.exit_states.iter().map(seawall_code::ExitState::bytes).sum()
    }

    pub fn into_machine_code(self, target: &Target) -> Result<Code, CompileError> {
        let body = Body::Machine(native::emit(&self.optimized.function, target, None)?);
        Ok(self.into_code(body))
    }

    pub fn into_wasm(self) -> Result<WasmFunction, CompileError> {
        let (emitted, locals) = wasm::emit(&self.optimized.function)?;
        let tables = Cost { bytes: self.table_bytes(), ..Cost::default() };
        let cost = WasmCost::of(&self.size, locals, tables);
        WasmFunction::new(emitted, cost, |body| self.into_code(body))
    }

    fn into_code(self, body: Body) -> Code {
        let Optimized { links, exits, exit_states, call_sites, .. } = self.optimized;
        let Request { function, entry, tier, is_metered, .. } = *self.request;
        Code { function, entry, tier, is_metered, body, links, exits, exit_states, call_sites }
    }
}

/// Compiles within the bounds of a build, which depend on no clock.
pub fn compile(request: &Request, target: &Target) -> Result<Code, CompileError> {
    let lowered = Lowered::new(request, &Budget::default())?;
    lowered.machine_code_cost().fit(Cost::MOST_IN_A_BUILD)?;
    lowered.into_machine_code(target)
}

/// As [`compile`]. The result is to be [`assemble`]d with others.
pub fn compile_to_wasm(request: &Request) -> Result<WasmFunction, CompileError> {
    let lowered = Lowered::new(request, &Budget::default())?;
    lowered.least_wasm_cost().fit(Cost::MOST_IN_A_BUILD)?;
    let function = lowered.into_wasm()?;
    function.cost().fit(Cost::MOST_IN_A_BUILD)?;
    Ok(function)
}

/// As [`compile_to_wasm`], but wrong on purpose: see [`low::Function::inject_faults`].
#[cfg(feature = "faults")]
pub fn miscompile_to_wasm(request: &Request, seed: u64) -> Result<WasmFunction, CompileError> {
    let mut lowered = Lowered::new(request, &Budget::default())?;
    lowered.optimized.function.inject_faults(seed);
    lowered.into_wasm()
}
