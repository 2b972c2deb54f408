//! Internal to Seawall: compiles patterns to the guest matcher's bytecode.
//!
//! ```text
//! pattern ─ prepare ─► text ─ oxc ─► syntax tree ─ lower ─► nodes ─ emit, search ─► program
//! ```
//!
//! A program is for one width of subject, so the Latin-1 one drops every character above 255.
#![forbid(unsafe_code)]

mod assembler;
mod case;
mod class;
mod emit;
mod flags;
mod guard;
mod lower;
mod node;
mod prepare;
mod property;
mod search;
mod set;

use corosensei::stack::DefaultStack;
use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options, ast};
use seawall_layout::regexp::header;

pub use flags::Flags;
use prepare::Prepared;

/// The most code units in a pattern.
pub const MAX_PATTERN_LENGTH: usize = 1 << 20;
/// The deepest nesting of groups and classes.
pub const MAX_DEPTH: usize = 1000;
/// The most capturing groups.
pub const MAX_GROUPS: u32 = 32_767;

/// A pattern nested deeper than this gets a stack of its own.
const SHALLOW_DEPTH: usize = 6;
/// Several times what an unoptimized build needs.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("{0}")]
    Syntax(String),
    #[error("Regular expression too large")]
    TooLarge,
    #[error("Regular expression too deeply nested")]
    TooDeep,
    #[error("Interrupted")]
    Interrupted,
}

/// A name, and the groups that have it. At most one of them takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program, as `seawall_layout::regexp` describes it.
    pub words: Vec<u32>,
    /// In order of first appearance.
    pub names: Vec<GroupName>,
}

/// An estimate of the memory that [`check`] or [`compile`] takes while it runs.
pub const fn working_bytes(pattern_length: usize) -> usize {
    pattern_length.saturating_mul(256)
}

/// Reports a pattern's early errors.
pub fn check(pattern: &[u16], flags: Flags) -> Result<(), PatternError> {
    with_tree(&prepare::prepare(pattern, flags)?, flags, |_| Ok(()))
}

/// Compiles a pattern for UTF-16 subjects if `wide`, and otherwise for Latin-1 ones.
///
/// It gives up soon after `is_interrupted` turns true, which must then stay so.
pub fn compile(
    pattern: &[u16],
    flags: Flags,
    wide: bool,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Compiled, PatternError> {
    let prepared = prepare::prepare(pattern, flags)?;
    let mut words = with_tree(&prepared, flags, |tree| {
        Ok(emit::emit(&lower::lower(tree, flags, wide, is_interrupted)?, is_interrupted))
    })?;
    if is_interrupted() {
        return Err(PatternError::Interrupted);
    }
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let identity = xxhash_rust::xxh3::xxh3_64(&bytes);
    words[header::IDENTITY..][..2].copy_from_slice(&[identity as u32, (identity >> 32) as u32]);
    Ok(Compiled { words, names: prepared.names })
}

/// Parses a pattern and hands its tree to `consume`, on a stack that is deep enough for both.
fn with_tree<T>(
    prepared: &Prepared,
    flags: Flags,
    consume: impl FnOnce(&ast::Pattern<'_>) -> Result<T, PatternError>,
) -> Result<T, PatternError> {
    let parse = || {
        let allocator = Allocator::default();
        let grammar = match flags {
            flags if flags.contains(Flags::UNICODE_SETS) => Some("v"),
            flags if flags.contains(Flags::UNICODE) => Some("u"),
            _ => None,
        };
        match LiteralParser::new(&allocator, &prepared.text, grammar, Options::default()).parse() {
            Ok(tree) => consume(&tree),
            Err(error) => {
                let message = error.message.trim_start_matches("Invalid regular expression: ");
                Err(PatternError::Syntax(message.to_owned()))
            }
        }
    };
    if prepared.depth <= SHALLOW_DEPTH {
        return parse();
    }
    let stack = DefaultStack::new((prepared.depth + SHALLOW_DEPTH) * STACK_BYTES_PER_LEVEL);
    corosensei::on_stack(stack.map_err(|_| PatternError::TooDeep)?, parse)
}
