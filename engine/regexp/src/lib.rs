//! Internal to Seawall: compiles patterns to the guest matcher's bytecode.
//!
//! ```text
//! pattern ─ parse ─► tree ─ lower ─► nodes ─ emit, search ─► program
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
mod meter;
mod node;
mod parse;
mod property;
mod search;
mod set;
mod tree;

use seawall_layout::regexp::header;
use seawall_sys::stack::Stack;

pub use flags::Flags;
pub use meter::Allowance;
use meter::Meter;
use parse::Outline;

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
/// What an optimized build touches.
const USED_STACK_BYTES_PER_LEVEL: usize = 2 << 10;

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
    #[error("Out of memory")]
    OutOfMemory,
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

/// About the most memory that decoding a literal's text and [`check`]ing it take.
pub fn checking_bytes(text: &str) -> usize {
    let may_have_names = text.contains('<');
    text.len().saturating_mul(if may_have_names { 64 } else { 12 })
}

/// Reports a pattern's early errors. It keeps nothing but the names of groups and properties.
pub fn check(pattern: &[u16], flags: Flags) -> Result<(), PatternError> {
    check_within(pattern, flags, Allowance::UNLIMITED)
}

pub fn check_within(
    pattern: &[u16],
    flags: Flags,
    allowance: Allowance<'_>,
) -> Result<(), PatternError> {
    let meter = Meter::new(allowance);
    with_stack(pattern, flags, &meter, |outline| {
        parse::parse(pattern, flags, outline, &meter, false).map(drop)
    })
}

/// Compiles a pattern for UTF-16 subjects if `wide`, and otherwise for Latin-1 ones.
pub fn compile(
    pattern: &[u16],
    flags: Flags,
    wide: bool,
    allowance: Allowance<'_>,
) -> Result<Compiled, PatternError> {
    let meter = Meter::new(allowance);
    let (mut words, names) = with_stack(pattern, flags, &meter, |outline| {
        let tree = parse::parse(pattern, flags, outline, &meter, true)?;
        Ok((emit::emit(&lower::lower(&tree, flags, wide, &meter)?, &meter)?, tree.names.all))
    })?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let identity = xxhash_rust::xxh3::xxh3_64(&bytes);
    words[header::IDENTITY..][..2].copy_from_slice(&[identity as u32, (identity >> 32) as u32]);
    Ok(Compiled { words, names })
}

/// Runs `work` on a stack that is deep enough to make, walk and drop the pattern's tree.
fn with_stack<T>(
    pattern: &[u16],
    flags: Flags,
    meter: &Meter<'_>,
    work: impl FnOnce(Outline) -> Result<T, PatternError>,
) -> Result<T, PatternError> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Err(PatternError::TooLarge);
    }
    let outline = Outline::of(pattern, flags);
    if outline.depth <= SHALLOW_DEPTH {
        return work(outline);
    } else if outline.depth > MAX_DEPTH {
        return Err(PatternError::TooDeep);
    }
    meter.take(outline.depth * USED_STACK_BYTES_PER_LEVEL)?;
    let stack = Stack::new((outline.depth + SHALLOW_DEPTH) * STACK_BYTES_PER_LEVEL);
    stack.map_err(|_| PatternError::TooDeep)?.run(|| work(outline))
}
