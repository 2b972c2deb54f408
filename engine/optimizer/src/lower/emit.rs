//! Writing low IR: instructions, blocks, and the encoding of values.

use seawall_layout::{Tag, Value as JsValue};

use super::Lowering;
use crate::low::{
    Address, Binary, Block, BlockId, Compare, Edge, End, Instruction, Operation, Type, Unary,
    Value, Width,
};

pub(super) const fn at(base: Value, offset: u32) -> Address {
    Address { base: Some(base), offset }
}

pub(super) const fn fixed(offset: u32) -> Address {
    Address { base: None, offset }
}

impl Lowering<'_> {
    fn push(&mut self, operation: Operation, result: Option<Type>) -> Value {
        let value = self.function.instructions.push(Instruction { operation, result });
        self.function.blocks[self.current].body.push(value);
        value
    }

    pub fn emit(&mut self, ty: Type, operation: Operation) -> Value {
        self.push(operation, Some(ty))
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value).expect("only a store has no result")
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.emit(ty, Operation::Constant(bits))
    }

    pub fn int32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    pub fn js_constant(&mut self, value: JsValue) -> Value {
        self.constant(Type::I64, value.bits())
    }

    pub fn unary(&mut self, ty: Type, op: Unary, value: Value) -> Value {
        self.emit(ty, Operation::Unary(op, value))
    }

    pub fn resize(&mut self, ty: Type, value: Value) -> Value {
        match (self.type_of(value), &self.function.instructions[value].operation) {
            (from, _) if from == ty => value,
            (Type::I64, &Operation::Constant(bits)) => {
                self.constant(ty, bits & u64::from(u32::MAX))
            }
            (_, &Operation::Constant(bits)) => self.constant(ty, bits),
            _ => self.unary(ty, Unary::Resize, value),
        }
    }

    /// The bits of any value, in an `I64`.
    pub fn word(&mut self, value: Value) -> Value {
        match self.type_of(value) {
            Type::F64 => self.unary(Type::I64, Unary::Reinterpret, value),
            _ => self.resize(Type::I64, value),
        }
    }

    pub fn as_double(&mut self, word: Value) -> Value {
        self.unary(Type::F64, Unary::Reinterpret, word)
    }

    pub fn binary(&mut self, op: Binary, lhs: Value, rhs: Value) -> Value {
        self.emit(self.type_of(lhs), Operation::Binary(op, lhs, rhs))
    }

    pub fn binary_with(&mut self, op: Binary, lhs: Value, bits: u64) -> Value {
        let shifts =
            matches!(op, Binary::ShiftLeft | Binary::ShiftRight | Binary::ShiftRightUnsigned);
        let rhs = self.constant(if shifts { Type::I32 } else { self.type_of(lhs) }, bits);
        self.binary(op, lhs, rhs)
    }

    pub fn compare(&mut self, op: Compare, lhs: Value, rhs: Value) -> Value {
        self.emit(Type::Flag, Operation::Compare(op, lhs, rhs))
    }

    pub fn compare_with(&mut self, op: Compare, lhs: Value, bits: impl Into<u64>) -> Value {
        let rhs = self.constant(self.type_of(lhs), bits.into());
        self.compare(op, lhs, rhs)
    }

    pub fn select(&mut self, flag: Value, if_set: Value, if_clear: Value) -> Value {
        self.emit(self.type_of(if_set), Operation::Select(flag, if_set, if_clear))
    }

    pub fn load(&mut self, ty: Type, address: Address) -> Value {
        self.emit(ty, Operation::Load(Width::Full, address))
    }

    pub fn load_narrow(&mut self, width: Width, address: Address) -> Value {
        self.emit(Type::I32, Operation::Load(width, address))
    }

    pub fn store(&mut self, address: Address, value: Value) {
        self.store_as(Width::Full, address, value);
    }

    pub fn store_as(&mut self, width: Width, address: Address, value: Value) {
        self.push(Operation::Store(width, address, value), None);
    }

    pub fn store_int32(&mut self, address: Address, value: u32) {
        let value = self.int32(value);
        self.store(address, value);
    }

    /// `cell + (index << scale)`. The sum wraps, so that even a wrong index stays in the cage.
    pub fn indexed(&mut self, cell: Value, index: Value, scale: u32) -> Value {
        let bytes = if scale == 0 {
            index
        } else {
            self.binary_with(Binary::ShiftLeft, index, scale.into())
        };
        let start = self.resize(Type::I32, cell);
        let sum = self.binary(Binary::Add, start, bytes);
        self.resize(Type::Offset, sum)
    }

    pub fn high_half(&mut self, word: Value) -> Value {
        let shifted = self.binary_with(Binary::ShiftRightUnsigned, word, 32);
        self.resize(Type::I32, shifted)
    }

    pub fn tagged(&mut self, tag: Tag, payload: Value) -> Value {
        let word = self.word(payload);
        self.binary_with(Binary::Or, word, JsValue::tagged(tag, 0).bits())
    }

    pub fn block(&mut self) -> BlockId {
        let is_cold = self.function.blocks[self.current].is_cold;
        self.function.blocks.push(Block { is_cold, ..Block::default() })
    }

    pub fn cold_block(&mut self) -> BlockId {
        self.function.blocks.push(Block { is_cold: true, ..Block::default() })
    }

    pub fn parameter(&mut self, block: BlockId, ty: Type) -> Value {
        let instruction = Instruction { operation: Operation::Parameter, result: Some(ty) };
        let value = self.function.instructions.push(instruction);
        self.function.blocks[block].parameters.push(value);
        value
    }

    /// A block with one parameter.
    pub fn join(&mut self, ty: Type) -> (BlockId, Value) {
        let block = self.block();
        (block, self.parameter(block, ty))
    }

    pub fn start(&mut self, block: BlockId) {
        self.current = block;
        self.function.order.push(block);
    }

    pub fn end(&mut self, end: End) {
        self.function.blocks[self.current].end = Some(end);
    }

    pub fn jump(&mut self, target: BlockId, arguments: &[Value]) {
        self.end(End::Jump(Edge { target, arguments: arguments.into() }));
    }

    /// Jumps, and goes on at the target.
    pub fn fall_into(&mut self, target: BlockId, arguments: &[Value]) {
        self.jump(target, arguments);
        self.start(target);
    }

    pub fn branch(&mut self, condition: Value, if_true: BlockId, if_false: BlockId) {
        let [if_true, if_false] =
            [if_true, if_false].map(|target| Edge { target, arguments: Default::default() });
        self.end(End::Branch { condition, if_true, if_false });
    }

    pub fn leave_if(&mut self, condition: Value, target: BlockId) {
        let rest = self.block();
        self.branch(condition, target, rest);
        self.start(rest);
    }

    pub fn leave_unless(&mut self, condition: Value, target: BlockId) {
        let rest = self.block();
        self.branch(condition, rest, target);
        self.start(rest);
    }

    /// Fills `block` with code that ends itself, and comes back to the current block.
    pub fn aside(&mut self, block: BlockId, fill: impl FnOnce(&mut Self)) -> BlockId {
        let interrupted = self.current;
        self.start(block);
        fill(self);
        self.current = interrupted;
        block
    }

    /// Runs `then`, which ends itself, where `condition` holds, and goes on where it does not.
    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let block = self.block();
        self.aside(block, then);
        self.leave_if(condition, block);
    }

    /// Runs `rare` out of line where `condition` holds. It may jump to the block that it is given to
    /// come back early.
    pub fn detour(&mut self, condition: Value, rare: impl FnOnce(&mut Self, BlockId)) {
        let (cold, rest) = (self.cold_block(), self.block());
        self.branch(condition, cold, rest);
        self.start(cold);
        rare(self, rest);
        self.fall_into(rest, &[]);
    }
}
