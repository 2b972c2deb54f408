//! Measures a function in the ways that a back end's time and memory grow with.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Block, BlockId, Function, Instruction, Operation, Value};
use crate::{Budget, Overrun};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub instructions: u64,
    pub blocks: u64,
    pub edges: u64,
    pub parameters: u64,
    /// The values that edges pass to parameters.
    pub arguments: u64,
    /// The sum, over the blocks, of the values that are live into each.
    pub live_values: u64,
    /// The same over the calls, and over the loops.
    pub live_at_calls: u64,
    pub live_at_loops: u64,
    /// The instructions that are added if each block computes again all the pure values that it needs.
    /// It is counted no further than [`Size::MAX_RECOMPUTED`].
    pub recomputed: u64,
}

impl Size {
    pub const MAX_RECOMPUTED: u64 = 1 << 21;
}

/// Where values are made and used.
#[derive(Default)]
struct Uses {
    homes: SecondaryMap<Value, Option<BlockId>>,
    /// Each use of a value in another block than its own, in the order of the blocks.
    far: Vec<(Value, BlockId)>,
    predecessors: SecondaryMap<BlockId, Vec<BlockId>>,
    is_loop: SecondaryMap<BlockId, bool>,
}

impl Function {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.instructions.len() * (size_of::<Instruction>() + 8)
            + self.blocks.len() * (size_of::<Block>() + 32)
    }

    pub fn size(&self, budget: &Budget) -> Result<Size, Overrun> {
        let mut uses = self.uses();
        let mut size =
            Size { recomputed: self.count_recomputed(&uses, budget)?, ..Size::default() };
        let live = self.count_live(&mut uses, budget)?;
        for &id in &self.order {
            let block = &self.blocks[id];
            let is_call = |value: &&Value| {
                let operation = &self.instructions[**value].operation;
                matches!(operation, Operation::Runtime { .. } | Operation::CallEntry { .. })
            };
            let (edges, parameters) =
                (uses.predecessors[id].len() as u64, block.parameters.len() as u64);
            let live = live[id.index()];
            size.instructions += block.body.len() as u64;
            size.blocks += 1;
            size.edges += edges;
            size.parameters += parameters;
            size.arguments += edges * parameters;
            size.live_values += live + parameters;
            size.live_at_calls +=
                (live + parameters) * block.body.iter().filter(is_call).count() as u64;
            size.live_at_loops += if uses.is_loop[id] { live + parameters + 1 } else { 0 };
        }
        Ok(size)
    }

    fn uses(&self) -> Uses {
        let (mut uses, mut is_seen) = (Uses::default(), SecondaryMap::<BlockId, bool>::new());
        for &id in &self.order {
            let block = &self.blocks[id];
            is_seen[id] = true;
            block
                .parameters
                .iter()
                .chain(&block.body)
                .for_each(|&value| uses.homes[value] = Some(id));
            let mut note_use = |value: Value| {
                if uses.homes[value] != Some(id) {
                    uses.far.push((value, id));
                }
            };
            for &value in &block.body {
                self.instructions[value].operation.for_each_operand(&mut note_use);
            }
            let Some(end) = &block.end else { continue };
            end.for_each_operand(note_use);
            end.for_each_target(|target| {
                uses.predecessors[target].push(id);
                uses.is_loop[target] |= is_seen[target] && !self.blocks[target].is_cold;
            });
        }
        uses
    }

    /// For each block, the values that are live into it. It takes time in proportion to their sum.
    fn count_live(&self, uses: &mut Uses, budget: &Budget) -> Result<Vec<u64>, Overrun> {
        uses.far.sort_unstable_by_key(|&(value, _)| value);
        let (mut live, mut pending) = (vec![0; self.blocks.len()], Vec::new());
        let mut last_live =
            SecondaryMap::<BlockId, Option<Value>>::with_capacity(self.blocks.len());
        let mut total = 0;
        for of_value in uses.far.chunk_by(|a, b| a.0 == b.0) {
            // No back end needs less than this for a live value, so there is no use in counting on.
            budget.check(self.bytes() + 8 * total)?;
            let value = of_value[0].0;
            pending.extend(of_value.iter().map(|&(_, block)| block));
            while let Some(block) = pending.pop() {
                if uses.homes[value] != Some(block)
                    && last_live[block].replace(value) != Some(value)
                {
                    live[block.index()] += 1;
                    total += 1;
                    pending.extend(&uses.predecessors[block]);
                }
            }
        }
        Ok(live)
    }

    fn count_recomputed(&self, uses: &Uses, budget: &Budget) -> Result<u64, Overrun> {
        let mut last_needed =
            SecondaryMap::<Value, Option<BlockId>>::with_capacity(self.instructions.len());
        let (mut count, mut pending) = (0, Vec::new());
        for of_block in uses.far.chunk_by(|a, b| a.1 == b.1) {
            budget.check(self.bytes())?;
            let block = Some(of_block[0].1);
            pending.extend(of_block.iter().map(|&(value, _)| value));
            while let Some(value) = pending.pop() {
                let operation = &self.instructions[value].operation;
                if is_pure(operation) && std::mem::replace(&mut last_needed[value], block) != block
                {
                    count += 1;
                    operation.for_each_operand(|operand| pending.push(operand));
                }
            }
            if count >= Size::MAX_RECOMPUTED {
                return Ok(Size::MAX_RECOMPUTED);
            }
        }
        Ok(count)
    }
}

/// Whether it computes something, and a back end may move it anywhere.
fn is_pure(operation: &Operation) -> bool {
    use Operation::*;
    match operation {
        Unary(..) | Binary(..) | Compare(..) | Overflowing(..) | Overflowed(_) | Select(..) => true,
        Parameter | Constant(_) | Load(..) | Store(..) | StackLimit | NativeStackIsShort => false,
        Runtime { .. } | CallEntry { .. } => false,
    }
}
