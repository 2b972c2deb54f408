//! The frame around artifacts and profiles: a header, and then tagged sections.

use xxhash_rust::xxh3::Xxh3;

use super::FormatError;

/// The only version so far. A release that adds one must go on reading this one.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC_BYTES: usize = 8;
/// The checksum follows the magic, the version and the file's length.
const CHECKSUM_START: usize = MAGIC_BYTES + 4 + 8;
const HEADER_BYTES: usize = CHECKSUM_START + 8;

/// Which of our two kinds of file something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Artifact,
    Profile,
}

impl FileKind {
    /// The first byte starts no UTF-8 text, and the rest show a transfer that changed line ends.
    const fn magic(self) -> &'static [u8; MAGIC_BYTES] {
        match self {
            Self::Artifact => b"\x89SWL\r\n\x1a\n",
            Self::Profile => b"\x89SWP\r\n\x1a\n",
        }
    }

    /// The kind that a file's first bytes announce.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        [Self::Artifact, Self::Profile].into_iter().find(|kind| bytes.starts_with(kind.magic()))
    }
}

impl std::fmt::Display for FileKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Artifact => "artifact",
            Self::Profile => "profile",
        })
    }
}

pub(crate) type Tag = [u8; 4];

#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub tag: Tag,
    pub payload: &'a [u8],
}

pub(crate) fn write<'a>(
    kind: FileKind,
    sections: impl IntoIterator<Item = Section<'a>>,
) -> Vec<u8> {
    let mut file = kind.magic().to_vec();
    file.extend(FORMAT_VERSION.to_le_bytes());
    file.resize(HEADER_BYTES, 0);
    for Section { tag, payload } in sections {
        file.extend(tag);
        file.extend((payload.len() as u64).to_le_bytes());
        file.extend_from_slice(payload);
    }
    let length = file.len() as u64;
    file[CHECKSUM_START - 8..CHECKSUM_START].copy_from_slice(&length.to_le_bytes());
    let checksum = checksum(&file);
    file[CHECKSUM_START..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    file
}

pub(crate) fn read(kind: FileKind, file: &[u8]) -> Result<Vec<Section<'_>>, FormatError> {
    match FileKind::of(file) {
        Some(found) if found == kind => {}
        Some(found) => return Err(FormatError::WrongKind { expected: kind, found }),
        None => return Err(FormatError::Foreign(kind)),
    }
    let found = file.len() as u64;
    let cut = || FormatError::WrongLength { expected: HEADER_BYTES as u64, found };
    let mut rest = &file[MAGIC_BYTES..];
    let version = u32::from_le_bytes(take(&mut rest).ok_or_else(cut)?);
    if version != FORMAT_VERSION {
        return Err(FormatError::UnknownVersion(version));
    }
    let expected = u64::from_le_bytes(take(&mut rest).ok_or_else(cut)?);
    let stored_checksum = u64::from_le_bytes(take(&mut rest).ok_or_else(cut)?);
    if expected != found {
        return Err(FormatError::WrongLength { expected, found });
    }
    if stored_checksum != checksum(file) {
        return Err(FormatError::WrongChecksum);
    }

    let mut sections = Vec::new();
    while !rest.is_empty() {
        sections.push(take_section(&mut rest).ok_or(FormatError::Malformed("section table"))?);
    }
    Ok(sections)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_section<'a>(rest: &mut &'a [u8]) -> Option<Section<'a>> {
    let tag = take(rest)?;
    let length = usize::try_from(u64::from_le_bytes(take(rest)?)).ok()?;
    Some(Section { tag, payload: rest.split_off(..length)? })
}

/// Covers every byte but its own.
fn checksum(file: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(&file[..CHECKSUM_START]);
    hasher.update(&file[HEADER_BYTES..]);
    hasher.digest()
}
