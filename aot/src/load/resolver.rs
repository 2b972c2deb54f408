//! Node's resolution of specifiers, on a disk whose files outside a root cannot be read.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ModuleType, ResolveError, ResolveOptions,
    ResolverGeneric,
};
use seawall_bytecode::Dependency;

/// There are no Node builtins, so a package's build for web workers suits best.
const CONDITIONS: [&str; 3] = ["seawall", "worker", "browser"];
const NO_BUILTINS: &str = "Seawall has none of Node's built-in modules";

pub(super) struct Resolver {
    import: ResolverGeneric<Confined>,
    require: ResolverGeneric<Confined>,
}

impl Resolver {
    pub fn new(root: Option<PathBuf>) -> Self {
        let import = ResolverGeneric::new_with_file_system(Confined { root }, options("import"));
        Self { require: import.clone_with_options(options("require")), import }
    }

    /// The file with its links followed, or a reason, which is empty if the file just is not there.
    pub fn resolve(&self, folder: &Path, dependency: &Dependency) -> Result<PathBuf, String> {
        let (resolver, specifier) = match dependency {
            Dependency::Import(specifier) => (&self.import, specifier),
            Dependency::Require(specifier) => (&self.require, specifier),
        };
        if specifier.starts_with("node:") {
            return Err(NO_BUILTINS.to_owned());
        }
        if specifier.starts_with(super::HOST_PREFIX) {
            return Err("the host gives no such module".to_owned());
        }
        match resolver.resolve(folder, specifier) {
            Ok(resolution) => Ok(resolution.into_path_buf()),
            Err(ResolveError::NotFound(_)) if self.is_builtin(folder, specifier) => {
                Err(NO_BUILTINS.to_owned())
            }
            Err(ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..)) => Err(String::new()),
            Err(ResolveError::Json(error)) => {
                Err(format!("{} is not valid: {}", error.path.display(), error.message))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// Whether the nearest `package.json` says that the file is an ES module.
    pub fn is_declared_a_module(&self, file: &Path) -> bool {
        let resolution =
            file.to_str().and_then(|path| self.import.resolve(file.parent()?, path).ok());
        resolution.and_then(|found| found.module_type()) == Some(ModuleType::Module)
    }

    /// It is asked only after a failure, because a package may have a builtin's name.
    fn is_builtin(&self, folder: &Path, specifier: &str) -> bool {
        let options = ResolveOptions { builtin_modules: true, ..options("import") };
        let resolution = self.import.clone_with_options(options).resolve(folder, specifier);
        matches!(resolution, Err(ResolveError::Builtin { .. }))
    }
}

fn options(condition: &str) -> ResolveOptions {
    let strings = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
    // TypeScript imports a file by the name that it would have once compiled.
    let twins = [[".js", ".ts"], [".mjs", ".mts"], [".cjs", ".cts"]];
    ResolveOptions {
        condition_names: [strings(&CONDITIONS), strings(&[condition])].concat(),
        extensions: strings(&[".js", ".json", ".ts", ".mjs", ".mts"]),
        extension_alias: twins.iter().map(|twins| (twins[0].to_owned(), strings(twins))).collect(),
        main_fields: strings(&["main", "module"]),
        module_type: true,
        node_path: false,
        ..ResolveOptions::default()
    }
}

/// To the resolver, a `package.json` outside the root is not there.
struct Confined {
    root: Option<PathBuf>,
}

impl Confined {
    fn admit<'a>(&self, path: &'a Path) -> io::Result<&'a Path> {
        match &self.root {
            Some(root) if !path.canonicalize()?.starts_with(root) => {
                Err(io::ErrorKind::NotFound.into())
            }
            _ => Ok(path),
        }
    }
}

impl FileSystem for Confined {
    fn new() -> Self {
        Self { root: None }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        FileSystemOs::new().read(self.admit(path)?)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        FileSystemOs::new().read_to_string(self.admit(path)?)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::new().metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::new().symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::new().read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystemOs::new().canonicalize(path)
    }
}
