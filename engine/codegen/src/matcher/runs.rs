//! Runs of a set's characters, and giving them back.

use seawall_layout::regexp::{UNBOUNDED, flag};

use super::program::Instruction;
use super::writer::{BLOCK, END, FIRST, POSITION, PROGRAM, SECOND, SHORTEST, UNIT, Writer};
use crate::wasm::at;

const BLOCK_UNITS: i32 = 16;

impl Writer<'_> {
    /// Consumes the longest run, and notes where the shortest would end.
    pub fn run(&mut self, run: Instruction<'_>) {
        let (set, min, max, shift) = (run.operand(1), run.operand(2), run.operand(3), self.shift());
        self.out().local_get(POSITION).local_set(FIRST);
        self.is_beside_set(set, false);
        self.when(|this| {
            this.advance(POSITION, this.unit_bytes());
            if max != 1 {
                this.set_run_limit(max);
                if this.program.is_wide() {
                    this.span_units(set)
                } else {
                    this.span_blocks(set)
                }
                this.charge_scan(FIRST, POSITION);
            }
        });
        self.out()
            .local_get(POSITION)
            .local_get(FIRST)
            .i32_sub()
            .i32_const(shift)
            .i32_shr_u()
            .i32_const(min as i32)
            .i32_lt_u();
        self.fail_if();
        self.out().local_get(FIRST).i32_const((min << shift) as i32).i32_add().local_set(SHORTEST);
    }

    /// The run that starts at `FIRST` may reach `SECOND`.
    fn set_run_limit(&mut self, max: u32) {
        let (shift, mut out) = (self.shift(), self.out());
        out.local_get(END);
        if max != UNBOUNDED {
            out.local_get(FIRST).i32_const((max << shift) as i32).i32_add();
            out.local_get(END)
                .local_get(FIRST)
                .i32_sub()
                .i32_const(shift)
                .i32_shr_u()
                .i32_const(max as i32)
                .i32_le_u()
                .select();
        }
        out.local_set(SECOND);
    }

    fn span_units(&mut self, set: u32) {
        self.repeat(|this| {
            this.out().local_get(POSITION).local_get(SECOND).i32_ge_u().br_if(1);
            this.is_in_set(set, false);
            this.out().i32_eqz().br_if(1);
            this.advance(POSITION, this.unit_bytes());
            this.out().br(0);
        });
    }

    /// Looks up 16 Latin-1 characters at once, with two shuffles of the bitmap's halves.
    fn span_blocks(&mut self, set: u32) {
        let splat = |byte| i128::from_le_bytes([byte; 16]);
        self.repeat(|this| {
            let mut out = this.out();
            out.local_get(POSITION).v128_load(at(0)).local_set(BLOCK);
            for half in [0, 16] {
                out.local_get(PROGRAM).v128_load(at(set.wrapping_add(half.into())));
                out.local_get(BLOCK)
                    .v128_const(splat(31))
                    .v128_and()
                    .v128_const(splat(half))
                    .v128_xor()
                    .i8x16_swizzle();
            }
            out.v128_or()
                .v128_const(0x8040_2010_0804_0201)
                .local_get(BLOCK)
                .i32_const(5)
                .i8x16_shr_u()
                .i8x16_swizzle();
            out.v128_and()
                .v128_const(0)
                .i8x16_eq()
                .i8x16_bitmask()
                .i32_const(1 << BLOCK_UNITS)
                .i32_or()
                .i32_ctz();
            out.local_tee(UNIT)
                .local_get(POSITION)
                .i32_add()
                .local_tee(POSITION)
                .local_get(SECOND)
                .i32_lt_u();
            out.local_get(UNIT).i32_const(BLOCK_UNITS).i32_eq().i32_and().br_if(0);
        });
        let mut out = self.out();
        out.local_get(POSITION)
            .local_get(SECOND)
            .local_get(POSITION)
            .local_get(SECOND)
            .i32_lt_u()
            .select()
            .local_set(POSITION);
    }

    /// Shortens a run until what follows it could match, and lets backtracking shorten it further.
    pub fn settle_run(&mut self, give_back: Instruction<'_>) {
        self.out().local_get(POSITION).local_set(FIRST);
        self.repeat(|this| {
            this.passes_guard(give_back.operand(1), give_back.has(flag::FIRST_AT_END));
            if this.program.is_wide() && give_back.has(flag::CODE_POINTS) {
                this.splits_pair();
                this.out().i32_eqz().i32_and();
            }
            this.out().br_if(1).local_get(POSITION).local_get(SHORTEST).i32_le_u();
            this.fail_if();
            this.advance(POSITION, -this.unit_bytes());
            this.out().br(0);
        });
        self.charge_scan(POSITION, FIRST);
        self.out().local_get(POSITION).local_get(SHORTEST).i32_gt_u();
        self.when(|this| this.push_choice(give_back.at));
    }
}
