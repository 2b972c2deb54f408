//! From offsets in the JavaScript to those in the TypeScript that it was made of.

use crate::Span;

/// A run of the JavaScript, up to the next one.
struct Segment {
    start: u32,
    origin: oxc_span::Span,
    /// It is the text of its origin. Otherwise it stands for that as a whole.
    is_copy: bool,
}

/// Each list is in the order of the JavaScript.
#[derive(Default)]
pub(super) struct PositionMap {
    segments: Vec<Segment>,
    function_starts: Vec<(u32, u32)>,
    function_ends: Vec<(u32, u32)>,
}

impl PositionMap {
    pub fn size(&self) -> usize {
        let functions = self.function_starts.capacity() + self.function_ends.capacity();
        self.segments.capacity() * size_of::<Segment>() + functions * size_of::<(u32, u32)>()
    }

    pub fn add(&mut self, start: u32, origin: oxc_span::Span, is_copy: bool) {
        self.segments.push(Segment { start, origin, is_copy });
    }

    pub fn start_function(&mut self, at: u32, original: u32) {
        self.function_starts.push((at, original));
    }

    pub fn end_function(&mut self, at: u32, original: u32) {
        self.function_ends.push((at, original));
    }

    fn segment(&self, offset: u32) -> Option<&Segment> {
        self.segments[..self.segments.partition_point(|segment| segment.start <= offset)].last()
    }

    /// Where the token at `offset` came from.
    pub fn offset(&self, offset: u32) -> u32 {
        self.segment(offset).map_or(0, |&Segment { start, origin, is_copy }| {
            if is_copy { origin.end.min(origin.start + (offset - start)) } else { origin.start }
        })
    }

    pub fn span(&self, span: Span) -> Span {
        let start = self.offset(span.start);
        let last = span.end.checked_sub(1).filter(|&last| last >= span.start);
        let end = match last.and_then(|last| self.segment(last)) {
            Some(&Segment { start, origin, is_copy: true }) => {
                origin.end.min(origin.start + (span.end - start))
            }
            Some(segment) => segment.origin.end,
            None => start,
        };
        Span { start, end: end.max(start) }
    }

    /// A function's span has the modifiers and types at its ends, since a saved profile knows a
    /// function by that text.
    pub fn function_span(&self, span: Span) -> Span {
        let find = |marks: &[(u32, u32)], offset| {
            marks.binary_search_by_key(&offset, |mark| mark.0).ok().map(|index| marks[index].1)
        };
        let plain = self.span(span);
        let start = find(&self.function_starts, span.start).unwrap_or(plain.start);
        let end = find(&self.function_ends, span.end).unwrap_or(plain.end);
        Span { start, end: end.max(start) }
    }
}
