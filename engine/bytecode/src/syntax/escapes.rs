//! Turns the text of a string, a template or a name into its value.

use oxc_allocator::{Allocator, ArenaStringBuilder};

use crate::meter::Meter;

const BAD_HEXADECIMAL: &str = "Invalid hexadecimal escape sequence";
pub(super) const BAD_UNICODE: &str = "Invalid Unicode escape sequence";
const BAD_OCTAL: &str = "Octal escape sequences are not allowed in template strings";
const LAST_CODE_POINT: u32 = char::MAX as u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    /// Also of a name, whose escapes the lexer has checked.
    String,
    Template,
    /// A template's raw text, in which only line ends change.
    Raw,
}

pub(super) struct Cooked<'a> {
    pub text: &'a str,
    /// If so, they and U+FFFD are written as U+FFFD and four hexadecimal digits.
    pub has_lone_surrogates: bool,
}

/// Reads the `u…` after a backslash in a name. Also gives its length.
pub(super) fn in_name(text: &str, meter: &Meter) -> Option<(char, usize)> {
    let (point, length) = code_point(text.strip_prefix('u')?, meter)?;
    Some((char::from_u32(point)?, 1 + length))
}

fn hexadecimal(digits: &[u8], meter: &Meter) -> Option<u32> {
    digits.iter().try_fold(0, |value, &digit| {
        let value = value * 16 + char::from(digit).to_digit(16)?;
        (value <= LAST_CODE_POINT && meter.tick()).then_some(value)
    })
}

/// Reads what follows `\u`. Also gives its length.
fn code_point(text: &str, meter: &Meter) -> Option<(u32, usize)> {
    let Some(braced) = text.as_bytes().strip_prefix(b"{") else {
        return Some((hexadecimal(text.as_bytes().get(..4)?, meter)?, 4));
    };
    let count = braced.iter().take_while(|digit| digit.is_ascii_hexdigit() && meter.tick()).count();
    let point = hexadecimal(&braced[..count], meter)?;
    (count != 0 && braced.get(count) == Some(&b'}')).then_some((point, count + 2))
}

/// Reads what follows `\u`, and the escape after it if the two are a surrogate pair.
fn paired_code_point(text: &str, meter: &Meter) -> Option<(u32, usize)> {
    let (first, length) = code_point(text, meter)?;
    if let (0xD800..0xDC00, Some(next)) = (first, text[length..].strip_prefix("\\u"))
        && let Some((second @ 0xDC00..0xE000, more)) = code_point(next, meter)
    {
        return Some((0x1_0000 + ((first & 0x3FF) << 10 | second & 0x3FF), length + 2 + more));
    }
    Some((first, length))
}

/// Reads what follows a backslash. A line continuation has no code point.
fn escape(
    text: &str,
    quoting: Quoting,
    meter: &Meter,
) -> Result<(Option<u32>, usize), &'static str> {
    let first = text.chars().next().unwrap_or_default();
    let (point, length) = match (first, &text.as_bytes()[first.len_utf8().min(text.len())..]) {
        ('\r', [b'\n', ..]) => return Ok((None, 2)),
        ('\r' | '\n' | '\u{2028}' | '\u{2029}', _) => return Ok((None, first.len_utf8())),
        ('b', _) => (0x08, 1),
        ('t', _) => (0x09, 1),
        ('n', _) => (0x0A, 1),
        ('v', _) => (0x0B, 1),
        ('f', _) => (0x0C, 1),
        ('r', _) => (0x0D, 1),
        ('x', rest) => {
            let point = rest.get(..2).and_then(|digits| hexadecimal(digits, meter));
            (point.ok_or(BAD_HEXADECIMAL)?, 3)
        }
        ('u', _) => {
            let (point, length) = paired_code_point(&text[1..], meter).ok_or(BAD_UNICODE)?;
            (point, 1 + length)
        }
        ('1'..='9', _) | ('0', [b'0'..=b'9', ..]) if quoting == Quoting::Template => {
            return Err(BAD_OCTAL);
        }
        ('0'..='7', _) => {
            let digits = text.chars().take(if first < '4' { 3 } else { 2 });
            let digits = digits.map_while(|digit| digit.to_digit(8));
            digits.fold((0, 0), |(value, count), digit| (value * 8 + digit, count + 1))
        }
        _ => (first.into(), first.len_utf8()),
    };
    Ok((Some(point), length))
}

/// Fails with a message, which means nothing if the meter has stopped.
pub(super) fn cook<'a>(
    text: &str,
    quoting: Quoting,
    arena: &'a Allocator,
    meter: &Meter,
) -> Result<Cooked<'a>, &'static str> {
    let attempt = |has_lone_surrogates| -> Result<_, &'static str> {
        // Marking makes the three bytes of U+FFFD seven.
        let room = if has_lone_surrogates { text.len() * 7 / 3 + 1 } else { text.len() };
        let out = meter.foresee(room).then(|| ArenaStringBuilder::with_capacity_in(room, arena));
        let cooked = cook_into(out.ok_or("")?, text, quoting, has_lone_surrogates, meter)?;
        Ok(cooked.map(|text| Cooked { text, has_lone_surrogates }))
    };
    attempt(false)?.map_or_else(|| attempt(true)?.ok_or(""), Ok)
}

/// Gives up at a lone surrogate unless it `marks` them.
fn cook_into<'a>(
    mut out: ArenaStringBuilder<'a>,
    mut text: &str,
    quoting: Quoting,
    marks: bool,
    meter: &Meter,
) -> Result<Option<&'a str>, &'static str> {
    while let Some(first) = text.chars().next() {
        let (point, length) = match first {
            _ if !meter.tick() => return Err(""),
            '\\' if quoting != Quoting::Raw => {
                let (point, length) = escape(&text[1..], quoting, meter)?;
                (point, 1 + length)
            }
            '\r' => (Some('\n'.into()), if text.starts_with("\r\n") { 2 } else { 1 }),
            _ => (Some(first.into()), first.len_utf8()),
        };
        text = text.get(length..).unwrap_or_default();
        let Some(point) = point else { continue };
        match char::from_u32(point) {
            Some(character) if !marks || character != char::REPLACEMENT_CHARACTER => {
                out.push(character)
            }
            _ if marks => out.push_str(&format!("\u{FFFD}{point:04x}")),
            _ => return Ok(None),
        }
    }
    Ok(Some(out.into_str()))
}
