//! The ways to load a plugin.

use std::collections::HashMap;
use std::path::Path;

use seawall::{CallOptions, Engine, HostResult, ModuleLoader, Outcome, Plugin};

use super::request::{Operation, Request};
use crate::failure::Failure;
use crate::wire::Data;

pub enum Load {
    Text { name: String, source: String, modules: Modules },
    File { path: String, root: Option<String> },
    Artifact { bytes: Vec<u8>, is_trusted: bool },
}

/// Sources by their names.
pub struct Modules(HashMap<String, String>);

impl ModuleLoader for Modules {
    fn load(&self, name: &str) -> HostResult<String> {
        Ok(self.0.get(name).ok_or("it is not among the modules that the host has given")?.clone())
    }
}

impl Modules {
    pub fn read(request: &mut Request) -> Result<Self, Failure> {
        let given = request.data();
        let modules = if given.is_nullish() { Some(Vec::new()) } else { given.named_texts() };
        let wrong = || Failure::Type("modules must be a mapping of strings".to_owned());
        let bare = |(name, source): (String, _)| (name.trim_start_matches("./").to_owned(), source);
        Ok(Self(modules.ok_or_else(wrong)?.into_iter().map(bare).collect()))
    }
}

impl Load {
    pub fn read(request: &mut Request) -> Result<Self, Failure> {
        Ok(match request.operation {
            Operation::LoadFile => Self::File {
                path: request.text("the path")?,
                root: request.optional_text("the root")?,
            },
            Operation::LoadArtifact => match request.data() {
                Data::Bytes(bytes) => {
                    Self::Artifact { bytes, is_trusted: request.data().is_true() }
                }
                _ => return Err(Failure::Type("an artifact must be bytes".to_owned())),
            },
            _ => Self::Text {
                name: request.text("the name")?,
                source: request.text("the source")?,
                modules: Modules::read(request)?,
            },
        })
    }

    pub fn run(self, engine: &Engine, options: &CallOptions) -> Outcome<Plugin> {
        let load = engine.with_options(options);
        match self {
            Self::Text { name, source, modules } if modules.0.is_empty() => {
                load.load(&name, &source)
            }
            Self::Text { name, source, mut modules } => {
                modules.0.insert(name.clone(), source);
                load.load_with(&name, modules)
            }
            Self::File { path, root } => load.load_file(path, root.as_deref().map(Path::new)),
            Self::Artifact { bytes, is_trusted: false } => load.load_artifact(&bytes),
            // SAFETY: the package's user has said that it is as trusted as an executable.
            Self::Artifact { bytes, .. } => unsafe { load.load_trusted_artifact(&bytes) },
        }
    }
}
