//! The code that writes an exit's values.
//!
//! Neighbouring states differ in few values, and writing each state whole would be most of a large
//! function. So the words that most states have get the first places, and the tails form a tree: each
//! writes what only it has, and goes on to the blocks that write what it has in common with others.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use seawall_code::ExitState;
use seawall_layout::cage;

use super::Lowering;
use super::emit::fixed;
use crate::Overrun;
use crate::graph::Graph;
use crate::low::{BlockId, Type, Value};

/// A shared block costs about as much as so many stores.
const LEAST_SAVED_STORES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Word {
    pub value: Value,
    /// The value has 32 bits, and all 64 are read.
    pub is_widened: bool,
}

/// An open block that is to write `words`, and then deoptimize with `exit`.
pub(super) struct Tail {
    pub block: BlockId,
    pub exit: Value,
    pub words: Vec<Word>,
}

pub(super) fn put_common_words_first(
    tails: &mut [Tail],
    states: &mut [ExitState],
    graph: &Graph,
) -> Result<(), Overrun> {
    let mut counts = FxHashMap::<Word, u32>::default();
    tails.iter().flat_map(|tail| &tail.words).for_each(|&it| *counts.entry(it).or_default() += 1);
    for (tail, state) in tails.iter_mut().zip(states) {
        graph.check_budget()?;
        let rank = |(&word, index)| (Reverse(counts[&word]), word, index);
        let mut ranked: Vec<_> = tail.words.iter().zip(0..).map(rank).collect();
        ranked.sort_unstable();
        let mut places = vec![0; ranked.len()];
        for (place, (_, word, index)) in ranked.into_iter().enumerate() {
            (tail.words[place], places[index]) = (word, place as u32);
        }
        state.renumber_words(&places);
    }
    Ok(())
}

impl Lowering<'_> {
    pub fn write_tails(
        &mut self,
        mut tails: Vec<Tail>,
        deoptimize: BlockId,
    ) -> Result<(), Overrun> {
        tails.sort_by(|left, right| left.words.cmp(&right.words));
        // Tails that start alike, the block that they go on to, and how many words that leaves to others.
        let mut groups = vec![(&tails[..], deoptimize, 0)];
        while let Some((group, mut next, mut written)) = groups.pop() {
            let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
            self.check_budget()?;
            let common = first.words.iter().zip(&last.words).take_while(|(a, b)| a == b).count();
            if (common - written) * (group.len() - 1) >= LEAST_SAVED_STORES {
                let (block, exit) = self.exit_block();
                self.start(block);
                self.write_words(&first.words[..common], written);
                self.jump(next, &[exit]);
                (next, written) = (block, common);
            }
            for part in group.chunk_by(|a, b| a.words.get(common) == b.words.get(common)) {
                if part.len() > 1 && part[0].words.len() > common {
                    groups.push((part, next, written));
                    continue;
                }
                for tail in part {
                    self.check_budget()?;
                    self.current = tail.block;
                    self.write_words(&tail.words, written);
                    self.jump(next, &[tail.exit]);
                }
            }
        }
        Ok(())
    }

    fn write_words(&mut self, words: &[Word], skipped: usize) {
        for (word, place) in words.iter().zip(0..).skip(skipped) {
            let value =
                if word.is_widened { self.resize(Type::I64, word.value) } else { word.value };
            self.store(fixed(cage::EXIT_VALUES + place * 8), value);
        }
    }
}
