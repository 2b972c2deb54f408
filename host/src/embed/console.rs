//! Passes a script's console to the host's, within bounds.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use seawall_vm::console::{ConsoleLevel, ConsoleSink};
use seawall_vm::trace::shorten;

use super::engine::{Console, Level};

pub(super) const DEFAULT_BYTES_PER_CALL: usize = 1 << 20;
const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// What a host is taken to keep for each message, so that empty ones count too.
const BYTES_PER_MESSAGE: usize = 32;

/// The console of one call.
pub(super) struct Sink {
    console: Console,
    /// `None` once a message has not fitted.
    room: Option<usize>,
}

impl Sink {
    pub fn new(console: Console, bytes: usize) -> Self {
        Self { console, room: Some(bytes) }
    }
}

impl ConsoleSink for Sink {
    fn write(&mut self, level: ConsoleLevel, message: &str) -> io::Result<()> {
        let Some(room) = self.room else { return Ok(()) };
        let message = shorten(message, MAX_MESSAGE_BYTES);
        self.room = room.checked_sub(message.len() + BYTES_PER_MESSAGE);
        let (level, message) = match level {
            _ if self.room.is_none() => (Level::Warn, "The rest of this call's output is left out"),
            ConsoleLevel::Debug => (Level::Debug, &*message),
            ConsoleLevel::Log | ConsoleLevel::Info => (Level::Info, &*message),
            ConsoleLevel::Warn => (Level::Warn, &*message),
            ConsoleLevel::Error => (Level::Error, &*message),
        };
        catch_unwind(AssertUnwindSafe(|| (self.console)(level, message)))
            .map_err(|_| io::ErrorKind::Other.into())
    }
}
