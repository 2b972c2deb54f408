//! A JIT whose WebAssembly is wrong wherever the cage's fault bits say so.

use std::collections::HashMap;
use std::sync::Mutex;

use seawall_bytecode::FunctionId;
use seawall_code::{Entry, Tier};
use seawall_conformance::compiled::Compiled;
use seawall_jit::{Jit, JitOptions};
use seawall_vm::tier::{Compiler, Job, Policy};

type Made = HashMap<(FunctionId, Entry, Tier), Option<Compiled>>;

/// It compiles each entry once, so that runs spend their time running.
pub struct Miscompiler {
    state: Mutex<(fastrand::Rng, Made)>,
}

impl Miscompiler {
    pub fn new(seed: u64) -> Self {
        Self { state: Mutex::new((fastrand::Rng::with_seed(seed), HashMap::new())) }
    }
}

impl Compiler for Miscompiler {
    fn policy(&self) -> Policy {
        Jit::new(JitOptions { eager: true, ..JitOptions::default() }).policy()
    }

    fn submit(&self, job: Job) {
        let Some(request) = job.take_request() else { return };
        // A profile of a damaged heap may make the compiler panic, which leaves the table whole.
        let (random, compiled) =
            &mut *self.state.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let compile = || {
            let function = seawall_codegen::miscompile_to_wasm(&request, random.u64(..)).ok()?;
            Compiled::in_own_module(function).ok()
        };
        let key = (request.function, request.entry, request.tier);
        if let Some(code) = compiled.entry(key).or_insert_with(compile) {
            code.clone().answer(job);
        }
    }
}
