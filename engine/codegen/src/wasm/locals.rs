//! Gives each value a local. Values that are never live together share one, because compiling a
//! function takes memory for each local in each block.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use seawall_optimizer::low::{BlockId, Function, Operation, Type, Value};
use wasm_encoder::ValType;

use super::structure::{Label, Step};

pub(super) struct Locals {
    pub indices: SecondaryMap<Value, u32>,
    pub uses: SecondaryMap<Value, u32>,
    /// Of those that follow the parameters.
    pub types: Vec<ValType>,
}

/// When values are written and read, in one count of all that the steps do.
#[derive(Default)]
struct Timeline {
    now: u32,
    /// By the time of their first write.
    values: Vec<(u32, Value)>,
    is_written: SecondaryMap<Value, bool>,
    defined_at: SecondaryMap<Value, u32>,
    last_touched: SecondaryMap<Value, u32>,
    uses: SecondaryMap<Value, u32>,
    loop_starts: SecondaryMap<BlockId, u32>,
    /// From each loop's start to its last back edge.
    loops: BTreeMap<u32, u32>,
}

impl Locals {
    pub fn assign(function: &Function, steps: &[Step<'_>]) -> Self {
        let mut timeline = Timeline::default();
        steps.iter().for_each(|step| timeline.add(function, step));
        let parameters = &function.blocks[function.order[0]].parameters;
        let mut indices = SecondaryMap::new();
        parameters.iter().zip(0..).for_each(|(&parameter, index)| indices[parameter] = index);

        let mut types = Vec::new();
        // For each type, its locals by the time from which they are free.
        let mut pools = BTreeMap::<ValType, std::collections::BTreeSet<(u32, u32)>>::new();
        for &(start, value) in &timeline.values {
            let ty = value_type(function.type_of(value).expect("only a result is written"));
            let pool = pools.entry(ty).or_default();
            let free =
                pool.range(..(start, 0)).next_back().copied().and_then(|free| pool.take(&free));
            indices[value] = free.map_or_else(
                || {
                    types.push(ty);
                    (parameters.len() + types.len() - 1) as u32
                },
                |(_, index)| index,
            );
            pool.insert((timeline.end_of_life(value), indices[value]));
        }
        Self { indices, uses: timeline.uses, types }
    }

    pub fn count(&self) -> u32 {
        self.types.len() as u32
    }
}

pub(super) fn value_type(ty: Type) -> ValType {
    match ty {
        Type::Flag | Type::I32 | Type::Offset => ValType::I32,
        Type::I64 => ValType::I64,
        Type::F64 => ValType::F64,
    }
}

impl Timeline {
    fn add(&mut self, function: &Function, step: &Step<'_>) {
        self.now += 1;
        match step {
            Step::Block | Step::End => {}
            Step::Loop(header) => self.loop_starts[*header] = self.now,
            Step::Body(block) => {
                let block = &function.blocks[*block];
                block
                    .parameters
                    .iter()
                    .for_each(|&parameter| self.defined_at[parameter] = self.now);
                block.body.iter().for_each(|&value| self.instruction(function, value));
            }
            Step::Move(edge) => {
                edge.arguments.iter().for_each(|&argument| self.read(argument));
                self.now += 1;
                function.blocks[edge.target]
                    .parameters
                    .iter()
                    .for_each(|&parameter| self.write(parameter));
            }
            Step::If(test) => self.read(test.condition),
            Step::Branch(label) => self.branch(*label),
            Step::BranchIf(test, label) => {
                self.read(test.condition);
                self.branch(*label);
            }
            Step::Table(index, labels) => {
                self.read(*index);
                labels.iter().for_each(|&label| self.branch(label));
            }
            Step::Return(value) => self.read(*value),
        }
    }

    fn instruction(&mut self, function: &Function, value: Value) {
        let operation = &function.instructions[value].operation;
        self.now += 1;
        operation.for_each_operand(|operand| self.read(operand));
        if let Operation::Overflowed(checked) = *operation {
            // WebAssembly has no flags, so the test is made from the operands.
            function.instructions[checked].operation.for_each_operand(|operand| self.read(operand));
        }
        // A constant is written anew at each use.
        if function.type_of(value).is_some()
            && !matches!(operation, Operation::Constant(_) | Operation::Parameter)
        {
            self.now += 1;
            self.defined_at[value] = self.now;
            self.write(value);
        }
    }

    fn read(&mut self, value: Value) {
        self.uses[value] += 1;
        self.last_touched[value] = self.now;
    }

    fn write(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_written[value], true) {
            self.values.push((self.now, value));
        }
        self.last_touched[value] = self.now;
    }

    fn branch(&mut self, label: Label) {
        if let Some(header) = label.header {
            self.loops.insert(self.loop_starts[header], self.now);
        }
    }

    /// A value that a loop reads from outside must last until that loop's last turn.
    fn end_of_life(&self, value: Value) -> u32 {
        let mut end = self.last_touched[value];
        for (&loop_start, &loop_end) in self.loops.range(self.defined_at[value]..) {
            if loop_start > end {
                break;
            }
            end = end.max(loop_end);
        }
        end
    }
}
