//! Makes isolates, and runs what their scripts leave to be done.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use seawall_aot::SavedProfile;
use seawall_builtins::tasks::{self, Next};
use seawall_bytecode::profile::Profile;
use seawall_bytecode::{Unit, UnitId};
use seawall_heap::HeapOptions;
use seawall_vm::limits::Limits;
use seawall_vm::native::Library;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;

use crate::modules;
use crate::tiering::{Stress, Tiering};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(seawall_builtins::groups().chain(modules::GROUPS)));

/// An isolate with the standard library, whose limits have started.
pub fn new_isolate(program: Arc<Program>, tiering: &Tiering, limits: &Limits) -> Result<Box<Context>, Termination> {
    let is_stressed = |stress| tiering.stress.contains(&stress);
    let heap = HeapOptions { memory_limit: limits.memory, stress: is_stressed(Stress::Gc) };
    let mut cx = Context::new(program, &LIBRARY, heap)?;
    #[cfg(feature = "compiler")]
    if tiering.has_jit() {
        let (eager, stress_deopt) = (is_stressed(Stress::Eager), is_stressed(Stress::Deopt));
        cx.set_compiler(Some(seawall_jit::Jit::new(seawall_jit::JitOptions { eager, stress_deopt })));
    }
    cx.start_limits(limits);
    Ok(cx)
}

/// Runs jobs and timers until `is_done` holds or none is left. A rejection that nothing handles is thrown.
pub fn run_event_loop(cx: &mut Context, is_done: impl Fn(&Context) -> bool) -> Completion<()> {
    loop {
        cx.run_jobs()?;
        if let Some(reason) = cx.take_unhandled_rejection() {
            return Err(cx.throw(reason));
        }
        if is_done(cx) || !run_next_task(cx)? {
            return Ok(());
        }
    }
}

/// Runs a timer or waits for one, and returns whether there was one.
pub fn run_next_task(cx: &mut Context) -> Completion<bool> {
    match tasks::run_next(cx)? {
        Next::Ran => Ok(true),
        Next::Wait(duration) => cx.sleep(duration).map(|()| true),
        Next::Idle => Ok(false),
    }
}

/// What an isolate that has finished saw, and the units that it saw it in. It lifts the limits.
pub fn feedback(cx: &mut Context) -> Result<(Profile, BTreeMap<UnitId, Arc<Unit>>), Termination> {
    cx.start_limits(&Limits::default());
    cx.enter(Context::save_profile).map_err(|Thrown| termination(cx))?;
    let mut units = cx.program.units();
    units.extend(cx.interpreter.units.all().iter().map(|unit| (unit.id, Arc::clone(unit))));
    Ok((cx.program.profile().clone(), units))
}

/// [`feedback`], as it is stored.
pub fn capture_profile(cx: &mut Context) -> Result<SavedProfile, Termination> {
    feedback(cx).map(|(profile, units)| SavedProfile::capture(&profile, &units))
}

/// Why an entry that catches every exception failed.
pub fn termination(cx: &mut Context) -> Termination {
    cx.termination().unwrap_or_else(|| Termination::Fault("an exception escaped".to_owned()))
}
