//! Conversion between serde's data model and a script's values, by `JSON.stringify`'s rules.
//!
//! Bytes are a `Uint8Array`, and 128-bit integers are BigInts.

mod bounded_json;
mod from_script;
mod key;
mod to_script;

use std::fmt::{self, Display, Write};

use seawall_vm::prelude::*;
use seawall_vm::trace::shorten;
use serde::de::{Expected, Unexpected, value};

pub(super) use self::bounded_json::bounded_json;
pub(super) use self::from_script::{from_arguments, from_value};
pub(super) use self::to_script::to_value;
use super::error::{Error, Failed};

/// Of a mismatch's message, and of its path.
const MAX_TEXT_BYTES: usize = 2 << 10;
/// Of a script's string in such a message.
const MAX_QUOTED_BYTES: usize = 200;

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
        let mut start = Start(String::new());
        let ellipsis = if write!(start, "{message}").is_ok() { "" } else { "..." };
        Self::Mismatch { path: String::new(), message: start.0 + ellipsis }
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
                let path = format!("{subject}{}", shorten(&path, MAX_TEXT_BYTES));
                Failed::With(Error::Conversion { path, message })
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

/// Takes the start of a message, and then stops its writer.
struct Start(String);

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(MAX_TEXT_BYTES - self.0.len());
        self.0.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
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

/// serde's own words, with a long string shortened so that what was expected still shows.
impl serde::de::Error for Unconverted {
    fn custom<T: Display>(message: T) -> Self {
        Self::mismatch(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        briefly(found, |found| value::Error::invalid_type(found, expected))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        briefly(found, |found| value::Error::invalid_value(found, expected))
    }

    fn unknown_variant(name: &str, expected: &'static [&'static str]) -> Self {
        Self::mismatch(value::Error::unknown_variant(&shorten(name, MAX_QUOTED_BYTES), expected))
    }

    fn unknown_field(name: &str, expected: &'static [&'static str]) -> Self {
        Self::mismatch(value::Error::unknown_field(&shorten(name, MAX_QUOTED_BYTES), expected))
    }
}

fn briefly(found: Unexpected<'_>, word: impl Fn(Unexpected<'_>) -> value::Error) -> Unconverted {
    Unconverted::mismatch(match found {
        Unexpected::Str(text) => word(Unexpected::Str(&shorten(text, MAX_QUOTED_BYTES))),
        _ => word(found),
    })
}

/// What `JSON.stringify` would write for a property. It is `undefined` if that is nothing.
fn substitute(cx: &mut Context, key: PropertyKey, mut value: Value) -> Completion<Value> {
    if value.is_object() {
        let to_json = cx.get(value, names::TO_JSON)?;
        if cx.is_callable(to_json) {
            let name = key.to_value(cx)?;
            value = cx.call(to_json, value, &[name])?;
        }
    }
    Ok(match value.as_object().map(|object| (object, object.kind(cx))) {
        Some((_, CellKind::NumberObject)) => cx.to_number(value)?.into(),
        Some((_, CellKind::StringObject)) => cx.to_string(value)?.into(),
        Some((object, CellKind::BooleanObject | CellKind::BigIntObject)) => object.slot(cx, 0),
        Some((object, CellKind::RawJson)) => {
            let text = object.get(cx, names::RAW_JSON)?.as_string().unwrap_or(JsString::EMPTY);
            seawall_builtins::parse_json(cx, text)?
        }
        _ if value.is_symbol() || cx.is_callable(value) => Value::UNDEFINED,
        _ if value.as_number().is_some_and(|number| !number.is_finite()) => Value::NULL,
        _ => value,
    })
}
