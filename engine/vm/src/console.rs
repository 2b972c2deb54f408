//! Where a script's `console` goes.

use std::io;

/// The `console` method that a line came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConsoleLevel {
    Debug,
    Log,
    Info,
    Warn,
    Error,
}

pub trait ConsoleSink: Send {
    /// Takes one message, which has no final newline. An error terminates the script with
    /// [`crate::limits::Termination::Output`].
    fn write(&mut self, level: ConsoleLevel, message: &str) -> io::Result<()>;
}
