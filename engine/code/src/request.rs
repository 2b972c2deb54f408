//! Everything that a compilation reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use seawall_bytecode::profile::{Profile, SiteProfile};
use seawall_bytecode::{Function, FunctionId, Unit, UnitId};

use crate::{Entry, Tier};

/// Asks for one [`crate::Code`]. It refers to no heap, so any thread or machine can answer it.
#[derive(Clone)]
pub struct Request {
    pub function: FunctionId,
    pub entry: Entry,
    pub tier: Tier,
    pub is_metered: bool,
    /// Make speculative code quickly, with little inlining. It exits now and then, so that it can be replaced.
    pub is_draft: bool,
    /// Make guards count down [`seawall_layout::cage::STRESS_COUNTDOWN`], and fail below zero.
    pub stress_guards: bool,
    /// Check each inferred type at run time, and end the script with a fault if one is wrong.
    pub stress_types: bool,
    /// Keep the frame's call site near what is running, even where there is no call, for a profiler.
    pub marks_sites: bool,
    /// A callee is inlined only if it has a profile here and its unit is in `units`.
    pub profile: Arc<Profile>,
    pub units: Arc<BTreeMap<UnitId, Arc<Unit>>>,
}

impl Request {
    /// About the memory that it takes. Its units are shared, and are not counted.
    pub fn bytes(&self) -> usize {
        const FUNCTION_BYTES: usize = 1024;
        // A tree's nodes are not full, and many sites have a list of cases.
        const SITE_BYTES: usize = 2 * size_of::<SiteProfile>() + 64;
        let functions = self.profile.functions.values();
        FUNCTION_BYTES
            + functions.map(|it| FUNCTION_BYTES + it.sites.len() * SITE_BYTES).sum::<usize>()
    }

    pub fn bytecode(&self, function: FunctionId) -> Option<&Function> {
        self.units.get(&function.unit)?.functions.get(function.index as usize)
    }
}
