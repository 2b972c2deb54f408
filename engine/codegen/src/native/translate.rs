//! Walks a low IR function, and makes the same blocks in Cranelift IR.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, BlockArg, BlockCall, InstBuilder, JumpTableData, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::packed_option::PackedOption;
use cranelift_entity::SecondaryMap;
use seawall_optimizer::low::{self, BlockId, Edge, End, Operation, Type};

use super::calls::{self, Signatures};

pub(super) struct Translator<'a> {
    pub(super) source: &'a low::Function,
    pub(super) cursor: FuncCursor<'a>,
    pub(super) isa: &'a dyn TargetIsa,
    /// A copy of the pinned register that may be used again here.
    pub(super) cage: Option<ir::Value>,
    /// The copy that each block starts with.
    inherited_cages: SecondaryMap<BlockId, PackedOption<ir::Value>>,
    predecessors: SecondaryMap<BlockId, u32>,

    pub(super) signatures: Signatures,
    blocks: SecondaryMap<BlockId, PackedOption<ir::Block>>,
    values: SecondaryMap<low::Value, PackedOption<ir::Value>>,
    /// The flag of each `Overflowing` operation.
    overflows: SecondaryMap<low::Value, PackedOption<ir::Value>>,
}

/// `function` is empty.
pub(super) fn translate(source: &low::Function, isa: &dyn TargetIsa, function: &mut ir::Function) {
    function.signature = calls::entry_signature(isa);
    let mut blocks = SecondaryMap::with_capacity(source.blocks.len());
    let mut values = SecondaryMap::with_capacity(source.instructions.len());
    let mut predecessors = SecondaryMap::<BlockId, u32>::with_capacity(source.blocks.len());
    for &id in &source.order {
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        source.blocks[id]
            .end
            .iter()
            .for_each(|end| end.for_each_target(|target| predecessors[target] += 1));
        if id == source.order[0] {
            // Only entry 0 needs the cage as an argument.
            function.dfg.append_block_param(block, types::I64);
        } else if source.blocks[id].is_cold {
            function.layout.set_cold(block);
        }
        for &parameter in &source.blocks[id].parameters {
            values[parameter] = function
                .dfg
                .append_block_param(block, machine_type(type_of(source, parameter)))
                .into();
        }
        blocks[id] = block.into();
    }
    let mut translator = Translator {
        source,
        cursor: FuncCursor::new(function),
        isa,
        cage: None,
        inherited_cages: SecondaryMap::new(),
        predecessors,
        signatures: Signatures::default(),
        blocks,
        values,
        overflows: SecondaryMap::new(),
    };
    source.order.iter().for_each(|&id| translator.fill_block(id));
}

pub(super) fn machine_type(ty: Type) -> ir::Type {
    match ty {
        Type::Flag => types::I8,
        Type::I32 => types::I32,
        Type::I64 | Type::Offset => types::I64,
        Type::F64 => types::F64,
    }
}

fn type_of(source: &low::Function, value: low::Value) -> Type {
    source.type_of(value).unwrap_or_else(|| panic!("{value} is used, but has no result"))
}

impl Translator<'_> {
    pub(super) fn get(&self, value: low::Value) -> ir::Value {
        self.values[value]
            .expand()
            .unwrap_or_else(|| panic!("{value} is used before it is defined"))
    }

    pub(super) fn type_of(&self, value: low::Value) -> Type {
        type_of(self.source, value)
    }

    fn block(&self, id: BlockId) -> ir::Block {
        self.blocks[id]
            .expand()
            .unwrap_or_else(|| panic!("{id} is a target, but is not in the order"))
    }

    fn fill_block(&mut self, id: BlockId) {
        self.cursor.goto_bottom(self.block(id));
        self.cage = self.inherited_cages[id].expand();
        let block = &self.source.blocks[id];
        for &value in &block.body {
            self.values[value] = self.instruction(value).into();
        }
        let end = block.end.as_ref().unwrap_or_else(|| panic!("{id} has no end"));
        end.for_each_target(|target| {
            if self.predecessors[target] == 1 && !self.source.blocks[target].is_cold {
                self.inherited_cages[target] = self.cage.into();
            }
        });
        self.end(end);
    }

    fn instruction(&mut self, value: low::Value) -> Option<ir::Value> {
        Some(match self.source.instructions[value].operation {
            Operation::Parameter => self.get(value),
            Operation::Constant(bits) => self.constant(self.type_of(value), bits),
            Operation::Unary(operator, operand) => {
                self.unary(operator, self.type_of(value), operand)
            }
            Operation::Binary(operator, lhs, rhs) => self.binary(operator, lhs, rhs),
            Operation::Compare(operator, lhs, rhs) => self.compare(operator, lhs, rhs),
            Operation::Overflowing(operator, lhs, rhs) => {
                let (result, overflow) = self.overflowing(operator, lhs, rhs);
                self.overflows[value] = overflow.into();
                result
            }
            Operation::Overflowed(operation) => self.overflows[operation].expand()?,
            Operation::Select(flag, if_set, if_clear) => {
                let [flag, if_set, if_clear] =
                    [flag, if_set, if_clear].map(|operand| self.get(operand));
                self.cursor.ins().select(flag, if_set, if_clear)
            }
            Operation::Load(width, address) => self.load(width, self.type_of(value), address),
            Operation::Store(width, address, content) => {
                self.store(width, address, content);
                return None;
            }
            Operation::StackLimit => self.stack_limit(),
            Operation::NativeStackIsShort => self.native_stack_is_short(),
            Operation::Runtime { call, ref arguments, is_cold } => {
                let arguments = self.get_all(arguments);
                if is_cold {
                    self.cold_call(call, &arguments)
                } else {
                    self.runtime_call(call, &arguments)
                }
            }
            Operation::CallEntry { index, ref arguments } => {
                self.call_entry(self.get(index), &self.get_all(arguments))
            }
        })
    }

    fn get_all<T: From<ir::Value>>(&self, values: &[low::Value]) -> Vec<T> {
        values.iter().map(|&value| self.get(value).into()).collect()
    }

    fn edge(&self, edge: &Edge) -> (ir::Block, Vec<BlockArg>) {
        (self.block(edge.target), self.get_all(&edge.arguments))
    }

    fn end(&mut self, end: &End) {
        match end {
            End::Jump(edge) => {
                let (target, arguments) = self.edge(edge);
                self.cursor.ins().jump(target, &arguments);
            }
            End::Branch { condition, if_true, if_false } => {
                let (condition, if_true, if_false) =
                    (self.get(*condition), self.edge(if_true), self.edge(if_false));
                self.cursor.ins().brif(condition, if_true.0, &if_true.1, if_false.0, &if_false.1);
            }
            End::Switch { index, targets } => {
                let call = |&target| {
                    BlockCall::new(self.block(target), [], &mut self.cursor.func.dfg.value_lists)
                };
                let calls: Vec<_> = targets.iter().map(call).collect();
                let (&default, cases) = calls.split_last().expect("a switch has a default");
                let (index, table) = (
                    self.get(*index),
                    self.cursor.func.create_jump_table(JumpTableData::new(default, cases)),
                );
                self.cursor.ins().br_table(index, table);
            }
            End::Return(value) => {
                let value = self.get(*value);
                self.cursor.ins().return_(&[value]);
            }
        }
    }
}
