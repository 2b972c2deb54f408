//! Makes a function wrong on purpose, in the ways that a faulty optimizer would.
//!
//! Each fault belongs to one bit of the word at [`cage::STRESS_COUNTDOWN`], and acts only while that is
//! set. So one compilation serves many runs with different faults, and runs with none.

use fastrand::Rng;
use seawall_layout::cage;

use super::{
    Address, Binary, BlockId, Compare, End, Function, Instruction, Operation, Type, Unary, Value,
    Width,
};

/// One in so many guards, results and blocks gets a fault.
const GUARD_ODDS: u32 = 2;
const RESULT_ODDS: u32 = 12;
const BLOCK_ODDS: u32 = 10;

struct Injector<'a> {
    function: &'a mut Function,
    random: Rng,
    body: Vec<Value>,
}

impl Function {
    /// Drops guards of shapes, bounds and overflow, and polls too. Puts results outside their ranges,
    /// and overwrites words of the cage.
    pub fn inject_faults(&mut self, seed: u64) {
        let mut injector =
            Injector { function: self, random: Rng::with_seed(seed), body: Vec::new() };
        injector.function.order.clone().into_iter().for_each(|block| injector.damage(block));
    }
}

impl Injector<'_> {
    fn damage(&mut self, block: BlockId) {
        for value in std::mem::take(&mut self.function.blocks[block].body) {
            if self.random.u32(..RESULT_ODDS) == 0 {
                self.falsify(value);
            }
            self.body.push(value);
        }
        if self.random.u32(..BLOCK_ODDS) == 0 {
            self.overwrite();
        }
        if let Some(End::Branch { condition, if_true, if_false }) =
            self.function.blocks[block].end.clone()
            && let [passes, fails] =
                [&if_false, &if_true].map(|edge| self.function.blocks[edge.target].is_cold)
            && passes != fails
            && self.random.u32(..GUARD_ODDS) == 0
        {
            let ty = self.function.type_of(condition).expect("a condition has a type");
            let (is_active, passing) = (self.switch(), self.constant(ty, passes.into()));
            let condition = self.add(Some(ty), Operation::Select(is_active, passing, condition));
            self.function.blocks[block].end = Some(End::Branch { condition, if_true, if_false });
        }
        self.function.blocks[block].body = std::mem::take(&mut self.body);
    }

    fn add(&mut self, result: Option<Type>, operation: Operation) -> Value {
        let value = self.function.instructions.push(Instruction { operation, result });
        self.body.push(value);
        value
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.add(
            Some(ty),
            Operation::Constant(if ty == Type::I64 { bits } else { bits & u64::from(u32::MAX) }),
        )
    }

    fn word(&mut self, ty: Type, base: Option<Value>, offset: u32) -> Value {
        self.add(Some(ty), Operation::Load(Width::Full, Address { base, offset }))
    }

    /// A flag: whether a new fault's bit is set.
    fn switch(&mut self) -> Value {
        let (bits, bit) =
            (self.word(Type::I32, None, cage::STRESS_COUNTDOWN), 1 << self.random.u32(..u32::BITS));
        let bit = self.constant(Type::I32, bit);
        let masked = self.add(Some(Type::I32), Operation::Binary(Binary::And, bits, bit));
        self.add(Some(Type::Flag), Operation::Compare(Compare::Equal, masked, bit))
    }

    /// `right` while the fault is off, and otherwise something near it, or far from it.
    fn wrong(&mut self, ty: Type, right: Value) -> Operation {
        let wide = self.add(Some(Type::I64), Operation::Unary(Unary::Resize, right));
        let error = match self.random.u32(..4) {
            0 => self.random.i64(-8..=8) as u64,
            1 => (self.random.i64(-32..=32) * 8) as u64,
            2 => 1 << self.random.u32(..if ty == Type::I64 { 64 } else { 32 }),
            _ => self.random.u64(..),
        };
        let error = self.constant(Type::I64, error);
        let sum = self.add(Some(Type::I64), Operation::Binary(Binary::Add, wide, error));
        let wrong = self.add(Some(ty), Operation::Unary(Unary::Resize, sum));
        Operation::Select(self.switch(), wrong, right)
    }

    /// The instruction moves to a new value, so that its users get the wrong one.
    fn falsify(&mut self, value: Value) {
        let Instruction { operation, result } = self.function.instructions[value].clone();
        if let Some(ty) =
            result.filter(|&ty| ty != Type::F64 && !matches!(operation, Operation::Overflowing(..)))
        {
            let right = self.add(result, operation);
            self.function.instructions[value].operation = self.wrong(ty, right);
        }
    }

    /// Spoils a word among the newest cells, on the stack or in the control words.
    fn overwrite(&mut self) {
        let (anchor, reach) = match self.random.u32(..4) {
            0 => (
                self.constant(Type::I32, (cage::VM_CACHES).into()),
                cage::VM_CACHES - cage::CONTROL,
            ),
            1 => (self.word(Type::I32, None, cage::STACK_TOP), 512),
            _ => (self.word(Type::I32, None, cage::ALLOCATION_TOP), 1 << self.random.u32(6..16)),
        };
        let distance = u64::from(self.random.u32(1..=reach / 4) * 4);
        let distance = self.constant(Type::I32, distance);
        let place =
            self.add(Some(Type::I32), Operation::Binary(Binary::Subtract, anchor, distance));

        let (is_active, unused) =
            (self.switch(), self.constant(Type::I32, (cage::HEAP - 8).into()));
        let place = self.add(Some(Type::I32), Operation::Select(is_active, place, unused));
        let base = Some(self.add(Some(Type::Offset), Operation::Unary(Unary::Resize, place)));
        // Mostly a neighbour's word, which makes for cycles and cells of the wrong kind.
        let (neighbour, noise) =
            (self.random.u32(..16) * 4, self.random.u64(..) >> self.random.u32(32..64));
        let new = if self.random.u32(..3) == 0 {
            self.constant(Type::I32, noise)
        } else {
            self.word(Type::I32, base, neighbour)
        };
        self.add(None, Operation::Store(Width::Full, Address { base, offset: 0 }, new));
    }
}
