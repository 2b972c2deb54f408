//! One compiled entry into one function.

use bincode::{Decode, Encode};
use seawall_bytecode::{FunctionId, Label, SiteId};

use crate::{Exit, ExitState, Link};

/// Where compiled code is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Entry {
    Call,
    /// From an interpreted frame: at a loop header, or after a `Suspend`.
    At(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Tier {
    /// Uses inline caches and no profile. It needs only links that are always filled, and exits only
    /// when [`crate::abi::RuntimeCall::BudgetSpent`] says so.
    Generic,
    /// Assumes what the profile saw, behind guards.
    Speculative,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Body {
    /// Position-independent; it starts with an [`crate::abi::EntryPoint`] and needs 16-byte alignment.
    Machine(Vec<u8>),
    /// A function of the [`WasmBatch`] that the code is in. It takes the same words, but not the cage.
    Wasm { export: u32, bytes: u32 },
}

impl Body {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Machine(code) => code.len(),
            Self::Wasm { bytes, .. } => *bytes as usize,
        }
    }
}

/// Code that shares one WebAssembly module, since an isolate can never unlink a module.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct WasmBatch {
    pub module: Vec<u8>,
    pub code: Vec<Code>,
}

/// A compiled function with all that is needed to link and run it in any isolate. It holds no address.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Code {
    pub function: FunctionId,
    pub entry: Entry,
    pub tier: Tier,
    /// Whether it charges fuel.
    pub is_metered: bool,
    pub body: Body,
    /// The first is always [`Link::Assumptions`], and each refers only to earlier ones.
    pub links: Vec<Link>,
    pub exits: Vec<Exit>,
    pub exit_states: Vec<ExitState>,
    pub call_sites: Vec<CallSite>,
}

impl Code {
    /// The memory that it takes, apart from the copy of its instructions that runs.
    pub fn bytes(&self) -> usize {
        let body = if let Body::Machine(code) = &self.body { code.len() } else { 0 };
        size_of::<Self>()
            + body
            + size_of_val(&self.links[..])
            + size_of_val(&self.exits[..])
            + size_of_val(&self.call_sites[..])
            + self.exit_states.iter().map(ExitState::bytes).sum::<usize>()
    }
}

/// Where in the bytecode a compiled frame is, for stack traces and error messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct CallSite {
    pub site: SiteId,
    /// If the function was inlined, the index of the call site that it was inlined at.
    pub caller: Option<u32>,
    /// The function was inlined for a `Construct`.
    pub is_construct: bool,
}

/// Patterns that share one WebAssembly module, which exports each under its index.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct MatcherBatch {
    pub module: Vec<u8>,
    /// The bytecode that each was compiled from.
    pub programs: Vec<Vec<u32>>,
}

/// All that an artifact holds for one target. For any but `wasm32`, the modules are precompiled.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct StoredCode {
    pub machine_code: Vec<Code>,
    pub batches: Vec<WasmBatch>,
    pub matchers: Vec<MatcherBatch>,
}

impl StoredCode {
    pub fn all_code(&self) -> impl Iterator<Item = &Code> {
        self.machine_code.iter().chain(self.batches.iter().flat_map(|batch| &batch.code))
    }
}
