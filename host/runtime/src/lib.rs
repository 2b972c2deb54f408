//! What a host, or an extension, can do with a script. The `seawall` crate has all of it, and is the
//! one to depend on unless you are writing an extension.
#![deny(missing_docs)]

mod caches;
mod call;
mod caller;
mod console;
mod convert;
mod environment;
mod error;
mod exception;
mod extension;
mod host;
mod host_error;
mod limits;
mod modules;
mod session;
mod stored;
mod traffic;
mod value;

pub use seawall_vm::native::LocaleMethod;
pub use seawall_vm::place::{Locale, TimeZone, UnknownPlace};

pub use self::call::{CallOptions, Outcome, ProgramEnd, Remote, Tool, Uncaught, Usage};
pub use self::caller::{Caller, Timer};
pub use self::console::Level;
pub use self::environment::Mount;
pub use self::error::{Error, Stop};
pub use self::exception::{Exception, Frame};
pub use self::extension::{Class, Direct, Extension, Lease};
pub use self::host_error::{HostError, HostResult};
pub use self::limits::{Interrupt, Limits};
pub use self::traffic::{Meter, Traffic};
pub use self::value::{Handle, Items, Json, Kind, Lazy, Object, Operand, Text};

/// Locks for what an extension shares among instances. A fork waits for them, so its child never finds one held.
/// It also waits for a [`Hold`](sync::Hold), which covers the locks inside a library.
pub mod sync {
    pub use seawall_sys::fork::{Hold, hold, postpone};
    pub use seawall_sys::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
}

/// Reads what is inside a [`Mount`], and follows no symbolic link.
pub mod files {
    pub use seawall_sys::files::{Entry, Found, Metadata, Names, find};
}

/// Internal to Seawall, for the `seawall` crate. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::caches::PluginCaches;
    pub use crate::call::{
        Address, Answer, Driver, Observer, Progress, Summons, Until, advance, announce_end, attend,
        awaited_value, begin, begin_observing, completion_value, end, end_observing, finish,
        finish_immediates, run, run_event_loop, run_jobs, run_program, run_unmeasured, settled,
        start_future, start_turn, start_waiting, step, wait_for,
    };
    pub use crate::caller::with_caller;
    pub use crate::console::{Console, ConsoleSink};
    pub use crate::convert::{
        Converted, Unconverted, from_value_for_host as from_value, to_value_for_host as to_value,
    };
    pub use crate::environment::{Environment, Variables};
    pub use crate::error::{Failed, termination};
    pub use crate::extension::{
        Registry, declare_globals, is_given_global, made_parts, make_parts, name_function,
        new_function, redeclare_globals,
    };
    pub use crate::host::{Host, LIBRARY, Settings, export_key, host};
    pub use crate::modules::{Modules, error_name};
    pub use crate::session::Session;
    pub use crate::stored::{Dependencies, Preamble};
    pub use crate::value::{HostObjects, Inheritance, call_handle};
}
