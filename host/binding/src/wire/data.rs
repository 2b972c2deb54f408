//! Values as a tree, for what is not a script's: options, reports and HTTP messages.

use super::{Container, Cursor, Holder, Message, Text, Token, Writer};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    #[default]
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    Text(String),
    Date(f64),
    Bytes(Vec<u8>),
    List(Vec<Data>),
    Fields(Vec<(String, Data)>),
    /// A host object, or a Map whose keys are no strings.
    Other,
}

impl Data {
    pub fn read(cursor: &mut Cursor, bytes: &[u8]) -> Self {
        match cursor.next(bytes) {
            Token::Undefined => Self::Undefined,
            Token::Null => Self::Null,
            Token::Boolean(value) => Self::Boolean(value),
            Token::Integer(value) => Self::Number(value.into()),
            Token::Number(value) => Self::Number(value),
            Token::Text(text) => Self::Text(text.to_str().into_owned()),
            Token::BigInt(digits) => i128::from_str_radix(&String::from_utf8_lossy(digits), 16)
                .map_or(Self::Other, |value| Self::Number(value as f64)),
            Token::Date(time) => Self::Date(time),
            Token::Bytes(_, content) => Self::Bytes(content.to_vec()),
            Token::Host { .. } | Token::Key(_) => Self::Other,
            Token::Open(Container::Array | Container::Set, count) => {
                Self::List((0..count).map(|_| Self::read(cursor, bytes)).collect())
            }
            Token::Open(Container::Map, count) => {
                let entry = |_| (Self::read(cursor, bytes).text(), Self::read(cursor, bytes));
                let entries = Vec::from_iter((0..count).map(entry));
                let named = entries.into_iter().map(|(name, value)| Some((name?, value)));
                named.collect::<Option<_>>().map_or(Self::Other, Self::Fields)
            }
            Token::Open(_, count) => {
                let field = |_| (cursor.key(bytes).text.to_str().into(), Self::read(cursor, bytes));
                Self::Fields((0..count).map(field).collect())
            }
        }
    }

    pub fn write(&self, writer: &mut Writer) {
        match self {
            Self::Undefined | Self::Other => writer.undefined(),
            Self::Null => writer.null(),
            Self::Boolean(value) => writer.boolean(*value),
            Self::Number(value) => writer.number(*value),
            Self::Text(text) => writer.text(Text::of(text)),
            Self::Date(time) => writer.date(*time),
            Self::Bytes(content) => writer.bytes(Holder::UINT8_ARRAY, content),
            Self::List(items) => {
                let count = writer.open(Container::Array);
                items.iter().for_each(|item| item.write(writer));
                writer.close(count, items.len());
            }
            Self::Fields(fields) => {
                let count = writer.open(Container::Object);
                for (name, value) in fields {
                    writer.key(Text::of(name));
                    value.write(writer);
                }
                writer.close(count, fields.len());
            }
        }
    }

    pub fn message(values: impl IntoIterator<Item = Self>) -> Message {
        let mut writer = Writer::default();
        values.into_iter().for_each(|value| value.write(&mut writer));
        writer.finish()
    }

    pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Fields(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    pub fn list(items: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn is_nullish(&self) -> bool {
        matches!(self, Self::Undefined | Self::Null)
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Boolean(true)
    }

    pub fn text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A whole number that is not negative.
    pub fn count(&self) -> Option<u64> {
        match *self {
            Self::Number(number) if number >= 0.0 && number.fract() == 0.0 => Some(number as u64),
            _ => None,
        }
    }

    pub fn items(self) -> Option<Vec<Self>> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn tuple<const N: usize>(self) -> Option<[Self; N]> {
        self.items()?.try_into().ok()
    }

    pub fn texts(self) -> Option<Vec<String>> {
        self.items()?.into_iter().map(Self::text).collect()
    }

    /// An object whose values are strings.
    pub fn named_texts(self) -> Option<Vec<(String, String)>> {
        let Self::Fields(fields) = self else { return None };
        let given = fields.into_iter().filter(|(_, value)| *value != Self::Undefined);
        given.map(|(name, value)| Some((name, value.text()?))).collect()
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Data {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Data {
    fn from(count: u64) -> Self {
        Self::Number(count as f64)
    }
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
