//! One function from either back end, for the test programs that stand in for the JIT.

use anyhow::{Context, Result};
use seawall_code::{Code, Request};
use seawall_codegen::{Target, WasmFunction};
use seawall_heap::WasmModule;
use seawall_vm::tier::Job;

#[derive(Clone)]
pub struct Compiled {
    code: Code,
    module: Option<WasmModule>,
}

impl Compiled {
    /// With no `target`, it is WebAssembly.
    pub fn new(request: &Request, target: Option<&Target>) -> Result<Self> {
        match target {
            Some(target) => {
                Ok(Self { code: seawall_codegen::compile(request, target)?, module: None })
            }
            None => Self::in_own_module(seawall_codegen::compile_to_wasm(request)?),
        }
    }

    pub fn in_own_module(function: WasmFunction) -> Result<Self> {
        let mut batch = seawall_codegen::assemble(vec![function]);
        let code = batch.code.pop().context("the module is empty")?;
        Ok(Self { code, module: Some(WasmModule::compile(&batch.module)?) })
    }

    pub fn answer(self, job: Job) {
        match self.module {
            Some(module) => job.finish_in(&module, self.code),
            None => job.finish(self.code),
        }
    }
}
