//! The builtins whose meaning the optimizer knows.

use crate::object::TypedElement;
use crate::{Value, number};

/// A builtin that compiled code may replace with its own instructions, which charge the same fuel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
pub enum KnownFunction {
    Math(MathFunction),
    ArrayCallback(CallbackMethod),
    MathImul,
    MathClz32,
    ArrayAt,
    ArrayConstructor,
    ArrayIsArray,
    ArrayPop,
    ArrayPush,
    BooleanConstructor,
    DataViewGet(TypedElement),
    DataViewSet(TypedElement),
    FunctionApply,
    FunctionBind,
    FunctionCall,
    FunctionHasInstance,
    GeneratorNext,
    GlobalIsFinite,
    GlobalIsNaN,
    MapDelete,
    MapGet,
    MapHas,
    MapSet,
    MapSize,
    NumberConstructor,
    NumberIsFinite,
    NumberIsInteger,
    NumberIsNaN,
    NumberIsSafeInteger,
    ObjectConstructor,
    ObjectHasOwn,
    ObjectHasOwnProperty,
    ObjectIs,
    ObjectKeys,
    ReflectApply,
    RegExpExec,
    RegExpTest,
    SetAdd,
    SetDelete,
    SetHas,
    SetSize,
    /// A getter of `Symbol.species` that gives its receiver.
    Species,
    StringAt,
    StringCharAt,
    StringCharCodeAt,
    StringCodePointAt,
    StringConstructor,
    StringEndsWith,
    StringFromCharCode,
    StringFromCodePoint,
    StringIncludes,
    StringIndexOf,
    StringReplace,
    StringSlice,
    StringStartsWith,
    StringSubstring,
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
            FunctionBind,
            FunctionCall,
            FunctionHasInstance,
            MapDelete,
            MapGet,
            MapHas,
            MapSet,
            MapSize,
            ObjectHasOwn,
            ObjectHasOwnProperty,
            ObjectIs,
            ObjectKeys,
            SetAdd,
            SetDelete,
            SetHas,
            SetSize,
            StringCharAt,
            StringCharCodeAt,
            StringCodePointAt,
            StringFromCharCode,
            TypedArrayLength,
            GeneratorNext,
            Species,
            StringEndsWith,
            StringIncludes,
            StringIndexOf,
            StringSlice,
            StringStartsWith,
            StringSubstring,
            RegExpExec,
            RegExpTest,
            ReflectApply,
            ArrayAt,
            BooleanConstructor,
            GlobalIsFinite,
            GlobalIsNaN,
            NumberConstructor,
            NumberIsFinite,
            NumberIsInteger,
            NumberIsNaN,
            NumberIsSafeInteger,
            ObjectConstructor,
            StringAt,
            StringConstructor,
            StringFromCodePoint,
            StringReplace,
        ];
        let views = TypedElement::ALL.into_iter().flat_map(|it| [DataViewGet(it), DataViewSet(it)]);
        let callbacks = CallbackMethod::ALL.map(ArrayCallback);
        MathFunction::ALL.iter().copied().map(Math).chain(callbacks).chain(views).chain(others)
    }
}

/// A method of arrays that calls a function for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
#[repr(u8)]
pub enum CallbackMethod {
    Every,
    Filter,
    Find,
    FindIndex,
    FindLast,
    FindLastIndex,
    ForEach,
    Map,
    Reduce,
    ReduceRight,
    Some,
}

impl CallbackMethod {
    pub const ALL: [Self; 11] = [
        Self::Every,
        Self::Filter,
        Self::Find,
        Self::FindIndex,
        Self::FindLast,
        Self::FindLastIndex,
        Self::ForEach,
        Self::Map,
        Self::Reduce,
        Self::ReduceRight,
        Self::Some,
    ];

    /// What is added to the index after each element.
    pub const fn step(self) -> i32 {
        if matches!(self, Self::FindLast | Self::FindLastIndex | Self::ReduceRight) {
            -1
        } else {
            1
        }
    }

    pub const fn is_fold(self) -> bool {
        matches!(self, Self::Reduce | Self::ReduceRight)
    }

    pub const fn visits_holes(self) -> bool {
        matches!(self, Self::Find | Self::FindIndex | Self::FindLast | Self::FindLastIndex)
    }

    /// The result before any element has been visited, where that is a constant.
    pub const fn first_result(self) -> Value {
        match self {
            Self::Every => Value::TRUE,
            Self::Some => Value::FALSE,
            Self::FindIndex | Self::FindLastIndex => Value::int32(-1),
            _ => Value::UNDEFINED,
        }
    }
}

/// The items of the `Values` cell that describes an unfinished call of a [`CallbackMethod`].
pub mod progress {
    /// An int32: the method's index.
    pub const METHOD: u32 = 0;
    pub const ARRAY: u32 = 1;
    /// An int32: the length that the array had at the start.
    pub const LENGTH: u32 = 2;
    pub const CALLBACK: u32 = 3;
    pub const THIS: u32 = 4;
    /// What the method gives if it ends here. An array is one that no script has seen.
    pub const RESULT: u32 = 5;
    /// An int32: the index of the element that is being visited, or is the next to be.
    pub const INDEX: u32 = 6;
    /// The element that is being visited.
    pub const ELEMENT: u32 = 7;
    pub const COUNT: usize = 8;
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
