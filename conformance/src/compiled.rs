//! One function from either back end, for the test programs that stand in for the JIT.

use std::sync::LazyLock;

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
    pub fn new(request: &Request, is_wasm: bool) -> Result<Self> {
        static HOST: LazyLock<Target> = LazyLock::new(Target::host);
        match is_wasm {
            true => Self::in_own_module(seawall_codegen::compile_to_wasm(request)?),
            false => Ok(Self { code: seawall_codegen::compile(request, &HOST)?, module: None }),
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
            // SAFETY: `new` had the compiler make it, for this machine.
            None => unsafe { job.finish(self.code) },
        }
    }
}
