//! Runs bytecode, and records what it sees for the optimizer.
//!
//! Registers are on the JavaScript stack, in the cage, and a callee's start at its caller's window.
//! Return addresses are outside the cage, in [`State`]. One native call of `machine::run` executes
//! every call between interpreted functions; only builtins and compiled code nest it.
//!
//! A handler in `handlers` has the common cases inline, and calls out of line for the rest.

mod call;
mod delegated;
mod entry;
pub mod feedback;
mod frame;
mod handlers;
mod machine;
mod slow;

pub use call::Window;
pub(crate) use entry::resume_suspended;
pub use entry::{ResumedFrames, step};
pub(crate) use frame::Routine;
pub use frame::State;
