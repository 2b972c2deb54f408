//! The nodes that one token makes, or one template: names, strings, numbers and patterns.

use oxc_allocator::GetAllocator;
use oxc_ast::ast::*;
use oxc_syntax::number::{BigintBase, NumberBase};

use super::escapes::{self, Cooked, Quoting};
use super::parser::{Parsed, Parser};
use super::token::{Kind, Token};

/// A longer number is refused, since converting it cannot be interrupted.
const MAX_NUMBER_BYTES: usize = 2 << 20;

/// The value of digits in a radix that is a power of two, rounded once.
fn binary_value(digits: &str, radix: u32) -> f64 {
    let bits = radix.trailing_zeros();
    let (mut leading, mut dropped_bits) = (0_u128, 0);
    for digit in digits.chars().filter_map(|digit| digit.to_digit(radix)) {
        if leading.leading_zeros() >= bits {
            leading = leading << bits | u128::from(digit);
        } else {
            // The lowest bit only has to say that something follows, to break a tie.
            leading |= u128::from(digit != 0);
            dropped_bits += bits as i32;
        }
    }
    leading as f64 * 2_f64.powi(dropped_bits)
}

/// Splits off a prefix such as `0x`.
fn radix_and_digits(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', rest @ ..] if rest.iter().all(|digit| matches!(digit, b'0'..=b'7')) => (8, text),
        _ => (10, text),
    }
}

impl<'a> Parser<'a> {
    fn cooked(&mut self, token: Token, inside: Span, quoting: Quoting) -> Parsed<Cooked<'a>> {
        let text = self.text(inside);
        if !token.has_escape {
            return Ok(Cooked { text, has_lone_surrogates: false });
        }
        escapes::cook(text, quoting, self.allocator(), self.meter)
            .or_else(|message| self.fail(message, token.span()))
    }

    /// Passes a word, and gives its value.
    #[inline]
    fn word(&mut self) -> Parsed<(Span, &'a str)> {
        let token = self.advance();
        Ok((token.span(), self.cooked(token, token.span(), Quoting::String)?.text))
    }

    #[inline]
    pub(super) fn identifier_name(&mut self) -> Parsed<IdentifierName<'a>> {
        if !self.token.kind.is_word() {
            return self.unexpected();
        }
        let (span, name) = self.word()?;
        Ok(IdentifierName::new(span, name, self))
    }

    /// Refuses a word that cannot be an identifier here. Strict mode is left to the analysis.
    #[inline]
    pub(super) fn check_identifier(&mut self, token: Token, name: &str) -> Parsed<()> {
        let is_reserved = match if token.has_escape { Kind::of_word(name) } else { token.kind } {
            Kind::Await => {
                (self.has_plain_await, self.await_name) = (true, Some(token.span()));
                self.context.can_await
            }
            Kind::Yield => self.context.can_yield,
            kind => !kind.is_identifier(),
        };
        match is_reserved {
            true if token.has_escape => {
                self.fail("Keyword must not contain escaped characters", token.span())
            }
            true => self.fail("Unexpected reserved word", token.span()),
            false => Ok(()),
        }
    }

    #[inline]
    pub(super) fn identifier(&mut self) -> Parsed<(Span, &'a str)> {
        let token = self.token;
        if !token.kind.is_identifier() {
            return self.unexpected();
        }
        let (span, name) = self.word()?;
        self.check_identifier(token, name)?;
        Ok((span, name))
    }

    #[inline]
    pub(super) fn binding_identifier(&mut self) -> Parsed<BindingIdentifier<'a>> {
        let (span, name) = self.identifier()?;
        Ok(BindingIdentifier::new(span, name, self))
    }

    pub(super) fn private_identifier(&mut self) -> Parsed<PrivateIdentifier<'a>> {
        let (span, name) = self.word()?;
        Ok(PrivateIdentifier::new(span, &name[1..], self))
    }

    pub(super) fn string(&mut self) -> Parsed<StringLiteral<'a>> {
        let token = self.token;
        self.expect(Kind::String)?;
        let Cooked { text, has_lone_surrogates } =
            self.cooked(token, token.span().shrink(1), Quoting::String)?;
        let raw = Some(self.text(token.span()).into());
        let mut literal = StringLiteral::new(token.span(), text, raw, self);
        literal.lone_surrogates = has_lone_surrogates;
        Ok(literal)
    }

    /// Passes a number, and gives it as it is written and with no underscores.
    fn numeral(&mut self) -> Parsed<(Span, &'a str, &'a str)> {
        let span = self.advance().span();
        let raw = self.text(span);
        if raw.len() > MAX_NUMBER_BYTES {
            return self.fail("The number is too long", span);
        }
        if !raw.as_bytes().contains(&b'_') {
            return Ok((span, raw, raw));
        }
        Ok((span, raw, self.allocator().alloc_str(&raw.replace('_', ""))))
    }

    pub(super) fn number(&mut self) -> Parsed<Expression<'a>> {
        let (span, raw, text) = self.numeral()?;
        let value = match radix_and_digits(text) {
            (10, digits) => digits.parse().unwrap_or(f64::NAN),
            (radix, digits) => binary_value(digits, radix),
        };
        Ok(Expression::new_numeric_literal(
            span,
            value,
            Some(raw.into()),
            NumberBase::Decimal,
            self,
        ))
    }

    /// Its value is decimal, unless that would take long to work out. It then keeps its prefix.
    pub(super) fn bigint(&mut self) -> Parsed<Expression<'a>> {
        let (span, raw, text) = self.numeral()?;
        let text = &text[..text.len() - 1];
        let (value, base) = match radix_and_digits(text) {
            (10, _) => (text, BigintBase::Decimal),
            (radix, digits) => match u128::from_str_radix(digits, radix) {
                Ok(value) => (self.allocator().alloc_str(&value.to_string()), BigintBase::Decimal),
                Err(_) if radix == 16 => (text, BigintBase::Hex),
                Err(_) if radix == 8 => (text, BigintBase::Octal),
                Err(_) => (text, BigintBase::Binary),
            },
        };
        Ok(Expression::new_big_int_literal(span, value, Some(raw.into()), base, self))
    }

    pub(super) fn regexp(&mut self) -> Parsed<Expression<'a>> {
        let start = self.token.start;
        let Some((slash, end)) = self.lexer.pattern(start) else {
            return self.fail("Invalid regular expression: missing /", self.token.span());
        };
        let span = Span::new(start, end);
        let mut flags = RegExpFlags::empty();
        for letter in self.text(Span::new(slash + 1, end)).bytes() {
            match RegExpFlags::try_from(letter) {
                Ok(flag) if !flags.contains(flag) => flags |= flag,
                _ => return self.fail("Invalid regular expression flags", span),
            }
        }
        self.token.end = end;
        self.advance();
        let text = self.text(Span::new(start + 1, slash)).into();
        let regex = RegExp { pattern: RegExpPattern { text, pattern: None }, flags };
        Ok(Expression::new_reg_exp_literal(span, regex, Some(self.text(span).into()), self))
    }

    /// A tag is given escapes that are not valid, as raw text.
    pub(super) fn template(&mut self, is_tagged: bool) -> Parsed<TemplateLiteral<'a>> {
        let start = self.token.start;
        let (mut quasis, mut expressions) = (self.no_items(), self.no_items());
        loop {
            let quasi = self.quasi(is_tagged)?;
            let is_last = quasi.tail;
            self.meter.push(&mut quasis, quasi);
            if is_last {
                return Ok(TemplateLiteral::new(self.since(start), quasis, expressions, self));
            }
            let expression = self.enclosed(Self::expression)?;
            self.meter.push(&mut expressions, expression);
            self.resume_template()?;
        }
    }

    /// Makes the `}` of a substitution the next piece of its template.
    pub(super) fn resume_template(&mut self) -> Parsed<()> {
        if !self.at(Kind::BraceClose) {
            return self.unexpected();
        }
        self.token = self.lexer.as_template(self.token);
        if self.token.kind.is_template() { Ok(()) } else { self.unexpected() }
    }

    fn quasi(&mut self, is_tagged: bool) -> Parsed<TemplateElement<'a>> {
        let token = self.advance();
        let is_last = token.kind == Kind::TemplateTail;
        let inside = Span::new(token.start + 1, token.end - if is_last { 1 } else { 2 });
        let raw = match is_tagged {
            true => self.cooked(token, inside, Quoting::Raw)?.text,
            false => self.text(inside),
        };
        let cooked = self.cooked(token, inside, Quoting::Template);
        let cooked = if is_tagged { cooked.ok() } else { Some(cooked?) };
        let value = TemplateElementValue {
            raw: raw.into(),
            cooked: cooked.as_ref().map(|cooked| cooked.text.into()),
        };
        let mut quasi = TemplateElement::new(inside, value, is_last, self);
        quasi.lone_surrogates = cooked.is_some_and(|cooked| cooked.has_lone_surrogates);
        Ok(quasi)
    }
}
