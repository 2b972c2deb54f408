//! What one compilation may use.
//!
//! Every loop whose work can grow faster than the graph asks [`Budget::is_spent`], and leaves if it
//! is. That leaves the graph half made, so the driver asks again before it starts the next phase.

use std::cell::Cell;
use std::rc::Rc;

/// Why a compilation was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Overrun {
    #[error("it needs more memory than a compilation may use")]
    Memory,
    #[error("it needs more time than a compilation may use")]
    Time,
    #[error("its loops are nested too deeply")]
    Depth,
    #[error("nothing waits for it any more")]
    Cancelled,
}

/// Says why a compilation is to stop, if it is. It is asked every few microseconds.
pub type Poll = Rc<dyn Fn() -> Option<Overrun>>;

#[derive(Clone)]
pub struct Budget {
    bytes: usize,
    poll: Poll,
    overrun: Cell<Option<Overrun>>,
}

/// For compiling ahead of time, where the result must not depend on a clock.
impl Default for Budget {
    fn default() -> Self {
        Self::new(1 << 30, Rc::new(|| None))
    }
}

impl Budget {
    pub fn new(bytes: usize, poll: Poll) -> Self {
        Self { bytes, poll, overrun: Cell::new(None) }
    }

    /// The most working memory.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether a compilation that has, or is about to have, so much memory is to stop. Once it is, it
    /// stays so.
    pub fn is_spent(&self, bytes: usize) -> bool {
        if self.overrun.get().is_none() {
            self.overrun.set(if bytes > self.bytes {
                Some(Overrun::Memory)
            } else {
                (self.poll)()
            });
        }
        self.overrun.get().is_some()
    }

    pub fn check(&self, bytes: usize) -> Result<(), Overrun> {
        self.is_spent(bytes);
        self.overrun.get().map_or(Ok(()), Err)
    }

    pub(crate) fn give_up(&self, reason: Overrun) {
        self.overrun.set(self.overrun.get().or(Some(reason)));
    }
}
