//! What the conformance programs share.

pub mod worker;
