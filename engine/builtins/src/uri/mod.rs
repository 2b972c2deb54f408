//! The global functions that escape text, and unescape it.

use seawall_vm::prelude::*;
use smallvec::SmallVec;

pub(crate) static GROUPS: &[Group] = &[Group::globals(&[
    Member::method("decodeURI", 1, |cx, call| rewrite(cx, call, |text| decode(text, RESERVED))),
    Member::method("decodeURIComponent", 1, |cx, call| {
        rewrite(cx, call, |text| decode(text, Ascii::NONE))
    }),
    Member::method("encodeURI", 1, |cx, call| rewrite(cx, call, |text| encode(text, IN_URI))),
    Member::method("encodeURIComponent", 1, |cx, call| {
        rewrite(cx, call, |text| encode(text, IN_COMPONENT))
    }),
    Member::method("escape", 1, |cx, call| rewrite(cx, call, escape)),
    Member::method("unescape", 1, |cx, call| rewrite(cx, call, unescape)),
])];

const ALPHANUMERIC: Ascii = Ascii::NONE
    .with(b"0123456789")
    .with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    .with(b"abcdefghijklmnopqrstuvwxyz");
const RESERVED: Ascii = Ascii::NONE.with(b";/?:@&=+$,#");
const IN_COMPONENT: Ascii = ALPHANUMERIC.with(b"-_.!~*'()");
const IN_URI: Ascii = Ascii(IN_COMPONENT.0 | RESERVED.0);
const UNESCAPED: Ascii = ALPHANUMERIC.with(b"@*_+-./");
const PERCENT: u16 = b'%' as u16;

/// What becomes of the start of a text.
enum Step {
    /// This many units stay as they are.
    Keep(usize),
    /// This many units give way to others.
    Replace(usize, Replacement),
    Malformed,
}

type Replacement = SmallVec<[u16; 12]>;

/// Applies `step` all along the first argument.
fn rewrite(cx: &mut Context, call: Call, step: impl Fn(Units<'_>) -> Step) -> Completion<Value> {
    let source = cx.to_string(call.argument(0))?;
    let text = source.flatten(cx)?;
    let length = text.units(cx).len();
    let mut output = StringBuilder::new();
    let (mut copied, mut position) = (0, 0);
    while position < length {
        cx.work(1)?;
        match step(text.units(cx).slice(position..length)) {
            Step::Keep(count) => position += count,
            Step::Replace(count, units) => {
                output.push_range(cx, text, copied as u32..position as u32)?;
                output.push_units(cx, Units::Utf16(&units))?;
                position += count;
                copied = position;
            }
            Step::Malformed => return Err(cx.uri_error("URI malformed")),
        }
    }
    if copied == 0 {
        return Ok(source.into());
    }
    output.push_range(cx, text, copied as u32..length as u32)?;
    Ok(output.finish(cx)?.into())
}

/// A set of ASCII characters.
#[derive(Clone, Copy)]
struct Ascii(u128);

impl Ascii {
    const NONE: Self = Self(0);

    const fn with(self, characters: &[u8]) -> Self {
        match characters {
            [first, rest @ ..] => Self(self.0 | 1 << *first).with(rest),
            [] => self,
        }
    }

    #[inline]
    fn contains(self, code: impl Into<u32>) -> bool {
        self.0.checked_shr(code.into()).is_some_and(|bits| bits & 1 == 1)
    }
}

/// Keeps the leading units that pass `test`, if there are any.
#[inline]
fn keep_while(text: Units<'_>, test: impl Fn(u16) -> bool) -> Option<Step> {
    const MOST_AT_ONCE: usize = 64;
    let count = text.iter().take(MOST_AT_ONCE).take_while(|&unit| test(unit)).count();
    (count > 0).then_some(Step::Keep(count))
}

fn hex_digits(byte: u8) -> [u16; 2] {
    [byte >> 4, byte & 15].map(|nibble| b"0123456789ABCDEF"[usize::from(nibble)].into())
}

/// The value of `count` hexadecimal digits from `start`.
fn hex_value(text: Units<'_>, start: usize, count: usize) -> Option<u32> {
    (start..start + count).try_fold(0, |sum, index| {
        Some(sum << 4 | char::from_u32(text.get(index)?.into())?.to_digit(16)?)
    })
}

fn escaped_byte(text: Units<'_>, start: usize) -> Option<u8> {
    (text.get(start)? == PERCENT).then(|| hex_value(text, start + 1, 2))?.map(|byte| byte as u8)
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(text: Units<'_>, unescaped: Ascii) -> Step {
    if let Some(step) = keep_while(text, |unit| unescaped.contains(unit)) {
        return step;
    }
    let Some(character) = text.code_point_at(0).and_then(char::from_u32) else {
        return Step::Malformed;
    };
    let mut escapes = Replacement::new();
    for byte in character.encode_utf8(&mut [0; 4]).bytes() {
        escapes.push(PERCENT);
        escapes.extend(hex_digits(byte));
    }
    Step::Replace(character.len_utf16(), escapes)
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(text: Units<'_>, preserved: Ascii) -> Step {
    if let Some(step) = keep_while(text, |unit| unit != PERCENT) {
        return step;
    }
    let decoded = escaped_byte(text, 0).and_then(|lead| {
        let indices = 0..lead.leading_ones().clamp(1, 4) as usize;
        let bytes: Option<SmallVec<[u8; 4]>> =
            indices.map(|at| escaped_byte(text, 3 * at)).collect();
        str::from_utf8(&bytes?).ok()?.chars().next()
    });
    match decoded {
        None => Step::Malformed,
        Some(character) if preserved.contains(character) => Step::Keep(3),
        Some(character) => {
            let units = Replacement::from_slice(character.encode_utf16(&mut [0; 2]));
            Step::Replace(3 * character.len_utf8(), units)
        }
    }
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(text: Units<'_>) -> Step {
    let Some(unit) = text.get(0).filter(|&unit| !UNESCAPED.contains(unit)) else {
        return Step::Keep(1);
    };
    let [high, low] = unit.to_be_bytes();
    let mut escape = Replacement::from_slice(&[PERCENT]);
    if high != 0 {
        escape.push(b'u'.into());
        escape.extend(hex_digits(high));
    }
    escape.extend(hex_digits(low));
    Step::Replace(1, escape)
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(text: Units<'_>) -> Step {
    let (prefix, digits) = if text.get(1) == Some(b'u'.into()) { (2, 4) } else { (1, 2) };
    match (text.get(0) == Some(PERCENT)).then(|| hex_value(text, prefix, digits)).flatten() {
        Some(unit) => Step::Replace(prefix + digits, Replacement::from_slice(&[unit as u16])),
        None => Step::Keep(1),
    }
}
