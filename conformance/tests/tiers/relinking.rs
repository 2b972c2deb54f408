//! Compiled code holds no address, and the compiler reads no heap.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use seawall::internal::{Feedback, Jit, Tiering, new_isolate};
use seawall_bytecode::{Goal, Source, Unit, compile};
use seawall_code::{Code, Entry, Request, Tier};
use seawall_codegen::Target;
use seawall_vm::limits::Limits;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;

const SCRIPT: &str = "
function Point(x, y) { this.x = x; this.y = y }
Point.prototype.sum = function () { return this.x + this.y };
function label(n) { return 'sum ' + new Point(n, 2 * n).sum() }
var last;
for (var i = 0; i <= 2000; i++) last = label(i);
last";

/// It leaves the second heap with other offsets, shapes and interned strings than the first.
const CLUTTER: &str = "
var clutter = [];
for (var k = 0; k < 500; k++) clutter.push({ y: k, ['key' + k]: 'text' + k, x: [k] });";

/// Runs the units with no compiler, and gives the last one's string.
fn run(program: Program, units: &[&Arc<Unit>]) -> Result<(Box<Context>, String)> {
    let tiering = Tiering { jit: Some(Jit::Off), ..Tiering::default() };
    // SAFETY: the test swaps no isolate, nor any part of one.
    let mut cx = unsafe { new_isolate(Arc::new(program), &tiering, &Limits::default()) }?;
    let answer = cx.enter(|cx| {
        let last = units.iter().try_fold(Value::UNDEFINED, |_, unit| cx.run_script(unit))?;
        cx.to_string(last)?.to_rust_string(cx)
    });
    Ok((cx, answer.ok().context("the script threw")?))
}

#[test]
fn code_goes_through_bincode_and_runs_in_another_isolate() -> Result<()> {
    let unit = |text| compile(&Source::new("test.js", text, Goal::Script)).map(Arc::new);
    let (script, clutter) = (unit(SCRIPT)?, unit(CLUTTER)?);
    let label = script.functions.iter().position(|function| function.name.to_string() == "label");

    let (mut first, answer) = run(Program::default(), &[&script])?;
    assert_eq!(answer, "sum 6000");
    let Feedback { profile, units } = Feedback::of(&mut first)?;
    let request = Request {
        function: script.function_id(label.context("no such function")? as u32),
        entry: Entry::Call,
        tier: Tier::Speculative,
        is_metered: false,
        stress_guards: false,
        stress_types: false,
        marks_sites: false,
        is_draft: false,
        profile: Arc::new(profile),
        units: Arc::new(units),
    };
    let config = bincode::config::standard();
    let bytes =
        bincode::encode_to_vec(seawall_codegen::compile(&request, &Target::host())?, config)?;
    drop((first, request));

    let (code, _): (Code, _) = bincode::decode_from_slice(&bytes, config)?;
    let program = Program::default();
    // SAFETY: the compiler has just made it, for this machine.
    unsafe { program.code.add(Arc::new(code)) };
    let (second, answer) = run(program, &[&clutter, &script])?;
    assert_eq!(answer, "sum 6000");
    assert_eq!((second.stats.precompiled, second.stats.compiled), (1, 0));
    ensure!(second.stats.deopts < 10, "the code never linked: {:?}", second.stats);
    Ok(())
}
