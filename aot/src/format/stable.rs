//! The encoding of the parts of a file that every release reads.
//!
//! The bytes are bincode 2's standard ones, but each type spells out its own layout, so a change to
//! a Rust type cannot change the format unnoticed. Reading reserves no memory on the word of a
//! length: a list grows as its items are read, and text is checked against the bytes that are left.

use std::sync::Arc;

use bincode::config::standard;

pub(crate) trait Stable: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// Takes one value from the front of `input`.
    fn read(input: &mut &[u8]) -> Option<Self>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    /// Reads a value that fills `bytes`.
    fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        Self::read(&mut bytes).filter(|_| bytes.is_empty())
    }
}

pub(crate) fn encode(value: impl bincode::Encode, out: &mut Vec<u8>) {
    bincode::encode_into_std_write(value, out, standard()).expect("a Vec accepts every write");
}

fn decode<'a, T: bincode::BorrowDecode<'a, ()>>(input: &mut &'a [u8]) -> Option<T> {
    let (value, length) = bincode::borrow_decode_from_slice(input, standard()).ok()?;
    *input = &input[length..];
    Some(value)
}

macro_rules! stable_leaves {
    ($($type:ty as $borrowed:ty),*) => {$(
        impl Stable for $type {
            fn write(&self, out: &mut Vec<u8>) {
                encode(self, out);
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                decode::<$borrowed>(input).map(Into::into)
            }
        }
    )*};
}

stable_leaves!(
    bool as bool,
    u8 as u8,
    u16 as u16,
    u32 as u32,
    u64 as u64,
    String as &str,
    Arc<str> as &str,
    Box<[u8]> as &[u8]
);

impl<T: Stable> Stable for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let mut items = Vec::new();
        for _ in 0..u64::read(input)? {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

impl<T: Stable> Stable for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        if bool::read(input)? { T::read(input).map(Some) } else { Some(None) }
    }
}

/// A last field that older files end without.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trailing<T>(pub T);

impl<T: Stable + Default> Stable for Trailing<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        if input.is_empty() { Some(Self::default()) } else { T::read(input).map(Self) }
    }
}

impl<A: Stable, B: Stable> Stable for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

impl<T: Stable, E: Stable> Stable for Result<T, E> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_err().write(out);
        match self {
            Ok(value) => value.write(out),
            Err(error) => error.write(out),
        }
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        if bool::read(input)? { E::read(input).map(Err) } else { T::read(input).map(Ok) }
    }
}

/// Stores a struct as the listed fields, in order.
macro_rules! stable_struct {
    ($type:ty { $($field:ident),* $(,)? }) => {
        impl $crate::format::Stable for $type {
            fn write(&self, out: &mut Vec<u8>) {
                let Self { $($field),* } = self;
                $($crate::format::Stable::write($field, out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::format::Stable::read(input)?),* })
            }
        }
    };
}

/// Stores an enum as the listed number of its variant, and then that variant's fields.
macro_rules! stable_enum {
    ($type:ty { $($tag:literal => $variant:ident $(($($field:ident),*))?),* $(,)? }) => {
        impl $crate::format::Stable for $type {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($($field),*))? => {
                        <u8 as $crate::format::Stable>::write(&$tag, out);
                        $($($crate::format::Stable::write($field, out);)*)?
                    }
                )*}
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                match <u8 as $crate::format::Stable>::read(input)? {
                    $($tag => {
                        $($(let $field = $crate::format::Stable::read(input)?;)*)?
                        Some(Self::$variant $(($($field),*))?)
                    })*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use {stable_enum, stable_struct};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_length_is_refused_without_reserving_it() {
        let length = (u64::MAX / 2).to_bytes();
        assert_eq!(Vec::<u64>::from_bytes(&length), None);
        assert_eq!(String::from_bytes(&length), None);
        assert_eq!(Box::<[u8]>::from_bytes(&length), None);
    }

    #[test]
    fn the_bytes_are_bincodes() {
        let value = vec![Some("wall".to_owned()), None];
        assert_eq!(value.to_bytes(), bincode::encode_to_vec(&value, standard()).unwrap());
    }
}
