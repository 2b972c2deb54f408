//! The stack of registers.

use super::Generator;
use crate::analysis::VariableId;
use crate::{Register, Uses};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    /// Nothing can see it while an expression is evaluated into it.
    Temporary,
    Variable(VariableId),
    /// Like a variable, but one that no expression assigns.
    Reserved,
}

pub(super) struct Registers {
    holders: Vec<Holder>,
    most: usize,
}

impl Registers {
    pub(super) fn new(parameter_count: u16) -> Self {
        let most = Register::parameter(parameter_count).index();
        Self { holders: vec![Holder::Reserved; most], most }
    }

    /// `None` if there were too many, in which case the numbers that were given out have wrapped.
    pub(super) fn count(&self) -> Option<u16> {
        u16::try_from(self.most).ok()
    }

    pub(super) fn holder(&self, register: Register) -> Holder {
        self.holders[register.index()]
    }

    pub(super) fn hold(&mut self, register: Register, holder: Holder) {
        self.holders[register.index()] = holder;
    }

    fn next(&self) -> Register {
        Register(self.holders.len() as u16)
    }
}

impl Generator<'_> {
    pub(super) fn temporary(&mut self) -> Register {
        let registers = &mut self.frame.registers;
        let register = registers.next();
        registers.holders.push(Holder::Temporary);
        registers.most = registers.most.max(registers.holders.len());
        register
    }

    pub(super) fn reserved(&mut self) -> Register {
        let register = self.temporary();
        self.frame.registers.hold(register, Holder::Reserved);
        register
    }

    /// Frees the registers that `generate` takes.
    pub(super) fn with_temporaries<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.frame.registers.holders.len();
        let result = generate(self);
        self.frame.registers.holders.truncate(mark);
        result
    }

    pub(super) fn is_temporary(&self, register: Register) -> bool {
        self.frame.registers.holder(register) == Holder::Temporary
    }

    /// A register for the unfinished result of an expression whose destination is `dst`.
    pub(super) fn scratch(&mut self, dst: Register) -> Register {
        if self.is_temporary(dst) { dst } else { self.temporary() }
    }

    /// Builds a value in several steps, without `dst` being seen to change before the last.
    pub(super) fn build_in(&mut self, dst: Register, build: impl FnOnce(&mut Self, Register)) {
        let scratch = self.scratch(dst);
        build(self, scratch);
        self.copy(dst, scratch);
    }

    /// Takes the first two registers of a call's window, starting at `dst` if that is on top.
    pub(super) fn window(&mut self, dst: Register) -> (Register, Register) {
        let is_on_top = dst.index() + 1 == self.frame.registers.holders.len();
        let callee = if is_on_top { self.scratch(dst) } else { self.temporary() };
        (callee, self.temporary())
    }

    /// Evaluates items into new consecutive registers.
    pub(super) fn consecutive<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut generate: impl FnMut(&mut Self, T, Register),
    ) -> Uses {
        let mut uses = Uses { first: self.frame.registers.next(), count: 0 };
        for item in self.meter.each(items) {
            let register = self.temporary();
            self.with_temporaries(|this| generate(this, item, register));
            uses.count = uses.count.wrapping_add(1);
        }
        uses
    }
}
