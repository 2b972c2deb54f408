//! A refusal by the system, with its cause.

use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

/// Reads as "cannot start a thread: Resource temporarily unavailable (os error 11)".
#[derive(Debug)]
pub struct Error {
    action: String,
    cause: io::Error,
}

impl Error {
    pub(crate) fn new(action: impl fmt::Display, cause: io::Error) -> Self {
        Self { action: action.to_string(), cause }
    }

    /// Of the system call that has just failed.
    pub(crate) fn last(action: impl fmt::Display) -> Self {
        Self::new(action, io::Error::last_os_error())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {}: {}", self.action, self.cause)
    }
}

impl std::error::Error for Error {}
