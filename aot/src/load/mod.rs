//! Where a program's sources come from: the disk, or a graph that was collected from it.

mod disk;
mod graph;
mod resolver;

use std::io;
use std::sync::Arc;

use base64::Engine as _;
use seawall_bytecode::{CompileError, Dependency, Goal};

pub use self::disk::Disk;
pub use self::graph::{Import, Source, SourceGraph, SourceKind};

/// Starts the specifier of a module that the host gives, and that no file does.
pub const HOST_PREFIX: &str = "host:";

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

impl File {
    /// Its kind follows from its name. `is_declared_a_module` is asked only if that leaves a doubt.
    pub fn new(
        name: &str,
        text: Arc<str>,
        is_entry: bool,
        is_declared_a_module: impl FnOnce() -> bool,
    ) -> Self {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let goal = match extension {
            "json" => return Self::Json(text),
            "mjs" | "mts" => Goal::Module,
            "cjs" | "cts" => Goal::CommonJs,
            _ if is_entry => Goal::ScriptOrModule,
            _ if is_declared_a_module() => Goal::Module,
            _ => Goal::CommonJsOrModule,
        };
        let is_typescript = matches!(extension, "ts" | "mts" | "cts");
        Self::Code(seawall_bytecode::Source {
            name: name.into(),
            text,
            goal,
            is_typescript,
            typescript_options: Default::default(),
            has_lone_surrogates: false,
        })
    }
}

/// The address in the comment that ends a generated file.
fn source_map_address(text: &str) -> Option<&str> {
    let last_lines = text.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    last_lines
        .take_while(|line| line.starts_with("//"))
        .find_map(|line| line.strip_prefix("//# sourceMappingURL="))
}

/// The JSON of a source map that is in the file itself.
pub fn inline_source_map(text: &str) -> Option<String> {
    let (_, encoded) = source_map_address(text)?.strip_prefix("data:")?.split_once(";base64,")?;
    String::from_utf8(base64::prelude::BASE64_STANDARD.decode(encoded).ok()?).ok()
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
pub fn not_found(importer: &str, dependency: &Dependency, reason: &str) -> String {
    let verb = if matches!(dependency, Dependency::Import(_)) { "imported" } else { "required" };
    let separator = if reason.is_empty() { "" } else { ": " };
    format!(
        "Cannot find module '{}' {verb} from {importer}{separator}{reason}",
        dependency.specifier()
    )
}

/// The name that the relative path `path` has, seen from the source called `from`.
pub fn join_names(from: &str, path: &str) -> String {
    let mut parts: Vec<&str> =
        if path.starts_with('/') { vec!["", ""] } else { from.split('/').collect() };
    parts.pop();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| !matches!(last, "" | "..")) => {
                parts.pop();
            }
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
