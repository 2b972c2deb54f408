//! A loaded plugin, and the making of its instances.

use std::fmt;
use std::sync::Arc;

use seawall_aot::internal::{Budget, HOST_PREFIX, Remainder, SnapshotSection, Sources};
use seawall_vm::ambient::COARSE_TICK;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use seawall_vm::snapshot::Snapshot;

use super::call::{self, CallOptions, await_value};
use super::engine::Engine;
use super::error::Error;
use super::host_function::{HostState, define_all, state};
use super::instance::Instance;
use super::priming::{Snapshots, new_primer};
use super::untrusted;
use crate::isolate::LIBRARY;
use crate::modules::Modules;

/// A plugin that has been compiled, and whose top level has run without error.
///
/// Clones are cheap and can be used on any thread. Its instances share its bytecode, feedback and
/// machine code, and nothing that a script can change.
#[derive(Clone)]
pub struct Plugin(Arc<Shared>);

struct Shared {
    engine: Engine,
    sources: Arc<dyn Sources>,
    snapshots: Arc<Snapshots>,
}

impl Plugin {
    pub(crate) fn new(
        engine: &Engine,
        program: Arc<Program>,
        sources: Arc<dyn Sources>,
    ) -> Result<Self, Error> {
        Self::within(engine, program, sources, untrusted::budget(engine.0.limits))
    }

    /// Runs the top level in what reading the sources has left of the load's limits.
    pub(crate) fn within(
        engine: &Engine,
        program: Arc<Program>,
        sources: Arc<dyn Sources>,
        budget: Budget,
    ) -> Result<Self, Error> {
        let mut cx = engine.0.runtime.new_isolate(program, &engine.0.limits.0).map_err(refused)?;
        let modules = connect(&mut cx, engine, &sources);
        state(&mut cx).is_top_level = true;
        let Remainder { bounds, held_bytes } =
            budget.finish().map_err(untrusted::termination).map_err(refused)?;
        let limits = engine.0.limits.timeout(bounds.timeout).cpu_time(bounds.cpu_time);
        let options = CallOptions::new().limits(limits);
        let top_level = call::run(&mut cx, &options, |cx| {
            cx.charge_for_good(held_bytes)?;
            define_all(cx, cx.global_object(), "", Attributes::HIDDEN)?;
            let evaluation = modules.run_entry(cx)?;
            await_value(cx, evaluation.map_or(Value::UNDEFINED, Value::from), &options)?;
            let exports = modules.entry_exports(cx)?;
            cx.set_root(Root::Exports, exports);
            // So that every builtin is in the snapshot, for its caches to name.
            Ok(cx.realm().make_intrinsics(cx)?)
        });
        top_level.result?;
        let snapshot = Snapshot::capture(&mut cx).map_err(refused)?;
        Ok(Self::around(engine, sources, snapshot))
    }

    /// Starts from an artifact's snapshot, with the stored code linked into it. Gives `None` if this
    /// host's functions would have made the top level leave another heap.
    ///
    /// # Safety
    ///
    /// The section must be this engine's, and as trusted as an executable.
    pub(crate) unsafe fn from_section(
        engine: &Engine,
        program: &Arc<Program>,
        sources: &Arc<dyn Sources>,
        section: &SnapshotSection<'_>,
    ) -> Result<Option<Self>, Error> {
        let offered: Vec<&str> = engine.0.functions.keys().map(String::as_str).collect();
        if !section.imports.are_met_by(&offered) {
            return Ok(None);
        }
        // SAFETY: the caller trusts the section.
        let opened = unsafe { Snapshot::from_bytes(section.heap, Arc::clone(program), &LIBRARY) };
        let Some((mut snapshot, used_functions)) = opened else { return Ok(None) };

        let globals: Vec<&str> =
            offered.into_iter().filter(|name| !name.starts_with(HOST_PREFIX)).collect();
        if !globals.is_empty() {
            let mut cx = engine.0.runtime.restore(&snapshot).map_err(refused)?;
            connect(&mut cx, engine, sources);
            let defined = call::run(&mut cx, &CallOptions::new(), |cx| {
                Ok(define_unused_globals(cx, &globals)?)
            });
            if !defined.result? {
                return Ok(None);
            }
            snapshot = Snapshot::capture(&mut cx).map_err(refused)?;
        }
        let mut primer = new_primer(engine, &snapshot).map_err(refused)?;
        let linked =
            primer.link(&used_functions).and_then(|()| primer.snapshot()).map_err(refused)?;
        Ok(Some(Self::around(engine, Arc::clone(sources), linked)))
    }

    fn around(engine: &Engine, sources: Arc<dyn Sources>, snapshot: Snapshot) -> Self {
        Self(Arc::new(Shared {
            engine: engine.clone(),
            sources,
            snapshots: Snapshots::new(engine, snapshot),
        }))
    }

    /// A primer that starts from the heap as the top level left it.
    #[cfg(feature = "compiler")]
    pub(crate) fn primer(&self) -> Result<seawall_vm::snapshot::Primer, Termination> {
        new_primer(&self.0.engine, self.0.snapshots.first())
    }

    /// A new instance, as the top level left it. It shares that heap's pages until it writes to them.
    pub fn instantiate(&self) -> Result<Instance, Error> {
        let Shared { engine, sources, snapshots } = &*self.0;
        let mut cx = engine.0.runtime.restore(&snapshots.latest()).map_err(refused)?;
        connect(&mut cx, engine, sources);
        Ok(Instance::new(cx, Arc::clone(snapshots)))
    }
}

/// Gives an isolate what lives outside its heap.
fn connect(cx: &mut Context, engine: &Engine, sources: &Arc<dyn Sources>) -> Arc<Modules> {
    cx.ambient.may_block = false;
    cx.ambient.tick = COARSE_TICK;
    cx.heap.make_disposable();
    cx.host = Some(Box::new(HostState::new(engine.clone())));
    Modules::install(cx, Arc::clone(sources))
}

/// Defines the host's global functions, unless the heap has a use for one of their `names`. A name
/// that the top level or a training call looked for has been interned.
fn define_unused_globals(cx: &mut Context, names: &[&str]) -> Completion<bool> {
    for name in names {
        let key = cx.key(name)?;
        if key.as_name().is_some_and(|cell| cx.heap.is_immortal(cell)) {
            return Ok(false);
        }
    }
    define_all(cx, cx.global_object(), "", Attributes::HIDDEN).map(|()| true)
}

fn refused(termination: Termination) -> Error {
    Error::stopped(termination, Vec::new())
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plugin").field(&self.0.sources.entry()).finish()
    }
}
