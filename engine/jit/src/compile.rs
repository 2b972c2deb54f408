//! Answers jobs. A failure abandons its compilation, and the function is interpreted.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use seawall_code::Request;
use seawall_codegen::Target;
use seawall_heap::WasmModule;
use seawall_vm::regexp::MatcherJob;
use seawall_vm::tier::Job;

use crate::queue::Work;

/// The environment variable that has abandoned compilations reported on standard error.
const REPORT_VARIABLE: &str = "SEAWALL_REPORT_ABANDONED";

/// With no `target`, functions become WebAssembly as patterns do.
pub(crate) fn all(batch: Vec<Work>, target: Option<&Target>) {
    let (mut functions, mut matchers) = (Vec::new(), Vec::new());
    for work in batch {
        match (work, target) {
            (Work::Function(job), Some(target)) => to_machine_code(job, target),
            (Work::Function(job), None) => functions.push(job),
            (Work::Matcher(job), _) => matchers.push(job),
        }
    }
    if !functions.is_empty() {
        to_wasm(functions);
    }
    if !matchers.is_empty() {
        compile_matchers(matchers);
    }
}

/// Makes one module of all. After a failure, the guest goes on interpreting them.
fn compile_matchers(jobs: Vec<MatcherJob>) {
    let compile = || {
        WasmModule::compile(&seawall_codegen::assemble_matchers(jobs.iter().map(|job| &*job.words)))
    };
    if let Some(module) = attempt(&"a pattern", compile) {
        jobs.into_iter().zip(0..).for_each(|(job, export)| job.finish(&module, export));
    }
}

fn to_machine_code(job: Job, target: &Target) {
    if let Some(request) = job.take_request()
        && let Some(code) = attempt(&name(&request), || seawall_codegen::compile(&request, target))
    {
        job.finish(code);
    }
}

/// Makes one module of all.
fn to_wasm(jobs: Vec<Job>) {
    let compile = |job: Job| {
        let request = job.take_request()?;
        let function = attempt(&name(&request), || seawall_codegen::compile_to_wasm(&request))?;
        Some((job, function))
    };
    let (jobs, functions): (Vec<_>, Vec<_>) = jobs.into_iter().filter_map(compile).unzip();
    let batch = seawall_codegen::assemble(functions);
    if !jobs.is_empty()
        && let Some(module) = attempt(&"a module", || WasmModule::compile(&batch.module))
    {
        jobs.into_iter().zip(batch.code).for_each(|(job, code)| job.finish_in(&module, code));
    }
}

/// Even a failed assertion in the compiler costs only this one compilation.
fn attempt<T, E: Display>(
    subject: &dyn Display,
    compile: impl FnOnce() -> Result<T, E>,
) -> Option<T> {
    let reason = match panic::catch_unwind(AssertUnwindSafe(compile)) {
        Ok(Ok(compiled)) => return Some(compiled),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the compiler panicked".to_owned(),
    };
    if std::env::var_os(REPORT_VARIABLE).is_some() {
        eprintln!("abandoned {subject}: {reason}");
    }
    None
}

fn name(request: &Request) -> impl Display {
    let Request { function, entry, tier, .. } = request;
    let name = request.bytecode(*function).map(|function| &function.name);
    std::fmt::from_fn(move |f| write!(f, "{function:?} {name:?} ({entry:?}, {tier:?})"))
}
