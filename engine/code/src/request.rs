//! Everything that a compilation reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use seawall_bytecode::profile::Profile;
use seawall_bytecode::{Function, FunctionId, Unit, UnitId};

use crate::{Entry, Tier};

/// Asks for one [`crate::Code`]. It refers to no heap, so any thread or machine can answer it.
#[derive(Clone)]
pub struct Request {
    pub function: FunctionId,
    pub entry: Entry,
    pub tier: Tier,
    pub is_metered: bool,
    /// Make guards count down [`seawall_layout::cage::STRESS_COUNTDOWN`], and fail below zero.
    pub stress_guards: bool,
    /// Check each inferred type at run time, and end the script with a fault if one is wrong.
    pub stress_types: bool,
    /// A callee is inlined only if it has a profile here and its unit is in `units`.
    pub profile: Arc<Profile>,
    pub units: Arc<BTreeMap<UnitId, Arc<Unit>>>,
}

impl Request {
    pub fn bytecode(&self, function: FunctionId) -> Option<&Function> {
        self.units.get(&function.unit)?.functions.get(function.index as usize)
    }
}
