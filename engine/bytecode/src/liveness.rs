//! Which registers an instruction or its successors may still read.

use smallvec::{SmallVec, smallvec};

use crate::{Function, Instruction, Label, Register, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterSet(SmallVec<[u64; 2]>);

impl RegisterSet {
    pub fn empty(function: &Function) -> Self {
        Self(smallvec![0; usize::from(function.register_count).div_ceil(64)])
    }

    pub fn contains(&self, register: Register) -> bool {
        self.0[register.index() / 64] >> (register.index() % 64) & 1 == 1
    }

    pub fn insert(&mut self, register: Register) {
        self.0[register.index() / 64] |= 1 << (register.index() % 64);
    }

    pub fn remove(&mut self, register: Register) {
        self.0[register.index() / 64] &= !(1 << (register.index() % 64));
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = Register> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Register(index as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }
}

/// The registers that are live before each instruction of one function.
pub struct Liveness {
    before: Vec<RegisterSet>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        Self::until(function, || false).expect("nothing stops it")
    }

    /// Gives up as soon as `must_stop` says so.
    pub fn until(function: &Function, must_stop: impl Fn() -> bool) -> Option<Self> {
        let mut liveness = Self { before: vec![RegisterSet::empty(function); function.code.len()] };
        let has_loop = function.code.iter().any(|op| matches!(op, Instruction::Loop { .. }));
        while liveness.sweep_backward(function, &must_stop)? && has_loop {}
        Some(liveness)
    }

    /// The memory that a function's liveness takes.
    pub fn bytes(function: &Function) -> usize {
        function.code.len() * (size_of::<RegisterSet>() + usize::from(function.register_count) / 8)
    }

    pub fn before(&self, pc: Label) -> &RegisterSet {
        &self.before[pc.index()]
    }

    /// The registers whose present values are needed once the instruction at `pc` has read its
    /// operands, whether it then succeeds or throws.
    pub fn across(&self, function: &Function, pc: Label) -> RegisterSet {
        let instruction = &function.code[pc.index()];
        let mut live = RegisterSet::empty(function);
        if instruction.flow().falls_through() {
            live.insert_all(self.before(pc.next()));
        }
        function.targets(pc, |target| live.insert_all(self.before(target)));
        instruction.roles(|role| {
            if let Role::Def(register) = role {
                live.remove(register);
            }
        });
        if instruction.flow().may_throw()
            && let Some(handler) = function.handler_at(pc)
        {
            let mut caught = self.before(handler.target).clone();
            caught.remove(handler.exception);
            live.insert_all(&caught);
        }
        live
    }

    /// Returns whether anything changed.
    fn sweep_backward(
        &mut self,
        function: &Function,
        must_stop: impl Fn() -> bool,
    ) -> Option<bool> {
        let mut changed = false;
        for (index, instruction) in function.code.iter().enumerate().rev() {
            if index % 16 == 0 && must_stop() {
                return None;
            }
            let mut live = self.across(function, Label(index as u32));
            instruction.roles(|role| {
                if let Role::Use(register) = role {
                    live.insert(register);
                }
            });
            changed |= live != self.before[index];
            self.before[index] = live;
        }
        Some(changed)
    }
}
