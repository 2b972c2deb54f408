//! A program's sources, and what each import in them leads to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use seawall_bytecode::{Dependency, Goal, Unit, UnitId};

use super::{Disk, File, HOST_PREFIX, LoadError, Sources, join_names, not_found};
use crate::format::{Stable, stable_enum, stable_struct};

/// Every source that a program can reach. The entry comes first.
#[derive(Clone, Debug)]
pub struct SourceGraph {
    sources: Vec<Source>,
    by_name: OnceLock<HashMap<String, usize>>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Import {
    pub specifier: String,
    pub is_require: bool,
    /// An index into [`SourceGraph::sources`], or why there is none.
    pub target: Result<u32, String>,
}

stable_struct!(Source { name, kind, is_typescript, text, imports, source_map });
stable_enum!(SourceKind { 0 => Script, 1 => Module, 2 => CommonJs, 3 => Json });
stable_struct!(Import { specifier, is_require, target });

impl Stable for SourceGraph {
    fn write(&self, out: &mut Vec<u8>) {
        self.sources.write(out);
    }

    /// There must be an entry, and every import must lead to a source.
    fn read(input: &mut &[u8]) -> Option<Self> {
        let sources: Vec<Source> = Stable::read(input)?;
        let imports = sources.iter().flat_map(|source| &source.imports);
        let targets = imports.filter_map(|import| import.target.as_ref().ok());
        let is_closed = targets.chain([&0]).all(|&target| (target as usize) < sources.len());
        is_closed.then(|| Self { sources, by_name: OnceLock::new() })
    }
}

impl SourceGraph {
    /// Reads `entry` and all that it imports or requires by a literal specifier.
    ///
    /// Nothing outside `root` is read. Its default is the folder of the entry's nearest
    /// `package.json`, or else the entry's own.
    pub fn collect(entry: &Path, root: Option<&Path>) -> Result<Self, LoadError> {
        Self::collect_from(&Disk::confined(entry, root)?, &|_| true)
    }

    /// What goes wrong beyond the entry is recorded, since the program may never get that far.
    /// A text that is not `affordable` is kept, but not searched for imports.
    #[doc(hidden)]
    pub fn collect_from(
        files: &dyn Sources,
        affordable: &dyn Fn(&str) -> bool,
    ) -> Result<Self, LoadError> {
        let mut found = vec![Source::scan(files, files.entry(), affordable)?];
        let mut indices = HashMap::from([(files.entry().to_owned(), 0)]);
        let mut next = 0;
        while let Some((importer, dependencies)) = found.get_mut(next) {
            let importer = importer.name.clone();
            for dependency in std::mem::take(dependencies) {
                let target = files.resolve(&importer, &dependency).and_then(|name| {
                    if !indices.contains_key(&name) {
                        found.push(
                            Source::scan(files, &name, affordable)
                                .map_err(|error| error.to_string())?,
                        );
                    }
                    Ok(*indices.entry(name).or_insert(found.len() as u32 - 1))
                });
                let is_require = matches!(dependency, Dependency::Require(_));
                let specifier = dependency.specifier().to_owned();
                found[next].0.imports.push(Import { specifier, is_require, target });
            }
            next += 1;
        }
        let sources = found.into_iter().map(|(source, _)| source).collect();
        Ok(Self { sources, by_name: OnceLock::new() })
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The specifiers of the modules that the program expects of its host.
    pub fn host_modules(&self) -> BTreeSet<&str> {
        let imports = self.sources.iter().flat_map(|source| &source.imports);
        imports
            .map(|import| import.specifier.as_str())
            .filter(|name| name.starts_with(HOST_PREFIX))
            .collect()
    }

    /// Compiles the sources. It fails if the program could not even start.
    #[doc(hidden)]
    pub fn units(&self) -> Result<BTreeMap<UnitId, Arc<Unit>>, LoadError> {
        let compiled: Vec<_> = self.sources.iter().map(Source::compile).collect();
        let (mut needed, mut seen) = (vec![0], HashSet::from([0]));
        while let Some(index) = needed.pop() {
            let Source { name, text, .. } = &self.sources[index];
            let interface = match &compiled[index] {
                Some(Ok(unit)) => unit.module.as_ref(),
                Some(Err(cause)) => {
                    let (name, text, cause) = (name.clone(), Arc::clone(text), cause.clone());
                    return Err(LoadError::Syntax { name, text, cause });
                }
                None => None,
            };
            let requests = interface.iter().flat_map(|interface| &interface.requests);
            for request in requests.filter(|request| !request.specifier.starts_with(HOST_PREFIX)) {
                let import = Dependency::Import(request.specifier.clone());
                let target = self.target(name, &import).map_err(LoadError::Unresolved)?;
                needed.extend(seen.insert(target).then_some(target));
            }
        }
        // Of two sources with the same text, the earlier one names the unit.
        let units = compiled.into_iter().flatten().flatten().rev();
        Ok(units.map(|unit| (unit.id, Arc::new(unit))).collect())
    }

    fn index(&self, name: &str) -> Option<usize> {
        let names = self.sources.iter().map(|source| source.name.clone());
        self.by_name.get_or_init(|| names.zip(0..).collect()).get(name).copied()
    }

    fn target(&self, importer: &str, dependency: &Dependency) -> Result<usize, String> {
        // CommonJS knows itself by its absolute path.
        let importer = importer
            .strip_prefix('/')
            .filter(|_| self.index(importer).is_none())
            .unwrap_or(importer);
        let wanted = (dependency.specifier(), matches!(dependency, Dependency::Require(_)));
        let imports = self.index(importer).map(|index| &self.sources[index].imports[..]);
        let is_wanted = |import: &&Import| (import.specifier.as_str(), import.is_require) == wanted;
        if let Some(import) = imports.unwrap_or_default().iter().find(is_wanted) {
            return import.target.clone().map(|target| target as usize);
        }
        // A computed specifier can still name a file that is here for another reason.
        let is_relative = wanted.0.starts_with("./") || wanted.0.starts_with("../");
        let found = self.index(&join_names(importer, wanted.0)).filter(|_| is_relative);
        found.ok_or_else(|| not_found(importer, dependency, "the artifact does not hold it"))
    }
}

impl Sources for SourceGraph {
    fn entry(&self) -> &str {
        &self.sources[0].name
    }

    fn resolve(&self, importer: &str, dependency: &Dependency) -> Result<String, String> {
        Ok(self.sources[self.target(importer, dependency)?].name.clone())
    }

    fn read(&self, name: &str) -> Result<File, LoadError> {
        let missing =
            || LoadError::Unreadable { name: name.into(), cause: io::ErrorKind::NotFound.into() };
        Ok(self.sources[self.index(name).ok_or_else(missing)?].file())
    }

    fn source_map(&self, name: &str, _: &str) -> Option<String> {
        self.sources[self.index(name)?].source_map.clone()
    }

    /// The root stands for the root of the file system.
    fn absolute_path(&self, name: &str) -> String {
        format!("/{name}")
    }
}

impl Source {
    /// Reads a source, and finds its kind and what it depends on.
    fn scan(
        files: &dyn Sources,
        name: &str,
        affordable: &dyn Fn(&str) -> bool,
    ) -> Result<(Self, Vec<Dependency>), LoadError> {
        let mut dependencies = Vec::new();
        let (kind, is_typescript, text) = match files.read(name)? {
            File::Json(text) => (SourceKind::Json, false, text),
            File::Code(source) => {
                let unit = affordable(&source.text)
                    .then(|| seawall_bytecode::compile(&source).ok())
                    .flatten();
                dependencies.extend(unit.iter().flat_map(all_dependencies));
                let kind = match unit.map_or(source.goal, |unit| unit.goal) {
                    Goal::Script => SourceKind::Script,
                    Goal::CommonJs => SourceKind::CommonJs,
                    _ => SourceKind::Module,
                };
                (kind, source.is_typescript, source.text)
            }
        };
        let source_map = files.source_map(name, &text);
        Ok((
            Self { name: name.into(), kind, is_typescript, text, imports: Vec::new(), source_map },
            dependencies,
        ))
    }

    fn file(&self) -> File {
        let text = Arc::clone(&self.text);
        let goal = match self.kind {
            SourceKind::Json => return File::Json(text),
            SourceKind::Script => Goal::Script,
            SourceKind::Module => Goal::Module,
            SourceKind::CommonJs => Goal::CommonJs,
        };
        let (name, is_typescript) = (self.name.clone(), self.is_typescript);
        File::Code(seawall_bytecode::Source {
            name,
            text,
            goal,
            is_typescript,
            typescript_options: Default::default(),
            has_lone_surrogates: false,
        })
    }

    fn compile(&self) -> Option<Result<Unit, seawall_bytecode::CompileError>> {
        match self.file() {
            File::Code(source) => Some(seawall_bytecode::compile(&source)),
            File::Json(_) => None,
        }
    }
}

/// Each once. Only CommonJS has a `require`, so a call of that name means nothing elsewhere.
fn all_dependencies(unit: &Unit) -> Vec<Dependency> {
    let requests = unit.module.iter().flat_map(|interface| &interface.requests);
    let imports = requests.map(|request| Dependency::Import(request.specifier.clone()));
    let mut all: Vec<_> = imports.chain(unit.dependencies.iter().cloned()).collect();
    let mut seen = HashSet::new();
    all.retain(|dependency| {
        (unit.goal == Goal::CommonJs || matches!(dependency, Dependency::Import(_)))
            && seen.insert(dependency.clone())
    });
    all
}
