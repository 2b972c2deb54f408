//! `localeCompare`, with no locale.
//!
//! As in Unicode's root collation, base letters decide first, then accents, then case, and spaces,
//! punctuation and digits come before letters. Beyond that, scripts are in code point order.

use std::cmp::Ordering;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use seawall_vm::prelude::*;

use super::this_flat;
use super::unicode::{Form, normalized};

/// The ASCII characters that are neither letters nor digits, in order. Other controls are ignored.
const ASCII_ORDER: &str = "\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// The commonest accents in order; the rest follow.
const ACCENT_ORDER: &str = "\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{308}\u{30B}\u{303}\u{307}";

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
pub(super) fn locale_compare(cx: &mut Context, call: Call) -> Completion<Value> {
    let (left, right) = (this_flat(cx, call)?, cx.to_flat_string(call.argument(0))?);
    let (left, right) = (normalized(cx, left, Form::Nfd)?, normalized(cx, right, Form::Nfd)?);
    let (left, right) = (left.units(cx), right.units(cx));
    let order = match left.as_ascii().zip(right.as_ascii()) {
        Some((left, right)) => {
            let shared =
                left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
            compare([left, right].map(|text| move || text[shared..].bytes().map(char::from)))
        }
        None => compare([left, right].map(|units| move || units.chars().flat_map(spelled_out))),
    };
    Ok(Value::int32(order as i32))
}

/// Compares two texts, level by level, by the weights of the characters that have one.
fn compare<I: Iterator<Item = char>>([left, right]: [impl Fn() -> I; 2]) -> Ordering {
    (left().filter_map(base).cmp(right().filter_map(base)))
        .then_with(|| left().filter_map(accent).cmp(right().filter_map(accent)))
        .then_with(|| left().filter_map(case).cmp(right().filter_map(case)))
}

/// The letters that have no decomposition, yet sort as others do. The second may be an accent.
fn spelled_out(character: char) -> impl Iterator<Item = char> {
    const STROKE: char = '\u{338}';
    const LIGATURE: char = '\u{35C}';
    let (first, rest) = match character {
        'ß' => ('s', [Some(LIGATURE), Some('s')]),
        'æ' => ('a', [Some(LIGATURE), Some('e')]),
        'Æ' => ('A', [Some(LIGATURE), Some('E')]),
        'œ' => ('o', [Some(LIGATURE), Some('e')]),
        'Œ' => ('O', [Some(LIGATURE), Some('E')]),
        'ø' => ('o', [Some(STROKE), None]),
        'Ø' => ('O', [Some(STROKE), None]),
        'ł' => ('l', [Some(STROKE), None]),
        'Ł' => ('L', [Some(STROKE), None]),
        'đ' | 'ð' => ('d', [Some(STROKE), None]),
        'Đ' | 'Ð' => ('D', [Some(STROKE), None]),
        other => (other, [None, None]),
    };
    std::iter::once(first).chain(rest.into_iter().flatten())
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    AsciiSymbol,
    Symbol,
    Number,
    Letter,
}

fn category(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}

fn base(character: char) -> Option<(Class, usize)> {
    if character.is_ascii_alphabetic() {
        return Some((Class::Letter, character.to_ascii_lowercase() as usize));
    }
    if character.is_ascii() && !character.is_ascii_digit() {
        return Some((Class::AsciiSymbol, ASCII_ORDER.find(character)?));
    }
    let class = match category(character) {
        GeneralCategory::NonspacingMark | GeneralCategory::Control | GeneralCategory::Format => {
            return None;
        }
        category if GeneralCategoryGroup::Number.contains(category) => Class::Number,
        _ if character.is_alphabetic() => Class::Letter,
        _ => Class::Symbol,
    };
    Some((class, character.to_lowercase().next()? as usize))
}

fn accent(character: char) -> Option<usize> {
    if category(character) != GeneralCategory::NonspacingMark {
        return base(character).map(|_| 0);
    }
    Some(1 + ACCENT_ORDER.find(character).unwrap_or(character as usize))
}

fn case(character: char) -> Option<bool> {
    base(character).map(|_| character.is_uppercase())
}
