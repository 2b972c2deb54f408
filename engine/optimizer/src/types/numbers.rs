//! Sets of Numbers, and what arithmetic makes of them.

use std::fmt;

use crate::graph::IntOp;

const SAFE: i64 = (1 << 53) - 1;

/// What a test has shown of one Number and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    /// Less, with both int32s read as unsigned.
    Below,
}

impl Relation {
    /// The relation of the second Number to the first, if there is one.
    pub fn reversed(self) -> Option<Self> {
        Some(match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
            Self::Below => return None,
        })
    }
}

/// A range of safe integers, and perhaps -0, and perhaps all other Numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numbers {
    pub min: i64,
    pub max: i64,
    pub minus_zero: bool,
    /// NaN, the infinities, fractions and unsafe integers.
    pub others: bool,
}

impl Numbers {
    pub const NONE: Self = Self { min: SAFE, max: -SAFE, minus_zero: false, others: false };
    pub const ALL: Self = Self { min: -SAFE, max: SAFE, minus_zero: true, others: true };
    pub const INT32: Self = Self::range(i32::MIN as i64, i32::MAX as i64);
    pub const UINT32: Self = Self::range(0, u32::MAX as i64);
    pub const NATURAL_INT32: Self = Self::range(0, i32::MAX as i64);

    pub const fn range(min: i64, max: i64) -> Self {
        if min > max {
            Self::NONE
        } else if min < -SAFE || max > SAFE {
            Self::ALL
        } else {
            Self { min, max, ..Self::NONE }
        }
    }

    pub fn only(number: f64) -> Self {
        let integer = number as i64;
        if number == 0.0 && number.is_sign_negative() {
            Self { minus_zero: true, ..Self::NONE }
        } else if integer as f64 == number && (-SAFE..=SAFE).contains(&integer) {
            Self::range(integer, integer)
        } else {
            Self { others: true, ..Self::NONE }
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn is_within(self, other: Self) -> bool {
        self.intersection(other) == self
    }

    pub fn has_integer(self, integer: i64) -> bool {
        (self.min..=self.max).contains(&integer)
    }

    /// The only member, if it is an int32.
    pub fn single_int32(self) -> Option<i32> {
        i32::try_from(self.min).ok().filter(|_| self == Self::range(self.min, self.min))
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            minus_zero: self.minus_zero || other.minus_zero,
            others: self.others || other.others,
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            minus_zero: self.minus_zero && other.minus_zero,
            others: self.others && other.others,
            ..Self::range(self.min.max(other.min), self.max.min(other.max))
        }
    }

    /// Drops the integers that are in this relation to no member of `other`.
    pub fn narrowed(self, relation: Relation, other: Self) -> Self {
        if other.is_empty() {
            return Self::NONE;
        }
        if other.others {
            return self;
        }
        let Self { min, max, .. } = other.ignoring_sign_of_zero();
        let allowed = match relation {
            Relation::Less => Self::range(-SAFE, max - 1),
            Relation::LessOrEqual => Self::range(-SAFE, max),
            Relation::Greater => Self::range(min + 1, SAFE),
            Relation::GreaterOrEqual => Self::range(min, SAFE),
            Relation::Equal => Self::range(min, max),
            Relation::Below if min >= 0 => Self::range(0, max - 1),
            Relation::NotEqual if min == max && min == self.min => Self::range(min + 1, SAFE),
            Relation::NotEqual if min == max && max == self.max => Self::range(-SAFE, max - 1),
            Relation::Below | Relation::NotEqual => return self,
        };
        self.intersection(Self { minus_zero: true, others: true, ..allowed })
    }

    /// Moves each bound that has grown since `previous` out to the next rung of a short ladder.
    pub fn widened(self, previous: Self) -> Self {
        const RUNGS: [i64; 5] = [0, 0xFFFF, 0x3FFF_FFFF, i32::MAX as i64, SAFE];
        if previous.min > previous.max {
            return self;
        }
        let rung = |bound| RUNGS.into_iter().find(|&rung| rung >= bound).unwrap_or(SAFE);
        let floor = if self.min >= 0 { 0 } else { (!rung(!self.min)).max(-SAFE) };
        Self {
            min: if self.min < previous.min { floor } else { self.min },
            max: if self.max > previous.max { rung(self.max) } else { self.max },
            ..self
        }
    }

    /// The same set with -0 counted as 0.
    pub fn ignoring_sign_of_zero(self) -> Self {
        let zero = if self.minus_zero { Self::range(0, 0) } else { Self::NONE };
        Self { minus_zero: false, ..self }.union(zero)
    }

    /// Bounds a function that takes its extremes at the corners of its operands' ranges.
    fn at_corners(self, other: Self, minus_zero: bool, apply: fn(i64, i64) -> i64) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::NONE;
        }
        if self.others || other.others {
            return Self::ALL;
        }
        let (lhs, rhs) = (self.ignoring_sign_of_zero(), other.ignoring_sign_of_zero());
        let corners = [lhs.min, lhs.max].map(|a| [rhs.min, rhs.max].map(|b| apply(a, b)));
        let start = Self { minus_zero, ..Self::NONE };
        corners.as_flattened().iter().fold(start, |all, &one| all.union(Self::range(one, one)))
    }

    pub fn sum(self, other: Self) -> Self {
        self.at_corners(other, self.minus_zero && other.minus_zero, i64::saturating_add)
    }

    pub fn difference(self, other: Self) -> Self {
        self.at_corners(other, self.minus_zero && other.has_integer(0), i64::saturating_sub)
    }

    pub fn product(self, other: Self) -> Self {
        let zero_meets_negative = |a: Self, b: Self| a.minus_zero || a.has_integer(0) && b.min < 0;
        let minus_zero = zero_meets_negative(self, other) || zero_meets_negative(other, self);
        self.at_corners(other, minus_zero, i64::saturating_mul)
    }

    /// The int32 results of `%` on int32s.
    pub fn remainder(self, divisor: Self) -> Self {
        if self.is_empty() || divisor.is_empty() {
            return Self::NONE;
        }
        let largest = divisor.min.abs().max(divisor.max.abs()) - 1;
        Self::range(self.min.min(0).max(-largest), self.max.max(0).min(largest))
    }

    /// The int32 results of `/` on int32s.
    pub fn quotient(self, divisor: Self) -> Self {
        if self.is_empty() || divisor.is_empty() {
            return Self::NONE;
        }
        let shrunk = Self::range(self.min.min(0), self.max.max(0));
        if divisor.min >= 0 { shrunk } else { shrunk.union(Self::range(-shrunk.max, -shrunk.min)) }
    }

    pub fn magnitude(self) -> Self {
        let Self { min, max, others, .. } = self.ignoring_sign_of_zero();
        let integers =
            if min > max { Self::NONE } else { Self::range(min.max(-max).max(0), max.max(-min)) };
        Self { others, ..integers }
    }

    /// The results of `Math.min` or `Math.max`, as `choose` is one or the other.
    pub fn extreme(self, other: Self, choose: fn(i64, i64) -> i64) -> Self {
        self.at_corners(other, self.minus_zero || other.minus_zero, choose)
    }

    /// The results of ToInt32.
    pub fn wrapped(self) -> Self {
        let integers = self.ignoring_sign_of_zero();
        if integers.is_within(Self::INT32) { integers } else { Self::INT32 }
    }

    /// These int32s read as unsigned.
    pub fn unsigned(self) -> Self {
        if self.min >= 0 { self } else { Self::UINT32 }
    }

    /// The results of a wrapping operation on int32s.
    pub fn int32_result(self, op: IntOp, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::NONE;
        }
        let counts = match other.single_int32() {
            Some(count) => Self::range(i64::from(count & 31), i64::from(count & 31)),
            None if other.is_within(Self::range(0, 31)) => other,
            None => Self::range(0, 31),
        };
        let exact = match op {
            IntOp::Add => self.sum(other),
            IntOp::Subtract => self.difference(other),
            IntOp::Multiply => self.at_corners(other, false, i64::saturating_mul),
            IntOp::Min => self.extreme(other, i64::min),
            IntOp::Max => self.extreme(other, i64::max),
            IntOp::ShiftLeft => self.at_corners(counts, false, |a, b| a << b),
            IntOp::ShiftRight => self.at_corners(counts, false, |a, b| a >> b),
            IntOp::ShiftRightUnsigned => self.unsigned().at_corners(counts, false, |a, b| a >> b),
            IntOp::And if self.min >= 0 || other.min >= 0 => {
                Self::range(0, self.unsigned().max.min(other.unsigned().max))
            }
            IntOp::And | IntOp::Or | IntOp::Xor => self.union(other).same_bit_width(),
        };
        exact.wrapped()
    }

    /// All the integers that need no more bits than these do.
    fn same_bit_width(self) -> Self {
        let magnitude = self.max.max(!self.min);
        let mask = (magnitude as u64 + 1).next_power_of_two() as i64 - 1;
        Self::range(if self.min < 0 { !mask } else { 0 }, mask)
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.min <= self.max).then(|| format!("{}..{}", self.min, self.max)),
            self.minus_zero.then(|| "-0".into()),
            self.others.then(|| "others".into()),
        ];
        write!(f, "[{}]", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
