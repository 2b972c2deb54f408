//! `TextEncoder`, `TextDecoder`, `atob` and `btoa`. <https://encoding.spec.whatwg.org/#api>

use base64::engine::general_purpose::STANDARD;
use encoding_rs::{Decoder, DecoderResult, Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};
use seawall_layout::object::TypedElement::Uint8;
use seawall_vm::buffer::{ArrayBuffer, Span, TypedArray, View};
use seawall_vm::prelude::*;

use super::exception::throw_dom;
use super::iso_2022_jp::Shift;
use super::{
    Class, coded_error, flag, getter, instantiate, method, require_arguments, wrong_argument,
};
use crate::buffer::encoding::{Format, LastChunk, encode_base64, read_and_written};

pub const GLOBALS: Group = Group::globals(&[method("atob", 1, atob), method("btoa", 1, btoa)]);

pub const ENCODER: Group = Group::class(
    Intrinsic::TextEncoder,
    Intrinsic::TextEncoderPrototype,
    Native::new("TextEncoder", 0, |cx, call| {
        Ok(instantiate(cx, call, Intrinsic::TextEncoderPrototype, &[Class::TextEncoder.tag()])?
            .into())
    }),
)
.members(&[
    getter("encoding", |cx, call| {
        Class::TextEncoder.this(cx, call).and_then(|_| name_of(cx, UTF_8))
    }),
    method("encode", 0, encode),
    method("encodeInto", 2, encode_into),
    Member::tag("TextEncoder"),
]);

pub const DECODER: Group = Group::class(
    Intrinsic::TextDecoder,
    Intrinsic::TextDecoderPrototype,
    Native::new("TextDecoder", 0, construct_decoder),
)
.members(&[
    method("decode", 0, decode),
    getter("encoding", |cx, call| Class::TextDecoder.slot_of_this(cx, call, ENCODING)),
    getter("fatal", |cx, call| Class::TextDecoder.slot_of_this(cx, call, FATAL)),
    getter("ignoreBOM", |cx, call| Class::TextDecoder.slot_of_this(cx, call, IGNORES_BOM)),
    Member::tag("TextDecoder"),
]);

// A decoder's slots.
const ENCODING: u32 = 1;
const FATAL: u32 = 2;
const IGNORES_BOM: u32 = 3;
/// Whether the stream has given no character yet.
const AT_START: u32 = 4;
/// A buffer of the stream's bytes that are not decoded yet, or `undefined`.
const PENDING: u32 = 5;
/// The bits of the [`Shift`] that those come in, for a stream of ISO-2022-JP.
const SHIFT: u32 = 6;

/// How many bytes or code units are converted between two looks at the limits.
const BLOCK: usize = 1024;

fn name_of(cx: &mut Context, encoding: &'static Encoding) -> Completion<Value> {
    Ok(cx.key(&encoding.name().to_ascii_lowercase())?.raw())
}

/// <https://html.spec.whatwg.org/#dom-atob>
fn atob(cx: &mut Context, call: Call) -> Completion<Value> {
    require_arguments(cx, call, &["input"])?;
    let text = cx.to_flat_string(call.argument(0))?;
    let format = Format::Base64 { is_url: false, last_chunk: LastChunk::Loose };
    let (bytes, progress) = format.decode_all(cx, text)?;
    if progress.is_malformed {
        return Err(throw_dom(
            cx,
            "InvalidCharacterError",
            "The string to be decoded is not correctly encoded.",
        ));
    }
    Ok(bytes.span(cx).first(progress.written).to_latin1(cx)?.into())
}

/// <https://html.spec.whatwg.org/#dom-btoa>
fn btoa(cx: &mut Context, call: Call) -> Completion<Value> {
    require_arguments(cx, call, &["input"])?;
    let text = cx.to_flat_string(call.argument(0))?;
    if text.units(cx).needs_width() {
        return Err(throw_dom(cx, "InvalidCharacterError", "Invalid character"));
    }
    let bytes = ArrayBuffer::new(cx, text.units(cx).len() as u64)?.span(cx);
    for offset in 0..bytes.len() {
        cx.poll()?;
        bytes.store(cx, Uint8, offset, text.units(cx).get(offset as usize).unwrap_or(0).into());
    }
    encode_base64(cx, bytes, &STANDARD)
}

/// Gives `visit` the UTF-8 of `text` piece by piece, with each piece's offset, for as long as whole
/// characters fit in `room`. Returns the code units read and the bytes written.
pub fn for_each_utf8(
    cx: &mut Context,
    text: FlatString,
    room: u32,
    mut visit: impl FnMut(&mut Context, u32, &[u8]) -> Completion<()>,
) -> Completion<(u32, u32)> {
    let (mut read, mut written, mut block) = (0, 0, [0; BLOCK]);
    loop {
        let (units, space) = (text.units(cx), &mut block[..BLOCK.min((room - written) as usize)]);
        let (consumed, produced) = match units.slice(read..units.len()) {
            Units::Latin1(rest) => encoding_rs::mem::convert_latin1_to_utf8_partial(rest, space),
            Units::Utf16(rest) => encoding_rs::mem::convert_utf16_to_utf8_partial(rest, space),
        };
        if consumed == 0 {
            return Ok((read as u32, written));
        }
        cx.work(produced as u64 / 16)?;
        visit(cx, written, &block[..produced])?;
        read += consumed;
        written += produced as u32;
    }
}

fn write_utf8(cx: &mut Context, text: FlatString, output: Span) -> Completion<(u32, u32)> {
    for_each_utf8(cx, text, output.len(), |cx, offset, bytes| {
        output.after(offset).bytes_mut(cx)[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    })
}

fn encode(cx: &mut Context, call: Call) -> Completion<Value> {
    Class::TextEncoder.this(cx, call)?;
    let input =
        if call.argument(0).is_undefined() { JsString::EMPTY.into() } else { call.argument(0) };
    let text = cx.to_flat_string(input)?;
    Ok(to_utf8(cx, text)?.into())
}

pub fn to_utf8(cx: &mut Context, text: FlatString) -> Completion<TypedArray> {
    let (_, length) = for_each_utf8(cx, text, u32::MAX, |_, _, _| Ok(()))?;
    let array = TypedArray::new(cx, Uint8, length.into())?;
    write_utf8(cx, text, array.span(cx)).map(|_| array)
}

/// With U+FFFD for each error, and with any byte order mark.
pub fn from_utf8(cx: &mut Context, bytes: Span) -> Completion<JsString> {
    if bytes.bytes(cx).is_ascii() {
        return bytes.to_latin1(cx);
    }
    let mut run = Run::new(UTF_8, Shift::default(), false);
    run.feed(cx, bytes, true)?;
    run.text.finish(cx)
}

fn encode_into(cx: &mut Context, call: Call) -> Completion<Value> {
    Class::TextEncoder.this(cx, call)?;
    let text = cx.to_flat_string(call.argument(0))?;
    let array = call.argument(1).as_object().and_then(|object| TypedArray::of(cx, object));
    let Some(array) = array.filter(|array| array.element(cx) == Uint8) else {
        return Err(wrong_argument(cx, "dest", "an instance of Uint8Array", call.argument(1)));
    };
    let (read, written) = write_utf8(cx, text, array.span(cx))?;
    read_and_written(cx, read, written)
}

fn encoding_labelled(cx: &mut Context, label: Value) -> Completion<&'static Encoding> {
    const LONGEST_LABEL: usize = 100;
    let label = cx.to_string(label)?.preview(cx, LONGEST_LABEL);
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message = format!("The \"{label}\" encoding is not supported");
        coded_error(cx, ErrorKind::Range, "ERR_ENCODING_NOT_SUPPORTED", &message)
    })
}

fn construct_decoder(cx: &mut Context, call: Call) -> Completion<Value> {
    let encoding = match call.argument(0) {
        Value::UNDEFINED => UTF_8,
        label => encoding_labelled(cx, label)?,
    };
    let [fatal, ignores_bom] =
        [flag(cx, call.argument(1), "fatal")?, flag(cx, call.argument(1), "ignoreBOM")?];
    let name = name_of(cx, encoding)?;
    let slots = [
        Class::TextDecoder.tag(),
        name,
        fatal.into(),
        ignores_bom.into(),
        Value::TRUE,
        Value::UNDEFINED,
        Shift::default().bits().into(),
    ];
    Ok(instantiate(cx, call, Intrinsic::TextDecoderPrototype, &slots)?.into())
}

fn bytes_of(cx: &mut Context, source: Value) -> Completion<Span> {
    let span = source.as_object().and_then(|object| match ArrayBuffer::of(cx, object) {
        Some(buffer) => Some(buffer.span(cx)),
        None => Some(View::of(cx, object)?.span(cx).unwrap_or(Span::EMPTY)),
    });
    let span = span.or(source.is_undefined().then_some(Span::EMPTY));
    span.ok_or_else(|| wrong_argument(cx, "input", "an ArrayBuffer or a view of one", source))
}

fn joined(cx: &mut Context, first: Span, second: Span) -> Completion<ArrayBuffer> {
    let buffer = ArrayBuffer::new(cx, u64::from(first.len()) + u64::from(second.len()))?;
    buffer.span(cx).copy_from(cx, first)?;
    buffer.span(cx).after(first.len()).copy_from(cx, second)?;
    Ok(buffer)
}

/// <https://encoding.spec.whatwg.org/#dom-textdecoder-decode>
///
/// A decoder's state would be outside the cage, so a stream keeps the bytes that make up that state.
fn decode(cx: &mut Context, call: Call) -> Completion<Value> {
    let this = Class::TextDecoder.this(cx, call)?;
    let is_stream = flag(cx, call.argument(1), "stream")?;
    let encoding = encoding_labelled(cx, this.slot(cx, ENCODING))?;
    let (pending, mut input) =
        (bytes_of(cx, this.slot(cx, PENDING))?, bytes_of(cx, call.argument(0))?);
    if !pending.is_empty() {
        input = joined(cx, pending, input)?.span(cx);
    }
    let at_start = this.slot(cx, AT_START) == Value::TRUE;
    if at_start
        && !is_stream
        && pending.is_empty()
        && encoding == UTF_8
        && input.bytes(cx).is_ascii()
    {
        return Ok(input.to_latin1(cx)?.into());
    }
    this.set_slot(cx, PENDING, Value::UNDEFINED);
    this.set_slot(cx, AT_START, Value::TRUE);

    let shift = Shift::from_bits(this.slot(cx, SHIFT).payload());
    this.set_slot(cx, SHIFT, Shift::default().bits().into());

    let mut run = Run::new(encoding, shift, this.slot(cx, FATAL) == Value::TRUE);
    if is_stream {
        let rest = run.feed_whole_characters(cx, input)?;
        this.set_slot(cx, SHIFT, run.shift.bits().into());
        let rest = joined(cx, rest, Span::EMPTY)?;
        this.set_slot(cx, PENDING, rest.into());
        this.set_slot(cx, AT_START, (at_start && run.text.is_empty()).into());
    } else {
        run.feed(cx, input, true)?;
    }
    let text = run.text.finish(cx)?;
    let may_have_bom = at_start && [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding);
    if may_have_bom
        && this.slot(cx, IGNORES_BOM) == Value::FALSE
        && text.code_unit_at(cx, 0)? == Some(0xFEFF)
    {
        return Ok(cx.substring(text, 1..text.len(cx))?.into());
    }
    Ok(text.into())
}

/// One call of `decode`.
struct Run {
    decoder: Decoder,
    is_fatal: bool,
    text: StringBuilder,
    shift: Shift,
    /// The bytes that have been fed.
    position: u32,
    /// The last point at which the decoder had no state, in the input and in the text.
    stateless: (u32, u32),
}

impl Run {
    fn new(encoding: &'static Encoding, shift: Shift, is_fatal: bool) -> Self {
        let mut decoder = encoding.new_decoder_without_bom_handling();
        if encoding == ISO_2022_JP {
            _ = decoder.decode_to_utf16_without_replacement(&shift.prelude(), &mut [0; 8], false);
        }
        Self {
            decoder,
            is_fatal,
            text: StringBuilder::new(),
            shift,
            position: 0,
            stateless: (0, 0),
        }
    }

    fn feed(&mut self, cx: &mut Context, mut input: Span, is_last: bool) -> Completion<()> {
        let mut block = [0; BLOCK];
        loop {
            let (result, read, written) = self.decoder.decode_to_utf16_without_replacement(
                input.bytes(cx),
                &mut block,
                is_last,
            );
            cx.work(read as u64 / 16)?;
            self.text.push_units(cx, Units::Utf16(&block[..written]))?;
            input = input.after(read as u32);
            self.position += read as u32;
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) if self.is_fatal => {
                    let name = self.decoder.encoding().name().to_ascii_lowercase();
                    let message = format!("The encoded data was not valid for encoding {name}");
                    return Err(coded_error(
                        cx,
                        ErrorKind::Type,
                        "ERR_ENCODING_INVALID_ENCODED_DATA",
                        &message,
                    ));
                }
                DecoderResult::Malformed(_, read_beyond) => {
                    self.text.push(cx, char::REPLACEMENT_CHARACTER as u16)?;
                    let end = self.position.saturating_sub(read_beyond.into());
                    self.stateless = (end, self.text.len());
                }
            }
        }
    }

    /// Decodes up to the last point at which the decoder has no state, and returns what is left.
    fn feed_whole_characters(&mut self, cx: &mut Context, input: Span) -> Completion<Span> {
        const LONGEST_CHARACTER: u32 = 4;
        if let Some(high_byte) =
            [UTF_16BE, UTF_16LE].iter().position(|&wide| wide == self.decoder.encoding())
        {
            let even = input.len() & !1;
            let last_unit = input.first(even).after(even.saturating_sub(2)).bytes(cx);
            let is_half_pair = last_unit.get(high_byte).is_some_and(|byte| byte & 0xFC == 0xD8);
            let end = if is_half_pair { even - 2 } else { even };
            return self.feed(cx, input.first(end), true).map(|()| input.after(end));
        }
        if self.decoder.encoding() == ISO_2022_JP {
            let mut end = 0;
            while let Some(length) = self.shift.pass(input.after(end).bytes(cx)) {
                end += length;
                cx.poll()?;
            }
            return self.feed(cx, input.first(end), true).map(|()| input.after(end));
        }
        for end in input.len().saturating_sub(LONGEST_CHARACTER)..=input.len() {
            self.feed(cx, input.first(end).after(self.position), false)?;
            if self.decoder.latin1_byte_compatible_up_to(&[]).is_some() {
                self.stateless = (end, self.text.len());
            }
        }
        self.text.truncate(self.stateless.1);
        Ok(input.after(self.stateless.0))
    }
}
