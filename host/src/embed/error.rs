//! The one error type.

use seawall_aot::{FormatError, LoadError};
use seawall_vm::prelude::*;
use seawall_vm::trace::shorten;

use super::exception::{Exception, Frame, MAX_MESSAGE_LENGTH};

/// Why a plugin could not be loaded, or a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or is damaged, or an import leads nowhere.
    #[error("{0}")]
    Load(String),
    /// The script threw, its promise was rejected, or it has a syntax error.
    #[error(transparent)]
    Exception(Box<Exception>),
    /// The script was stopped. Its instance cannot be used again.
    #[error("{reason}")]
    #[non_exhaustive]
    Stopped {
        reason: Stop,
        /// Where the script was, innermost first. It is empty if none of it was running.
        stack: Vec<Frame>,
    },
    /// The plugin exports no function of this name.
    #[error("the plugin exports no function called {name}; it exports {}", list(.functions))]
    #[non_exhaustive]
    MissingExport { name: String, functions: Vec<String> },
    /// A value does not fit the type that it was to be converted to.
    #[error("{path}: {message}")]
    #[non_exhaustive]
    Conversion {
        /// The way to the value, such as `result.items[2].price`.
        path: String,
        message: String,
    },
    /// A host function or the console panicked. The instance cannot be used again.
    #[error("the host panicked: {0}")]
    Panic(String),
    /// The instance's compiled code trapped, or its heap is inconsistent, which means a fault in the
    /// engine. It cannot be used again, and no other instance is affected.
    #[error("the instance is damaged: {0}")]
    Damaged(String),
    /// An earlier call of this instance was stopped, damaged it, panicked or was cancelled.
    #[error("the instance cannot be used after a limit, a panic or a cancellation")]
    Spent,
    /// The system refused something, such as address space or a thread.
    #[error("{0}")]
    System(String),
}

/// What stopped a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// Also a promise that nothing is left to settle, which is reported without the wait.
    #[error("the time limit was reached")]
    Timeout,
    #[error("the CPU time limit was reached")]
    CpuTime,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the fuel limit was reached")]
    Fuel,
    #[error("the script was interrupted")]
    Interrupted,
}

fn list(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

impl Error {
    /// The error of a script that is being terminated.
    pub(super) fn of_termination(cx: &mut Context) -> Self {
        let reason = crate::isolate::termination(cx);
        if let Some(message) = super::host_function::panic_message(cx) {
            return Self::Panic(message);
        }
        Self::stopped(reason, cx.termination_frames().into_iter().map(Frame::of).collect())
    }

    pub(super) fn stopped(termination: Termination, stack: Vec<Frame>) -> Self {
        let reason = match termination {
            Termination::Timeout => Stop::Timeout,
            Termination::CpuTime => Stop::CpuTime,
            Termination::Memory => Stop::Memory,
            Termination::Fuel => Stop::Fuel,
            Termination::Interrupted => Stop::Interrupted,
            // The host's console has no other way to fail.
            Termination::Output(_) => return Self::Panic("in its console".to_owned()),
            Termination::Damaged(cause) => return Self::Damaged(cause),
            Termination::Fault(message) => return Self::System(message),
        };
        Self::Stopped { reason, stack }
    }

    /// Takes what was thrown, or the reason for the termination.
    pub(super) fn catch(cx: &mut Context) -> Self {
        let caught = cx.catch().and_then(|thrown| {
            Ok(
                match crate::modules::Modules::of(cx)
                    .and_then(|modules| modules.take_load_error(thrown))
                {
                    Some(error) => Self::of_load(error),
                    None => Self::Exception(Box::new(Exception::of(cx, thrown)?)),
                },
            )
        });
        caught.unwrap_or_else(|Thrown| Self::of_termination(cx))
    }

    pub(crate) fn of_load(error: LoadError) -> Self {
        match error {
            LoadError::Syntax { name, cause, .. } => {
                Self::Exception(Box::new(Exception::of_compile_error(&name, &cause)))
            }
            _ => Self::Load(shorten(&error.to_string(), MAX_MESSAGE_LENGTH).into_owned()),
        }
    }

    pub(super) fn of_format(error: FormatError) -> Self {
        Self::Load(format!("the artifact is {error}"))
    }
}

/// How an operation inside an isolate fails: with an exception still pending there, or otherwise.
pub(crate) enum Failed {
    Thrown,
    With(Error),
}

impl Failed {
    pub(super) fn into_error(self, cx: &mut Context) -> Error {
        match self {
            Self::Thrown => Error::catch(cx),
            Self::With(error) => error,
        }
    }
}

impl From<Thrown> for Failed {
    fn from(Thrown: Thrown) -> Self {
        Self::Thrown
    }
}
