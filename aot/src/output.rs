//! Writing files so that a failure leaves the old one, and so that no input is lost.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// An output that is the same file as an input.
#[derive(Debug, thiserror::Error)]
#[error("the output would replace the source or another input, {}; name another file", .0.display())]
pub struct ReplacesInput(PathBuf);

/// Fails if `output` is one of the `inputs`, by whatever names and links.
pub fn refuse_to_replace(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), ReplacesInput> {
    let Some(output) = identity(output) else { return Ok(()) };
    match inputs.into_iter().find(|input| identity(input.as_ref()).as_ref() == Some(&output)) {
        Some(input) => Err(ReplacesInput(input.as_ref().to_owned())),
        None => Ok(()),
    }
}

/// A device or a pipe has none, since writing to it replaces nothing.
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.dev(), file.ino()))
}

/// Replaces the file at `path` in one step. A link is followed, and a device or a pipe is written to.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    replace(path, contents, false)
}

pub(crate) fn replace(path: &Path, contents: &[u8], is_executable: bool) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());

    let mut options = fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if is_executable { 0o777 } else { 0o666 },
    );
    let mut file = tempfile::Builder::new()
        .make_in(folder.unwrap_or(Path::new(".")), |temporary| options.open(temporary))?;
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
