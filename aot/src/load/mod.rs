//! Where a program's sources come from: the disk, or a graph that was collected from it.

mod disk;
mod graph;
mod resolver;

use std::io;
use std::sync::Arc;

use seawall_bytecode::{CompileError, Dependency};

pub use self::disk::Disk;
pub use self::graph::{Import, Source, SourceGraph, SourceKind};

/// A set of sources, which are known by their names.
pub trait Sources: Send + Sync {
    fn entry(&self) -> &str;

    /// The name of the source that `importer` asks for, or the message that says why there is none.
    fn resolve(&self, importer: &str, dependency: &Dependency) -> Result<String, String>;

    fn read(&self, name: &str) -> Result<File, LoadError>;

    /// The JSON of the source map that `text`, the source called `name`, refers to.
    fn source_map(&self, name: &str, text: &str) -> Option<String>;

    /// What `import.meta` and `__filename` say of a source.
    fn absolute_path(&self, name: &str) -> String;
}

pub enum File {
    Code(seawall_bytecode::Source),
    Json(Arc<str>),
}

/// Why a program's sources cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("cannot read {name}: line {line} is not UTF-8")]
    NotUtf8 { name: String, line: usize },
    #[error("{name} is outside the root, {root}")]
    OutsideRoot { name: String, root: String },
    /// A static import leads nowhere.
    #[error("{0}")]
    Unresolved(String),
    #[error("{name}:{}:{}: {cause}", cause.location.line, cause.location.column)]
    Syntax { name: String, text: Arc<str>, cause: CompileError },
}

/// The message for a dependency that cannot be resolved. `reason` may be empty.
fn not_found(importer: &str, dependency: &Dependency, reason: &str) -> String {
    let verb = if matches!(dependency, Dependency::Import(_)) { "imported" } else { "required" };
    let separator = if reason.is_empty() { "" } else { ": " };
    format!("Cannot find module '{}' {verb} from {importer}{separator}{reason}", dependency.specifier())
}

/// The name that the relative path `path` has, seen from the source called `from`.
pub fn join_names(from: &str, path: &str) -> String {
    let mut parts: Vec<&str> = if path.starts_with('/') { vec!["", ""] } else { from.split('/').collect() };
    parts.pop();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| !matches!(last, "" | "..")) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_join_without_the_disk() {
        assert_eq!(join_names("a/b/c.js", "../d/./e.js"), "a/d/e.js");
        assert_eq!(join_names("c.js", "../../e.js"), "../../e.js");
        assert_eq!(join_names("/a/c.js", "./e.js"), "/a/e.js");
        assert_eq!(join_names("a/c.js", "/e.js"), "/e.js");
    }
}
