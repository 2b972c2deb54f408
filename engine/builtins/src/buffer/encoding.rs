//! `Uint8Array` to and from base64 and hexadecimal.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use seawall_layout::object::TypedElement::Uint8;
use seawall_vm::buffer::{Span, TypedArray};
use seawall_vm::prelude::*;

use super::Elements;
use super::construct::element_size;

pub(super) const STATICS: &[Member] = &[
    element_size(Uint8),
    Member::method("fromBase64", 1, |cx, call| from_text(cx, call, Format::base64)),
    Member::method("fromHex", 1, |cx, call| from_text(cx, call, |_, _| Ok(Format::Hex))),
];

pub(super) const MEMBERS: &[Member] = &[
    element_size(Uint8),
    Member::method("setFromBase64", 1, |cx, call| set_from_text(cx, call, Format::base64)),
    Member::method("setFromHex", 1, |cx, call| set_from_text(cx, call, |_, _| Ok(Format::Hex))),
    Member::method("toBase64", 0, to_base64),
    Member::method("toHex", 0, to_hex),
];

/// What to do with a last chunk of fewer than four characters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
pub enum Format {
    Hex,
    Base64 { is_url: bool, last_chunk: LastChunk },
}

/// How far decoding got.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    read: u32,
    pub written: u32,
    pub is_malformed: bool,
}

fn option(cx: &mut Context, options: Value, name: PropertyKey) -> Completion<Value> {
    if options.is_undefined() { Ok(options) } else { cx.require_object(options)?.get(cx, name) }
}

/// The position among `choices` of an option's value. The first is the default.
fn choice(
    cx: &mut Context,
    options: Value,
    name: PropertyKey,
    choices: &[&str],
) -> Completion<usize> {
    let value = option(cx, options, name)?;
    let text = value.as_string().map(|text| text.flatten(cx)).transpose()?;
    let position =
        text.and_then(|text| choices.iter().position(|choice| text.units(cx).is(choice)));
    position.or(value.is_undefined().then_some(0)).ok_or_else(|| {
        let (name, value) = (cx.describe_key(name), cx.describe(value));
        cx.type_error(format_args!("Invalid value {value} for option {name}"))
    })
}

fn wants_url_alphabet(cx: &mut Context, options: Value) -> Completion<bool> {
    Ok(choice(cx, options, names::ALPHABET, &["base64", "base64url"])? == 1)
}

impl Format {
    fn base64(cx: &mut Context, options: Value) -> Completion<Self> {
        let is_url = wants_url_alphabet(cx, options)?;
        let handling = choice(
            cx,
            options,
            names::LAST_CHUNK_HANDLING,
            &["loose", "strict", "stop-before-partial"],
        )?;
        let last_chunk =
            [LastChunk::Loose, LastChunk::Strict, LastChunk::StopBeforePartial][handling];
        Ok(Self::Base64 { is_url, last_chunk })
    }

    /// Decodes all of `text` into a new array, which may be longer than what was written.
    pub fn decode_all(
        self,
        cx: &mut Context,
        text: FlatString,
    ) -> Completion<(TypedArray, Progress)> {
        let length = text.units(cx).len() as u64;
        let room = if matches!(self, Self::Hex) { length / 2 } else { length / 4 * 3 + 3 };
        let array = TypedArray::new(cx, Uint8, room)?;
        Ok((array, self.decode(cx, text, array.span(cx))?))
    }

    fn decode(self, cx: &mut Context, text: FlatString, output: Span) -> Completion<Progress> {
        let mut decoder = Decoder { text, output, position: 0, progress: Progress::default() };
        let is_valid = match self {
            Self::Hex => decoder.hex(cx)?,
            Self::Base64 { is_url, last_chunk } => decoder.base64(cx, is_url, last_chunk)?,
        };
        Ok(Progress { is_malformed: !is_valid, ..decoder.progress })
    }

    fn check(self, cx: &mut Context, progress: Progress) -> Completion<()> {
        match self {
            _ if !progress.is_malformed => Ok(()),
            Self::Hex => {
                Err(cx.syntax_error("Input string must contain hex characters in even length"))
            }
            Self::Base64 { .. } => Err(
                cx.syntax_error("Found a character that cannot be part of a valid base64 string.")
            ),
        }
    }
}

/// Each method says whether the text was valid as far as it was read.
struct Decoder {
    text: FlatString,
    output: Span,
    position: u32,
    progress: Progress,
}

impl Decoder {
    #[inline]
    fn next(&mut self, cx: &Context) -> Option<u8> {
        let unit = self.text.units(cx).get(self.position as usize)?;
        self.position += 1;
        Some(unit.min(0xFF) as u8)
    }

    #[inline]
    fn next_visible(&mut self, cx: &mut Context) -> Completion<Option<u8>> {
        loop {
            cx.work(1)?;
            match self.next(cx) {
                Some(space) if space.is_ascii_whitespace() => {}
                other => return Ok(other),
            }
        }
    }

    fn room(&self) -> u32 {
        self.output.len() - self.progress.written
    }

    /// Writes the low `count` bytes of `bits`, highest first, for all that has been read.
    #[inline]
    fn emit(&mut self, cx: &mut Context, bits: u32, count: u32) {
        for (offset, place) in (self.progress.written..).zip((0..count).rev()) {
            self.output.store(cx, Uint8, offset, (bits >> (8 * place)).into());
        }
        self.progress.written += count;
        self.progress.read = self.position;
    }

    /// <https://tc39.es/ecma262/#sec-fromhex>
    fn hex(&mut self, cx: &mut Context) -> Completion<bool> {
        let length = self.text.units(cx).len() as u32;
        if !length.is_multiple_of(2) {
            return Ok(false);
        }
        while self.position < length && self.room() > 0 {
            cx.work(1)?;
            let mut digit = || char::from(self.next(cx)?).to_digit(16);
            let (Some(high), Some(low)) = (digit(), digit()) else { return Ok(false) };
            self.emit(cx, high << 4 | low, 1);
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-frombase64>
    fn base64(
        &mut self,
        cx: &mut Context,
        is_url: bool,
        last_chunk: LastChunk,
    ) -> Completion<bool> {
        let (mut bits, mut count) = (0, 0);
        while self.room() > 0 {
            let digit = match (self.next_visible(cx)?, is_url) {
                (Some(letter @ b'A'..=b'Z'), _) => letter - b'A',
                (Some(letter @ b'a'..=b'z'), _) => letter - b'a' + 26,
                (Some(digit @ b'0'..=b'9'), _) => digit - b'0' + 52,
                (Some(b'+'), false) | (Some(b'-'), true) => 62,
                (Some(b'/'), false) | (Some(b'_'), true) => 63,
                (Some(b'='), _) if count >= 2 => {
                    return self.padded_end(cx, bits, count, last_chunk);
                }
                (None, _) if count == 0 || (count >= 2 && last_chunk == LastChunk::Loose) => {
                    self.emit(cx, bits >> spare_bits(count), count.saturating_sub(1));
                    break;
                }
                (None, _) => return Ok(last_chunk == LastChunk::StopBeforePartial),
                _ => return Ok(false),
            };
            // The chunk now stands for at least `count` bytes.
            if count > self.room() {
                break;
            }
            (bits, count) = (bits << 6 | u32::from(digit), count + 1);
            if count == 4 {
                self.emit(cx, bits, 3);
                (bits, count) = (0, 0);
            }
        }
        Ok(true)
    }

    /// Reads what follows the first `=` after a chunk of `count` characters.
    fn padded_end(
        &mut self,
        cx: &mut Context,
        bits: u32,
        count: u32,
        last_chunk: LastChunk,
    ) -> Completion<bool> {
        if count == 2 {
            match self.next_visible(cx)? {
                Some(b'=') => {}
                Some(_) => return Ok(false),
                None => return Ok(last_chunk == LastChunk::StopBeforePartial),
            }
        }
        let has_stray_bits = bits.trailing_zeros() < spare_bits(count);
        if self.next_visible(cx)?.is_some() || (has_stray_bits && last_chunk == LastChunk::Strict) {
            return Ok(false);
        }
        self.emit(cx, bits >> spare_bits(count), count - 1);
        Ok(true)
    }
}

/// The bits of `count` base64 characters that make no whole byte.
fn spare_bits(count: u32) -> u32 {
    count * 6 % 8
}

type ReadFormat = fn(&mut Context, Value) -> Completion<Format>;

fn text_and_format(
    cx: &mut Context,
    call: Call,
    format: ReadFormat,
) -> Completion<(FlatString, Format)> {
    let text = call
        .argument(0)
        .as_string()
        .ok_or_else(|| cx.type_error("input argument must be a string"))?;
    Ok((text.flatten(cx)?, format(cx, call.argument(1))?))
}

/// <https://tc39.es/ecma262/#sec-uint8array.frombase64>
fn from_text(cx: &mut Context, call: Call, format: ReadFormat) -> Completion<Value> {
    let (text, format) = text_and_format(cx, call, format)?;
    let (array, progress) = format.decode_all(cx, text)?;
    format.check(cx, progress)?;
    let roomy = Elements::of(cx, call, array)?;
    if progress.written == roomy.len() {
        return Ok(array.into());
    }
    Ok(roomy.between(0, progress.written).copy(cx)?.array.into())
}

fn this_bytes(cx: &mut Context, call: Call) -> Completion<TypedArray> {
    let array = call.this().as_object().and_then(|object| TypedArray::of(cx, object));
    array.filter(|array| array.element(cx) == Uint8).ok_or_else(|| call.incompatible_receiver(cx))
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.setfrombase64>
fn set_from_text(cx: &mut Context, call: Call, format: ReadFormat) -> Completion<Value> {
    let array = this_bytes(cx, call)?;
    let (text, format) = text_and_format(cx, call, format)?;
    let output = Elements::of(cx, call, array)?.span;
    let progress = format.decode(cx, text, output)?;
    format.check(cx, progress)?;
    read_and_written(cx, progress.read, progress.written)
}

pub fn read_and_written(cx: &mut Context, read: u32, written: u32) -> Completion<Value> {
    let result = JsObject::new(cx)?;
    result.define_data(cx, names::READ, read.into(), Attributes::ALL)?;
    result.define_data(cx, names::WRITTEN, written.into(), Attributes::ALL)?;
    Ok(result.into())
}

/// The bytes that are encoded at once: a whole number of base64 chunks.
const BLOCK: u32 = 768;

/// The text that `encode` writes for each block of the bytes; at most twice the block's size.
fn encode_blocks(
    cx: &mut Context,
    bytes: Span,
    encode: impl Fn(&[u8], &mut [u8]) -> usize,
) -> Completion<Value> {
    let (mut text, mut block) = (StringBuilder::new(), [0; 2 * BLOCK as usize]);
    for offset in (0..bytes.len()).step_by(BLOCK as usize) {
        let length = encode(bytes.after(offset).first(BLOCK).bytes(cx), &mut block);
        cx.work(length as u64 / 16)?;
        text.push_latin1(cx, &block[..length])?;
    }
    Ok(text.finish(cx)?.into())
}

pub fn encode_base64(cx: &mut Context, bytes: Span, engine: &GeneralPurpose) -> Completion<Value> {
    encode_blocks(cx, bytes, |bytes, text| engine.encode_slice(bytes, text).unwrap_or(0))
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tobase64>
fn to_base64(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = this_bytes(cx, call)?;
    let is_url = wants_url_alphabet(cx, call.argument(0))?;
    let omits_padding = option(cx, call.argument(0), names::OMIT_PADDING)?;
    let engine = match (is_url, cx.to_boolean(omits_padding)) {
        (false, false) => &general_purpose::STANDARD,
        (false, true) => &general_purpose::STANDARD_NO_PAD,
        (true, false) => &general_purpose::URL_SAFE,
        (true, true) => &general_purpose::URL_SAFE_NO_PAD,
    };
    let bytes = Elements::of(cx, call, array)?.span;
    encode_base64(cx, bytes, engine)
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tohex>
fn to_hex(cx: &mut Context, call: Call) -> Completion<Value> {
    let array = this_bytes(cx, call)?;
    let bytes = Elements::of(cx, call, array)?.span;
    encode_blocks(cx, bytes, |bytes, text| {
        for (pair, byte) in text.as_chunks_mut().0.iter_mut().zip(bytes) {
            *pair = [byte >> 4, byte & 15].map(|nibble| b"0123456789abcdef"[usize::from(nibble)]);
        }
        2 * bytes.len()
    })
}
