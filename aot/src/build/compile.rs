//! Compiles a build's functions and patterns for each of its sections, on all cores.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use rayon::prelude::*;
use seawall_bytecode::profile::{HotPattern, Profile};
use seawall_bytecode::{Unit, UnitId};
use seawall_code::{MatcherBatch, Request, StoredCode, Tier};
use seawall_codegen::{CompileError, Target, WasmFunction};
use seawall_heap::WasmModule;
use seawall_regexp::{Allowance, Flags};

use super::BuildError;
use super::plan::Job;
use super::targets::Output;

/// A module is compiled when any of its functions is first wanted, and each one costs an instance
/// time to link. It is closed once it has this many bytes.
const MODULE_BYTES: usize = 96 << 10;
const MATCHERS_PER_MODULE: usize = 64;

/// The compilations that each section needs.
pub(super) struct Compilations<'a> {
    pub jobs: &'a [Job],
    pub units: Arc<BTreeMap<UnitId, Arc<Unit>>>,
    pub profile: Arc<Profile>,
    pub is_metered: bool,
    /// Counts so many jobs as done, and can cancel the build.
    pub advance: &'a (dyn Fn(usize) -> ControlFlow<()> + Sync),
}

impl Compilations<'_> {
    /// `portable` is the code of [`Output::Wasm`], once that has been compiled.
    pub fn compile(
        &self,
        output: &Output,
        portable: &StoredCode,
        warnings: &mut Vec<String>,
    ) -> Result<StoredCode, BuildError> {
        let mut stored = StoredCode::default();
        match output {
            Output::Machine(target) => {
                stored.machine_code =
                    self.each(|request| seawall_codegen::compile(request, target), warnings)?
            }
            Output::Wasm => {
                stored.batches = batches(self.each(seawall_codegen::compile_to_wasm, warnings)?)
                    .map(seawall_codegen::assemble)
                    .collect()
            }
            Output::PrecompiledWasm(_) => stored.batches.clone_from(&portable.batches),
        }
        stored.matchers = self.matchers();
        if let Some(target) = output.machine() {
            let functions =
                stored.batches.iter_mut().map(|batch| (&mut batch.module, batch.code.len()));
            let modules: Vec<_> = functions
                .chain(stored.matchers.iter_mut().map(|batch| (&mut batch.module, 0)))
                .collect();
            modules
                .into_par_iter()
                .try_for_each(|(module, jobs)| self.precompile(module, jobs, target))?;
        }
        Ok(stored)
    }

    /// The results of the jobs that succeed, in their order.
    fn each<T: Send>(
        &self,
        compile: impl Fn(&Request) -> Result<T, CompileError> + Sync,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<T>, BuildError> {
        let run = |&Job { function, entry, tier }: &Job| {
            let request = Request {
                function,
                entry,
                tier,
                is_metered: self.is_metered,
                stress_guards: false,
                stress_types: false,
                marks_sites: false,
                is_draft: false,
                profile: Arc::clone(&self.profile),
                units: Arc::clone(&self.units),
            };
            let result = compile(&request).map_err(|error| {
                let unit = &self.units[&function.unit];
                let line = unit.location(unit.functions[function.index as usize].span.start).line;
                format!("gave up compiling the function at {}:{line}: {error}", unit.name)
            });
            (self.advance)(1).is_continue().then_some(result)
        };
        let results: Option<Vec<_>> = self.jobs.par_iter().map(run).collect();
        let results = results.ok_or(BuildError::Cancelled)?.into_iter();
        let compiled =
            results.filter_map(|result| result.map_err(|why| warnings.push(why)).ok()).collect();
        warnings.dedup();
        Ok(compiled)
    }

    fn precompile(
        &self,
        module: &mut Vec<u8>,
        jobs: usize,
        target: &Target,
    ) -> Result<(), BuildError> {
        let precompiled = WasmModule::precompile(module, &target.triple(), &target.features());
        *module = precompiled.map_err(|error| BuildError::Wasmtime(error.to_string()))?;
        (self.advance)(jobs).continue_value().ok_or(BuildError::Cancelled)
    }

    /// A profile is only a hint, so a pattern that is too long or no pattern at all is left out.
    fn matchers(&self) -> Vec<MatcherBatch> {
        let program = |pattern: &HotPattern| {
            let flags = Flags::parse(&pattern.flags.encode_utf16().collect::<Vec<_>>())?;
            let source =
                Some(&pattern.source).filter(|source| source.len() <= HotPattern::MAX_LENGTH)?;
            let words =
                seawall_regexp::compile(source, flags, pattern.is_wide, Allowance::UNLIMITED)
                    .ok()?
                    .words;
            (words.len() <= HotPattern::MAX_WORDS).then_some(words)
        };
        let programs: Vec<_> = self
            .profile
            .hot_patterns
            .iter()
            .take(HotPattern::MAX_COUNT)
            .filter_map(program)
            .collect();
        let batch = |programs: &[Vec<u32>]| MatcherBatch {
            module: seawall_codegen::assemble_matchers(programs.iter().map(Vec::as_slice)),
            programs: programs.to_vec(),
        };
        programs.chunks(MATCHERS_PER_MODULE).map(batch).collect()
    }
}

/// Speculative code stays together, since a run that goes as profiled needs little else.
fn batches(mut functions: Vec<WasmFunction>) -> impl Iterator<Item = Vec<WasmFunction>> {
    functions.sort_by_key(|function| function.code().tier != Tier::Speculative);
    let mut functions = functions.into_iter().peekable();
    std::iter::from_fn(move || {
        let (tier, mut bytes) = (functions.peek()?.code().tier, 0);
        let next = || {
            let function =
                functions.next_if(|next| next.code().tier == tier && bytes < MODULE_BYTES)?;
            bytes += function.code().body.bytes();
            Some(function)
        };
        Some(std::iter::from_fn(next).collect())
    })
}
