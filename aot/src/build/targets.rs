//! Works out the sections of code that a build's targets and CPUs ask for.

use seawall_codegen::Target;

use super::BuildError;
use crate::artifact::WASM_TARGET;
use crate::{CodeHeader, ENGINE_ID, machine};

#[derive(Clone)]
pub(super) enum Output {
    Machine(Target),
    Wasm,
    PrecompiledWasm(Target),
}

/// WebAssembly is precompiled for each machine that is named beside it or after `wasm32/`. The portable
/// section comes before those, and there is at least one section.
pub(super) fn outputs(targets: &[String], cpus: &[String]) -> Result<Vec<Output>, BuildError> {
    let host = [target_lexicon::HOST.to_string()];
    let (mut outputs, mut machines, mut has_wasm) = (Vec::new(), Vec::new(), false);
    let mut unused: Vec<(&String, String)> =
        cpus.iter().map(|cpu| (cpu, format!("{WASM_TARGET} has no CPU {cpu}"))).collect();
    for target in if targets.is_empty() { &host } else { targets } {
        let (first, rest) =
            target.split_once('/').map_or((&**target, None), |(first, rest)| (first, Some(rest)));
        let is_wasm = first == WASM_TARGET || first == "wasm32-unknown-unknown";
        has_wasm |= is_wasm;
        let Some(triple) = (if is_wasm { rest } else { Some(&**target) }) else { continue };
        for machine in variants(triple, cpus, &mut unused)? {
            if !is_wasm {
                outputs.push(Output::Machine(machine.clone()));
            }
            machines.push(machine);
        }
    }
    if let Some((_, reason)) = unused.pop() {
        return Err(BuildError::UnknownMachine(reason));
    }
    if has_wasm {
        outputs.push(Output::Wasm);
        outputs.extend(machines.into_iter().map(Output::PrecompiledWasm));
    }
    let mut seen = std::collections::HashSet::new();
    outputs.retain(|output| seen.insert((output.target(), output.cpu().to_owned())));
    Ok(outputs)
}

/// The triple with each of the CPUs that it has, or else with its default one. `unused` holds the CPUs
/// that no target has had so far, and why.
fn variants(
    triple: &str,
    cpus: &[String],
    unused: &mut Vec<(&String, String)>,
) -> Result<Vec<Target>, BuildError> {
    let default = Target::new(triple, if machine::is_host(triple) { "native" } else { "baseline" });
    let default = default.map_err(|error| BuildError::UnknownMachine(error.to_string()))?;
    let mut variants = Vec::new();
    for cpu in cpus {
        match Target::new(triple, cpu) {
            Ok(variant) => {
                unused.retain(|(name, _)| *name != cpu);
                variants.push(variant);
            }
            Err(error) => unused
                .iter_mut()
                .filter(|(name, _)| *name == cpu)
                .for_each(|(_, why)| *why = error.to_string()),
        }
    }
    Ok(if variants.is_empty() { vec![default] } else { variants })
}

impl Output {
    pub fn machine(&self) -> Option<&Target> {
        match self {
            Self::Machine(target) | Self::PrecompiledWasm(target) => Some(target),
            Self::Wasm => None,
        }
    }

    pub fn target(&self) -> String {
        match self {
            Self::Machine(target) => target.triple(),
            Self::Wasm => WASM_TARGET.to_owned(),
            Self::PrecompiledWasm(target) => format!("{WASM_TARGET}/{}", target.triple()),
        }
    }

    pub fn cpu(&self) -> &str {
        self.machine().map_or("portable", Target::cpu)
    }

    pub fn header(&self, is_metered: bool) -> CodeHeader {
        CodeHeader {
            engine_id: ENGINE_ID.to_owned(),
            target: self.target(),
            cpu: self.cpu().to_owned(),
            cpu_features: self
                .machine()
                .into_iter()
                .flat_map(Target::features)
                .map(str::to_owned)
                .collect(),
            is_metered,
        }
    }
}
