//! Lays out a program's constants and instructions.

use std::collections::HashMap;

use seawall_layout::regexp::{HIGH, header, op};

use crate::guard::Guard;
use crate::set::CharSet;

/// About how many words of code lie between two steps.
const WORDS_PER_STEP: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Label(usize);

/// A word that is to hold the distance from its instruction to a label.
struct Jump {
    instruction: usize,
    word: usize,
    target: Label,
}

pub(crate) struct Assembler {
    /// The header and the constants.
    front: Vec<u32>,
    constants: HashMap<Vec<u32>, u32>,
    guards: HashMap<Guard, u32>,
    code: Vec<u32>,
    labels: Vec<usize>,
    jumps: Vec<Jump>,
    last_step: usize,
}

impl Assembler {
    pub(crate) fn new() -> Self {
        Self {
            front: vec![0; header::WORDS],
            constants: HashMap::new(),
            guards: HashMap::new(),
            code: Vec::new(),
            labels: Vec::new(),
            jumps: Vec::new(),
            last_step: 0,
        }
    }

    /// Its memory, with room for its lists to grow and for a copy of the program.
    pub(crate) fn working_bytes(&self) -> usize {
        let tables = (self.constants.len() + self.guards.len()) * 2 * size_of::<(Guard, u32)>();
        let program = size_of_val(&self.front[..]) + size_of_val(&self.code[..]);
        tables + 3 * program + size_of_val(&self.labels[..]) + size_of_val(&self.jumps[..])
    }

    pub(crate) fn set_header(&mut self, index: usize, value: u32) {
        self.front[index] = value;
    }

    pub(crate) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    pub(crate) fn bind(&mut self, label: Label) {
        self.labels[label.0] = self.code.len();
    }

    pub(crate) fn instruction(&mut self, op: u8, argument: u32, operands: &[u32]) {
        self.code.push(u32::from(op) | argument << 8);
        self.code.extend_from_slice(operands);
    }

    pub(crate) fn step_if_due(&mut self) {
        if self.code.len() - self.last_step >= WORDS_PER_STEP {
            self.last_step = self.code.len();
            self.instruction(op::STEP, 0, &[]);
        }
    }

    /// An instruction whose operands end with jump targets.
    pub(crate) fn branch(&mut self, op: u8, argument: u32, operands: &[u32], targets: &[Label]) {
        let instruction = self.code.len();
        self.instruction(op, argument, operands);
        for &target in targets {
            self.jumps.push(Jump { instruction, word: self.code.len(), target });
            self.code.push(0);
        }
    }

    pub(crate) fn constant(&mut self, words: Vec<u32>) -> u32 {
        *self.constants.entry(words).or_insert_with_key(|words| {
            let offset = self.front.len() as u32 * 4;
            self.front.extend_from_slice(words);
            offset
        })
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> u32 {
        self.constant(to_words(bytes))
    }

    pub(crate) fn guard(&mut self, guard: Guard) -> u32 {
        if let Some(&offset) = self.guards.get(&guard) {
            return offset;
        }
        let offset = self.bytes(&guard.bitmap());
        self.guards.insert(guard, offset);
        offset
    }

    pub(crate) fn set(&mut self, set: &CharSet) -> u32 {
        let first_high = u32::from(HIGH) + 1;
        let mut words = to_words(&Guard::of(&set.clone().up_to(HIGH.into())).bitmap());
        let high = &set.ranges()[set.ranges().partition_point(|range| range.1 < first_high)..];
        words.push(2 * high.len() as u32);
        words.extend(high.iter().flat_map(|&(first, last)| [first.max(first_high), last + 1]));
        self.constant(words)
    }

    pub(crate) fn finish(mut self) -> Vec<u32> {
        for jump in &self.jumps {
            let distance = self.labels[jump.target.0].wrapping_sub(jump.instruction);
            self.code[jump.word] = (distance as u32).wrapping_mul(4);
        }
        self.front[header::ENTRY] = self.front.len() as u32 * 4;
        self.front.append(&mut self.code);
        self.front
    }
}

fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}
