//! How functions move between the tiers, under the JIT's own policy but with no second thread.

mod support;

use std::sync::{Arc, Mutex};

use seawall_code::Code;
use seawall_codegen::Target;
use seawall_heap::HeapOptions;
use seawall_jit::{Jit, JitOptions};
use seawall_vm::limits::Limits;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use seawall_vm::snapshot::{Primer, Snapshot};
use seawall_vm::tier::{Compiler, Job, Policy};

use self::support::{eval, try_eval};

/// Compiles at once, and keeps each result as bytes.
#[derive(Default)]
struct Recorder(Mutex<Vec<Vec<u8>>>);

impl Compiler for Recorder {
    fn policy(&self) -> Policy {
        Jit::new(JitOptions::default()).policy()
    }

    fn submit(&self, job: Job) {
        let code = seawall_codegen::compile(&job.take_request().unwrap(), &Target::host()).unwrap();
        self.0
            .lock()
            .unwrap()
            .push(bincode::encode_to_vec(&code, bincode::config::standard()).unwrap());
        // SAFETY: the compiler has just made it, for this machine.
        unsafe { job.finish(code) };
    }
}

fn isolate(program: &Arc<Program>, compiler: Option<Arc<dyn Compiler>>) -> Box<Context> {
    // SAFETY: the test swaps no isolate, nor any part of one.
    let mut cx = unsafe {
        Context::new(Arc::clone(program), seawall_builtins::library(), HeapOptions::default())
    }
    .unwrap();
    cx.set_compiler(compiler);
    cx
}

fn compiling_isolate() -> Box<Context> {
    isolate(&Arc::default(), Some(Arc::new(Recorder::default())))
}

const AREAS: &str = "
    class Box { constructor(side) { this.side = side; } area() { return this.side * this.side; } }
    function label(side) { return 'area ' + new Box(side).area(); }";

/// A builtin makes the calls, so that `label` is not inlined into a loop.
const HOT_LABELS: &str = "Array.from({ length: 3000 }, (_, side) => side).map(label).at(-1)";

#[test]
fn code_from_one_isolate_runs_in_another_after_bincode() {
    let recorder = Arc::new(Recorder::default());
    let mut first = isolate(&Arc::default(), Some(recorder.clone()));
    eval(&mut first, AREAS);
    eval(&mut first, HOT_LABELS);
    drop(first);

    let program = Arc::<Program>::default();
    for bytes in recorder.0.lock().unwrap().iter() {
        let (code, _): (Code, _) =
            bincode::decode_from_slice(bytes, bincode::config::standard()).unwrap();
        // SAFETY: the compiler made it above, for this machine.
        unsafe { program.code.add(Arc::new(code)) };
    }
    let mut second = isolate(&program, None);
    eval(&mut second, "var other = Array.from({ length: 500 }, (_, i) => ({ ['key' + i]: i }))");
    eval(&mut second, AREAS);
    assert_eq!(eval(&mut second, HOT_LABELS), "area 8994001");
    assert!(second.stats.precompiled > 0 && second.stats.compiled == 0);
    assert!(second.stats.deopts < 10, "{:?}", second.stats);
}

#[test]
fn isolates_of_one_program_share_what_is_compiled() {
    let (program, recorder) = (Arc::default(), Arc::new(Recorder::default()));
    let compilations_after_a_run = || {
        let mut cx = isolate(&program, Some(recorder.clone()));
        eval(&mut cx, AREAS);
        assert_eq!(eval(&mut cx, HOT_LABELS), "area 8994001");
        assert!(cx.stats.compiled > 0);
        recorder.0.lock().unwrap().len()
    };
    assert_eq!(compilations_after_a_run(), compilations_after_a_run());
}

#[test]
fn a_late_branch_deoptimizes_once_and_the_function_is_optimized_again() {
    let mut cx = compiling_isolate();
    eval(
        &mut cx,
        "function f(x) { return x < 0 ? 'late' : x + 1; } var inputs = new Array(3000).fill(1)",
    );
    eval(&mut cx, "inputs.forEach(f)");
    assert_eq!((cx.stats.compiled, cx.stats.deopts), (1, 0));
    assert_eq!(eval(&mut cx, "inputs.fill(-1).map(f).at(-1)"), "late");
    assert_eq!((cx.stats.compiled, cx.stats.deopts), (2, 1));
}

#[test]
fn a_function_whose_assumptions_keep_falling_stops_deoptimizing() {
    let mut cx = compiling_isolate();
    eval(&mut cx, "function read(object) { return object.x; }");
    let round = "new Array(2000).fill(Object.create({ x: 1 })).map(read).length";
    let mut deopts_after_rounds = || {
        (0..60).for_each(|_| assert_eq!(eval(&mut cx, round), "2000"));
        cx.stats.deopts
    };
    assert_eq!(deopts_after_rounds(), deopts_after_rounds());
}

#[test]
fn fuel_is_the_same_in_both_tiers_even_after_unmetered_calls() {
    let fuel_used = |mut cx: Box<Context>| {
        eval(
            &mut cx,
            "const add = (a, b) => a + b; function sum(n) { let s = 0; while (n--) s = add(s, n); return s; }",
        );
        (0..3).for_each(|_| drop(eval(&mut cx, "sum(5000)")));
        cx.start_limits(&Limits { fuel: Some(1_000_000), ..Limits::default() });
        assert_eq!(eval(&mut cx, "sum(5000) + sum(70000)"), "2462462500");
        let used = cx.fuel_used();
        assert_eq!(try_eval(&mut cx, "sum(1e9)"), Err(Thrown));
        assert_eq!(cx.termination(), Some(Termination::Fuel));
        used
    };
    assert_eq!(fuel_used(compiling_isolate()), fuel_used(isolate(&Arc::default(), None)));
}

#[test]
fn a_frame_that_keeps_exiting_takes_no_more_native_stack() {
    let run = || {
        let mut cx = isolate(
            &Arc::default(),
            Some(Jit::new(JitOptions {
                eager: true,
                stress_deopt: true,
                stress_types: true,
                marks_sites: true,
                wasm: false,
            })),
        );
        let script = "function id(x) { return x; } var s = 0; for (var i = 0; i < 60000; i++) s += [i].map(id)[0] & 1; s";
        assert_eq!(eval(&mut cx, script), "30000");
        assert!(cx.stats.deopts > 500 && cx.stats.abandoned == 0, "{:?}", cx.stats);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn isolates_from_a_snapshot_start_compiled_and_share_no_writes() {
    let mut original = compiling_isolate();
    eval(&mut original, AREAS);
    eval(&mut original, HOT_LABELS);
    eval(&mut original, "var seen = new Map([['start', { calls: [] }]])");
    let snapshot = Snapshot::capture(&mut original).unwrap();
    drop(original);
    for stress in [false, true, false] {
        // SAFETY: the test swaps no isolate, nor any part of one.
        let mut cx = unsafe {
            Context::from_snapshot(&snapshot, HeapOptions { stress, ..HeapOptions::default() })
        }
        .unwrap();
        let script = "for (var i = 0; i < 300; i++) seen.get('start').calls.push(label(i)); seen.get('start').calls.length";
        assert_eq!((eval(&mut cx, script).as_str(), cx.stats.deopts), ("300", 0));
        assert_eq!(eval(&mut cx, "Box.prototype.area = () => 'changed'; label(2)"), "area changed");
        assert_eq!(cx.stats.deopts, 1);
    }
}

#[test]
fn a_function_that_each_isolate_calls_once_is_compiled_and_linked_for_the_next() {
    let compiler: Arc<dyn Compiler> = Arc::new(Recorder::default());
    let restore = |snapshot: &Snapshot| {
        // SAFETY: the test swaps no isolate, nor any part of one.
        let mut cx = unsafe { Context::from_snapshot(snapshot, HeapOptions::default()) }.unwrap();
        cx.set_compiler(Some(Arc::clone(&compiler)));
        cx.count_inherited_code();
        cx
    };
    let mut original = compiling_isolate();
    eval(&mut original, AREAS);
    eval(
        &mut original,
        "var calls = 0; function once(input) { return label(input.side) + ++calls }",
    );
    let mut latest = Snapshot::capture(&mut original).unwrap();
    let mut primer = Primer::new(&latest, restore(&latest), usize::MAX);

    // The second input takes other paths, which the code that the first has led to must learn.
    for (input, answer) in [("{ side: 3 }", "area 91"), ("{ top: 0, side: 0.5 }", "area 0.251")] {
        let call = format!("once({input})");
        for _ in 0..4 {
            let mut donor = restore(&latest);
            assert_eq!(eval(&mut donor, &call), answer);
            primer.learn(&mut donor, 1_000).unwrap();
            latest = primer.snapshot().unwrap();
        }
        let mut cx = restore(&latest);
        assert_eq!(eval(&mut cx, &call), answer);
        assert_eq!((cx.stats.compiled, cx.stats.deopts), (1, 0));
    }
}

/// Calls in isolates from ever newer snapshots, each of which must give `answer`. Gives the last.
fn primed(source: &str, call: &str, answer: &str) -> impl Fn() -> Box<Context> + use<> {
    let compiler: Arc<dyn Compiler> = Arc::new(Recorder::default());
    let restore = move |snapshot: &Snapshot| {
        // SAFETY: the test swaps no isolate, nor any part of one.
        let mut cx = unsafe { Context::from_snapshot(snapshot, HeapOptions::default()) }.unwrap();
        cx.set_compiler(Some(Arc::clone(&compiler)));
        cx
    };
    let mut original = compiling_isolate();
    eval(&mut original, source);
    let mut latest = Snapshot::capture(&mut original).unwrap();
    // A primer that is freed makes way for one that starts from its last snapshot.
    for _ in 0..2 {
        let mut primer = Primer::new(&latest, restore(&latest), usize::MAX);
        for _ in 0..8 {
            let mut donor = restore(&latest);
            assert_eq!(eval(&mut donor, call), answer);
            primer.learn(&mut donor, 1_000).unwrap();
            latest = primer.snapshot().unwrap();
        }
    }
    move || restore(&latest)
}

const LATE_CLASSES: &str = "
    function define(unit, Other) {
        class Shape { constructor(side) { this.side = side; } area() { return this.side * unit; } }
        class Square extends (Other ?? Shape) {
            constructor(side) { super(side); this.corners = 4; }
            area() { return this.side * this.side * unit; }
        }
        function Old(side) { this.side = side; }
        Old.prototype.area = function () { return unit; };
        return { Shape, Square, Old };
    }
    function total({ Shape, Square, Old }) {
        const [a, b, c] = [new Shape(2), new Square(3), new Old(4)];
        return a.area() + b.area() + c.area() + b.corners;
    }";

#[test]
fn the_shapes_of_classes_that_a_call_defines_are_ready_in_the_next_isolate() {
    let fresh = primed(LATE_CLASSES, "total(define(1))", "16");
    let mut cx = fresh();
    eval(&mut cx, "var kit = define(2)");
    assert_eq!((eval(&mut cx, "total(kit)").as_str(), cx.stats.deopts), ("28", 0));
    // Only code that was made for the shapes of the first classes has to give up on others.
    assert_eq!(eval(&mut cx, "total(define(3))"), "40");
    assert!(cx.stats.deopts > 0);
}

#[test]
fn a_prototype_that_was_made_ready_is_like_a_new_one() {
    let fresh = primed(LATE_CLASSES, "total(define(1))", "16");
    for (script, answer) in [
        (
            "Object.values(define(1)).map((it) => Reflect.ownKeys(it.prototype)).join(' ')",
            "constructor,area constructor,area constructor,area",
        ),
        ("define(1).Shape.prototype === define(1).Shape.prototype", "false"),
        ("var kit = define(1); new kit.Square(1) instanceof define(1).Shape", "false"),
        ("total(define(1, class { constructor() { this.side = 10; } }))", "107"),
        (
            "var kit = define(1); Object.defineProperty(kit.Shape.prototype, 'corners', { get: () => 0, set() {} }); total(kit)",
            "12",
        ),
        ("var kit = define(1); kit.Old.prototype = { area: () => 100 }; total(kit)", "115"),
    ] {
        assert_eq!(eval(&mut fresh(), script), answer, "{script}");
    }
}

/// Keeps its jobs until it is told to catch up.
#[derive(Default)]
struct Laggard(Mutex<Vec<Job>>);

impl Laggard {
    /// Says which were for drafts.
    fn catch_up(&self) -> Vec<bool> {
        let answer = |job: Job| {
            let request = job.take_request().unwrap();
            let code = seawall_codegen::compile(&request, &Target::host()).unwrap();
            // SAFETY: the compiler has just made it, for this machine.
            unsafe { job.finish(code) };
            request.is_draft
        };
        self.0.lock().unwrap().drain(..).map(answer).collect()
    }
}

impl Compiler for Laggard {
    fn policy(&self) -> Policy {
        Jit::new(JitOptions::default()).policy()
    }

    fn submit(&self, job: Job) {
        self.0.lock().unwrap().push(job);
    }
}

#[test]
fn a_compiler_that_is_behind_makes_drafts_and_later_replaces_them() {
    let compiler = Arc::new(Laggard::default());
    let mut cx = isolate(&Arc::default(), Some(compiler.clone()));
    let long = "x = x + 1 | 0;".repeat(20);
    eval(
        &mut cx,
        &format!("function long(x) {{ {long} return x; }} var inputs = Array(10000).fill(1)"),
    );
    eval(
        &mut cx,
        "var a = (x) => x + 1, b = (x) => x + 2, c = (x) => x + 3, caller = (x) => long(x)",
    );
    let mut run = |name: &str| {
        (eval(&mut cx, &format!("inputs.map({name}).at(-1)")), cx.stats.compiled, cx.stats.deopts)
    };
    ["a", "b", "c", "caller"].into_iter().for_each(|name| drop(run(name)));
    // `long` calls nothing, so there is nothing to leave out of its code.
    assert_eq!(compiler.catch_up(), [false, false, false, true, false]);

    assert_eq!(run("caller"), ("21".to_owned(), 2, 0));
    assert_eq!(compiler.catch_up(), [false]);
    assert_eq!(run("caller"), ("21".to_owned(), 3, 0));
    assert_eq!(run("caller"), ("21".to_owned(), 3, 0));
    assert!(compiler.catch_up().is_empty());
}

#[test]
fn a_huge_function_has_only_its_loops_compiled_until_it_is_called_often() {
    let mut cx = compiling_isolate();
    let (spin, filler) = ("for (let i = 0; i < n; i++) s += i & 1;", "s = s + 1 | 0;".repeat(1200));
    eval(&mut cx, &format!("function f(n) {{ let s = 0; {spin} {filler} {spin} return s; }}"));
    (0..3).for_each(|_| assert_eq!(eval(&mut cx, "f(10000)"), "11200"));
    // Each loop is compiled again once it has been seen to end.
    assert_eq!((cx.stats.compiled, cx.stats.deopts), (4, 2));
    (0..40).for_each(|_| assert_eq!(eval(&mut cx, "f(10)"), "1210"));
    assert_eq!((cx.stats.compiled, cx.stats.deopts), (5, 2));
}

#[test]
fn discarded_code_keeps_no_closure_alive() {
    let mut cx = compiling_isolate();
    let script = "var current#, inputs = new Array(3000).fill(0);
        function call#(index) { const callee = [current#][index]; return callee(); }
        function round#() { const big = new Uint8Array(1 << 24); current# = () => big.length; return inputs.map(call#)[0]; }
        var sum = round#() + round#() + round#(); current# = Date; call#(0); sum";
    for copy in 0..8 {
        assert_eq!(eval(&mut cx, &script.replace('#', &copy.to_string())), "50331648");
    }
    assert!(cx.stats.deopts >= 8);
    cx.heap.collect(seawall_heap::Collection::Full);
    // A stale word on the native stack may keep a few arrays. Discarded code would keep one for each copy.
    assert!(cx.heap.memory_used() < 7 << 24, "{}", cx.heap.memory_used());
}
