//! A program's sources, and what each import in them leads to.

use std::sync::Arc;

/// Every source that a program can reach. The entry comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceGraph {
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The path from the root, with `/` between its parts.
    pub name: String,
    pub kind: SourceKind,
    pub is_typescript: bool,
    pub text: Arc<str>,
    pub imports: Vec<Import>,
    /// The JSON text of the source's map.
    pub source_map: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Script,
    Module,
    CommonJs,
    Json,
}

/// A specifier that a source names.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub specifier: String,
    pub is_require: bool,
    /// An index into [`SourceGraph::sources`], or why there is none.
    pub target: Result<u32, String>,
}
