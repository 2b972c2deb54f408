//! What Maps and Sets hold, and what the iterators of those and of arrays do.

mod array_iterator;
mod iterator;
mod table;

pub use self::array_iterator::{new_array_iterator, step_array_iterator};
pub use self::iterator::{IterationKind, new_iterator, remaining, step};
pub use self::table::{Collection, Cursor, Key};
