//! Profiles as they are stored, which outlive changes to the bytecode and edits of the source.

mod capture;
mod feedback;
mod names;
mod resolve;

use std::sync::Arc;

use seawall_bytecode::profile::HotPattern;
use seawall_bytecode::{Function, Goal, Instruction, Label, Unit};
use xxhash_rust::xxh3::xxh3_64;

use self::names::{FunctionName, SiteName};
use crate::format::Trailing;
use crate::format::container::{self, Section, Tag};
use crate::format::{FileKind, FormatError, Stable, stable_enum, stable_struct};

pub(crate) const PROFILE_TAG: Tag = *b"PROF";

/// The feedback from one or more runs. It is only ever a hint, so it needs no trust.
#[derive(Clone, Debug, Default)]
pub struct SavedProfile {
    fallen_protectors: u32,
    /// A direct `eval` comes after its caller.
    sources: Vec<ProfiledSource>,
    hot_patterns: Trailing<Vec<HotPattern>>,
}
stable_struct!(SavedProfile { fallen_protectors, sources, hot_patterns });
stable_struct!(HotPattern { source, flags, is_wide });

#[derive(Clone, Debug)]
struct ProfiledSource {
    name: String,
    origin: Origin,
    functions: Vec<ProfiledFunction>,
}
stable_struct!(ProfiledSource { name, origin, functions });

#[derive(Clone, Debug)]
enum Origin {
    /// A file whose text has this hash.
    File(u64),
    /// Text that the program made. Nothing else holds it, so the profile does.
    Evaluated(EvaluatedText),
}
stable_enum!(Origin { 0 => File(hash), 1 => Evaluated(text) });

#[derive(Clone, Debug)]
struct EvaluatedText {
    text: Arc<str>,
    has_lone_surrogates: bool,
    form: Form,
}
stable_struct!(EvaluatedText { text, has_lone_surrogates, form });

#[derive(Clone, Copy, Debug)]
enum Form {
    IndirectEval,
    /// The index of the caller's source, and of the scope within it.
    DirectEval(u32, u32),
    /// The offset of the body.
    Function(u32),
}
stable_enum!(Form { 0 => IndirectEval, 1 => DirectEval(caller, scope), 2 => Function(body_start) });

#[derive(Clone, Debug)]
struct ProfiledFunction {
    name: FunctionName,
    calls: u64,
    sites: Vec<ProfiledSite>,
}
stable_struct!(ProfiledFunction { name, calls, sites });

#[derive(Clone, Debug)]
struct ProfiledSite {
    name: SiteName,
    failures: u32,
    /// It is a loop's back edge or a suspension, after which compiled code was wanted.
    is_hot_entry: bool,
    /// See [`feedback`]. It is empty if there is none.
    feedback: Box<[u8]>,
}
stable_struct!(ProfiledSite { name, failures, is_hot_entry, feedback });

impl SavedProfile {
    /// Reads a profile file.
    pub fn from_file_bytes(file: &[u8]) -> Result<Self, FormatError> {
        let sections = container::read(FileKind::Profile, file)?;
        let section = sections.iter().find(|section| section.tag == PROFILE_TAG);
        Self::from_section(section.map(|section| section.payload).unwrap_or_default())
    }

    /// The contents of a profile file.
    pub fn to_file_bytes(&self) -> Vec<u8> {
        container::write(
            FileKind::Profile,
            [Section { tag: PROFILE_TAG, payload: &self.to_bytes() }],
        )
    }

    /// How many functions it has feedback for.
    pub fn function_count(&self) -> usize {
        self.sources.iter().map(|source| source.functions.len()).sum()
    }

    pub(crate) fn from_section(payload: &[u8]) -> Result<Self, FormatError> {
        Self::from_bytes(payload).ok_or(FormatError::Malformed("profile"))
    }
}

fn text_hash(unit: &Unit) -> u64 {
    xxh3_64(unit.source.as_bytes())
}

fn is_evaluated(unit: &Unit) -> bool {
    matches!(unit.goal, Goal::Eval | Goal::DirectEval { .. } | Goal::Function { .. })
}

/// Where an interpreted frame can enter compiled code after the instruction at `pc`.
pub(crate) fn entry_after(function: &Function, pc: Label) -> Option<Label> {
    match function.code[pc.index()] {
        Instruction::Loop { header } => Some(header),
        Instruction::Suspend { .. } => Some(pc.next()),
        _ => None,
    }
}
