//! Tests of the subject's code units. Each leaves a condition on the stack.

use seawall_layout::regexp::{BITMAP_BYTES, HIGH};
use wasm_encoder::{BlockType, ValType};

use super::writer::{END, POSITION, PROGRAM, START, UNIT, Writer};
use crate::wasm::at;

/// A bitmap of more ranges is looked up, not compared with.
const MAX_COMPARED_RANGES: usize = 2;
/// A set with more boundaries above 255 is left to the guest's binary search.
const MAX_COMPARED_BOUNDARIES: usize = 24;
const CONDITION: BlockType = BlockType::Result(ValType::I32);

impl Writer<'_> {
    /// Pushes the code unit after the position, or the one before.
    pub fn push_unit(&mut self, is_backward: bool) {
        let (bytes, mut out) = (self.unit_bytes(), self.out());
        out.local_get(POSITION);
        if is_backward {
            out.i32_const(bytes).i32_sub();
        }
        _ = if bytes == 2 { out.i32_load16_u(at(0)) } else { out.i32_load8_u(at(0)) };
    }

    /// Reads the next code unit as a guard sees it.
    pub fn read_clamped(&mut self) {
        self.push_unit(false);
        if self.program.is_wide() {
            let high = HIGH.into();
            self.out()
                .local_tee(UNIT)
                .i32_const(high)
                .local_get(UNIT)
                .i32_const(high)
                .i32_lt_u()
                .select();
        }
        self.out().local_set(UNIT);
    }

    /// Whether the unit that was read, which is below 256, is in a bitmap.
    pub fn is_in_bitmap(&mut self, bitmap: u32) {
        let (ranges, mut out) = (self.program.ranges(bitmap), self.out());
        if ranges.len() > MAX_COMPARED_RANGES {
            out.local_get(UNIT)
                .i32_const(BITMAP_BYTES as i32 - 1)
                .i32_and()
                .local_get(PROGRAM)
                .i32_add();
            out.i32_load8_u(at(bitmap))
                .local_get(UNIT)
                .i32_const(BITMAP_BYTES.ilog2() as i32)
                .i32_shr_u();
            out.i32_shr_u().i32_const(1).i32_and();
            return;
        }
        out.i32_const(0);
        for (first, last) in ranges {
            out.local_get(UNIT)
                .i32_const(first.into())
                .i32_sub()
                .i32_const((last - first).into())
                .i32_le_u()
                .i32_or();
        }
    }

    pub fn can_test(&self, set: u32) -> bool {
        !self.program.is_wide() || self.program.boundaries(set).len() <= MAX_COMPARED_BOUNDARIES
    }

    /// Whether the code unit on one side of the position, where there must be one, is in a set.
    pub fn is_in_set(&mut self, set: u32, is_backward: bool) {
        self.push_unit(is_backward);
        self.out().local_set(UNIT);
        if !self.program.is_wide() {
            return self.is_in_bitmap(set);
        }
        self.out().local_get(UNIT).i32_const(HIGH.into()).i32_le_u().if_(CONDITION);
        self.is_in_bitmap(set);
        let (boundaries, mut out) = (self.program.boundaries(set), self.out());
        out.else_().i32_const(0);
        for &boundary in boundaries {
            out.local_get(UNIT).i32_const(boundary as i32).i32_ge_u().i32_xor();
        }
        out.end();
    }

    /// As [`Self::is_in_set`], but false at that end of the subject.
    pub fn is_beside_set(&mut self, set: u32, is_backward: bool) {
        self.out()
            .local_get(POSITION)
            .local_get(if is_backward { START } else { END })
            .i32_ne()
            .if_(CONDITION);
        self.is_in_set(set, is_backward);
        self.out().else_().i32_const(0).end();
    }

    /// Whether a guard admits what follows the position.
    pub fn passes_guard(&mut self, guard: u32, passes_at_end: bool) {
        self.read_clamped();
        self.is_in_bitmap(guard);
        let mut out = self.out();
        out.local_get(POSITION).local_get(END);
        _ = if passes_at_end { out.i32_ge_u().i32_or() } else { out.i32_lt_u().i32_and() };
    }

    /// Whether the position is between the halves of a surrogate pair.
    pub fn splits_pair(&mut self) {
        self.out()
            .local_get(POSITION)
            .local_get(END)
            .i32_lt_u()
            .local_get(POSITION)
            .local_get(START)
            .i32_gt_u()
            .i32_and();
        for (is_backward, half) in [(false, 0xDC00), (true, 0xD800)] {
            self.push_unit(is_backward);
            self.out().i32_const(0xFC00).i32_and().i32_const(half).i32_eq().i32_and();
        }
    }
}
