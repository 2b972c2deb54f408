//! Makes a program of an artifact.

use std::sync::Arc;

use seawall_aot::{Artifact, FormatError, SourceGraph, Unusable};
use seawall_vm::limits::Limits;
use seawall_vm::program::Program;

pub struct Loaded {
    pub program: Arc<Program>,
    pub graph: SourceGraph,
    /// Why the program has no stored code, if it has none.
    pub unusable: Option<Unusable>,
}

/// Takes whatever this engine and machine can use.
///
/// # Safety
///
/// Stored code runs unchecked, so `file` must be as trusted as an executable.
pub unsafe fn load_artifact(
    file: &[u8],
    has_jit: bool,
    limits: &Limits,
) -> Result<Loaded, FormatError> {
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
    })
}

/// A program with only what needs no trust: the stored profile, if there is a JIT to use it.
pub fn rebuild(artifact: &Artifact<'_>, has_jit: bool) -> Result<Arc<Program>, FormatError> {
    let (program, profile) = (Program::default(), artifact.profile()?);
    // Sources that do not compile are reported when they are run.
    if has_jit
        && profile.function_count() > 0
        && let Ok(mut units) = artifact.graph().units()
    {
        *program.profile() = profile.resolve(&mut units).profile;
        units.into_values().for_each(|unit| drop(program.add_unit(unit)));
    }
    Ok(Arc::new(program))
}
