//! Reads a stranger's sources and profile, compiling none that the engine's limits could not afford.

use std::path::Path;
use std::sync::Arc;

use seawall_aot::internal::Disk;
use seawall_aot::{Artifact, FormatError, LoadError, SourceGraph};
use seawall_sys::clock;
use seawall_vm::program::{Program, compiler_bytes};

use super::limits::Limits;

/// Gives `None` if the time runs out. A file that is too large fails when the plugin compiles it.
pub(crate) fn collect(
    path: &Path,
    root: Option<&Path>,
    limits: Limits,
) -> Result<Option<SourceGraph>, LoadError> {
    let start = clock::now();
    let has_time = || limits.0.timeout.is_none_or(|timeout| clock::since(start) < timeout);
    let affordable = |text: &str| has_time() && fits(compiler_bytes(text), limits);
    let graph = SourceGraph::collect_from(&Disk::confined(path, root)?, &affordable)?;
    Ok(has_time().then_some(graph))
}

/// A program with the artifact's profile, if there is a JIT to use it.
pub(crate) fn rebuild(
    artifact: &Artifact<'_>,
    has_jit: bool,
    limits: Limits,
) -> Result<Arc<Program>, FormatError> {
    let (program, profile) = (Program::default(), artifact.profile()?);
    let bytes = artifact.graph().sources().iter().map(|source| compiler_bytes(&source.text)).sum();
    // Sources that do not compile, or do not fit, are reported when they are run.
    if has_jit
        && profile.function_count() > 0
        && fits(bytes, limits)
        && let Ok(mut units) = artifact.graph().units()
    {
        *program.profile() = profile.resolve(&mut units).profile;
        units.into_values().for_each(|unit| drop(program.add_unit(unit)));
    }
    Ok(Arc::new(program))
}

fn fits(bytes: usize, limits: Limits) -> bool {
    limits.0.memory.is_none_or(|limit| bytes <= limit)
}
