//! Lines and columns of source offsets.

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use seawall_sys::sync::OnceLock;

/// The bytes between checkpoints, which bound a lookup's work even in a minified source.
const STRIDE: usize = 256;

const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// Both count from 1. Columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

impl Location {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The location of `end`, if this is that of `start`.
    pub(crate) fn advance(mut self, source: &str, start: usize, end: usize) -> Self {
        let bytes = source.as_bytes();
        for index in start..end.min(bytes.len()) {
            match bytes[index..] {
                [b'\r', b'\n', ..] | [0x80..0xC0, ..] => {}
                [b'\r' | b'\n', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..] => {
                    self = Self { line: self.line + 1, column: 1 };
                }
                [0xF0..=0xFF, ..] => self.column += 2,
                _ => self.column += 1,
            }
        }
        self
    }
}

/// The line that holds a byte, without its ending, and the byte's offset in it.
pub fn line_around(source: &str, offset: u32) -> (&str, usize) {
    let (before, after) = source.split_at(source.floor_char_boundary(offset as usize));
    let head = before.rsplit(LINE_ENDS).next().unwrap_or_default().len();
    let tail = after.find(LINE_ENDS).unwrap_or(after.len());
    (&source[before.len() - head..before.len() + tail], head)
}

/// The location of every [`STRIDE`]th byte.
#[derive(Debug)]
pub(crate) struct Lines(Vec<Location>);

impl Lines {
    fn new(source: &str) -> Self {
        let mut checkpoints = vec![Location::START];
        for index in 0..source.len() / STRIDE {
            checkpoints.push(checkpoints[index].advance(
                source,
                index * STRIDE,
                (index + 1) * STRIDE,
            ));
        }
        Self(checkpoints)
    }

    pub(crate) fn locate(&self, source: &str, offset: u32) -> Location {
        let offset = source.len().min(offset as usize);
        self.0[offset / STRIDE].advance(source, offset / STRIDE * STRIDE, offset)
    }
}

/// Built at the first lookup, and never stored.
#[derive(Debug, Default)]
pub(crate) struct LazyLines(OnceLock<Lines>);

impl LazyLines {
    pub(crate) fn of(&self, source: &str) -> &Lines {
        self.0.get_or_init(|| Lines::new(source))
    }
}

impl Encode for LazyLines {
    fn encode<E: Encoder>(&self, _: &mut E) -> Result<(), EncodeError> {
        Ok(())
    }
}

impl<Context> Decode<Context> for LazyLines {
    fn decode<D: Decoder<Context = Context>>(_: &mut D) -> Result<Self, DecodeError> {
        Ok(Self::default())
    }
}

bincode::impl_borrow_decode!(LazyLines);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once() {
        let source = format!("{}a\r\nb\rc\u{2028}😀é!", " ".repeat(STRIDE - 2));
        let offset = source.len() as u32 - 1;
        assert_eq!(Lines::new(&source).locate(&source, offset), Location { line: 4, column: 4 });
        assert_eq!(line_around(&source, offset), ("😀é!", 6));
    }
}
