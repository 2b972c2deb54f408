//! The JIT's compiler, made to suit programs that run for a few dozen calls.
//!
//! It compiles early and on the script's thread, so that a run repeats exactly. Compiling is most
//! of a run's time, so it leaves out the driver, and tiers that ask for the same code share it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use seawall::internal::{Jit as Mode, Stress};
use seawall_bytecode::{FunctionId, Unit, line_around};
use seawall_code::Request;
use seawall_conformance::compiled::Compiled;
use seawall_jit::{Jit, JitOptions};
use seawall_vm::tier::{Compiler, Job, Policy};

/// A function that is compiled this often in one run is interpreted from then on.
const MAX_COMPILATIONS: u32 = 4;

/// A function, and whether its code is native.
type Subject = (FunctionId, bool);

/// The code that has been made for one script.
#[derive(Default)]
pub struct Made(Mutex<HashMap<Subject, Vec<(Request, Compiled)>>>);

pub struct HastyCompiler {
    policy: Policy,
    is_wasm: bool,
    script: Arc<Unit>,
    made: Arc<Made>,
    counts: Mutex<HashMap<FunctionId, u32>>,
    failure: Mutex<Option<String>>,
}

impl HastyCompiler {
    pub fn new(mode: Mode, stress: &[Stress], script: Arc<Unit>, made: Arc<Made>) -> Self {
        let options = JitOptions {
            eager: stress.contains(&Stress::Eager),
            stress_deopt: stress.contains(&Stress::Deopt),
            stress_types: stress.contains(&Stress::Types),
            marks_sites: false,
            wasm: mode == Mode::Wasm,
        };
        let mut policy = Jit::new(options).policy();
        if !options.eager {
            policy = Policy { warm_up: 6, warm_up_per_instruction: 0, patience: 12, ..policy };
        }
        let (counts, failure) = Default::default();
        Self { policy, is_wasm: options.wasm, script, made, counts, failure }
    }

    /// Why a compilation was abandoned, if one was.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().expect("a panic ends the worker").take()
    }

    fn compile(&self, request: Request) -> Result<Compiled> {
        let mut made = self.made.0.lock().expect("a panic ends the worker");
        let made = made.entry((request.function, !self.is_wasm)).or_default();
        if let Some((_, code)) = made.iter().find(|(earlier, _)| is_same(earlier, &request)) {
            return Ok(code.clone());
        }
        let code = Compiled::new(&request, self.is_wasm)?;
        made.push((request, code.clone()));
        Ok(code)
    }

    fn is_wanted(&self, function: FunctionId) -> bool {
        let mut counts = self.counts.lock().expect("a panic ends the worker");
        let count = counts.entry(function).or_default();
        *count += 1;
        *count <= MAX_COMPILATIONS && is_under_test(&self.script, function)
    }
}

/// The top level, and the functions among a round's inputs, only drive the others.
pub fn is_under_test(script: &Unit, function: FunctionId) -> bool {
    function.unit == script.id && function.index != 0 && {
        let start = script.functions[function.index as usize].span.start;
        !line_around(&script.source, start).0.starts_with("round(")
    }
}

impl Compiler for HastyCompiler {
    fn policy(&self) -> Policy {
        self.policy
    }

    fn submit(&self, job: Job) {
        let request = job.take_request().filter(|request| self.is_wanted(request.function));
        let Some(request) = request else { return };
        match self.compile(request) {
            Ok(compiled) => compiled.answer(job),
            Err(error) => {
                *self.failure.lock().expect("a panic ends the worker") = Some(error.to_string())
            }
        }
    }
}

fn is_same(a: &Request, b: &Request) -> bool {
    let options = |it: &Request| {
        (it.entry, it.tier, it.is_metered, it.is_draft, it.stress_guards, it.stress_types)
    };
    options(a) == options(b) && a.profile == b.profile
}
