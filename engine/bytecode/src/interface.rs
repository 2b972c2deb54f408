//! What a unit asks of other files, and what it offers them.

use bincode::{Decode, Encode};

use crate::Span;

/// A module's imports and exports.
///
/// The linker makes the module's scope. Each binding that is imported or exported lives in a *cell*:
/// a scope of one slot, which a slot of the module's scope refers to. So bytecode reaches an import
/// with two loads, and it is live.
///
/// The unit's first function is the body, which is async if it awaits. Both it and `hoist` close over
/// the module's scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct ModuleInterface {
    pub scope_slots: u32,
    /// The function that initializes the module's functions and `var`s, when it is linked.
    pub hoist: u32,
    /// Distinct, and in source order.
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<ImportEntry>,
    pub exports: Vec<ExportEntry>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
}

impl ModuleInterface {
    /// The slot of the module's scope that holds its record.
    pub const RECORD_SLOT: u32 = 0;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub struct ModuleRequest {
    pub specifier: String,
    /// Sorted by key.
    pub attributes: Vec<(String, String)>,
}

/// An export of another module.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ImportedName {
    /// An index into [`ModuleInterface::requests`].
    pub request: u32,
    /// `None` is the namespace.
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ImportEntry {
    pub from: ImportedName,
    /// Where the linker puts the cell.
    pub slot: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct ExportEntry {
    pub name: String,
    pub target: ExportTarget,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum ExportTarget {
    /// The slot for which the linker makes a cell.
    Local(u32),
    Indirect(ImportedName),
}

/// What the text of a CommonJS file says that it exports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct CommonJsExports {
    pub names: Vec<String>,
    /// The specifiers of the files whose exports it passes on.
    pub reexports: Vec<String>,
}

/// A file that a unit may ask for while it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Dependency {
    Import(String),
    Require(String),
}

impl Dependency {
    pub fn specifier(&self) -> &str {
        let (Self::Import(specifier) | Self::Require(specifier)) = self;
        specifier
    }
}
