//! Looks ahead for whether only the low 32 bits of a result are used.
//!
//! Such a result is built as a double, which the rules turn into int32 arithmetic with no check. The
//! double is still there for frame states and for any other use, so a wrong guess is only slow.

use seawall_bytecode::profile::SiteProfile;
use seawall_bytecode::{Instruction, Label, Register, Role};
use seawall_layout::Kinds;
use seawall_layout::object::TypedElement;
use smallvec::SmallVec;

use super::Builder;
use super::element::Indexed;

/// How many instructions are looked at.
const MAX_LOOKAHEAD: u32 = 64;

/// What an instruction does with a number.
enum Usage {
    Truncates,
    /// The low bits of its result depend on those of the number alone.
    PassesOn,
    NeedsAll,
}

impl Builder<'_> {
    pub fn only_low_bits_are_used(&self) -> bool {
        let (frame, liveness) = (self.frame(), &self.frame().analysis.liveness);
        // The registers that hold the result, or a sum of it.
        let mut carriers = SmallVec::<[Register; 4]>::new();
        let mut is_truncated = false;
        for pc in (frame.pc.0..frame.pc.0 + MAX_LOOKAHEAD).map(Label) {
            let instruction = &frame.function.code[pc.index()];
            let (mut reads, mut defs) = (false, SmallVec::<[Register; 2]>::new());
            instruction.roles(|role| match role {
                Role::Use(register) => reads |= carriers.contains(&register),
                Role::Def(register) => defs.push(register),
                Role::Target(_) | Role::Site { .. } => {}
            });
            let usage = reads.then(|| self.usage(pc, &carriers));
            carriers.retain(|register| !defs.contains(register));
            match usage {
                _ if pc == frame.pc => carriers.extend(defs),
                Some(Usage::PassesOn) => carriers.extend(defs),
                Some(Usage::Truncates) => is_truncated = true,
                Some(Usage::NeedsAll) => return false,
                None => {}
            }

            // Past a merge the result would be a phi of doubles.
            let is_carried_to = |pc| carriers.iter().any(|&it| liveness.before(pc).contains(it));
            let mut escapes = false;
            frame.function.targets(pc, |target| escapes |= is_carried_to(target));
            if escapes || !instruction.flow().falls_through() || !is_carried_to(pc.next()) {
                return is_truncated && !escapes;
            }
            if frame.analysis.is_target[pc.next().index()] {
                return false;
            }
        }
        false
    }

    fn usage(&self, pc: Label, carriers: &[Register]) -> Usage {
        use Instruction::*;
        let seen = self.frame().profile.and_then(|profile| profile.sites.get(&pc));
        match (self.frame().function.code[pc.index()], seen) {
            (BitAnd { .. } | BitOr { .. } | BitXor { .. } | BitNot { .. }, _)
            | (ShiftLeft { .. } | ShiftRight { .. } | ShiftRightUnsigned { .. }, _) => {
                Usage::Truncates
            }
            (Add { .. }, Some(SiteProfile::Arith(seen)))
                if !(seen.lhs | seen.rhs).is_only(Kinds::NUMBER) =>
            {
                Usage::NeedsAll
            }
            (Add { .. } | Subtract { .. } | Copy { .. }, _) => Usage::PassesOn,
            (SetKeyed { object, key, .. }, Some(SiteProfile::Element(seen)))
                if !carriers.contains(&object.0) && !carriers.contains(&key.0) =>
            {
                use TypedElement::*;
                match Indexed::of(seen.receivers) {
                    Some(Indexed::Typed(Int8 | Uint8 | Int16 | Uint16 | Int32 | Uint32)) => {
                        Usage::Truncates
                    }
                    _ => Usage::NeedsAll,
                }
            }
            _ => Usage::NeedsAll,
        }
    }
}
