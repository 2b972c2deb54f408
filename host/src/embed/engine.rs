//! What a host's plugins share: host functions, default limits and the JIT.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use seawall_aot::Artifact;
use seawall_aot::internal::{Budget, Sources};
use seawall_vm::tier::Compiler;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::host_function::{self, Body, Caller, HostResult};
use super::limits::Limits;
use super::loader::{Loaded, ModuleLoader};
use super::plugin::Plugin;
use super::priming::Classroom;
use super::untrusted;
use crate::isolate::Runtime;
use crate::precompiled::load_artifact;
use crate::tiering::{Jit, Tiering};

/// The `console` method that a message came from. `log` is `Info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

pub(super) type Console = Arc<dyn Fn(Level, &str) + Send + Sync>;

/// Loads plugins. Clones are cheap, and share the JIT's threads. Those end when the last clone, plugin
/// and instance is dropped, which waits for them.
///
/// Loading runs a plugin's top level, under the engine's limits.
#[derive(Clone)]
pub struct Engine(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub functions: BTreeMap<String, Body>,
    pub safe_to_snapshot: HashSet<String>,
    pub limits: Limits,
    pub console: Option<Console>,
    pub tiering: Tiering,
    pub runtime: Runtime,
    pub classroom: Classroom,
}

/// Sets up an [`Engine`].
#[derive(Default)]
#[must_use]
pub struct EngineBuilder {
    functions: BTreeMap<String, Body>,
    safe_to_snapshot: HashSet<String>,
    limits: Limits,
    console: Option<Console>,
    pub(crate) tiering: Tiering,
}

impl EngineBuilder {
    /// The limits of a plugin's top level, and of calls that bring none of their own.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Where scripts' `console` writes. Without one, it writes nothing.
    pub fn console(self, console: impl Fn(Level, &str) + Send + Sync + 'static) -> Self {
        Self { console: Some(Arc::new(console)), ..self }
    }

    /// Whether hot functions are compiled while they run. They are by default, if the `compiler`
    /// feature is on: to WebAssembly, so that even miscompiled code can damage only its own instance.
    pub fn jit(mut self, is_on: bool) -> Self {
        self.tiering.jit = (!is_on).then_some(Jit::Off);
        self
    }

    /// Has the JIT compile straight to machine code. That is faster, but a fault in the optimizer could
    /// then crash the process. [`Self::sandboxed_code_only`] overrules it.
    pub fn native_jit(mut self) -> Self {
        self.tiering.jit = Some(Jit::Native);
        self
    }

    /// Runs no compiled code but WebAssembly, even from a trusted artifact.
    pub fn sandboxed_code_only(mut self) -> Self {
        self.tiering.sandboxed_only = true;
        self
    }

    /// Adds a function: a global, or with a name like `host:db/get`, the export `get` of the module
    /// `host:db`.
    ///
    /// `A` is a tuple of the arguments, or any other type for just the first. Arguments that do not
    /// fit it throw a TypeError in the script.
    ///
    /// ```
    /// let engine = seawall::Engine::builder()
    ///     .function("host:math/hypot", |_, (x, y): (f64, f64)| Ok(x.hypot(y)))
    ///     .build();
    /// let source = "import { hypot } from 'host:math'; export const handle = (y) => hypot(3, y)";
    /// let length: f64 = engine.load("plugin.mjs", source)?.instantiate()?.call("handle", &4)?;
    /// assert_eq!(length, 5.0);
    /// # Ok::<(), seawall::Error>(())
    /// ```
    pub fn function<A: DeserializeOwned, R: Serialize>(
        mut self,
        name: &str,
        function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.functions.insert(name.to_owned(), host_function::synchronous(function));
        self
    }

    /// Adds a function that gives the script a promise. It is named as in [`Self::function`].
    ///
    /// `function` runs on the script's thread. Under an async call, the future that it returns is
    /// polled by that call's own, and so on the host's executor. Under a blocking call, it is polled
    /// on the calling thread.
    pub fn async_function<A, R, F>(
        mut self,
        name: &str,
        function: impl Fn(&mut Caller<'_>, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        R: Serialize + Send + 'static,
        F: Future<Output = HostResult<R>> + Send + 'static,
    {
        self.functions.insert(name.to_owned(), host_function::asynchronous(function));
        self
    }

    /// Lets a plugin's top level call this function. What it returns there is in every instance.
    pub fn safe_to_snapshot(mut self, name: &str) -> Self {
        self.safe_to_snapshot.insert(name.to_owned());
        self
    }

    /// Adds a function that works on the script's own values, and that a top level may call.
    pub(crate) fn raw_function(mut self, name: &str, body: Body) -> Self {
        self.functions.insert(name.to_owned(), body);
        self.safe_to_snapshot(name)
    }

    pub fn build(self) -> Engine {
        self.build_with(Runtime::new)
    }

    fn build_with(self, runtime: impl FnOnce(&Tiering) -> Runtime) -> Engine {
        let Self { functions, safe_to_snapshot, limits, console, tiering } = self;
        let tiering = tiering.for_plugins();
        Engine(Arc::new(Shared {
            functions,
            safe_to_snapshot,
            limits,
            console,
            runtime: runtime(&tiering),
            classroom: Classroom::default(),
            tiering,
        }))
    }
}

impl Engine {
    /// An engine with the default limits, and no host functions or console.
    pub fn new() -> Self {
        Self::builder().build()
    }

    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// Loads one source, which can import only host modules. The extension of `name` decides its
    /// kind, as a file's would.
    pub fn load(&self, name: &str, source: &str) -> Result<Plugin, Error> {
        let budget = self.budget();
        budget.hold(source.len());
        let sources = Loaded::single(name, if budget.lasts() { source } else { "" });
        Plugin::within(self, Arc::default(), Arc::new(sources), budget)
    }

    /// Loads the module `name` and its imports through the host's own loader.
    pub fn load_with(&self, name: &str, loader: impl ModuleLoader) -> Result<Plugin, Error> {
        Plugin::new(self, Arc::default(), Arc::new(Loaded::new(name, Box::new(loader))))
    }

    /// Loads a source file with its imports, or an artifact as [`Self::load_artifact`] does.
    ///
    /// Nothing outside `root` is read, and nothing at all once this returns. The default is the
    /// folder of the file's nearest `package.json`, or else its own.
    pub fn load_file(&self, path: impl AsRef<Path>, root: Option<&Path>) -> Result<Plugin, Error> {
        let (path, budget) = (path.as_ref(), self.budget());
        let artifact = untrusted::read_artifact(path)
            .map_err(|error| Error::Load(format!("cannot read {}: {error}", path.display())))?;
        if let Some(artifact) = artifact {
            return self.load_artifact(&artifact);
        }
        let graph = untrusted::collect(path, root, &budget).map_err(Error::of_load)?;
        let graph = graph.map_err(|reason| Error::stopped(reason, Vec::new()))?;
        Plugin::within(self, Arc::default(), Arc::new(graph), budget)
    }

    /// Loads an artifact's sources and profile, and none of its stored code. So a stranger's
    /// artifact is as safe as their script.
    pub fn load_artifact(&self, artifact: &[u8]) -> Result<Plugin, Error> {
        let budget = self.budget();
        let artifact = Artifact::open(artifact).map_err(Error::of_format)?;
        let program = untrusted::rebuild(&artifact, self.0.tiering.has_jit(), &budget)
            .map_err(Error::of_format)?;
        Plugin::within(self, program, Arc::new(artifact.graph().clone()), budget)
    }

    /// Loads an artifact with its stored code and snapshot, or from its sources if this machine
    /// cannot use those.
    /// `seawall_aot::Artifact::best_code_for` tells which it will be.
    ///
    /// # Safety
    ///
    /// The code and the snapshot are not checked, so the artifact must be as trusted as an executable.
    pub unsafe fn load_trusted_artifact(&self, artifact: &[u8]) -> Result<Plugin, Error> {
        // SAFETY: the caller trusts the artifact.
        let loaded = unsafe { load_artifact(artifact, &self.0.tiering, &self.0.limits.0) };
        let loaded = loaded.map_err(Error::of_format)?;
        loaded.compile_all();
        let sources: Arc<dyn Sources> = Arc::new(loaded.graph);
        let resume = |section| {
            // SAFETY: as above.
            unsafe { Plugin::from_section(self, &loaded.program, &sources, &section) }.transpose()
        };
        loaded
            .snapshot
            .and_then(resume)
            .unwrap_or_else(|| Plugin::new(self, loaded.program, sources))
    }

    fn budget(&self) -> Budget {
        untrusted::budget(self.0.limits)
    }
}

/// An engine with another JIT than its own.
pub fn with_compiler(builder: EngineBuilder, compiler: Arc<dyn Compiler>) -> Engine {
    builder.build_with(|tiering| Runtime::new(tiering).with_compiler(compiler))
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("functions", &self.0.functions.keys())
            .finish_non_exhaustive()
    }
}
