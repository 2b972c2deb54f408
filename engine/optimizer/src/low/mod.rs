//! The low IR: what a back end compiles. It is in SSA form, its control flow is reducible, and every
//! address in it is an offset in the cage.

#[cfg(feature = "faults")]
mod faults;
mod listing;
mod prune;
mod size;

use cranelift_entity::{PrimaryMap, entity_impl};
use seawall_code::abi::RuntimeCall;
use smallvec::SmallVec;

pub use self::size::Size;

/// An instruction, and its result if it has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The result of a comparison.
    Flag,
    I32,
    I64,
    F64,
    /// An unsigned 32-bit offset in the cage. A native back end keeps it zero-extended.
    Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Keeps the low bits of a flag, an integer or an offset, and fills the result with zeroes.
    Resize,
    /// Between an `I64` and an `F64` with the same bits.
    Reinterpret,
    LeadingZeros,
    SignedToFloat,
    /// Of an `I32`.
    UnsignedToFloat,
    /// Rounds toward zero to an `I32` or an `I64`, saturating; NaN gives zero.
    FloatToSigned,
    Negate,
    Absolute,
    SquareRoot,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest single-precision number, as an `F64`.
    RoundToSingle,
}

/// Both operands have the result's type, except that a shift count is an `I32`, taken modulo the
/// width. Integer arithmetic wraps. None of it is done on offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Of integers or doubles, as are the next two.
    Add,
    Subtract,
    Multiply,
    /// Of doubles.
    Divide,
    /// Signed, of `I32`s; the divisor is positive.
    Remainder,
    /// Of integers or flags, as are the next two.
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// Of signed integers, or of doubles: there NaN wins, and -0 is below +0.
    Min,
    Max,
}

/// Of two values of one type. On doubles, all but `NotEqual` are false for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Unsigned, as are the rest.
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
}

/// How a value is laid out in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// As wide as its type; an offset takes four bytes.
    Full,
    /// An `I32` in fewer bits, as are the next three.
    U8,
    I8,
    U16,
    I16,
    /// An `F64` in single precision.
    Single,
}

/// The cage's base, plus an `Offset` if there is one, plus a constant below 2³¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Option<Value>,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// One of a block's parameters.
    Parameter,
    /// The bits of the value, zero-extended.
    Constant(u64),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Compare(Compare, Value, Value),
    /// `Add`, `Subtract` or `Multiply` of `I32`s.
    Overflowing(Binary, Value, Value),
    /// Whether this `Overflowing` operation overflowed as signed.
    Overflowed(Value),
    /// A flag, the value if it is set, and the value if it is not.
    Select(Value, Value, Value),
    /// It cannot fail, and need not be aligned.
    Load(Width, Address),
    Store(Width, Address, Value),
    /// Loads the poll word atomically, as an `I32`.
    StackLimit,
    /// A flag: whether too little native stack is left to run compiled code.
    NativeStackIsShort,
    /// Takes and gives `I64`s. A cold call is rare, and should not make the caller spill registers.
    Runtime {
        call: RuntimeCall,
        arguments: Values,
        is_cold: bool,
    },
    /// Calls the entry with this `I32` index, which is untrusted. It passes the call word, `this` and
    /// the register arguments, and gives an `I64`.
    CallEntry {
        index: Value,
        arguments: Values,
    },
}

impl Operation {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        match *self {
            Self::Parameter | Self::Constant(_) | Self::StackLimit | Self::NativeStackIsShort => {}
            Self::Unary(_, a) | Self::Overflowed(a) => visit(a),
            Self::Binary(_, a, b) | Self::Compare(_, a, b) | Self::Overflowing(_, a, b) => {
                [a, b].into_iter().for_each(visit);
            }
            Self::Select(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Self::Load(_, address) => address.base.into_iter().for_each(visit),
            Self::Store(_, address, value) => {
                address.base.into_iter().chain([value]).for_each(visit)
            }
            Self::Runtime { ref arguments, .. } => arguments.iter().copied().for_each(visit),
            Self::CallEntry { index, ref arguments } => {
                arguments.iter().copied().chain([index]).for_each(visit);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub operation: Operation,
    /// `None` for a store.
    pub result: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Values,
}

#[derive(Clone, Debug)]
pub enum End {
    Jump(Edge),
    /// On a flag, or on whether an `I32` is not zero.
    Branch {
        condition: Value,
        if_true: Edge,
        if_false: Edge,
    },
    /// On an `I32`, to blocks without parameters; the last takes every index past the others.
    Switch {
        index: Value,
        targets: Vec<BlockId>,
    },
    Return(Value),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Values,
    pub body: Vec<Value>,
    /// `None` only in a block that is not in [`Function::order`].
    pub end: Option<End>,
    pub is_cold: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub instructions: PrimaryMap<Value, Instruction>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The reachable blocks, with each value defined before it is used. The first is the entry, whose
    /// parameters are the `I64`s of [`seawall_code::abi::EntryPoint`] that follow the cage.
    pub order: Vec<BlockId>,
}

impl Function {
    pub fn type_of(&self, value: Value) -> Option<Type> {
        self.instructions[value].result
    }
}
