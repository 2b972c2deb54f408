//! Makes a program of an artifact.

use std::sync::Arc;

use seawall_aot::internal::SnapshotSection;
use seawall_aot::{Artifact, ENGINE_ID, FormatError, SourceGraph, Unusable};
use seawall_vm::limits::Limits;
use seawall_vm::program::Program;

pub struct Loaded<'a> {
    pub program: Arc<Program>,
    pub graph: SourceGraph,
    /// Why the program has no stored code, if it has none.
    pub unusable: Option<Unusable>,
    /// The stored heap, if it is this engine's.
    pub snapshot: Option<SnapshotSection<'a>>,
}

/// Takes whatever this engine and machine can use.
///
/// # Safety
///
/// Stored code runs unchecked, so `file` must be as trusted as an executable.
pub unsafe fn load_artifact<'a>(
    file: &'a [u8],
    has_jit: bool,
    limits: &Limits,
) -> Result<Loaded<'a>, FormatError> {
    let artifact = Artifact::open(file)?;
    let program = Program::default();
    if let Some(mut units) = artifact.units()? {
        // Stored code gathers no feedback, so this is much of what the JIT will know.
        if has_jit {
            *program.profile() = artifact.profile()?.resolve(&mut units).profile;
        }
        units.into_values().for_each(|unit| drop(program.add_unit(unit)));
    }
    let section = artifact.best_code(limits.fuel.is_some());
    if let Ok(section) = section {
        section.code()?.into_iter().for_each(|code| program.code.add(Arc::new(code)));
    }
    Ok(Loaded {
        program: Arc::new(program),
        graph: artifact.graph().clone(),
        unusable: section.err(),
        snapshot: artifact.snapshot().filter(|section| section.engine_id == ENGINE_ID).cloned(),
    })
}
