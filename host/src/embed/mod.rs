//! The embedding API. `docs/embedding.md` is its guide.

mod asynchronous;
mod call;
mod console;
mod convert;
mod engine;
mod error;
mod exception;
mod handle;
pub(crate) mod host_function;
mod instance;
mod limits;
mod loader;
mod mailbox;
mod plugin;
mod pool;
mod priming;
pub(crate) mod untrusted;
mod workers;

pub use self::call::{CallOptions, Outcome, Usage};
pub use self::engine::{Engine, EngineBuilder, Level};
pub use self::error::{Error, Stop};
pub use self::exception::{Exception, Frame};
pub use self::handle::Handle;
pub use self::host_function::{Caller, HostResult};
pub use self::instance::Instance;
pub use self::limits::{Interrupt, Limits};
pub use self::loader::ModuleLoader;
pub use self::plugin::Plugin;
pub use self::pool::Pool;

pub use self::engine::with_compiler;
pub use self::instance::context_of;
