//! Compiles source while a script runs, for `eval` and `new Function`.

use std::sync::Arc;

use seawall_bytecode::{
    CompileError, CompileErrorKind, Goal, Instruction, Source, Unit, compile_within,
};
use seawall_heap::Charge;

use crate::prelude::*;

/// What stack traces call code that has no file.
pub const DYNAMIC_NAME: &str = "<anonymous>";

/// A longer source takes too long to compile without a poll.
const LONG_SOURCE_BYTES: usize = 64 << 10;

/// What compiling takes for a token and one instruction.
const BYTES_PER_TOKEN: usize = 112;
/// The instructions that any source may have beyond one for each token.
const SMALLEST_BUDGET: usize = 256;

/// The memory that the tree and the bytecode of a usual source take, at most.
pub fn compiler_bytes(text: &str) -> usize {
    const PER_BYTE: usize = 4;
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || byte == b'_';
    let starts_token = |&(before, byte): &(u8, u8)| {
        !(byte.is_ascii_whitespace() || is_in_word(before) && is_in_word(byte))
    };
    let tokens = text.bytes().zip(text.bytes().skip(1)).filter(starts_token).count();
    text.len() * PER_BYTE + tokens * BYTES_PER_TOKEN
}

impl Context {
    /// Compiles a source, or finds the unit that this isolate or its program already has for it.
    pub fn compile(&mut self, source: &Source) -> Completion<Arc<Unit>> {
        self.work(source.text.len() as u64)?;
        let id = source.id();
        let known = self.interpreter.units.find(id).cloned().or_else(|| self.program.unit(id));
        if let Some(unit) = known.filter(|unit| unit.name == source.name) {
            return Ok(unit);
        }
        let caller = match source.goal {
            Goal::DirectEval { caller, .. } => self.interpreter.units.find(caller).cloned(),
            _ => None,
        };
        // A few tokens can stand for many instructions, and then more memory is counted first.
        let mut bytes = compiler_bytes(&source.text) + SMALLEST_BUDGET * BYTES_PER_TOKEN;
        let compiled = loop {
            let _scratch = self.heap.charge(bytes)?;
            let (is_long, source, caller) =
                (source.text.len() > LONG_SOURCE_BYTES, source.clone(), caller.clone());
            let compile =
                move || compile_within(&source, caller.as_deref(), bytes / BYTES_PER_TOKEN);
            match if is_long { self.offload(compile)? } else { compile() } {
                Err(error) if error.kind == CompileErrorKind::OverBudget => bytes *= 2,
                compiled => break compiled,
            }
        };
        let unit = compiled.map_err(|error| self.compile_error(&error))?;
        self.charge_for_good(approximate_size(&unit))?;
        Ok(Arc::new(unit))
    }

    /// Throws the SyntaxError or RangeError of a source that does not compile.
    pub fn compile_error(&mut self, error: &CompileError) -> Thrown {
        match error.kind {
            CompileErrorKind::Syntax | CompileErrorKind::Unfinished => self.syntax_error(error),
            CompileErrorKind::Limit | CompileErrorKind::OverBudget => self.range_error(error),
        }
    }

    /// Counts the two copies in UTF-8 that making a [`Source`] from this many code units takes.
    pub fn charge_for_source(&mut self, units: usize) -> Completion<Charge> {
        Ok(self.heap.charge(units * 2 * char::MAX_LEN_UTF8)?)
    }

    /// Compiles a JavaScript string.
    pub fn compile_string(&mut self, text: JsString, goal: Goal) -> Completion<Arc<Unit>> {
        let text = text.flatten(self)?;
        let _copies = self.charge_for_source(text.units(self).len())?;
        let source = Source::from_utf16(DYNAMIC_NAME, text.units(self).iter(), goal);
        self.compile(&source)
    }
}

fn approximate_size(unit: &Unit) -> usize {
    const BYTES_PER_INSTRUCTION: usize = 2 * size_of::<Instruction>();
    let functions = unit
        .functions
        .iter()
        .map(|function| size_of_val(function) + function.code.len() * BYTES_PER_INSTRUCTION);
    let scopes = unit.scopes.iter().map(|scope| scope.size());
    size_of::<Unit>() + 2 * unit.source.len() + functions.chain(scopes).sum::<usize>()
}
