//! What Maps, Sets and their iterators hold.

mod iterator;
mod table;

pub use self::iterator::{IterationKind, new_iterator, remaining, step};
pub use self::table::{Collection, Cursor, Key};
