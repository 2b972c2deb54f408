//! Builds the JavaScript from parts of the source and from new text.
//!
//! A cursor moves forward through the source, and what it passes is kept or skipped. Output goes to
//! the current *fragment*. A fragment can be placed in another before or after it is written, which
//! is how code is moved, and how a decision waits for the end of the file.

use std::fmt::{self, Write};

use oxc_span::Span;

use super::position_map::PositionMap;
use crate::meter::Meter;

/// Bound the new text, which a long name with many uses could otherwise make quadratic.
const NEW_BYTES_PER_BYTE: usize = 32;
const FREE_NEW_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FragmentId(u32);

#[derive(Clone, Copy)]
enum Piece {
    Copy(Span),
    /// A range of the new text, and the source that it stands for.
    New {
        range: Span,
        origin: Span,
    },
    /// Something was skipped, so the tokens on either side may need a space.
    Gap,
    Fragment(FragmentId),
    /// The function that starts or ends here did so at this offset of the source.
    FunctionStart(u32),
    FunctionEnd(u32),
}

pub(super) struct Output<'a> {
    meter: &'a Meter<'a>,
    source: &'a str,
    cursor: u32,
    fragments: Vec<Vec<Piece>>,
    current: FragmentId,
    new_text: String,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a str, meter: &'a Meter<'a>) -> Self {
        let (fragments, current) = (vec![Vec::new()], FragmentId(0));
        Self { meter, source, cursor: 0, fragments, current, new_text: String::new() }
    }

    /// Whether there is too much new text. No more is written then.
    pub fn is_full(&self) -> bool {
        let room = FREE_NEW_BYTES + NEW_BYTES_PER_BYTE * self.source.len();
        self.new_text.len() > room.min(1 << 29)
    }

    fn push(&mut self, piece: Piece) {
        // A piece, the room that its list grows by, and its entry in the map.
        if self.meter.charge(3 * size_of::<Piece>()) {
            self.fragments[self.current.0 as usize].push(piece);
        }
    }

    /// Copies a part of the source, wherever the cursor is.
    pub fn copy(&mut self, span: Span) {
        self.push(Piece::Copy(span));
    }

    pub fn keep_to(&mut self, offset: u32) {
        if offset > self.cursor {
            self.copy(Span::new(self.cursor, offset));
            self.cursor = offset;
        }
    }

    pub fn skip_to(&mut self, offset: u32) {
        if offset > self.cursor {
            self.push(Piece::Gap);
            self.cursor = offset;
        }
    }

    pub fn erase(&mut self, start: u32, end: u32) {
        self.keep_to(start);
        self.skip_to(end);
    }

    /// Adds text that stands for `origin`, wherever the cursor is.
    pub fn write(&mut self, origin: Span, text: impl fmt::Display) {
        if !self.meter.tick() || self.is_full() {
            return;
        }
        let start = self.new_text.len();
        write!(self.new_text, "{text}").expect("a string takes any text");
        self.meter.charge(2 * (self.new_text.len() - start));
        let range = Span::new(start as u32, self.new_text.len() as u32);
        self.push(Piece::New { range, origin });
    }

    pub fn insert(&mut self, offset: u32, text: impl fmt::Display) {
        self.keep_to(offset);
        self.write(Span::empty(offset), text);
    }

    pub fn replace(&mut self, span: Span, text: impl fmt::Display) {
        self.erase(span.start, span.end);
        self.write(span, text);
        self.push(Piece::Gap);
    }

    /// Says that a function which starts next has lost the source from `offset` on.
    pub fn start_function(&mut self, offset: u32) {
        self.push(Piece::FunctionStart(offset));
    }

    /// Says that a function ends at `offset`, which matters if its last tokens were skipped.
    pub fn end_function(&mut self, offset: u32) {
        if self.cursor == offset {
            self.push(Piece::FunctionEnd(offset));
        }
    }

    /// A fragment that has no place yet.
    pub fn fragment(&mut self) -> FragmentId {
        self.meter.charge(2 * size_of::<Vec<Piece>>() + 4 * size_of::<Piece>());
        self.fragments.push(Vec::new());
        FragmentId(self.fragments.len() as u32 - 1)
    }

    pub fn place(&mut self, offset: u32, fragment: FragmentId) {
        self.keep_to(offset);
        self.push(Piece::Fragment(fragment));
    }

    /// Places a new fragment.
    pub fn reserve(&mut self, offset: u32) -> FragmentId {
        let fragment = self.fragment();
        self.place(offset, fragment);
        fragment
    }

    /// Sends output to `fragment`, and returns the one that had it.
    pub fn switch(&mut self, fragment: FragmentId) -> FragmentId {
        std::mem::replace(&mut self.current, fragment)
    }

    pub fn append(&mut self, fragment: FragmentId, origin: Span, text: impl fmt::Display) {
        let outer = self.switch(fragment);
        self.write(origin, text);
        self.switch(outer);
    }

    pub fn clear(&mut self, fragment: FragmentId) {
        self.fragments[fragment.0 as usize].clear();
    }

    pub fn finish(self) -> (String, PositionMap) {
        let capacity = self.source.len() + self.new_text.len();
        let capacity = if self.meter.charge(capacity) { capacity } else { 0 };
        let (mut text, mut map) = (String::with_capacity(capacity), PositionMap::default());
        let (mut open, mut is_after_gap) = (vec![self.fragments[0].iter()], false);
        while let Some(pieces) = open.last_mut().filter(|_| self.meter.tick()) {
            let here = text.len() as u32;
            let (part, origin, is_copy) = match pieces.next() {
                Some(&Piece::Copy(span)) => (span.source_text(self.source), span, true),
                Some(&Piece::New { range, origin }) => {
                    (range.source_text(&self.new_text), origin, false)
                }
                other => {
                    match other {
                        Some(Piece::Fragment(id)) => {
                            open.push(self.fragments[id.0 as usize].iter())
                        }
                        Some(&Piece::FunctionStart(offset)) => map.start_function(here, offset),
                        Some(&Piece::FunctionEnd(offset)) => map.end_function(here, offset),
                        Some(_) => is_after_gap = true,
                        None => _ = open.pop(),
                    }
                    continue;
                }
            };
            let Some(first) = part.bytes().next() else { continue };
            if std::mem::take(&mut is_after_gap)
                && text.bytes().next_back().is_some_and(|last| could_join(last, first))
            {
                text.push(' ');
            }
            map.add(text.len() as u32, origin, is_copy);
            text.extend(self.meter.pieces(part));
        }
        (text, map)
    }
}

/// Whether the last byte of one token and the first of the next could read as one token.
fn could_join(last: u8, first: u8) -> bool {
    let is_of_word =
        |byte: u8| byte.is_ascii_alphanumeric() || byte >= 0x80 || b"_$\\".contains(&byte);
    let is_of_operator = |byte: u8| b"+-*/%<>=!&|^?.".contains(&byte);
    (is_of_word(first) && (is_of_word(last) || b"/.}".contains(&last)))
        || (is_of_operator(last) && is_of_operator(first))
        || (last.is_ascii_digit() && first == b'.')
}
