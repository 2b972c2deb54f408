//! The one error type, and how a script's exception becomes one.

use std::fmt;

use seawall_aot::{FormatError, LoadError};
use seawall_vm::error::FRAMES_SLOT;
use seawall_vm::prelude::*;
use seawall_vm::trace::StackFrame;
use serde::de::DeserializeOwned;

/// How many causes of an exception are kept. A chain may be a cycle.
const MAX_CAUSES: u32 = 8;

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

/// What a script threw.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Exception {
    /// Such as `TypeError`. It is empty if the thrown value has no name.
    pub name: String,
    /// For a value that has no message, the value as text.
    pub message: String,
    /// Innermost first, after source maps.
    pub stack: Vec<Frame>,
    pub cause: Option<Box<Exception>>,
    /// The thrown value as JSON.
    json: Option<String>,
}

/// One line of a stack trace. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// It is empty for a top level or an anonymous function.
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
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
                    None => Self::Exception(Box::new(Exception::of(cx, thrown, MAX_CAUSES)?)),
                },
            )
        });
        caught.unwrap_or_else(|Thrown| Self::of_termination(cx))
    }

    pub(crate) fn of_load(error: LoadError) -> Self {
        let LoadError::Syntax { name: file, cause, .. } = error else {
            return Self::Load(error.to_string());
        };
        let (line, column) = (cause.location.line, cause.location.column);
        Self::Exception(Box::new(Exception {
            name: crate::modules::error_name(&cause).to_owned(),
            message: cause.message,
            stack: vec![Frame { function: String::new(), file, line, column }],
            ..Exception::default()
        }))
    }

    pub(super) fn of_format(error: FormatError) -> Self {
        Self::Load(format!("the artifact is {error}"))
    }
}

impl Exception {
    /// The thrown value, by `JSON.stringify`'s rules. For an error, that is its own enumerable
    /// properties, such as a `code`. It is `None` if that is no `T`.
    pub fn data<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.json.as_deref()?).ok()
    }

    /// It runs getters, and takes one that throws as a missing property.
    fn of(cx: &mut Context, thrown: Value, causes: u32) -> Completion<Self> {
        let property = |cx: &mut Context, key| {
            let value =
                thrown.as_object().map_or(Ok(Value::UNDEFINED), |object| object.get(cx, key));
            Completion::Ok(cx.attempt(value)?.unwrap_or(Value::UNDEFINED))
        };
        let text = |cx: &mut Context, text: Option<JsString>| {
            text.map(|text| text.to_rust_string(cx)).transpose()
        };
        let (name, message) = (property(cx, names::NAME)?, property(cx, names::MESSAGE)?);
        let json = seawall_builtins::stringify_json(cx, thrown);
        let json = cx.attempt(json)?.ok().flatten();
        let json = text(cx, json)?;
        let message = text(cx, message.as_string().or(thrown.as_string()))?;

        let cause =
            Some(property(cx, names::CAUSE)?).filter(|cause| causes > 0 && !cause.is_undefined());
        let error = thrown.as_object().filter(|object| object.kind(cx) == CellKind::Error);
        let frames =
            error.map(|error| cx.stack_frames(error.slot(cx, FRAMES_SLOT))).unwrap_or_default();
        Ok(Self {
            name: text(cx, name.as_string())?.unwrap_or_default(),
            message: message.or_else(|| json.clone()).unwrap_or_else(|| cx.describe(thrown)),
            stack: frames.into_iter().map(Frame::of).collect(),
            cause: cause.map(|cause| Self::of(cx, cause, causes - 1).map(Box::new)).transpose()?,
            json,
        })
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.name.is_empty() || self.message.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.name, self.message)
    }
}

impl std::error::Error for Exception {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_deref().map(|cause| cause as _)
    }
}

impl Frame {
    fn of(StackFrame { function, file, location, .. }: StackFrame) -> Self {
        Self { function, file, line: location.line, column: location.column }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { function, file, line, column } if function.is_empty() => {
                write!(f, "{file}:{line}:{column}")
            }
            Self { function, file, line, column } => {
                write!(f, "{function} ({file}:{line}:{column})")
            }
        }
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
