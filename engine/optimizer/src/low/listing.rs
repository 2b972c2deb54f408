//! The low IR as text.

use std::fmt;

use super::{Address, Edge, End, Function, Operation};

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &id in &self.order {
            let block = &self.blocks[id];
            writeln!(f, "{id}{:?}:{}", block.parameters, if block.is_cold { " cold" } else { "" })?;
            for &value in &block.body {
                let instruction = &self.instructions[value];
                match instruction.result {
                    Some(ty) => writeln!(f, "  {value}: {ty:?} = {}", instruction.operation)?,
                    None => writeln!(f, "  {}", instruction.operation)?,
                }
            }
            block.end.iter().try_for_each(|end| writeln!(f, "  {end}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(bits) => write!(f, "{bits:#x}"),
            Self::Unary(op, a) => write!(f, "{op:?} {a}"),
            Self::Binary(op, a, b) => write!(f, "{op:?} {a}, {b}"),
            Self::Compare(op, a, b) => write!(f, "{op:?} {a}, {b}"),
            Self::Load(width, address) => write!(f, "Load {width:?} {address}"),
            Self::Store(width, address, value) => write!(f, "Store {width:?} {address}, {value}"),
            Self::Runtime { call, arguments, .. } => write!(f, "{call:?}{arguments:?}"),
            other => write!(f, "{other:?}"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.base {
            Some(base) => write!(f, "[{base} + {}]", self.offset),
            None => write!(f, "[{:#x}]", self.offset),
        }
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.target, self.arguments)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jump(edge) => write!(f, "Jump {edge}"),
            Self::Branch { condition, if_true, if_false } => {
                write!(f, "Branch {condition}, {if_true}, {if_false}")
            }
            Self::Switch { index, targets } => write!(f, "Switch {index}, {targets:?}"),
            Self::Return(value) => write!(f, "Return {value}"),
        }
    }
}
