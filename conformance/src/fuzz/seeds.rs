//! Finds seeds in the repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

pub(super) fn path(from_root: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(from_root)
}

/// The files at or under `places` that have one of the `extensions`.
pub(super) fn files(places: &[&str], extensions: &[&str]) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for entry in places.iter().flat_map(|place| WalkDir::new(path(place)).sort_by_file_name()) {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default();
        if entry.file_type().is_file() && extensions.iter().any(|&wanted| extension == wanted) {
            found.push(fs::read(entry.path())?);
        }
    }
    Ok(found)
}

/// What the code at or under `places` has between two of the same delimiter, on one line.
pub(super) fn literals(places: &[&str], delimiters: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut found = BTreeSet::new();
    for file in files(places, &["js", "rs"])? {
        for line in file.split(|&byte| byte == b'\n') {
            for delimiter in delimiters {
                let inside = line.split(|byte| byte == delimiter).skip(1).step_by(2);
                found.extend(inside.filter(|piece| !piece.is_empty()).map(<[u8]>::to_vec));
            }
        }
    }
    Ok(Vec::from_iter(found))
}
