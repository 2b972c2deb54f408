//! The string operations whose characters the guest copies or searches.

use seawall_layout::string::{
    CHARS, HASH, MIN_NODE_LENGTH, ROPE_LEFT, ROPE_RIGHT, SLICE_BASE, SLICE_START, WIDE,
};
use seawall_layout::{CellKind, Ref, cell};

use crate::{Fault, Heap, Memory};

impl Memory {
    #[inline(always)]
    pub fn is_wide(&self, string: Ref) -> bool {
        self.variant(string) & WIDE != 0
    }

    /// The offset of the first character of a string that is no rope, until the next allocation.
    #[inline(always)]
    pub fn characters(&self, string: Ref) -> u32 {
        if self.u8(string, cell::KIND) == CellKind::FlatString as u8 {
            return string.offset() + CHARS;
        }
        let skipped = self.u32(string, SLICE_START) << u32::from(self.is_wide(string));
        self.reference(string, SLICE_BASE).offset() + CHARS + skipped
    }
}

impl Heap {
    /// `left + right`. The caller has checked the sum of their lengths.
    #[inline]
    pub fn concat(&mut self, left: Ref, right: Ref) -> Result<Ref, Fault> {
        let length = match (self.length(left), self.length(right)) {
            (0, _) => return Ok(right),
            (_, 0) => return Ok(left),
            (left, right) => left + right,
        };
        let width = (self.variant(left) | self.variant(right)) & WIDE;
        if length < MIN_NODE_LENGTH {
            let sum = self.new_flat_string(length, width != 0)?;
            self.string_add(sum.offset(), left.offset(), right.offset())?;
            return Ok(sum);
        }
        let rope = self.new_uninitialized(CellKind::RopeString, width, length)?;
        self.set_u64(rope, HASH, 0);
        self.set_reference(rope, ROPE_LEFT, left);
        self.set_reference(rope, ROPE_RIGHT, right);
        Ok(rope)
    }

    /// Turns a rope, in place, into a slice of a flat string. Other strings are left alone.
    #[inline(always)]
    pub fn flatten(&mut self, string: Ref) -> Result<(), Fault> {
        if self.u8(string, cell::KIND) == CellKind::RopeString as u8 {
            self.flatten_rope(string)?;
        }
        Ok(())
    }

    fn flatten_rope(&mut self, rope: Ref) -> Result<(), Fault> {
        let flat = self.new_flat_string(self.length(rope), self.is_wide(rope))?;
        self.string_flatten(flat.offset(), rope.offset())?;
        self.set_u8(rope, cell::KIND, CellKind::SliceString as u8);
        self.set_u32(rope, SLICE_START, 0);
        self.store_ref(rope, SLICE_BASE, flat);
        Ok(())
    }

    /// The first index, from `from` up, at which `needle` is in `haystack`.
    pub fn index_of(
        &mut self,
        haystack: Ref,
        needle: Ref,
        from: u32,
    ) -> Result<Option<u32>, Fault> {
        self.search(haystack, needle, from, Self::string_index_of)
    }

    /// The last index, from `from` down, at which `needle` is in `haystack`.
    pub fn last_index_of(
        &mut self,
        haystack: Ref,
        needle: Ref,
        from: u32,
    ) -> Result<Option<u32>, Fault> {
        self.search(haystack, needle, from, Self::string_last_index_of)
    }

    #[inline]
    fn search(
        &mut self,
        haystack: Ref,
        needle: Ref,
        from: u32,
        export: impl Fn(&mut Self, u32, u32, u32) -> Result<u32, Fault>,
    ) -> Result<Option<u32>, Fault> {
        if self.length(needle) > self.length(haystack) {
            return Ok(None);
        }
        self.flatten(haystack)?;
        self.flatten(needle)?;
        let index = export(self, haystack.offset(), needle.offset(), from)?;
        Ok((index != u32::MAX).then_some(index))
    }
}
