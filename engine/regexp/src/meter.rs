//! Counts the memory that work on a pattern takes, and polls as it does.

use std::cell::Cell;

use crate::PatternError;

/// What parsing or compiling one pattern may use.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    pub bytes: usize,
    /// Once it is true, it must stay so.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

impl Allowance<'_> {
    /// Leaves only the limits that all patterns have.
    pub const UNLIMITED: Self = Self { bytes: usize::MAX, is_interrupted: &|| false };
}

pub(crate) struct Meter<'a> {
    allowance: Allowance<'a>,
    taken: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(allowance: Allowance<'a>) -> Self {
        Self { allowance, taken: Cell::new(0) }
    }

    /// Counts memory that is kept to the end.
    pub(crate) fn take(&self, bytes: usize) -> Result<(), PatternError> {
        self.taken.set(self.taken.get() + bytes);
        self.check(0)
    }

    /// Fails if the work is to stop, or if there is no room for `more_bytes`.
    pub(crate) fn check(&self, more_bytes: usize) -> Result<(), PatternError> {
        if (self.allowance.is_interrupted)() {
            Err(PatternError::Interrupted)
        } else if self.taken.get() + more_bytes > self.allowance.bytes {
            Err(PatternError::OutOfMemory)
        } else {
            Ok(())
        }
    }
}
