//! Seawall, a JavaScript engine for programs that run other people's scripts.
//!
//! An [`Engine`] loads a [`Plugin`] once. Each [`Instance`] of it has a heap of its own, and each call
//! runs under [`Limits`]. Inputs and results are any serde types.
//!
//! ```
//! let source = "export const handle = async (words) => words.map((word) => word.length)";
//! let plugin = seawall::Engine::new().load("plugin.mjs", source)?;
//! let lengths: Vec<u32> = plugin.instantiate()?.call("handle", &["sea", "wall"])?;
//! assert_eq!(lengths, [3, 4]);
//! # Ok::<(), seawall::Error>(())
//! ```
//!
//! A plugin has no files, network or environment. [`EngineBuilder::function`] gives it what it needs,
//! and a [`Pool`] serves it to many threads or tasks.

mod command;
mod embed;
mod isolate;
mod modules;
mod precompiled;
mod tiering;

pub use crate::embed::{
    CallOptions, Caller, Engine, EngineBuilder, Error, Exception, Frame, Handle, HostResult,
    Instance, Interrupt, Level, Limits, ModuleLoader, Outcome, Plugin, Pool, Stop, Usage,
};

/// Internal to Seawall, for its command, tests and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::command::main;
    pub use crate::embed::{context_of, with_compiler};
    pub use crate::isolate::{Feedback, new_isolate, run_next_task, termination};
    pub use crate::modules::{Modules, error_name};
    pub use crate::precompiled::{Loaded, load_artifact};
    pub use crate::tiering::{Jit, Stress, Tiering};
}
