//! Internal to Seawall: register bytecode, the compiler that makes it from source, and the profile
//! that describes how it ran.

mod instruction;
mod liveness;
mod operand;
pub mod profile;
mod unit;

pub use instruction::{DelegatedVisitor, Flow, Instruction, Visitor};
pub use liveness::{Liveness, RegisterSet};
pub use operand::*;
pub use unit::*;
