//! Conversion between serde's data model and a script's values, by `JSON.stringify`'s rules.
//!
//! Bytes are a `Uint8Array`, and 128-bit integers are BigInts.

mod from_script;
mod to_script;

use std::fmt::{self, Display};

use seawall_vm::prelude::*;

pub(super) use self::from_script::{from_arguments, from_value};
pub(super) use self::to_script::to_value;
use super::error::{Error, Failed};

#[derive(Debug)]
pub(super) enum Unconverted {
    /// An exception is pending, or the script is being terminated.
    Thrown,
    Mismatch {
        path: String,
        message: String,
    },
}

type Converted<T> = Result<T, Unconverted>;

impl Unconverted {
    fn mismatch(message: impl Display) -> Self {
        Self::Mismatch { path: String::new(), message: message.to_string() }
    }

    /// Says that it happened inside this property.
    fn under(mut self, cx: &Context, key: PropertyKey) -> Self {
        if let Self::Mismatch { path, .. } = &mut self {
            let step = key
                .as_index()
                .map_or_else(|| format!(".{}", cx.describe_key(key)), |at| format!("[{at}]"));
            path.insert_str(0, &step);
        }
        self
    }

    /// `subject` starts the path.
    pub fn of(self, subject: &str) -> Failed {
        match self {
            Self::Thrown => Failed::Thrown,
            Self::Mismatch { path, message } => {
                Failed::With(Error::Conversion { path: format!("{subject}{path}"), message })
            }
        }
    }

    /// A mismatch becomes a TypeError.
    pub fn throw(self, cx: &mut Context, subject: impl Display) -> Thrown {
        match self {
            Self::Thrown => Thrown,
            Self::Mismatch { path, message } => {
                cx.type_error(format_args!("{subject}{path}: {message}"))
            }
        }
    }
}

impl From<Thrown> for Unconverted {
    fn from(Thrown: Thrown) -> Self {
        Self::Thrown
    }
}

impl Display for Unconverted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Thrown => "the script threw",
            Self::Mismatch { message, .. } => message,
        })
    }
}

impl std::error::Error for Unconverted {}

impl serde::ser::Error for Unconverted {
    fn custom<T: Display>(message: T) -> Self {
        Self::mismatch(message)
    }
}

impl serde::de::Error for Unconverted {
    fn custom<T: Display>(message: T) -> Self {
        Self::mismatch(message)
    }
}
