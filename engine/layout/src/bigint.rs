//! What the host asks of the guest's BigInt arithmetic.
//!
//! The host allocates the result with room for any answer, and each export returns the length that
//! it used, or else asks for scratch space.

/// Set in the result of an export that needs as many 32-bit words of scratch space as the other
/// bits say.
pub const LACKS_SCRATCH: u32 = 1 << 31;

/// A BigInt with more bits is a RangeError.
pub const MAX_BITS: u64 = 1 << 30;

/// What `bigint_operate` computes. The right operand is a BigInt's cell up to [`Self::Xor`], and a
/// number of bits after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    AsIntN,
    AsUintN,
}

impl Operation {
    pub const ALL: [Self; 12] = [
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Remainder,
        Self::And,
        Self::Or,
        Self::Xor,
        Self::ShiftLeft,
        Self::ShiftRight,
        Self::AsIntN,
        Self::AsUintN,
    ];
}
