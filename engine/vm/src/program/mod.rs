//! What the isolates of one program share: its units, its merged profile and its compiled code.

mod dynamic;
mod lease;
mod loaded;
mod transient;
mod units;
mod verify;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use seawall_bytecode::profile::Profile;
use seawall_bytecode::{Unit, UnitId};

pub use dynamic::{DYNAMIC_NAME, compiler_bytes};
pub use loaded::LoadedUnit;
pub use transient::EVALUATED_NAME;
pub(crate) use transient::Tethered;
pub(crate) use units::UnitPlace;
pub use units::{FunctionIndex, Units};

use crate::regexp::MatcherStore;
use crate::tier::{Account, CodeStore};

/// It holds nothing of any heap.
#[derive(Default)]
pub struct Program {
    units: Mutex<BTreeMap<UnitId, Arc<Unit>>>,
    profile: Mutex<Profile>,
    leases: Mutex<lease::Leases>,
    pub code: CodeStore,
    pub matchers: MatcherStore,
    pub account: Arc<Account>,
}

impl Program {
    /// Returns the program's copy, which is an earlier one if the id is known.
    pub fn add_unit(&self, unit: Arc<Unit>) -> Arc<Unit> {
        lock(&self.units).entry(unit.id).or_insert(unit).clone()
    }

    pub fn unit(&self, id: UnitId) -> Option<Arc<Unit>> {
        lock(&self.units).get(&id).cloned()
    }

    pub fn units(&self) -> BTreeMap<UnitId, Arc<Unit>> {
        lock(&self.units).clone()
    }

    /// The feedback that isolates have merged so far. Do not run script while holding it.
    pub fn profile(&self) -> MutexGuard<'_, Profile> {
        lock(&self.profile)
    }
}

/// A panic in another thread leaves these tables whole, so poisoning is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
