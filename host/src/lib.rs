//! Seawall, a JavaScript engine for programs that run other people's scripts.
//!
//! This package provides the `seawall` command. The library has no public API.

mod command;
mod isolate;
mod modules;
mod precompiled;
mod tiering;

/// Internal to Seawall, for its command, tests and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::command::main;
    pub use crate::isolate::{capture_profile, feedback, new_isolate, run_next_task, termination};
    pub use crate::modules::Modules;
    pub use crate::precompiled::{Loaded, load_artifact};
    pub use crate::tiering::{Jit, Stress, Tiering};
}
