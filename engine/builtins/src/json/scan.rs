//! The tokens of JSON text, and its syntax errors.

use seawall_layout::Ref;
use seawall_layout::string::CHARS;
use seawall_vm::convert::parse_decimal_prefix;
use seawall_vm::prelude::*;

use super::UNITS_PER_FUEL;
use super::quote::count_plain;

/// What [`Scanner::peek`] gives for a character that is not ASCII, and at the end.
const OTHER: u8 = 0xFF;
/// So many digits, and ten to their power, are exact in a double.
const MAX_EXACT_DIGITS: u32 = 15;

#[inline(always)]
pub(super) fn is_blank(unit: u16) -> bool {
    matches!(unit, 0x20 | 0x09 | 0x0A | 0x0D)
}

/// A position in a text. It reads the characters where they are, so it holds their cell.
pub(super) struct Scanner<const WIDE: bool> {
    text: FlatString,
    storage: Ref,
    /// The offset of the text's first character in `storage`.
    start: u32,
    length: u32,
    pub position: u32,
}

impl<const WIDE: bool> Scanner<WIDE> {
    pub fn new(cx: &Context, text: FlatString) -> Self {
        let (storage, skipped) = text.storage(cx);
        let start = CHARS + (skipped << u32::from(WIDE));
        Self { text, storage, start, length: text.len(cx), position: 0 }
    }

    #[inline(always)]
    pub fn is_at_end(&self) -> bool {
        self.position >= self.length
    }

    #[inline(always)]
    pub fn peek(&self, cx: &Context) -> u8 {
        if self.is_at_end() {
            OTHER
        } else if WIDE {
            cx.heap.u16(self.storage, self.start + 2 * self.position).min(OTHER.into()) as u8
        } else {
            cx.heap.u8(self.storage, self.start + self.position)
        }
    }

    #[inline(always)]
    fn eat(&mut self, cx: &Context, wanted: u8) -> bool {
        // Adding the comparison as a number and returning it is miscompiled: see `.ci/check-mir`.
        if self.peek(cx) != wanted {
            return false;
        }
        self.position += 1;
        true
    }

    /// Skips white space, and gives the character after it.
    #[inline(always)]
    pub fn peek_token(&mut self, cx: &Context) -> u8 {
        if self.peek(cx) <= b' ' {
            self.skip_blanks(cx);
        }
        self.peek(cx)
    }

    fn skip_blanks(&mut self, cx: &Context) {
        self.position += self.rest(cx).count_while(is_blank) as u32;
    }

    #[inline(always)]
    pub fn eat_token(&mut self, cx: &Context, wanted: u8) -> bool {
        self.peek_token(cx);
        self.eat(cx, wanted)
    }

    #[inline(always)]
    fn offset(&self) -> u32 {
        self.storage.offset() + self.start + (self.position << u32::from(WIDE))
    }

    fn rest<'a>(&self, cx: &'a Context) -> Units<'a> {
        let (at, length) = (self.offset(), self.length - self.position);
        if WIDE {
            Units::Utf16(cx.heap.units(at, length))
        } else {
            Units::Latin1(cx.heap.bytes(at, length))
        }
    }

    /// The text from `start` to here.
    pub fn since(&self, cx: &mut Context, start: u32) -> Completion<FlatString> {
        self.text.substring(cx, start..self.position)
    }

    /// Reads a value that is no object or array.
    #[inline(always)]
    pub fn primitive(&mut self, cx: &mut Context) -> Completion<Value> {
        match self.peek(cx) {
            b'"' => {
                let start = self.position + 1;
                match self.escaped_string(cx)? {
                    Some(string) => Ok(string.into()),
                    None => Ok(self.text.copy_range(cx, start..self.position - 1)?.into()),
                }
            }
            b'-' | b'0'..=b'9' => self.number(cx),
            b't' => self.word(cx, b"true", Value::TRUE),
            b'f' => self.word(cx, b"false", Value::FALSE),
            b'n' => self.word(cx, b"null", Value::NULL),
            _ => Err(self.unexpected(cx)),
        }
    }

    #[inline(always)]
    fn word(&mut self, cx: &mut Context, spelling: &[u8], value: Value) -> Completion<Value> {
        if spelling.iter().all(|&letter| self.eat(cx, letter)) {
            Ok(value)
        } else {
            Err(self.unexpected(cx))
        }
    }

    /// Reads the string that starts here, as a key.
    #[inline(always)]
    pub fn key(&mut self, cx: &mut Context) -> Completion<PropertyKey> {
        let start = self.position + 1;
        match self.escaped_string(cx)? {
            Some(string) => string.to_key(cx),
            None => self.text.range_to_key(cx, start..self.position - 1),
        }
    }

    /// Passes the string that starts here, and gives its value if that differs from its text.
    #[inline(always)]
    fn escaped_string(&mut self, cx: &mut Context) -> Completion<Option<JsString>> {
        self.position += 1;
        let start = self.position;
        self.skip_plain(cx)?;
        if self.eat(cx, b'"') { Ok(None) } else { self.unescape(cx, start).map(Some) }
    }

    #[inline(always)]
    fn skip_plain(&mut self, cx: &mut Context) -> Completion<()> {
        let count = count_plain::<WIDE, false>(cx, self.offset(), self.length - self.position);
        self.position += count;
        cx.work((1 + count / UNITS_PER_FUEL).into())
    }

    fn unescape(&mut self, cx: &mut Context, mut start: u32) -> Completion<JsString> {
        let mut string = StringBuilder::new();
        loop {
            string.push_range(cx, self.text, start..self.position)?;
            if self.eat(cx, b'"') {
                return string.finish(cx);
            }
            if self.is_at_end() {
                return Err(self.error(cx, "Unterminated string in JSON"));
            }
            if !self.eat(cx, b'\\') {
                return Err(self.error(cx, "Bad control character in string literal in JSON"));
            }
            let unit = self.escape(cx)?;
            string.push(cx, unit)?;
            start = self.position;
            self.skip_plain(cx)?;
        }
    }

    fn escape(&mut self, cx: &mut Context) -> Completion<u16> {
        let mut unit = match self.peek(cx) {
            letter @ (b'"' | b'\\' | b'/') => letter.into(),
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => 0x0A,
            b'r' => 0x0D,
            b't' => 0x09,
            b'u' => 0,
            _ if self.is_at_end() => return Err(self.unexpected(cx)),
            _ => return Err(self.error(cx, "Bad escaped character in JSON")),
        };
        let digits = if unit == 0 { 4 } else { 0 };
        self.position += 1;
        for _ in 0..digits {
            let Some(digit) = char::from(self.peek(cx)).to_digit(16) else {
                return Err(self.error(cx, "Bad Unicode escape in JSON"));
            };
            unit = unit << 4 | digit as u16;
            self.position += 1;
        }
        Ok(unit)
    }

    /// Passes digits and gives their number. If they are few, it appends them to `sum`.
    #[inline(always)]
    fn digits(&mut self, cx: &Context, sum: &mut u64) -> u32 {
        let start = self.position;
        while let digit @ b'0'..=b'9' = self.peek(cx) {
            *sum = sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
            if self.position - start > MAX_EXACT_DIGITS {
                self.skip_digits(cx);
            }
        }
        self.position - start
    }

    fn skip_digits(&mut self, cx: &Context) {
        self.position += self.rest(cx).count_while(|unit| matches!(unit, 0x30..=0x39)) as u32;
    }

    #[inline(always)]
    fn number(&mut self, cx: &mut Context) -> Completion<Value> {
        let start = self.position;
        let is_negative = self.eat(cx, b'-');
        let (starts_with_zero, mut sum) = (self.peek(cx) == b'0', 0);
        let whole = self.digits(cx, &mut sum);
        if whole == 0 {
            return Err(self.error(cx, "No number after minus sign in JSON"));
        }
        if starts_with_zero && whole > 1 {
            self.position -= whole - 1;
            return Err(self.error(cx, "Unexpected number in JSON"));
        }
        let mut fraction = 0;
        if self.eat(cx, b'.') {
            fraction = self.digits(cx, &mut sum);
            if fraction == 0 {
                return Err(self.error(cx, "Unterminated fractional number in JSON"));
            }
        }
        if self.eat(cx, b'e') || self.eat(cx, b'E') {
            let _ = self.eat(cx, b'-') || self.eat(cx, b'+');
            if self.digits(cx, &mut sum) == 0 {
                return Err(self.error(cx, "Exponent part is missing a number in JSON"));
            }
        } else if whole + fraction <= MAX_EXACT_DIGITS {
            let size =
                if fraction == 0 { sum as f64 } else { sum as f64 / 10u64.pow(fraction) as f64 };
            return Ok(Value::number(if is_negative { -size } else { size }));
        }
        let text = self.text.units(cx).slice(start as usize..self.position as usize);
        Ok(parse_decimal_prefix(text).map_or(Value::NAN, |(number, _)| number.into()))
    }

    /// The SyntaxError that says `problem`, and where.
    #[cold]
    pub fn error(&self, cx: &mut Context, problem: &str) -> Thrown {
        let (mut line, mut column, mut previous) = (1, 1, 0);
        for unit in self.text.units(cx).iter().take(self.position as usize) {
            (line, column) = match (previous, unit) {
                (0x0D, 0x0A) => (line, 1),
                (_, 0x0A | 0x0D) => (line + 1, 1),
                _ => (line, column + 1),
            };
            previous = unit;
        }
        let position = self.position;
        cx.syntax_error(format_args!(
            "{problem} at position {position} (line {line} column {column})"
        ))
    }

    /// The SyntaxError that quotes the text around the next character.
    #[cold]
    fn unexpected(&self, cx: &mut Context) -> Thrown {
        const CONTEXT: usize = 10;
        let (text, position) = (self.text.units(cx), self.position as usize);
        let message = if self.is_at_end() {
            "Unexpected end of JSON input".to_owned()
        } else if ["undefined", "NaN", "Infinity", "[object Object]"]
            .iter()
            .any(|&slip| text.is(slip))
        {
            format!("\"{text}\" is not valid JSON")
        } else {
            let reach = if text.len() > 2 * CONTEXT { CONTEXT } else { text.len() };
            let shown = position.saturating_sub(reach)..text.len().min(position + reach);
            let dots = |is_cut| if is_cut { "..." } else { "" };
            let (before, after) = (dots(shown.start > 0), dots(shown.end < text.len()));
            let (token, shown) = (text.slice(position..position + 1), text.slice(shown));
            format!("Unexpected token '{token}', {before}\"{shown}\"{after} is not valid JSON")
        };
        cx.syntax_error(message)
    }
}
