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

/// Machine code with all that is needed to link and run it in any isolate. It holds no address.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Code {
    pub function: FunctionId,
    pub entry: Entry,
    pub tier: Tier,
    /// Whether it charges fuel.
    pub is_metered: bool,
    /// Position-independent; it starts with an [`crate::abi::EntryPoint`] and needs 16-byte alignment.
    pub machine_code: Vec<u8>,
    /// The first is always [`Link::Assumptions`], and each refers only to earlier ones.
    pub links: Vec<Link>,
    pub exits: Vec<Exit>,
    pub exit_states: Vec<ExitState>,
    pub call_sites: Vec<CallSite>,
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
