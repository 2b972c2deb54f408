//! Internal to Seawall: the sea-of-nodes optimizer.
//!
//! It reads bytecode and a profile, never a heap, and produces the [`low`] IR that back ends share.
#![forbid(unsafe_code)]

pub mod low;

use seawall_bytecode::FunctionId;
use seawall_code::{CallSite, Exit, ExitState, Link, Request};

/// Why a compilation was abandoned.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request has no bytecode for {0:?}")]
    UnknownFunction(FunctionId),
    #[error("the function cannot be entered at the requested instruction")]
    UnknownEntry,
    #[error("the graph is malformed after {phase}: {fault}")]
    Malformed { phase: &'static str, fault: String },
}

/// One function in low IR, with the tables that its [`seawall_code::Code`] carries.
pub struct Optimized {
    pub function: low::Function,
    pub links: Vec<Link>,
    pub exits: Vec<Exit>,
    pub exit_states: Vec<ExitState>,
    pub call_sites: Vec<CallSite>,
}

pub fn optimize(request: &Request) -> Result<Optimized, Error> {
    run(request, None)
}

/// Optimizes, and appends each phase's result to `report`.
pub fn explain(request: &Request, report: &mut String) -> Result<Optimized, Error> {
    run(request, Some(report))
}

fn run(_: &Request, _: Option<&mut String>) -> Result<Optimized, Error> {
    Err(Error::UnknownEntry)
}
