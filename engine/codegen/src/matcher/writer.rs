//! The frame of a compiled program: its labels, its backtracking stack and its steps.
//!
//! ```text
//! block $return  loop $dispatch  block $fail  block … block  br_table  end  code  …  end  code
//!                                end  pop a choice  br $dispatch
//! ```
//!
//! A forward jump leaves blocks. A backward one, and each choice that is taken up, is dispatched.

use seawall_layout::regexp::{ENTRY_BYTES, Status, UNITS_PER_STEP};
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

use super::program::Program;
use crate::wasm::at;

// The parameters, and then the locals.
pub(super) const PROGRAM: u32 = 0;
pub(super) const START: u32 = 1;
pub(super) const END: u32 = 2;
pub(super) const POSITION: u32 = 3;
pub(super) const REGISTERS: u32 = 4;
const STACK_START: u32 = 5;
const STACK_LIMIT: u32 = 6;
pub(super) const STEPS_ADDRESS: u32 = 7;
pub(super) const TOP: u32 = 8;
/// The number of the label to dispatch to, from 1.
const LABEL: u32 = 9;
pub(super) const UNIT: u32 = 10;
pub(super) const SHORTEST: u32 = 11;
/// For use within one instruction.
pub(super) const FIRST: u32 = 12;
pub(super) const SECOND: u32 = 13;
pub(super) const STEPS: u32 = 14;
pub(super) const PAIR: u32 = 15;
pub(super) const BLOCK: u32 = 16;

pub(super) struct Writer<'a> {
    pub program: Program<'a>,
    function: Function,
    /// Their offsets, ascending.
    labels: Vec<u32>,
    labels_passed: usize,
    /// The constructs that the current instruction has open.
    nesting: u32,
}

pub(super) fn write(program: Program<'_>) -> Function {
    let (instructions, labels) = program.reach();
    let function = Function::new([(6, ValType::I32), (2, ValType::I64), (1, ValType::V128)]);
    let mut writer = Writer {
        program,
        function,
        labels: labels.into_iter().collect(),
        labels_passed: 0,
        nesting: 0,
    };
    writer.prologue();
    for offset in instructions {
        if writer.labels.get(writer.labels_passed) == Some(&offset) {
            writer.out().end();
            writer.labels_passed += 1;
        }
        writer.instruction(program.instruction(offset));
    }
    writer.epilogue();
    writer.function
}

impl Writer<'_> {
    pub fn out(&mut self) -> InstructionSink<'_> {
        self.function.instructions()
    }

    pub fn unit_bytes(&self) -> i32 {
        1 << self.shift()
    }

    pub fn shift(&self) -> i32 {
        self.program.is_wide().into()
    }

    fn prologue(&mut self) {
        let (entry, count) = (self.number(self.program.entry()), self.labels.len() as u32);
        let mut out = self.out();
        out.local_get(STACK_START).local_set(TOP).i32_const(entry).local_set(LABEL);
        out.local_get(STEPS_ADDRESS).i64_load(at(0)).local_set(STEPS);
        out.block(BlockType::Result(ValType::I32)).loop_(BlockType::Empty);
        (0..=count).for_each(|_| _ = out.block(BlockType::Empty));
        out.local_get(LABEL)
            .br_table([count].into_iter().chain(0..count).collect::<Vec<_>>(), count);
    }

    fn epilogue(&mut self) {
        // From here `$fail` is closed, so `$dispatch` is the innermost construct.
        let mut out = self.out();
        out.end().i32_const(Status::OutOfSteps as i32);
        out.local_get(STEPS)
            .i64_const(1)
            .i64_sub()
            .local_tee(STEPS)
            .i64_const(0)
            .i64_lt_s()
            .br_if(1)
            .drop();
        out.loop_(BlockType::Empty).i32_const(Status::Finished as i32);
        out.local_get(TOP).local_get(STACK_START).i32_eq().br_if(2).drop();
        self.pop_and_repeat_if_undone();
        let mut out = self.out();
        out.end().local_get(TOP).i32_load(at(4)).local_set(POSITION);
        out.local_get(TOP).i32_load(at(8)).local_set(SHORTEST).br(0).end().unreachable().end();
        out.local_get(STEPS_ADDRESS).local_get(STEPS).i64_store(at(0)).end();
    }

    /// Pops an entry. An undo record is applied, and the innermost loop goes round again.
    pub fn pop_and_repeat_if_undone(&mut self) {
        self.advance(TOP, -(ENTRY_BYTES as i32));
        let mut out = self.out();
        out.local_get(TOP).i32_load(at(0)).local_tee(LABEL).i32_eqz().if_(BlockType::Empty);
        out.local_get(TOP)
            .i32_load(at(4))
            .local_get(TOP)
            .i32_load(at(8))
            .i32_store(at(0))
            .br(1)
            .end();
    }

    /// Runs `body` if the condition on the stack holds.
    pub fn when(&mut self, body: impl FnOnce(&mut Self)) {
        self.out().if_(BlockType::Empty);
        self.within(1, body);
        self.out().end();
    }

    /// In `body`, a branch to 0 repeats it and a branch to 1 leaves it.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        self.out().block(BlockType::Empty).loop_(BlockType::Empty);
        self.within(2, body);
        self.out().end().end();
    }

    /// Writes `body` inside so many more constructs, which the caller opens and ends.
    pub fn within(&mut self, constructs: u32, body: impl FnOnce(&mut Self)) {
        self.nesting += constructs;
        body(self);
        self.nesting -= constructs;
    }

    fn fail_depth(&self) -> u32 {
        self.nesting + (self.labels.len() - self.labels_passed) as u32
    }

    /// Backtracks if the condition on the stack holds.
    pub fn fail_if(&mut self) {
        let depth = self.fail_depth();
        self.out().br_if(depth);
    }

    pub fn fail_unless(&mut self) {
        self.out().i32_eqz();
        self.fail_if();
    }

    pub fn fail(&mut self) {
        let depth = self.fail_depth();
        self.out().br(depth);
    }

    /// Returns what is on the stack.
    pub fn finish(&mut self) {
        let depth = self.fail_depth() + 2;
        self.out().br(depth);
    }

    fn stop_if(&mut self, status: Status) {
        self.when(|this| {
            this.out().i32_const(status as i32);
            this.finish();
        });
    }

    fn number(&self, label: u32) -> i32 {
        self.labels.partition_point(|&other| other < label) as i32 + 1
    }

    pub fn jump(&mut self, label: u32) {
        let number = self.number(label);
        let depth = match (number as usize - 1).checked_sub(self.labels_passed) {
            Some(ahead) => self.nesting + ahead as u32,
            None => {
                self.out().i32_const(number).local_set(LABEL);
                self.fail_depth() + 1
            }
        };
        self.out().br(depth);
    }

    pub fn advance(&mut self, local: u32, bytes: i32) {
        self.out().local_get(local).i32_const(bytes).i32_add().local_set(local);
    }

    pub fn take_step(&mut self) {
        self.out().local_get(STEPS).i64_const(1).i64_sub().local_tee(STEPS).i64_const(0).i64_lt_s();
        self.stop_if(Status::OutOfSteps);
    }

    /// Charges for the text between two locals.
    pub fn charge_scan(&mut self, from: u32, to: u32) {
        let shift = UNITS_PER_STEP.ilog2() as i32 + self.shift();
        let mut out = self.out();
        out.local_get(STEPS).local_get(to).local_get(from).i32_sub().i32_const(shift).i32_shr_u();
        out.i64_extend_i32_u().i64_sub().local_set(STEPS);
    }

    /// Lets backtracking come to `label`, at this position and with this shortest end.
    pub fn push_choice(&mut self, label: u32) {
        self.push(self.number(label), POSITION, SHORTEST);
    }

    /// Pushes a constant and two locals.
    pub fn push(&mut self, first: i32, second: u32, third: u32) {
        self.out().local_get(TOP).local_get(STACK_LIMIT).i32_gt_u();
        self.stop_if(Status::ScratchFull);
        let mut out = self.out();
        out.local_get(TOP).i32_const(first).i32_store(at(0));
        out.local_get(TOP).local_get(second).i32_store(at(4));
        out.local_get(TOP).local_get(third).i32_store(at(8));
        self.advance(TOP, ENTRY_BYTES as i32);
    }
}
