//! Removes what lowering emitted but nothing reaches or uses.

use cranelift_entity::SecondaryMap;

use super::{BlockId, End, Function, Operation, Value};

impl End {
    pub fn for_each_target(&self, mut visit: impl FnMut(BlockId)) {
        match self {
            Self::Jump(edge) => visit(edge.target),
            Self::Branch { if_true, if_false, .. } => {
                [if_true.target, if_false.target].into_iter().for_each(visit)
            }
            Self::Switch { targets, .. } => targets.iter().copied().for_each(visit),
            Self::Return(_) => {}
        }
    }

    pub(super) fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Jump(edge) => edge.arguments.iter().copied().for_each(visit),
            Self::Branch { condition, if_true, if_false } => {
                if_true
                    .arguments
                    .iter()
                    .chain(&if_false.arguments)
                    .chain([condition])
                    .copied()
                    .for_each(visit);
            }
            Self::Switch { index: value, .. } | Self::Return(value) => visit(*value),
        }
    }
}

impl Function {
    pub fn prune(&mut self) {
        let mut is_reached = SecondaryMap::<BlockId, bool>::new();
        let mut pending: Vec<_> = self.order.first().copied().into_iter().collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                self.blocks[block]
                    .end
                    .iter()
                    .for_each(|end| end.for_each_target(|it| pending.push(it)));
            }
        }
        self.order.retain(|&block| is_reached[block]);

        // Definitions come before uses, so one backward sweep sees every use first.
        let mut is_used = SecondaryMap::<Value, bool>::with_capacity(self.instructions.len());
        for &block in self.order.iter().rev() {
            let block = &mut self.blocks[block];
            block.end.iter().for_each(|end| end.for_each_operand(|value| is_used[value] = true));
            for &value in block.body.iter().rev() {
                let operation = &self.instructions[value].operation;
                is_used[value] |= matches!(
                    operation,
                    Operation::Store(..) | Operation::Runtime { .. } | Operation::CallEntry { .. }
                );
                if is_used[value] {
                    operation.for_each_operand(|operand| is_used[operand] = true);
                }
            }
            block.body.retain(|&value| is_used[value]);
        }
    }
}
