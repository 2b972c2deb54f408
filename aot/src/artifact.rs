//! The sections of an artifact, and the choice of those that this machine can use.

use std::collections::BTreeMap;
use std::sync::Arc;

use seawall_bytecode::{Unit, UnitId};
use seawall_code::Code;

use crate::format::container::{self, Tag};
use crate::format::{FileKind, FormatError, Stable, stable_struct};
use crate::profile::PROFILE_TAG;
use crate::snapshot::{SNAPSHOT_TAG, SnapshotSection};
use crate::{ENGINE_ID, SavedProfile, SourceGraph, machine};

pub(crate) const SOURCES_TAG: Tag = *b"SRCS";
pub(crate) const BYTECODE_TAG: Tag = *b"BYTE";
pub(crate) const CODE_TAG: Tag = *b"CODE";

/// An opened artifact. Opening one checks it and runs nothing.
pub struct Artifact<'a> {
    graph: SourceGraph,
    profile: &'a [u8],
    bytecode: Vec<BytecodeSection<'a>>,
    code: Vec<CodeSection<'a>>,
    snapshot: Option<SnapshotSection<'a>>,
}

/// Bytecode for one engine.
pub struct BytecodeSection<'a> {
    pub engine_id: String,
    payload: &'a [u8],
}

/// Machine code for one engine, target and CPU.
pub struct CodeSection<'a> {
    pub header: CodeHeader,
    manifest: &'a [u8],
    payload: &'a [u8],
}

/// What a section of code needs in order to run.
#[derive(Clone, Debug)]
pub struct CodeHeader {
    pub engine_id: String,
    pub target: String,
    pub cpu: String,
    pub cpu_features: Vec<String>,
    /// Whether the code counts fuel.
    pub is_metered: bool,
}
stable_struct!(CodeHeader { engine_id, target, cpu, cpu_features, is_metered });

/// The code that a section holds for one function.
#[derive(Clone, Debug)]
pub struct StoredFunction {
    pub name: String,
    pub source: String,
    pub line: u32,
    /// How many entries have speculative code, loops and resumptions included.
    pub speculative_entries: u32,
    pub generic_entries: u32,
    pub machine_code_bytes: u64,
}
stable_struct!(StoredFunction {
    name,
    source,
    line,
    speculative_entries,
    generic_entries,
    machine_code_bytes
});

/// Why stored code cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Unusable {
    // The nearest miss comes first, and is the one that is reported.
    #[error("it counts no fuel; build it with --fuel")]
    Unmetered,
    #[error("it needs CPU features that this machine lacks: {}", .0.join(", "))]
    MissingFeatures(Vec<String>),
    #[error("it is for the target {0}")]
    OtherTarget(String),
    #[error("it is for the engine {0}, and this is {ENGINE_ID}")]
    OtherEngine(String),
    #[error("there is none")]
    Absent,
}

impl<'a> Artifact<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, FormatError> {
        let (mut graph, mut profile) = (None, &[][..]);
        let (mut bytecode, mut code, mut snapshot) = (Vec::new(), Vec::new(), None);
        for section in container::read(FileKind::Artifact, file)? {
            match section.tag {
                SOURCES_TAG => graph = SourceGraph::from_bytes(section.payload),
                PROFILE_TAG => profile = section.payload,
                BYTECODE_TAG => bytecode.push(BytecodeSection::read(section.payload)?),
                CODE_TAG => code.push(CodeSection::read(section.payload)?),
                SNAPSHOT_TAG => snapshot = Some(SnapshotSection::read(section.payload)?),
                // From a later release.
                _ => {}
            }
        }
        let graph = graph.ok_or(FormatError::Malformed("sources"))?;
        Ok(Self { graph, profile, bytecode, code, snapshot })
    }

    pub fn graph(&self) -> &SourceGraph {
        &self.graph
    }

    pub fn profile(&self) -> Result<SavedProfile, FormatError> {
        SavedProfile::from_section(self.profile)
    }

    pub fn profile_bytes(&self) -> usize {
        self.profile.len()
    }

    pub fn bytecode_sections(&self) -> &[BytecodeSection<'a>] {
        &self.bytecode
    }

    pub fn code_sections(&self) -> &[CodeSection<'a>] {
        &self.code
    }

    /// The stored heap, which may be another engine's.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Option<&SnapshotSection<'a>> {
        self.snapshot.as_ref()
    }

    /// The section that this machine can run and that uses the most of its CPU.
    pub fn best_code(&self, needs_fuel: bool) -> Result<&CodeSection<'a>, Unusable> {
        let usable = self.code.iter().filter(|section| section.header.check(needs_fuel).is_ok());
        usable.max_by_key(|section| section.header.cpu_features.len()).ok_or_else(|| {
            let reasons =
                self.code.iter().filter_map(|section| section.header.check(needs_fuel).err());
            reasons.min().unwrap_or(Unusable::Absent)
        })
    }

    /// The stored bytecode, if it is this engine's. It is as trusted as an executable.
    #[doc(hidden)]
    pub fn units(&self) -> Result<Option<BTreeMap<UnitId, Arc<Unit>>>, FormatError> {
        let Some(section) = self.bytecode.iter().find(|section| section.engine_id == ENGINE_ID)
        else {
            return Ok(None);
        };
        let restore = |(source, mut unit): StoredUnit| {
            if let Some(source) = source {
                unit.source = Arc::clone(&self.graph.sources().get(source as usize)?.text);
            }
            Some((unit.id, Arc::new(unit)))
        };
        let units: Option<Vec<StoredUnit>> = decode_trusted(section.payload);
        let units = units.and_then(|units| units.into_iter().map(restore).collect());
        units.map(Some).ok_or(FormatError::Malformed("bytecode"))
    }
}

/// A unit, and the index of the source whose text it leaves out.
pub(crate) type StoredUnit = (Option<u32>, Unit);

impl<'a> BytecodeSection<'a> {
    fn read(mut payload: &'a [u8]) -> Result<Self, FormatError> {
        let engine_id = String::read(&mut payload).ok_or(FormatError::Malformed("bytecode"))?;
        Ok(Self { engine_id, payload })
    }

    pub fn bytes(&self) -> usize {
        self.payload.len()
    }
}

impl<'a> CodeSection<'a> {
    fn read(mut payload: &'a [u8]) -> Result<Self, FormatError> {
        let mut read = || {
            let header = CodeHeader::read(&mut payload)?;
            let manifest_bytes = usize::try_from(u64::read(&mut payload)?).ok()?;
            Some(Self { header, manifest: payload.split_off(..manifest_bytes)?, payload })
        };
        read().ok_or(FormatError::Malformed("code"))
    }

    pub fn bytes(&self) -> usize {
        self.manifest.len() + self.payload.len()
    }

    /// What it holds. Any engine can read this.
    pub fn functions(&self) -> Result<Vec<StoredFunction>, FormatError> {
        Stable::from_bytes(self.manifest).ok_or(FormatError::Malformed("list of functions"))
    }

    /// Only for a section that passes [`CodeHeader::check`]. It is as trusted as an executable.
    #[doc(hidden)]
    pub fn code(&self) -> Result<Vec<Code>, FormatError> {
        decode_trusted(self.payload).ok_or(FormatError::Malformed("code"))
    }
}

impl CodeHeader {
    /// Whether this engine can run the code on this machine.
    pub fn check(&self, needs_fuel: bool) -> Result<(), Unusable> {
        if self.engine_id != ENGINE_ID {
            return Err(Unusable::OtherEngine(self.engine_id.clone()));
        }
        if !machine::is_host(&self.target) {
            return Err(Unusable::OtherTarget(self.target.clone()));
        }
        let mut missing = self.cpu_features.clone();
        missing.retain(|feature| !machine::has_feature(feature));
        if !missing.is_empty() {
            return Err(Unusable::MissingFeatures(missing));
        }
        if needs_fuel && !self.is_metered { Err(Unusable::Unmetered) } else { Ok(()) }
    }
}

fn decode_trusted<T: bincode::Decode<()>>(payload: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<{ u32::MAX as usize }>();
    let (value, length) = bincode::decode_from_slice(payload, config).ok()?;
    (length == payload.len()).then_some(value)
}
