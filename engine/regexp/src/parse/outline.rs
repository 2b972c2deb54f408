//! What must be known of a whole pattern before it is parsed.

use crate::Flags;

#[derive(Clone, Copy, Default)]
pub(crate) struct Outline {
    /// The deepest nesting of groups and classes, which decides the size of the parser's stack.
    pub(crate) depth: usize,
    /// What `\1` and `\k` mean depends on groups that may come after them.
    pub(super) group_count: u32,
    pub(super) has_names: bool,
}

impl Outline {
    pub(crate) fn of(pattern: &[u16], flags: Flags) -> Self {
        let (mut outline, mut groups, mut classes) = (Self::default(), 0_usize, 0);
        let ascii = |at: usize| pattern.get(at).and_then(|&unit| u8::try_from(unit).ok());
        let mut at = 0;
        while at < pattern.len() {
            match ascii(at) {
                Some(b'\\') => at += 1,
                Some(b'[') if classes == 0 || flags.contains(Flags::UNICODE_SETS) => classes += 1,
                Some(b']') if classes > 0 => classes -= 1,
                Some(b')') if classes == 0 => groups = groups.saturating_sub(1),
                Some(b'(') if classes == 0 => {
                    let is_plain = ascii(at + 1) != Some(b'?');
                    let is_named = !is_plain
                        && ascii(at + 2) == Some(b'<')
                        && !matches!(ascii(at + 3), Some(b'=' | b'!'));
                    outline.group_count += u32::from(is_plain || is_named);
                    outline.has_names |= is_named;
                    groups += 1;
                }
                _ => {}
            }
            outline.depth = outline.depth.max(groups + classes);
            at += 1;
        }
        outline
    }
}
