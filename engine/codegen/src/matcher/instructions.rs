//! The code of each instruction. `seawall_layout::regexp::op` says what they do.

use seawall_layout::regexp::{ENTRY_BYTES, UNITS_PER_STEP, flag, op};
use wasm_encoder::BlockType;

use super::GUEST_STEP;
use super::program::Instruction;
use super::writer::*;
use crate::wasm::at;

impl Writer<'_> {
    pub fn instruction(&mut self, it: Instruction<'_>) {
        let register = it.argument() * 4;
        match it.opcode() {
            op::MATCH => {
                self.out().local_get(POSITION);
                self.finish();
            }
            op::JUMP => self.jump(it.target(1)),
            op::UNIT => self.unit(it.argument()),
            op::LITERAL => self.literal(it),
            op::SET | op::DIRECTED_SET | op::PEEK | op::BOUNDARY | op::RUN => self.use_set(it),
            op::GREEDY_RUN => {
                self.use_set(it);
                // It falls into its `GIVE_BACK`, which starts by taking this off again.
                self.advance(POSITION, self.unit_bytes());
            }
            op::GIVE_BACK => self.give_back(it),
            op::SPLIT => self.split(it),
            op::SWITCH => self.switch(it),
            op::SAVE => {
                _ = self.out().local_get(REGISTERS).local_get(POSITION).i32_store(at(register))
            }
            op::MARK => {
                self.keep_register(register);
                self.out().local_get(FIRST).local_get(POSITION).i32_store(at(0));
            }
            op::CLEAR => self.clear(register, it.operand(1)),
            op::PROGRESS => {
                self.out().local_get(REGISTERS).i32_load(at(register)).local_get(POSITION).i32_eq();
                self.fail_if();
            }
            op::COUNT => self.count(it),
            op::INPUT_START => self.require_position(START),
            op::INPUT_END => self.require_position(END),
            op::LOOK => {
                self.out().local_get(REGISTERS).local_get(TOP).i32_store(at(register));
                self.push_choice(it.target(1));
            }
            op::LOOK_ACCEPT => self.look_accept(register),
            op::LOOK_REJECT => self.look_reject(register),
            op::BACKREFERENCE => self.ask_guest(it),
            op::STEP => self.take_step(),
            _ => self.fail(),
        }
    }

    fn require_position(&mut self, local: u32) {
        self.out().local_get(POSITION).local_get(local).i32_ne();
        self.fail_if();
    }

    fn require_unit(&mut self, is_backward: bool) {
        self.out().local_get(POSITION).local_get(if is_backward { START } else { END }).i32_eq();
        self.fail_if();
    }

    fn unit(&mut self, unit: u32) {
        self.require_unit(false);
        self.push_unit(false);
        self.out().i32_const(unit as i32).i32_ne();
        self.fail_if();
        self.advance(POSITION, self.unit_bytes());
    }

    fn literal(&mut self, it: Instruction<'_>) {
        let [value, mask] =
            [1, 3].map(|low| i64::from(it.operand(low + 1)) << 32 | i64::from(it.operand(low)));
        self.out()
            .local_get(POSITION)
            .i64_load(at(0))
            .i64_const(mask)
            .i64_and()
            .i64_const(value)
            .i64_ne();
        self.fail_if();
        self.advance(POSITION, it.argument() as i32);
        self.out().local_get(POSITION).local_get(END).i32_gt_u();
        self.fail_if();
    }

    fn use_set(&mut self, it: Instruction<'_>) {
        let (set, is_backward) = (it.operand(1), it.has(flag::BACKWARD));
        if !self.can_test(set) || (self.program.is_wide() && it.has(flag::CODE_POINTS)) {
            return self.ask_guest(it);
        }
        match it.opcode() {
            op::RUN | op::GREEDY_RUN => self.run(it),
            op::PEEK | op::BOUNDARY => {
                self.is_beside_set(set, is_backward);
                if it.opcode() == op::BOUNDARY {
                    self.is_beside_set(set, !is_backward);
                    self.out().i32_xor();
                }
                if it.has(flag::NEGATED) { self.fail_if() } else { self.fail_unless() }
            }
            _ => {
                self.require_unit(is_backward);
                self.is_in_set(set, is_backward);
                self.fail_unless();
                self.advance(
                    POSITION,
                    if is_backward { -self.unit_bytes() } else { self.unit_bytes() },
                );
            }
        }
    }

    fn ask_guest(&mut self, it: Instruction<'_>) {
        let mut out = self.out();
        out.local_get(STEPS_ADDRESS).local_get(STEPS).i64_store(at(0));
        out.local_get(PROGRAM).i32_const(it.at as i32);
        [START, END, POSITION, REGISTERS, STEPS_ADDRESS]
            .into_iter()
            .for_each(|local| _ = out.local_get(local));
        out.call(GUEST_STEP).local_get(STEPS_ADDRESS).i64_load(at(0)).local_set(STEPS);
        out.local_tee(PAIR).i64_eqz();
        self.fail_if();
        let mut out = self.out();
        out.local_get(PAIR).i32_wrap_i64().local_set(POSITION);
        out.local_get(PAIR).i64_const(32).i64_shr_u().i32_wrap_i64().local_set(SHORTEST);
    }

    fn give_back(&mut self, it: Instruction<'_>) {
        self.advance(POSITION, -self.unit_bytes());
        self.settle_run(it);
    }

    fn split(&mut self, it: Instruction<'_>) {
        self.take_step();
        self.passes_guard(it.operand(2), it.has(flag::SECOND_AT_END));
        self.out().local_set(SECOND);
        self.passes_guard(it.operand(1), it.has(flag::FIRST_AT_END));
        self.when(|this| {
            this.out().local_get(SECOND);
            this.when(|this| this.push_choice(it.target(4)));
            this.jump(it.target(3));
        });
        self.out().local_get(SECOND);
        self.fail_unless();
        self.jump(it.target(4));
    }

    fn switch(&mut self, it: Instruction<'_>) {
        let cases = it.cases().max().unwrap_or(0) + 1;
        (0..cases).for_each(|_| _ = self.out().block(BlockType::Empty));
        self.read_clamped();
        let mut out = self.out();
        out.local_get(PROGRAM)
            .local_get(UNIT)
            .i32_add()
            .i32_load8_u(at(it.operand(1)))
            .i32_const(0);
        out.local_get(POSITION).local_get(END).i32_lt_u().select().br_table(0..cases, 0).end();
        for case in 0..cases {
            self.within(cases - 1 - case, |this| this.jump(it.target(2 + case)));
            if case + 1 < cases {
                self.out().end();
            }
        }
    }

    /// Lets backtracking restore a register. Its address is left in `FIRST`, and its value in `SECOND`.
    fn keep_register(&mut self, register: u32) {
        self.out()
            .local_get(REGISTERS)
            .i32_const(register as i32)
            .i32_add()
            .local_tee(FIRST)
            .i32_load(at(0))
            .local_set(SECOND);
        self.push(0, FIRST, SECOND);
    }

    fn clear(&mut self, first: u32, count: u32) {
        let mut out = self.out();
        out.local_get(STEPS).i64_const((count / UNITS_PER_STEP).into()).i64_sub().local_set(STEPS);
        out.local_get(REGISTERS).i32_const(first as i32).i32_add().local_set(FIRST);
        self.repeat(|this| {
            let end = first.wrapping_add(count.wrapping_mul(4));
            this.out()
                .local_get(FIRST)
                .local_get(REGISTERS)
                .i32_sub()
                .i32_const(end as i32)
                .i32_ge_u()
                .br_if(1);
            this.out().local_get(FIRST).i32_load(at(0)).local_tee(SECOND);
            this.when(|this| {
                this.push(0, FIRST, SECOND);
                this.out().local_get(FIRST).i32_const(0).i32_store(at(0));
            });
            this.advance(FIRST, 4);
            this.out().br(0);
        });
    }

    fn count(&mut self, it: Instruction<'_>) {
        let (register, min, max) = (it.argument() * 4, it.operand(1), it.operand(2));
        self.take_step();
        self.out().local_get(REGISTERS).i32_load(at(register)).i32_const(max as i32).i32_eq();
        self.when(|this| this.jump(it.target(4)));
        self.keep_register(register);
        self.out().local_get(FIRST).local_get(SECOND).i32_const(1).i32_add().i32_store(at(0));
        self.out().local_get(SECOND).i32_const(min as i32).i32_lt_u();
        self.when(|this| this.jump(it.target(3)));
    }

    /// Closes up the lookaround's undo records over its choices.
    fn look_accept(&mut self, register: u32) {
        let mut out = self.out();
        out.local_get(TOP)
            .local_set(UNIT)
            .local_get(REGISTERS)
            .i32_load(at(register))
            .local_tee(TOP);
        out.local_tee(SHORTEST).i32_load(at(4)).local_set(POSITION);
        self.repeat(|this| {
            this.out().local_get(SHORTEST).local_get(UNIT).i32_eq().br_if(1);
            this.out().local_get(SHORTEST).i32_load(at(0)).i32_eqz();
            this.when(|this| {
                this.out().local_get(SHORTEST).i32_load(at(4)).local_set(FIRST);
                this.out().local_get(SHORTEST).i32_load(at(8)).local_set(SECOND);
                this.push(0, FIRST, SECOND);
            });
            this.advance(SHORTEST, ENTRY_BYTES as i32);
            this.out().br(0);
        });
    }

    fn look_reject(&mut self, register: u32) {
        self.out().local_get(REGISTERS).i32_load(at(register)).local_set(FIRST);
        self.repeat(|this| {
            this.out().local_get(TOP).local_get(FIRST).i32_eq().br_if(1);
            this.pop_and_repeat_if_undone();
            this.out().br(0);
        });
        self.fail();
    }
}
