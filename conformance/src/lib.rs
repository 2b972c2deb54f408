//! What the conformance programs share.

pub mod compiled;
pub mod fuzz;
pub mod memory;
pub mod worker;
