//! The `seawall` command, as its users meet it.

#[cfg(feature = "compiler")]
mod artifacts;
mod call;
#[cfg(feature = "compiler")]
mod explain;
mod globals;
mod repl;
mod run;
#[cfg(feature = "compiler")]
mod snapshots;
mod support;
