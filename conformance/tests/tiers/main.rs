//! Every tier gives the same answer, uses the same fuel, and stops at a limit.
//!
//! `SCRIPTS=text` keeps only the scripts whose path contains the text, and `SEAWALL=path` tests
//! another build of the command.

mod answers;
mod fuel;
mod generated;
mod limits;
mod misleading;
mod optimizer;
mod relinking;
mod soak;
mod support;
