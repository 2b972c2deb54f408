//! Where each instruction came from. Only errors and tools ask, so it is packed.

use bincode::config::standard;
use bincode::{Decode, Encode};

use crate::meter::Meter;
use crate::{Label, Span};

/// A search starts at one of every so many entries.
const GROUP: usize = 16;

/// Where the instructions from `pc` on, up to the next entry, came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub pc: Label,
    /// The byte that a stack trace points at.
    pub offset: u32,
    /// The expression that an error message quotes, such as a callee.
    pub subject: Span,
}

/// One entry, as it differs from the one before it in its group. Small numbers take a byte.
#[derive(Encode, Decode)]
struct Step {
    pc: u32,
    offset: i32,
    subject_start: i32,
    subject_length: u32,
}

impl SourcePosition {
    const ORIGIN: Self = Self { pc: Label(0), offset: 0, subject: Span { start: 0, end: 0 } };

    fn step_to(self, next: Self) -> Step {
        Step {
            pc: next.pc.0 - self.pc.0,
            offset: next.offset.wrapping_sub(self.offset) as i32,
            subject_start: next.subject.start.wrapping_sub(self.subject.start) as i32,
            subject_length: next.subject.end.wrapping_sub(next.subject.start),
        }
    }

    fn after(self, step: Step) -> Self {
        let start = self.subject.start.wrapping_add_signed(step.subject_start);
        Self {
            pc: Label(self.pc.0.wrapping_add(step.pc)),
            offset: self.offset.wrapping_add_signed(step.offset),
            subject: Span { start, end: start.wrapping_add(step.subject_length) },
        }
    }
}

#[derive(Debug, Default, Encode, Decode)]
pub struct Positions {
    steps: Box<[u8]>,
    /// For each group but the first: its first instruction, and where it is in `steps`.
    groups: Box<[(Label, usize)]>,
}

impl Positions {
    pub(crate) fn size(&self) -> usize {
        self.steps.len() + size_of_val(&*self.groups)
    }

    /// `entries` are sorted by `pc`.
    pub(crate) fn pack(entries: &[SourcePosition]) -> Self {
        let (mut steps, mut groups) = (Vec::with_capacity(entries.len() * 6), Vec::new());
        for group in entries.chunks(GROUP) {
            groups.extend((!steps.is_empty()).then(|| (group[0].pc, steps.len())));
            let mut previous = SourcePosition::ORIGIN;
            for &entry in group {
                bincode::encode_into_std_write(previous.step_to(entry), &mut steps, standard())
                    .expect("a vector takes any bytes");
                previous = entry;
            }
        }
        Self { steps: steps.into(), groups: groups.into() }
    }

    /// The same instructions, with what `change` makes of their places.
    pub(crate) fn map(&self, meter: &Meter<'_>, change: impl Fn(&mut SourcePosition)) -> Self {
        let (mut entries, mut rest, mut previous) =
            (Vec::new(), &*self.steps, SourcePosition::ORIGIN);
        // An entry takes at least four bytes.
        let scratch_bytes = rest.len() / 4 * size_of::<SourcePosition>();
        if meter.foresee(scratch_bytes) {
            entries.reserve_exact(rest.len() / 4);
        }
        while let Ok((step, length)) = bincode::decode_from_slice(rest, standard())
            && meter.tick()
        {
            let base = if entries.len() % GROUP == 0 { SourcePosition::ORIGIN } else { previous };
            (previous, rest) = (base.after(step), &rest[length..]);
            change(entries.push_mut(previous));
        }
        Self::pack(&entries)
    }

    pub fn at(&self, pc: Label) -> Option<SourcePosition> {
        let (before, after) = self.groups.split_at(self.groups.partition_point(|it| it.0 <= pc));
        let start = before.last().map_or(0, |group| group.1);
        let mut rest = self.steps.get(start..after.first().map_or(self.steps.len(), |it| it.1))?;
        let mut found = None;
        while !rest.is_empty() {
            let (step, length) = bincode::decode_from_slice(rest, standard()).ok()?;
            let entry = found.unwrap_or(SourcePosition::ORIGIN).after(step);
            if entry.pc > pc {
                break;
            }
            (found, rest) = (Some(entry), &rest[length..]);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_instruction_finds_the_last_entry_at_or_before_it() {
        let entry = |index: u32| {
            let offset = index.wrapping_mul(0x9E37_79B9) >> (index % 32);
            let subject = Span { start: offset / 2, end: offset };
            SourcePosition { pc: Label(index * 3), offset, subject }
        };
        for count in [1, 16, 17, 100] {
            let positions = Positions::pack(&Vec::from_iter((0..count).map(entry)));
            for pc in 0..count * 3 + 5 {
                assert_eq!(positions.at(Label(pc)), Some(entry((pc / 3).min(count - 1))));
            }
        }
    }
}
