//! The letters after a pattern.

use std::fmt;

bitflags::bitflags! {
    /// The bits are in the order of their letters in `RegExp.prototype.flags`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1;
        const GLOBAL = 2;
        const IGNORE_CASE = 4;
        const MULTILINE = 8;
        const DOT_ALL = 16;
        const UNICODE = 32;
        const UNICODE_SETS = 64;
        const STICKY = 128;
    }
}

const LETTERS: &str = "dgimsuvy";

impl Flags {
    /// `None` if a letter is unknown or repeated, or if both `u` and `v` are there.
    pub fn parse(letters: &[u16]) -> Option<Self> {
        let mut flags = Self::empty();
        for &letter in letters {
            let bit = LETTERS.bytes().position(|known| u16::from(known) == letter)?;
            let flag = Self::from_bits_retain(1 << bit);
            if flags.contains(flag) {
                return None;
            }
            flags |= flag;
        }
        (!flags.contains(Self::UNICODE | Self::UNICODE_SETS)).then_some(flags)
    }

    /// Whether a surrogate pair is one character.
    pub fn is_unicode(self) -> bool {
        self.intersects(Self::UNICODE | Self::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present = LETTERS.char_indices().filter(|(bit, _)| self.bits() >> bit & 1 != 0);
        present.try_for_each(|(_, letter)| fmt::Write::write_char(formatter, letter))
    }
}
