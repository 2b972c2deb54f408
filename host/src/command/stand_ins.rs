//! `--host NAME=FILE`: JavaScript in place of a host's modules.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use seawall_aot::LoadError;
use seawall_aot::internal::{Disk, File, HOST_PREFIX, Sources};
use seawall_bytecode::Dependency;

use super::failure::Failure;

/// A program's sources, and for each stand-in, sources of its own under its specifier.
pub struct StandIns<S> {
    program: S,
    modules: HashMap<String, Disk>,
}

impl<S: Sources> StandIns<S> {
    pub fn new(program: S, stand_ins: &[(String, PathBuf)]) -> Result<Self, Failure> {
        let open = |(name, path): &(String, PathBuf)| {
            let contents = fs::read(path).map_err(Failure::unreadable(path))?;
            Ok((
                format!("{HOST_PREFIX}{}", name.trim_start_matches(HOST_PREFIX)),
                Disk::unconfined(path, &contents)?,
            ))
        };
        Ok(Self { program, modules: stand_ins.iter().map(open).collect::<Result<_, Failure>>()? })
    }

    /// A stand-in's files are called `host:NAME|FILE`.
    fn owner<'a>(&self, name: &'a str) -> Option<(&'a str, &Disk, &'a str)> {
        let (module, file) = name.split_once('|')?;
        Some((module, self.modules.get(module)?, file))
    }
}

impl<S: Sources> Sources for StandIns<S> {
    fn entry(&self) -> &str {
        self.program.entry()
    }

    fn resolve(&self, importer: &str, dependency: &Dependency) -> Result<String, String> {
        match (self.modules.get_key_value(dependency.specifier()), self.owner(importer)) {
            (Some((module, disk)), _) => Ok(format!("{module}|{}", disk.entry())),
            (None, Some((module, disk, file))) => {
                Ok(format!("{module}|{}", disk.resolve(file, dependency)?))
            }
            (None, None) => self.program.resolve(importer, dependency),
        }
    }

    fn read(&self, name: &str) -> Result<File, LoadError> {
        let Some((_, disk, file)) = self.owner(name) else { return self.program.read(name) };
        let mut file = disk.read(file)?;
        if let File::Code(source) = &mut file {
            source.name = name.to_owned();
            if source.goal == seawall_bytecode::Goal::ScriptOrModule {
                source.goal = seawall_bytecode::Goal::CommonJsOrModule;
            }
        }
        Ok(file)
    }

    fn source_map(&self, name: &str, text: &str) -> Option<String> {
        self.program.source_map(name, text).filter(|_| self.owner(name).is_none())
    }

    fn absolute_path(&self, name: &str) -> String {
        if self.owner(name).is_some() { name.to_owned() } else { self.program.absolute_path(name) }
    }
}
