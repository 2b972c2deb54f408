//! A loaded plugin, and the making of its instances.

use std::fmt;
use std::sync::Arc;

use seawall_aot::internal::Sources;
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use seawall_vm::snapshot::Snapshot;

use super::call::{self, CallOptions, await_value};
use super::engine::Engine;
use super::error::Error;
use super::host_function::{HostState, define_all, state};
use super::instance::Instance;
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
    /// The heap as the top level left it.
    snapshot: Snapshot,
}

impl Plugin {
    pub(crate) fn new(
        engine: &Engine,
        program: Arc<Program>,
        sources: Arc<dyn Sources>,
    ) -> Result<Self, Error> {
        let mut cx = engine.0.runtime.new_isolate(program, &engine.0.limits.0).map_err(refused)?;
        let modules = connect(&mut cx, engine, &sources);
        state(&mut cx).is_top_level = true;
        let options = CallOptions::new();
        let top_level = call::run(&mut cx, &options, |cx| {
            define_all(cx, cx.global_object(), "", Attributes::HIDDEN)?;
            let evaluation = modules.run_entry(cx)?;
            await_value(cx, evaluation.map_or(Value::UNDEFINED, Value::from), &options)?;
            let exports = modules.entry_exports(cx)?;
            cx.set_root(Root::Exports, exports);
            Ok(())
        });
        top_level.result?;
        let snapshot = Snapshot::capture(&mut cx).map_err(refused)?;
        Ok(Self(Arc::new(Shared { engine: engine.clone(), sources, snapshot })))
    }

    /// A new instance, as the top level left it. It shares that heap's pages until it writes to them.
    pub fn instantiate(&self) -> Result<Instance, Error> {
        let Shared { engine, sources, snapshot } = &*self.0;
        let mut cx = engine.0.runtime.restore(snapshot).map_err(refused)?;
        connect(&mut cx, engine, sources);
        Ok(Instance::new(cx))
    }
}

/// Gives an isolate what lives outside its heap.
fn connect(cx: &mut Context, engine: &Engine, sources: &Arc<dyn Sources>) -> Arc<Modules> {
    cx.ambient.may_block = false;
    cx.host = Some(Box::new(HostState::new(engine.clone())));
    Modules::install(cx, Arc::clone(sources))
}

fn refused(termination: Termination) -> Error {
    Error::stopped(termination, Vec::new())
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plugin").field(&self.0.sources.entry()).finish()
    }
}
