//! What the isolates of one program share: its units, its merged profile and its compiled code.

mod dynamic;
mod loaded;
mod verify;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use seawall_bytecode::profile::Profile;
use seawall_bytecode::{FunctionId, Unit, UnitId};
use seawall_code::Code;

pub use dynamic::DYNAMIC_NAME;
pub use loaded::{FunctionIndex, LoadedUnit, Units};

/// It holds nothing of any heap, and only ever grows.
#[derive(Default)]
pub struct Program {
    units: Mutex<BTreeMap<UnitId, Arc<Unit>>>,
    profile: Mutex<Profile>,
    code: Mutex<BTreeMap<FunctionId, Vec<Arc<Code>>>>,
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

    /// Replaces any code for the same entry, tier and metering.
    pub fn add_code(&self, code: Arc<Code>) {
        let role = |code: &Code| (code.entry, code.tier, code.is_metered);
        let mut all = lock(&self.code);
        let stored = all.entry(code.function).or_default();
        stored.retain(|old| role(old) != role(&code));
        stored.push(code);
    }

    /// All the code that is stored for the entries of one function.
    pub fn code(&self, function: FunctionId) -> Vec<Arc<Code>> {
        lock(&self.code).get(&function).cloned().unwrap_or_default()
    }
}

/// A panic in another thread leaves these tables whole, so poisoning is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
