//! From a script to Rust.
//!
//! A small heap can describe a huge value, through sharing or holes. So what is made counts against
//! the memory limit while the conversion lasts, and each step polls.

use seawall_heap::Charge;
use seawall_vm::buffer::{ArrayBuffer, TypedArray};
use seawall_vm::object::KeyList;
use seawall_vm::prelude::*;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer};
use serde::de::{Unexpected, Visitor};

use super::key::Key;
use super::{Converted, Unconverted, substitute};
use crate::embed::handle::{Handle, IN_TRANSIT, MARKER};

/// Deeper Rust values could overflow the host's stack when they are dropped.
const MAX_DEPTH: u32 = 512;
/// What each value is taken to need in Rust, beside its text or bytes.
const BYTES_PER_VALUE: usize = 64;
/// The further room that the smallest vector and the smallest tree map take.
const BYTES_PER_SEQUENCE: usize = 96;
const BYTES_PER_MAP: usize = 512;

const NOT_ONE_VARIANT: &str = "an enum's object must have exactly one property";

pub(in crate::embed) fn from_value<T: DeserializeOwned>(
    cx: &mut Context,
    value: Value,
) -> Converted<T> {
    T::deserialize(Item::new(&mut Reader::new(cx), None, names::EMPTY, value))
}

/// A tuple takes the arguments in order. Any other type takes the first.
pub(in crate::embed) fn from_arguments<T: DeserializeOwned>(
    cx: &mut Context,
    call: Call,
) -> Converted<T> {
    T::deserialize(Arguments { reader: &mut Reader::new(cx), call, next: 0 })
}

struct Reader<'c> {
    cx: &'c mut Context,
    made: Charge,
}

impl<'c> Reader<'c> {
    fn new(cx: &'c mut Context) -> Self {
        Self { cx, made: Charge::default() }
    }

    fn count(&mut self, bytes: usize) -> Completion<()> {
        self.cx.work(1 + bytes as u64 / 64)?;
        self.reserve(BYTES_PER_VALUE + bytes)
    }

    fn reserve(&mut self, bytes: usize) -> Completion<()> {
        Ok(self.made.resize(self.cx, self.made.bytes() + bytes)?)
    }

    fn text(&mut self, string: JsString) -> Completion<String> {
        let bytes_per_unit = if string.is_wide(self.cx) { 3 } else { 1 };
        self.count(string.len(self.cx) as usize * bytes_per_unit)?;
        string.to_rust_string(self.cx)
    }
}

/// The containers that a value is inside.
struct Path<'p> {
    outer: Option<&'p Path<'p>>,
    object: JsObject,
    depth: u32,
}

/// One value to convert.
struct Item<'r, 'c> {
    reader: &'r mut Reader<'c>,
    outer: Option<&'r Path<'r>>,
    original: Value,
    /// The key, until [`substitute`] has been asked; then its answer.
    substitute: Result<Value, PropertyKey>,
}

impl<'r, 'c> Item<'r, 'c> {
    fn new(
        reader: &'r mut Reader<'c>,
        outer: Option<&'r Path<'r>>,
        key: PropertyKey,
        original: Value,
    ) -> Self {
        Self { reader, outer, original, substitute: Err(key) }
    }

    fn value(&mut self) -> Completion<Value> {
        let value =
            self.substitute.or_else(|key| substitute(self.reader.cx, key, self.original))?;
        self.substitute = Ok(value);
        Ok(value)
    }

    fn enter(&mut self, object: JsObject) -> Converted<Path<'r>> {
        self.reader.cx.check_stack()?;
        let depth = self.outer.map_or(0, |outer| outer.depth) + 1;
        if std::iter::successors(self.outer, |path| path.outer).any(|path| path.object == object) {
            return Err(Unconverted::mismatch("it contains itself"));
        } else if depth > MAX_DEPTH {
            return Err(Unconverted::mismatch(format_args!(
                "it is more than {MAX_DEPTH} levels deep"
            )));
        }
        Ok(Path { outer: self.outer, object, depth })
    }

    fn elements(mut self, array: JsObject) -> Converted<Elements<'r, 'c>> {
        let (path, length) = (self.enter(array)?, array.length_of_array_like(self.reader.cx)?);
        Ok(Elements {
            reader: self.reader,
            path,
            indices: 0..u32::try_from(length).unwrap_or(u32::MAX),
        })
    }

    fn entries(mut self, object: JsObject) -> Converted<Entries<'r, 'c>> {
        let (path, keys) = (self.enter(object)?, object.enumerable_keys(self.reader.cx)?);
        Ok(Entries { reader: self.reader, path, keys, next: 0, current: None })
    }

    fn bytes(&mut self, object: JsObject) -> Completion<Option<Vec<u8>>> {
        let cx = &*self.reader.cx;
        let of_array = TypedArray::of(cx, object)
            .filter(|array| array.element(cx) == seawall_layout::object::TypedElement::Uint8);
        let span = of_array
            .map(|array| array.span(cx))
            .or_else(|| Some(ArrayBuffer::of(cx, object)?.span(cx)));
        let Some(span) = span else { return Ok(None) };
        self.reader.count(span.len() as usize)?;
        Ok(Some(span.bytes(self.reader.cx).to_vec()))
    }

    fn bigint<'de, V: Visitor<'de>>(self, bigint: JsBigInt, visitor: V) -> Converted<V::Value> {
        let cx = &*self.reader.cx;
        match bigint.to_i128(cx) {
            Some(value) => visit_integer(value, visitor),
            None if !bigint.is_negative(cx) && bigint.bit_length(cx) <= 128 => visitor.visit_u128(
                bigint.digits(cx).rev().fold(0, |high, digit| high << 64 | u128::from(digit)),
            ),
            None => Err(Unconverted::mismatch("the BigInt needs more than 128 bits")),
        }
    }
}

fn visit_integer<'de, V: Visitor<'de>>(value: i128, visitor: V) -> Converted<V::Value> {
    match (u64::try_from(value), i64::try_from(value)) {
        (Ok(value), _) => visitor.visit_u64(value),
        (_, Ok(value)) => visitor.visit_i64(value),
        _ => visitor.visit_i128(value),
    }
}

/// The kinds of JSON value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Item<'_, '_> {
    fn kind(&mut self) -> Completion<Kind> {
        let value = self.value()?;
        Ok(match value.as_object() {
            Some(object) if object.is_array(self.reader.cx)? => Kind::Array,
            Some(_) => Kind::Object,
            None if value.is_string() => Kind::String,
            None if value.is_number() || value.is_bigint() => Kind::Number,
            None if value.as_boolean().is_some() => Kind::Boolean,
            None => Kind::Null,
        })
    }

    /// A visitor may take more than it asks for, such as a number for a variant's name. JSON does not
    /// give it that.
    fn only<'de, V: Visitor<'de>>(mut self, kinds: &[Kind], visitor: V) -> Converted<V::Value> {
        let kind = self.kind()?;
        if kinds.contains(&kind) {
            return self.deserialize_any(visitor);
        }
        let (value, cx) = (self.value()?, &*self.reader.cx);
        let text = value.as_string().map(|text| text.preview(cx, 100)).unwrap_or_default();
        let found = match (kind, value.as_number()) {
            (_, Some(number)) if is_exact_integer(number) => Unexpected::Signed(number as i64),
            (_, Some(number)) => Unexpected::Float(number),
            (Kind::Number, _) => Unexpected::Other("BigInt"),
            (Kind::Null, _) => Unexpected::Unit,
            (Kind::Boolean, _) => Unexpected::Bool(value == Value::TRUE),
            (Kind::String, _) => Unexpected::Str(&text),
            (Kind::Array, _) => Unexpected::Seq,
            (Kind::Object, _) => Unexpected::Map,
        };
        Err(de::Error::invalid_type(found, &visitor))
    }
}

fn is_exact_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64
}

macro_rules! only {
    ($($kinds:expr => $($method:ident($($type:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Converted<V::Value> {
            self.only(&$kinds, visitor)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Item<'_, '_> {
    type Error = Unconverted;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Converted<V::Value> {
        let value = self.value()?;
        if let Some(string) = value.as_string() {
            return visitor.visit_string(self.reader.text(string)?);
        }
        self.reader.count(0)?;
        if let Some(number) = value.as_number() {
            if is_exact_integer(number) {
                visit_integer(number as i128, visitor)
            } else {
                visitor.visit_f64(number)
            }
        } else if let Some(bigint) = value.as_bigint() {
            self.bigint(bigint, visitor)
        } else if let Some(object) = value.as_object() {
            if object.is_array(self.reader.cx)? {
                self.reader.reserve(BYTES_PER_SEQUENCE)?;
                self.elements(object)?.visit_all(visitor)
            } else {
                self.reader.reserve(BYTES_PER_MAP)?;
                let mut entries = self.entries(object)?;
                let value = visitor.visit_map(&mut entries)?;
                entries.finish(value, "the object has too many properties")
            }
        } else {
            match value.as_boolean() {
                Some(value) => visitor.visit_bool(value),
                None => visitor.visit_unit(),
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Converted<V::Value> {
        // A function is something to a handle, though it is nothing to JSON.
        let is_function = self.reader.cx.is_callable(self.original);
        if !is_function && self.value()?.is_nullish() {
            self.reader.count(0)?;
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Converted<V::Value> {
        if name != MARKER {
            return visitor.visit_newtype_struct(self);
        }
        self.reader.count(0)?;
        IN_TRANSIT.set(Some(Handle::new(self.reader.cx, self.original)));
        visitor.visit_unit()
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(mut self, visitor: V) -> Converted<V::Value> {
        match self.original.as_object().map(|object| self.bytes(object)).transpose()?.flatten() {
            Some(bytes) => visitor.visit_byte_buf(bytes),
            None => match self.value()?.as_string() {
                Some(text) => visitor.visit_byte_buf(self.reader.text(text)?.into_bytes()),
                None => self.only(&[Kind::Array], visitor),
            },
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    /// A typed array is a sequence to a type that asks for one, such as `Vec<u8>`.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        match self
            .original
            .as_object()
            .filter(|object| object.kind(self.reader.cx) == CellKind::TypedArray)
        {
            Some(array) => self.elements(array)?.visit_all(visitor),
            None => self.only(&[Kind::Array], visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Converted<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Converted<V::Value> {
        let value = self.value()?;
        match (value.as_string(), value.as_object()) {
            (Some(variant), _) => {
                visitor.visit_enum(self.reader.text(variant)?.into_deserializer())
            }
            (_, Some(object)) if self.kind()? == Kind::Object => {
                let mut entries = self.entries(object)?;
                let variant = visitor.visit_enum(&mut entries)?;
                entries.finish(variant, NOT_ONE_VARIANT)
            }
            _ => self.only(&[], visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        self.reader.count(0)?;
        visitor.visit_unit()
    }

    only! {
        [Kind::Null] => deserialize_unit() deserialize_unit_struct(&'static str);
        [Kind::Boolean] => deserialize_bool();
        [Kind::Number] => deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
            deserialize_i128() deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
            deserialize_u128() deserialize_f32() deserialize_f64();
        [Kind::String] => deserialize_char() deserialize_str() deserialize_string()
            deserialize_identifier();
        [Kind::Array] => deserialize_tuple_struct(&'static str, usize);
        [Kind::Object] => deserialize_map();
        [Kind::Array, Kind::Object] => deserialize_struct(&'static str, &'static [&'static str]);
    }
}

struct Elements<'r, 'c> {
    reader: &'r mut Reader<'c>,
    path: Path<'r>,
    indices: std::ops::Range<u32>,
}

impl Elements<'_, '_> {
    fn visit_all<'de, V: Visitor<'de>>(mut self, visitor: V) -> Converted<V::Value> {
        let value = visitor.visit_seq(&mut self)?;
        match self.indices.len() {
            0 => Ok(value),
            left => Err(Unconverted::mismatch(format_args!("the array has {left} items too many"))),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Unconverted;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Converted<Option<T::Value>> {
        let Some(key) = self.indices.next().map(PropertyKey::index) else { return Ok(None) };
        let value = self.path.object.get(self.reader.cx, key)?;
        let item = seed.deserialize(Item::new(self.reader, Some(&self.path), key, value));
        item.map(Some).map_err(|error| error.under(self.reader.cx, key))
    }
}

struct Entries<'r, 'c> {
    reader: &'r mut Reader<'c>,
    path: Path<'r>,
    keys: KeyList,
    next: u32,
    /// The key that was given last, its value, and that value's substitute.
    current: Option<(PropertyKey, Value, Value)>,
}

impl<'c> Entries<'_, 'c> {
    /// Converts the value of the key that was given last.
    fn convert_value<T>(
        &mut self,
        convert: impl FnOnce(Item<'_, 'c>) -> Converted<T>,
    ) -> Converted<T> {
        let (key, original, value) =
            self.current.take().ok_or_else(|| Unconverted::mismatch("a value has no key"))?;
        let item =
            Item { reader: self.reader, outer: Some(&self.path), original, substitute: Ok(value) };
        convert(item).map_err(|error| error.under(self.reader.cx, key))
    }

    /// Gives `value` unless a property is left.
    fn finish<T>(mut self, value: T, problem: &str) -> Converted<T> {
        match de::MapAccess::next_key::<de::IgnoredAny>(&mut self)? {
            None => Ok(value),
            Some(_) => Err(Unconverted::mismatch(problem)),
        }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Unconverted;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Converted<Option<K::Value>> {
        while self.next < self.keys.len() {
            let key = self.keys.get(self.reader.cx, self.next);
            self.next += 1;
            self.reader.cx.work(1)?;
            let original = self.path.object.get(self.reader.cx, key)?;
            let substitute = substitute(self.reader.cx, key, original)?;
            if !substitute.is_undefined() {
                self.current = Some((key, original, substitute));
                let name = key.to_value(self.reader.cx)?.as_string().unwrap_or(JsString::EMPTY);
                return seed.deserialize(Key(self.reader.text(name)?)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Converted<V::Value> {
        self.convert_value(|item| seed.deserialize(item))
    }
}

impl<'de> de::EnumAccess<'de> for &mut Entries<'_, '_> {
    type Error = Unconverted;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Converted<(V::Value, Self)> {
        let variant = de::MapAccess::next_key_seed(self, seed)?;
        Ok((variant.ok_or_else(|| Unconverted::mismatch(NOT_ONE_VARIANT))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Entries<'_, '_> {
    type Error = Unconverted;

    fn unit_variant(self) -> Converted<()> {
        de::MapAccess::next_value(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Converted<T::Value> {
        de::MapAccess::next_value_seed(self, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Converted<V::Value> {
        self.convert_value(|item| item.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Converted<V::Value> {
        self.convert_value(|item| item.deserialize_struct("", fields, visitor))
    }
}

/// A call's arguments, as an endless sequence.
struct Arguments<'r, 'c> {
    reader: &'r mut Reader<'c>,
    call: Call<'r>,
    next: u32,
}

impl<'c> Arguments<'_, 'c> {
    fn convert<T>(&mut self, convert: impl FnOnce(Item<'_, 'c>) -> Converted<T>) -> Converted<T> {
        let (key, value) = (PropertyKey::index(self.next), self.call.argument(self.next));
        self.next += 1;
        convert(Item::new(self.reader, None, key, value))
            .map_err(|error| error.under(self.reader.cx, key))
    }
}

impl<'de> de::SeqAccess<'de> for Arguments<'_, '_> {
    type Error = Unconverted;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Converted<Option<T::Value>> {
        self.convert(|item| seed.deserialize(item)).map(Some)
    }
}

macro_rules! first_argument {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(mut self, $($argument: $type,)* visitor: V) -> Converted<V::Value> {
            self.convert(|item| item.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de> Deserializer<'de> for Arguments<'_, '_> {
    type Error = Unconverted;

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Converted<V::Value> {
        SeqAccessDeserializer::new(self).deserialize_any(visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Converted<V::Value> {
        visitor.visit_unit()
    }

    first_argument! {
        deserialize_any() deserialize_option() deserialize_bytes() deserialize_byte_buf() deserialize_seq()
        deserialize_ignored_any() deserialize_newtype_struct(name: &'static str)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
        deserialize_bool() deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_i128() deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_u128() deserialize_f32() deserialize_f64() deserialize_char() deserialize_str()
        deserialize_string() deserialize_identifier() deserialize_map()
        deserialize_unit_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }
}
