//! Internal to Seawall: objects, the interpreter, the linker and the deoptimizer.

pub mod bigint;
pub mod buffer;
pub mod cache;
pub mod coroutine;
pub mod function;
pub mod interpreter;
pub mod link;
pub mod module;
pub mod object;
pub mod operators;
pub mod profile;
pub mod program;
pub mod promise;
pub mod regexp;
pub mod tier;
pub mod trace;
