//! The compiler for `--stress eager`. It would spend most of a run on the harness, whose generic code
//! is the same in every test, so it keeps that.

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread;

use seawall_bytecode::{FunctionId, UnitId};
use seawall_code::{Code, Entry, Request, Tier};
use seawall_codegen::Target;
use seawall_jit::{Jit, JitOptions};
use seawall_vm::tier::{Compiler, Job, Policy};

const STACK_BYTES: usize = 16 << 20;

type CodeByEntry = HashMap<(FunctionId, Entry), Code>;

pub struct EagerCompiler {
    policy: Policy,
    target: Target,
    harness: Mutex<HashMap<UnitId, CodeByEntry>>,
}

impl EagerCompiler {
    pub fn new(stress_deopt: bool) -> Self {
        let policy =
            Jit::new(JitOptions { eager: true, stress_deopt, stress_types: true }).policy();
        Self { policy, target: Target::host(), harness: Mutex::default() }
    }

    /// The test may have used up most of its own thread's stack.
    fn compile(&self, request: &Request) -> Option<Code> {
        let compile = || seawall_codegen::compile(request, &self.target);
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        thread::scope(|scope| builder.spawn_scoped(scope, compile).ok()?.join().ok()?.ok())
    }

    pub fn add_harness(&self, unit: UnitId) {
        self.harness.lock().expect("a panic ends the worker").entry(unit).or_default();
    }
}

impl Compiler for EagerCompiler {
    fn policy(&self) -> Policy {
        self.policy
    }

    fn submit(&self, job: Job) {
        let Some(request) = job.take_request() else { return };
        let mut harness = self.harness.lock().expect("a panic ends the worker");
        let kept =
            harness.get_mut(&request.function.unit).filter(|_| request.tier == Tier::Generic);
        let key = (request.function, request.entry);
        let known = kept.as_ref().and_then(|kept| kept.get(&key)).cloned();
        let Some(code) = known.or_else(|| self.compile(&request)) else { return };
        if let Some(kept) = kept {
            kept.entry(key).or_insert_with(|| code.clone());
        }
        job.finish(code);
    }
}
