//! Sources that are read from files when they are asked for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs, io};

use seawall_bytecode::Dependency;
use url::Url;

use super::resolver::Resolver;
use super::{File, LoadError, Sources, inline_source_map, not_found, source_map_address};

/// A source's name is its path from the base folder, or its absolute path if it is elsewhere.
pub struct Disk {
    base: PathBuf,
    /// Whether nothing outside the base may be read.
    is_confined: bool,
    entry: String,
    entry_text: Arc<str>,
    resolver: OnceLock<Resolver>,
}

impl Disk {
    /// A program that may import any file. `contents` are those of `entry`, which need not be a file.
    pub fn unconfined(entry: &Path, contents: &[u8]) -> Result<Self, LoadError> {
        let base = env::current_dir().unwrap_or_default();
        // A pipe has no place of its own, so its imports are relative to the current folder.
        let file = entry.canonicalize().ok().filter(|file| file.is_file());
        let file = file.unwrap_or_else(|| entry.file_name().unwrap_or_default().into());
        Self::new(base, false, &file, contents)
    }

    /// A program that stays inside `root`. Its default is the folder of the entry's nearest
    /// `package.json`, or else the entry's own.
    pub fn confined(entry: &Path, root: Option<&Path>) -> Result<Self, LoadError> {
        let file = entry.canonicalize().map_err(unreadable(entry))?;
        let folder = file.parent().unwrap_or(&file);
        let root = match root {
            Some(root) => root.canonicalize().map_err(unreadable(root))?,
            None => folder
                .ancestors()
                .find(|at| at.join("package.json").is_file())
                .unwrap_or(folder)
                .into(),
        };
        if !file.starts_with(&root) {
            let (name, root) = (entry.display().to_string(), root.display().to_string());
            return Err(LoadError::OutsideRoot { name, root });
        }
        Self::new(root, true, &file, &fs::read(&file).map_err(unreadable(entry))?)
    }

    fn new(
        base: PathBuf,
        is_confined: bool,
        entry: &Path,
        contents: &[u8],
    ) -> Result<Self, LoadError> {
        let entry = name_from(&base, entry);
        let entry_text = decode(&entry, contents)?;
        Ok(Self { base, is_confined, entry, entry_text, resolver: OnceLock::new() })
    }

    fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| Resolver::new(self.is_confined.then(|| self.base.clone())))
    }

    /// `path` has no links in it.
    fn may_read(&self, path: &Path) -> bool {
        !self.is_confined || path.starts_with(&self.base)
    }

    fn folder_of(&self, name: &str) -> PathBuf {
        let mut path = self.base.join(name);
        path.pop();
        path
    }
}

impl Sources for Disk {
    fn entry(&self) -> &str {
        &self.entry
    }

    fn resolve(&self, importer: &str, dependency: &Dependency) -> Result<String, String> {
        let file_url = Url::parse(dependency.specifier()).ok().filter(|url| url.scheme() == "file");
        let path = match file_url.and_then(|url| url.to_file_path().ok()) {
            Some(path) => {
                path.canonicalize().ok().filter(|path| path.is_file()).ok_or(String::new())
            }
            None => self.resolver().resolve(&self.folder_of(importer), dependency),
        };
        match path {
            Ok(path) if self.may_read(&path) => Ok(name_from(&self.base, &path)),
            Ok(_) => Err(not_found(importer, dependency, "it is outside the root; see --root")),
            Err(reason) => Err(not_found(importer, dependency, &reason)),
        }
    }

    fn read(&self, name: &str) -> Result<File, LoadError> {
        let (path, is_entry) = (self.base.join(name), name == self.entry);
        let text = if is_entry {
            Arc::clone(&self.entry_text)
        } else {
            decode(name, &fs::read(&path).map_err(unreadable(name.as_ref()))?)?
        };
        Ok(File::new(name, text, is_entry, || self.resolver().is_declared_a_module(&path)))
    }

    fn source_map(&self, name: &str, text: &str) -> Option<String> {
        inline_source_map(text).or_else(|| {
            let path = self.folder_of(name).join(source_map_address(text)?).canonicalize().ok()?;
            fs::read_to_string(Some(path).filter(|path| self.may_read(path) && path.is_file())?)
                .ok()
        })
    }

    fn absolute_path(&self, name: &str) -> String {
        self.base.join(name).to_string_lossy().into_owned()
    }
}

fn name_from(base: &Path, path: &Path) -> String {
    path.strip_prefix(base)
        .unwrap_or(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Drops a byte order mark.
fn decode(name: &str, contents: &[u8]) -> Result<Arc<str>, LoadError> {
    match str::from_utf8(contents) {
        Ok(text) => Ok(text.strip_prefix('\u{FEFF}').unwrap_or(text).into()),
        Err(error) => {
            let line = contents[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Err(LoadError::NotUtf8 { name: name.to_owned(), line })
        }
    }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> LoadError {
    move |cause| LoadError::Unreadable { name: path.display().to_string(), cause }
}
