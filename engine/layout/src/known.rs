//! The builtins whose meaning the optimizer knows.

use crate::number;

/// A builtin that compiled code may replace with its own instructions. Such a builtin charges no
/// fuel for the cases that are replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
pub enum KnownFunction {
    Math(MathFunction),
    MathImul,
    MathClz32,
    ArrayConstructor,
    ArrayIsArray,
    ArrayPop,
    ArrayPush,
    FunctionApply,
    FunctionCall,
    FunctionHasInstance,
    ObjectIs,
    StringCharAt,
    StringCharCodeAt,
    StringFromCharCode,
    /// The getter of `%TypedArray%.prototype.length`.
    TypedArrayLength,
}

impl KnownFunction {
    pub fn all() -> impl Iterator<Item = Self> {
        use KnownFunction::*;
        let others = [
            MathImul,
            MathClz32,
            ArrayConstructor,
            ArrayIsArray,
            ArrayPop,
            ArrayPush,
            FunctionApply,
            FunctionCall,
            FunctionHasInstance,
            ObjectIs,
            StringCharAt,
            StringCharCodeAt,
            StringFromCharCode,
            TypedArrayLength,
        ];
        MathFunction::ALL.iter().copied().map(Math).chain(others)
    }
}

macro_rules! math_functions {
    ($($name:ident($($operand:ident),*) = $body:expr;)*) => {
        /// A function of one or two doubles. Every tier computes it here, so all agree on every CPU.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
        #[repr(u8)]
        pub enum MathFunction {
            $($name,)*
        }

        impl MathFunction {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$name => [$(stringify!($operand)),*].len(),)*
                }
            }

            /// A function of one operand ignores `second`.
            #[inline]
            pub fn apply(self, first: f64, second: f64) -> f64 {
                match self {
                    $(Self::$name => {
                        let [$($operand,)* ..] = [first, second];
                        $body
                    })*
                }
            }
        }
    };
}

math_functions! {
    Abs(x) = x.abs();
    Acos(x) = libm::acos(x);
    Acosh(x) = libm::acosh(x);
    Asin(x) = libm::asin(x);
    Asinh(x) = libm::asinh(x);
    Atan(x) = libm::atan(x);
    Atanh(x) = libm::atanh(x);
    Atan2(y, x) = libm::atan2(y, x);
    Cbrt(x) = libm::cbrt(x);
    Ceil(x) = libm::ceil(x);
    Cos(x) = libm::cos(x);
    Cosh(x) = libm::cosh(x);
    Exp(x) = libm::exp(x);
    Expm1(x) = libm::expm1(x);
    Floor(x) = libm::floor(x);
    Fround(x) = f64::from(x as f32);
    Log(x) = libm::log(x);
    Log1p(x) = libm::log1p(x);
    Log10(x) = libm::log10(x);
    Log2(x) = libm::log2(x);
    Max(x, y) = number::max(x, y);
    Min(x, y) = number::min(x, y);
    Pow(x, y) = number::exponentiate(x, y);
    Remainder(x, y) = number::remainder(x, y);
    Round(x) = number::round(x);
    Sign(x) = if x == 0.0 || x.is_nan() { x } else { 1f64.copysign(x) };
    Sin(x) = libm::sin(x);
    Sinh(x) = libm::sinh(x);
    Sqrt(x) = libm::sqrt(x);
    Tan(x) = libm::tan(x);
    Tanh(x) = libm::tanh(x);
    Trunc(x) = libm::trunc(x);
}
