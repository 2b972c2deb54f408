//! Reads a program. It may come from a damaged cage, so a word that is not there reads as a failure.

use std::collections::BTreeSet;

use seawall_layout::regexp::{BITMAP_BYTES, bitmap_position, header, op};

#[derive(Clone, Copy)]
pub(super) struct Program<'a>(pub &'a [u32]);

/// An instruction, by its byte offset.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub program: Program<'a>,
    pub at: u32,
}

impl<'a> Program<'a> {
    pub fn word(self, at: u32) -> u32 {
        self.0.get(at as usize / 4).copied().unwrap_or(op::FAIL.into())
    }

    pub fn byte(self, at: u32) -> u8 {
        self.word(at).to_le_bytes()[at as usize % 4]
    }

    pub fn is_wide(self) -> bool {
        self.word(header::FLAGS as u32 * 4) & header::WIDE_PROGRAM != 0
    }

    pub fn entry(self) -> u32 {
        self.word(header::ENTRY as u32 * 4)
    }

    pub fn instruction(self, at: u32) -> Instruction<'a> {
        Instruction { program: self, at }
    }

    /// The runs of characters in a bitmap, each as its first and its last.
    pub fn ranges(self, bitmap: u32) -> Vec<(u8, u8)> {
        let members: Vec<u8> = (0..=u8::MAX)
            .filter(|&character| {
                let (byte, bit) = bitmap_position(character);
                self.byte(bitmap.wrapping_add(byte as u32)) >> bit & 1 != 0
            })
            .collect();
        members.chunk_by(|a, b| b - a == 1).map(|run| (run[0], run[run.len() - 1])).collect()
    }

    /// Where a set's ranges from 256 up start and end.
    pub fn boundaries(self, set: u32) -> &'a [u32] {
        let count = set.wrapping_add(BITMAP_BYTES as u32);
        self.0
            .get(count as usize / 4 + 1..)
            .and_then(|rest| rest.get(..self.word(count) as usize))
            .unwrap_or_default()
    }

    /// The offsets of the instructions that can run, and of those that need a label.
    pub fn reach(self) -> (BTreeSet<u32>, BTreeSet<u32>) {
        let (mut reached, mut labels) = (BTreeSet::new(), BTreeSet::from([self.entry()]));
        let mut pending = vec![self.entry()];
        while let Some(at) = pending.pop() {
            if reached.insert(at) {
                let instruction = self.instruction(at);
                labels.extend(instruction.targets());
                pending.extend(instruction.targets().into_iter().chain(instruction.next()));
            }
        }
        (reached, labels)
    }
}

impl Instruction<'_> {
    pub fn opcode(self) -> u8 {
        self.operand(0) as u8
    }

    pub fn argument(self) -> u32 {
        self.operand(0) >> 8
    }

    pub fn has(self, flag: u32) -> bool {
        self.argument() & flag != 0
    }

    pub fn operand(self, index: u32) -> u32 {
        self.program.word(self.at.wrapping_add(index * 4))
    }

    pub fn target(self, index: u32) -> u32 {
        self.at.wrapping_add(self.operand(index))
    }

    /// The `GIVE_BACK` of a `GREEDY_RUN`.
    pub fn give_back(self) -> Self {
        self.program.instruction(self.at.wrapping_add(16))
    }

    /// A switch's case for each code unit up to 255.
    pub fn cases(self) -> impl Iterator<Item = u32> {
        (0..=u32::from(u8::MAX))
            .map(move |unit| self.program.byte(self.operand(1).wrapping_add(unit)).into())
    }

    /// Where it may jump or backtrack to.
    fn targets(self) -> Vec<u32> {
        match self.opcode() {
            op::JUMP | op::LOOK => vec![self.target(1)],
            op::SPLIT | op::COUNT => vec![self.target(3), self.target(4)],
            op::SWITCH => {
                (0..=self.cases().max().unwrap_or(0)).map(|case| self.target(2 + case)).collect()
            }
            op::GREEDY_RUN => vec![self.give_back().at],
            _ => Vec::new(),
        }
    }

    /// The instruction that it may go on to without a jump.
    fn next(self) -> Option<u32> {
        let words = match self.opcode() {
            op::UNIT
            | op::SAVE
            | op::MARK
            | op::PROGRESS
            | op::INPUT_START
            | op::INPUT_END
            | op::LOOK_ACCEPT
            | op::STEP => 1,
            op::SET
            | op::DIRECTED_SET
            | op::PEEK
            | op::GIVE_BACK
            | op::CLEAR
            | op::BOUNDARY
            | op::LOOK => 2,
            op::BACKREFERENCE => 3,
            op::RUN | op::GREEDY_RUN => 4,
            op::LITERAL | op::COUNT => 5,
            _ => return None,
        };
        Some(self.at.wrapping_add(words * 4))
    }
}
