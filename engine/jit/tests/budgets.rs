//! What a compilation may use, who pays for it, and when it is cancelled.

mod support;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use seawall_code::{Body, Request};
use seawall_codegen::{Budget, CompileError, Lowered, Overrun, Target, between_passes};
use seawall_heap::{HeapOptions, WasmModule};
use seawall_jit::{Jit, JitOptions};
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use seawall_vm::tier::{Compiler, Job, Policy, Shares};

use self::support::{eval, try_eval};

const COSTLY: &str = include_str!("../../../conformance/costly.js");
const MIB: usize = 1 << 20;

/// Keeps its jobs, and answers none.
#[derive(Default)]
struct Shelf(Mutex<Vec<Job>>);

impl Shelf {
    fn take(&self) -> Vec<Job> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Compiler for Shelf {
    fn policy(&self) -> Policy {
        Policy {
            warm_up: 400,
            warm_up_per_instruction: 0,
            draft_backlog: usize::MAX,
            ..Jit::new(JitOptions::default()).policy()
        }
    }

    fn submit(&self, job: Job) {
        self.0.lock().unwrap().push(job);
    }
}

fn isolate(program: &Arc<Program>, compiler: Arc<dyn Compiler>, memory: usize) -> Box<Context> {
    let options = HeapOptions { memory_limit: Some(memory), ..HeapOptions::default() };
    // SAFETY: the test swaps no isolate, nor any part of one.
    let mut cx =
        unsafe { Context::new(Arc::clone(program), seawall_builtins::library(), options) }.unwrap();
    cx.set_compiler(Some(compiler));
    cx
}

/// The job for what a maker in `costly.js` makes, and the isolate that waits for it.
fn costly_job(maker: &str) -> (Box<Context>, Job) {
    let shelf = Arc::new(Shelf::default());
    let mut cx = isolate(&Arc::default(), shelf.clone(), 128 * MIB);
    let inputs = "var inputs = new Array(600).fill(0).map((_, i) => i)";
    eval(&mut cx, &format!("{COSTLY}; {inputs}, made = costly.{maker}; inputs.forEach(made)"));
    (cx, shelf.take().into_iter().max_by_key(Job::instructions).unwrap())
}

fn costly_request(maker: &str) -> Request {
    costly_job(maker).1.take_request().unwrap()
}

fn budget_of(bytes: usize) -> Budget {
    Budget::new(bytes, Rc::new(|| None))
}

/// It is spent after so many polls, and counts them.
fn budget_of_polls(allowed: u32) -> (Budget, Rc<Cell<u32>>) {
    let polls = Rc::new(Cell::new(0));
    let counted = Rc::clone(&polls);
    let poll =
        move || (counted.replace(counted.get() + 1) >= allowed).then_some(Overrun::Cancelled);
    (Budget::new(usize::MAX, Rc::new(poll)), polls)
}

fn overrun(request: &Request, budget: &Budget) -> Option<Overrun> {
    match Lowered::new(request, budget) {
        Ok(_) => None,
        Err(CompileError::Overrun(overrun)) => Some(overrun),
        Err(other) => panic!("{other}"),
    }
}

const HOT: &str = "function f(x) { return x + 1 } new Array(3000).fill(1).map(f)[0]";

#[test]
fn the_optimizer_can_be_stopped_at_any_poll() {
    for maker in
        ["branches", "shapes", "nest", "dispatch", "breaks", "handler", "literals", "cells"]
    {
        let request = costly_request(&format!("{maker}(3, 10)"));
        let (endless, polls) = budget_of_polls(u32::MAX);
        assert_eq!(overrun(&request, &endless), None);
        for allowed in (0..polls.get()).step_by(polls.get() as usize / 60 + 1) {
            assert_eq!(
                overrun(&request, &budget_of_polls(allowed).0),
                Some(Overrun::Cancelled),
                "{maker}"
            );
        }
    }
}

#[test]
fn a_back_end_can_be_stopped_between_its_passes() {
    let request = costly_request("branches(3, 10)");
    let module =
        seawall_codegen::assemble(vec![seawall_codegen::compile_to_wasm(&request).unwrap()]).module;
    for (allowed, expected) in
        [(0, Err(Overrun::Cancelled)), (4, Err(Overrun::Cancelled)), (9999, Ok(true))]
    {
        let native = || seawall_codegen::compile(&request, &Target::host()).is_ok();
        assert_eq!(between_passes(&budget_of_polls(allowed).0, native), expected);
        let wasm = || WasmModule::compile(&module).is_ok();
        assert_eq!(between_passes(&budget_of_polls(allowed).0, wasm), expected);
    }
}

#[test]
fn what_would_take_too_much_is_refused_before_a_back_end_sees_it() {
    let most = Shares::beside(16 * MIB).working_bytes;
    assert_eq!(
        overrun(&costly_request("branches(900, 1500)"), &budget_of(most)),
        Some(Overrun::Memory)
    );
    assert_eq!(overrun(&costly_request("nest(2, 150)"), &budget_of(most)), Some(Overrun::Depth));
    // The optimizer itself needs little for this one.
    let request = costly_request("branches(60, 300)");
    let lowered = Lowered::new(&request, &budget_of(most)).unwrap();
    assert!(
        lowered.machine_code_cost().bytes > most
            && lowered.least_wasm_cost().optimized.bytes > most
    );
}

#[test]
fn a_chain_that_wasmtime_would_copy_to_each_use_can_be_compiled_without_its_optimizer() {
    let (mut cx, job) = costly_job("chain(2, 300)");
    let function = seawall_codegen::compile_to_wasm(&job.take_request().unwrap()).unwrap();
    let (cost, most) = (function.cost(), Shares::beside(128 * MIB).working_bytes);
    assert!(cost.unoptimized.bytes < most && cost.optimized.bytes > most, "{cost:?}");

    let interpreted = eval(&mut cx, "inputs.map(made)");
    let mut batch = seawall_codegen::assemble(vec![function]);
    job.finish_in(&WasmModule::compile_apart(&batch.module, false).unwrap(), batch.code.remove(0));
    assert_eq!((eval(&mut cx, "inputs.map(made)"), cx.stats.compiled), (interpreted, 1));
}

#[test]
fn a_refused_entry_is_not_asked_for_again_but_the_others_are() {
    let shelf = Arc::new(Shelf::default());
    let mut cx = isolate(&Arc::default(), shelf.clone(), 128 * MIB);
    eval(&mut cx, "function f(a, b) { while (a--); while (b--); }");
    let requests = ["f(5000, 0)", "f(5000, 0)", "f(0, 50000)", "f(0, 50000)", "f(50000, 50000)"]
        .map(|call| {
            eval(&mut cx, call);
            shelf.take().iter().map(|job| job.take_request().unwrap().entry).collect::<Vec<_>>()
        });
    let mut entries = requests.concat();
    let count = entries.len();
    entries.sort();
    entries.dedup();
    assert!(count >= 2 && entries.len() == count, "{requests:?}");
}

#[test]
fn a_stopped_script_waits_for_nothing() {
    let shelf = Arc::new(Shelf::default());
    let mut cx = isolate(&Arc::default(), shelf.clone(), 128 * MIB);
    eval(&mut cx, HOT);
    let job = shelf.take().pop().unwrap();
    assert!(job.order().is_wanted());
    cx.interrupt_handle().interrupt();
    assert_eq!(cx.contain(|cx| try_eval(cx, "for (;;);")), Ok(Err(Thrown)));
    assert!(!job.order().is_wanted());
}

#[test]
fn a_job_is_wanted_while_any_isolate_waits_and_can_be_asked_for_again() {
    let (program, shelf) = (Arc::default(), Arc::new(Shelf::default()));
    let run = || {
        let mut cx = isolate(&program, shelf.clone(), 128 * MIB);
        eval(&mut cx, HOT);
        cx
    };
    let (first, second) = (run(), run());
    let [job] = <[Job; 1]>::try_from(shelf.take()).ok().unwrap();
    for (cx, is_wanted) in [(first, true), (second, false)] {
        drop(cx);
        std::thread::sleep(Duration::from_millis(60));
        assert_eq!(job.order().is_wanted(), is_wanted);
    }
    job.order().cancel();
    drop(job);
    assert_eq!((run().stats.abandoned, shelf.take().len()), (0, 1));
}

#[test]
fn requests_that_wait_take_only_their_share_of_memory() {
    let shelf = Arc::new(Shelf::default());
    let mut cx = isolate(&Arc::default(), shelf.clone(), 32 * MIB);
    let script = "const inputs = new Array(450).fill(1), callee = Function('x', 'x ^= x + 1;'.repeat(90));
        for (let i = 0; i < 400; i++) inputs.forEach(Function('callee', `return (x) => callee(x) + ${i}`)(callee))";
    eval(&mut cx, script);
    let bytes: Vec<usize> =
        shelf.take().iter().map(|job| job.take_request().unwrap().bytes()).collect();
    let share = Shares::beside(32 * MIB).queued_bytes;
    assert!(
        bytes.len() < 400 && (share..2 * share).contains(&bytes.iter().sum::<usize>()),
        "{bytes:?}"
    );
}

#[test]
fn a_program_in_debt_gets_code_once_it_has_run_and_holds_no_other_up() {
    let jit = Jit::new(JitOptions::default());
    let is_compiled = |cx: &mut Context| {
        let start = Instant::now();
        while cx.stats.compiled == 0 && start.elapsed() < Duration::from_secs(60) {
            eval(cx, HOT);
        }
        cx.stats.compiled > 0
    };
    let [mut debtor, mut other] =
        [(); 2].map(|()| isolate(&Arc::default(), jit.clone(), 128 * MIB));
    debtor.program.account.spend(Duration::from_secs(2));
    eval(&mut debtor, HOT);
    assert!(is_compiled(&mut other));
    eval(&mut debtor, HOT);
    assert_eq!(debtor.stats.compiled, 0);
    assert!(is_compiled(&mut debtor));
}

#[test]
fn waiting_earns_nothing() {
    let mut cx = isolate(&Arc::default(), Arc::new(Shelf::default()), 128 * MIB);
    cx.program.account.spend(Duration::from_millis(1050));
    let sleep = |cx: &mut Context| cx.enter(|cx| cx.sleep(Duration::from_secs(1)));
    assert_eq!(cx.contain(sleep), Ok(Ok(())));
    assert!(!cx.program.account.has(Duration::ZERO));
}

#[test]
fn machine_code_that_is_passed_off_as_webassembly_never_runs() {
    let shelf = Arc::new(Shelf::default());
    let mut cx = isolate(&Arc::default(), shelf.clone(), 128 * MIB);
    eval(&mut cx, HOT);
    let job = shelf.take().pop().unwrap();
    let mut batch = seawall_codegen::assemble(vec![
        seawall_codegen::compile_to_wasm(&job.take_request().unwrap()).unwrap(),
    ]);
    let mut code = batch.code.pop().unwrap();
    code.body = Body::Machine(vec![0; 16]);
    job.finish_in(&WasmModule::compile(&batch.module).unwrap(), code);
    assert_eq!(eval(&mut cx, HOT), "2");
    assert_eq!((cx.stats.compiled, cx.stats.abandoned), (0, 1));
}
