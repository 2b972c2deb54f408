//! Checks the invariants of [`crate::Instruction`], on which the interpreter and the optimizer rely.

use crate::{Function, Instruction, Label, Liveness, Register, Role};

/// Liveness takes a bit for each register at each instruction, so larger functions go without it.
const MAX_LIVENESS_BITS: usize = 1 << 28;

macro_rules! require {
    ($condition:expr, $($fault:tt)*) => {
        if !$condition {
            return Err(format!($($fault)*));
        }
    };
}

impl Function {
    /// Says which invariant is broken, if any is.
    pub fn verify(&self) -> Result<(), String> {
        require!(
            self.code.last().is_some_and(|last| !last.flow().falls_through()),
            "control runs off the end"
        );
        (0..self.code.len() as u32).try_for_each(|pc| self.verify_operands(Label(pc)))?;
        self.verify_loops()?;
        if self.code.len() * usize::from(self.register_count) <= MAX_LIVENESS_BITS {
            self.verify_liveness()?;
        }
        Ok(())
    }

    fn verify_operands(&self, pc: Label) -> Result<(), String> {
        let instruction = &self.code[pc.index()];
        let mut is_sound = true;
        instruction.roles(|role| {
            is_sound &= match role {
                Role::Use(register) => register.0 < self.register_count,
                Role::Def(register) => {
                    let is_fixed = register <= Register::THIS
                        && !matches!(instruction, Instruction::CoerceThis { .. });
                    register.0 < self.register_count && !is_fixed
                }
                Role::Site { word, words } => word + words <= self.feedback_words,
                Role::Target(_) => true,
            }
        });
        let is_back_edge = matches!(instruction, Instruction::Loop { .. });
        self.targets(pc, |target| {
            is_sound &= target.index() < self.code.len() && (target <= pc) == is_back_edge
        });
        require!(is_sound, "{pc:?} has a bad operand");
        Ok(())
    }

    fn verify_loops(&self) -> Result<(), String> {
        // For each instruction, the first and last of the innermost loop that holds it.
        let mut innermost = vec![None; self.code.len()];
        // Likewise, but leaving out a loop that it starts.
        let mut entered = innermost.clone();
        let mut open: Vec<(Label, Label)> = Vec::new();
        for (index, instruction) in self.code.iter().enumerate().rev() {
            let pc = Label(index as u32);
            if let Instruction::Loop { header } = *instruction {
                require!(
                    open.last().is_none_or(|outer| outer.0 < header),
                    "the loop at {pc:?} does not nest"
                );
                open.push((header, pc));
            }
            innermost[index] = open.last().copied();
            open.pop_if(|(header, _)| *header == pc);
            entered[index] = open.last().copied();
        }
        let may_enter =
            |from: Label, to: Label| entered[to.index()].is_none_or(|(header, _)| header <= from);
        for pc in (0..self.code.len() as u32).map(Label) {
            let mut is_sound = true;
            self.targets(pc, |target| is_sound &= target <= pc || may_enter(pc, target));
            require!(is_sound, "{pc:?} jumps into a loop");
        }
        for handler in &self.handlers {
            let crate::Handler { start, end, target, .. } = *handler;
            require!(
                start < end && end <= target && target.index() < self.code.len(),
                "{handler:?} is misplaced"
            );
            let holds_handler =
                |span: Option<(Label, Label)>| span.is_none_or(|(_, last)| target <= last);
            let ends_in_own_loop = innermost[end.index() - 1].is_some_and(|(_, last)| last < end);
            require!(
                may_enter(start, target)
                    && holds_handler(entered[start.index()])
                    && (ends_in_own_loop || holds_handler(innermost[end.index() - 1])),
                "{handler:?} crosses a loop"
            );
        }
        Ok(())
    }

    fn verify_liveness(&self) -> Result<(), String> {
        let liveness = Liveness::of(self);
        for register in liveness.before(Label(0)).iter() {
            let is_filled = register < Register::parameter(self.parameter_count)
                || [self.new_target, self.argument_list].contains(&Some(register));
            require!(is_filled, "{register:?} is read before it is written");
        }
        for (pc, instruction) in (0..).map(Label).zip(&self.code) {
            if let Instruction::Call { arguments, .. }
            | Instruction::CallPlain { arguments, .. }
            | Instruction::Construct { arguments, .. } = instruction
            {
                let is_below = |register: Register| register.index() + 2 < arguments.first.index();
                require!(
                    liveness.across(self, pc).iter().all(is_below),
                    "the call at {pc:?} overwrites a live register"
                );
            }
        }
        Ok(())
    }
}
