//! Makes isolates, and runs what their scripts leave to be done.

use std::collections::BTreeMap;
use std::sync::Arc;

use seawall_aot::SavedProfile;
use seawall_aot::internal::HOST_PREFIX;
use seawall_builtins::tasks::{self, Next};
use seawall_bytecode::profile::Profile;
use seawall_bytecode::{Unit, UnitId};
use seawall_heap::HeapOptions;
use seawall_sys::sync::LazyLock;
use seawall_vm::limits::Limits;
use seawall_vm::native::Library;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use seawall_vm::snapshot::Snapshot;
use seawall_vm::tier::Compiler;

use crate::embed::host_function;
use crate::modules;
use crate::tiering::{Stress, Tiering};

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::new(seawall_builtins::groups().chain(modules::GROUPS).chain(host_function::GROUPS))
});

/// What isolates with the same [`Tiering`] share.
pub struct Runtime {
    compiler: Option<Arc<dyn Compiler>>,
    stresses_gc: bool,
}

impl Runtime {
    pub fn new(tiering: &Tiering) -> Self {
        let is_stressed = |stress| tiering.stress.contains(&stress);
        #[cfg(feature = "compiler")]
        let compiler = tiering.has_jit().then(|| {
            let (eager, stress_deopt) = (is_stressed(Stress::Eager), is_stressed(Stress::Deopt));
            seawall_jit::Jit::new(seawall_jit::JitOptions {
                eager,
                stress_deopt,
                stress_types: is_stressed(Stress::Types),
                wasm: tiering.compiles_to_wasm(),
            }) as Arc<dyn Compiler>
        });
        #[cfg(not(feature = "compiler"))]
        let compiler = None;
        Self { compiler, stresses_gc: is_stressed(Stress::Gc) }
    }

    #[must_use]
    pub fn with_compiler(self, compiler: Arc<dyn Compiler>) -> Self {
        Self { compiler: Some(compiler), ..self }
    }

    /// An isolate with the standard library, whose limits have started.
    pub fn new_isolate(
        &self,
        program: Arc<Program>,
        limits: &Limits,
    ) -> Result<Box<Context>, Termination> {
        let heap = HeapOptions { memory_limit: limits.memory, stress: self.stresses_gc };
        let mut cx = Context::new(program, &LIBRARY, heap)?;
        cx.set_compiler(self.compiler.clone());
        cx.start_limits(limits);
        Ok(cx)
    }

    /// An isolate that starts as a copy of another, with no limits yet.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<Box<Context>, Termination> {
        let mut cx = Context::from_snapshot(
            snapshot,
            HeapOptions { memory_limit: None, stress: self.stresses_gc },
        )?;
        cx.set_compiler(self.compiler.clone());
        Ok(cx)
    }
}

/// An isolate with a runtime of its own.
pub fn new_isolate(
    program: Arc<Program>,
    tiering: &Tiering,
    limits: &Limits,
) -> Result<Box<Context>, Termination> {
    Runtime::new(tiering).new_isolate(program, limits)
}

/// Runs jobs until none is left. A rejection that nothing has handled by then is thrown.
pub fn run_jobs(cx: &mut Context) -> Completion<()> {
    cx.run_jobs()?;
    cx.take_unhandled_rejection().map_or(Ok(()), |reason| Err(cx.throw(reason)))
}

/// Runs jobs and timers until `is_done` holds or none is left.
pub fn run_event_loop(cx: &mut Context, is_done: impl Fn(&Context) -> bool) -> Completion<()> {
    loop {
        run_jobs(cx)?;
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

/// What the isolates of one program saw, and the units that they saw it in.
#[derive(Default)]
pub struct Feedback {
    pub profile: Profile,
    pub units: BTreeMap<UnitId, Arc<Unit>>,
}

impl Feedback {
    pub fn of(cx: &mut Context) -> Result<Self, Termination> {
        let mut feedback = Self::default();
        feedback.add(cx).map(|()| feedback)
    }

    /// Adds an isolate that has finished, and lifts its limits.
    pub fn add(&mut self, cx: &mut Context) -> Result<(), Termination> {
        if let Some(damage @ Termination::Damaged(_)) = cx.termination() {
            return Err(damage);
        }
        cx.start_limits(&Limits::default());
        cx.contain(|cx| cx.enter(Context::save_profile))?.map_err(|Thrown| termination(cx))?;
        // The program's profile already holds that of the earlier isolates.
        self.profile.clone_from(&cx.program.profile());
        self.units.append(&mut cx.program.units());
        self.units.extend(cx.interpreter.units.all().map(|unit| (unit.id, Arc::clone(unit))));
        // A stand-in for a host module is never stored.
        self.units.retain(|_, unit| !unit.name.starts_with(HOST_PREFIX));
        Ok(())
    }

    pub fn to_saved(&self) -> SavedProfile {
        SavedProfile::capture(&self.profile, &self.units)
    }
}

/// Why an entry that catches every exception failed.
pub fn termination(cx: &mut Context) -> Termination {
    cx.termination().unwrap_or_else(|| Termination::Fault("an exception escaped".to_owned()))
}
