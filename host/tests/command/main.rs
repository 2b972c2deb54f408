//! The `seawall` command, as its users meet it.

#[cfg(feature = "compiler")]
mod artifacts;
mod repl;
mod run;
mod support;
