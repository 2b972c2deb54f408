//! The matcher's bytecode, and the scratch space through which the host calls it.
//!
//! A program is 32-bit words: a header, a pool of constants, and instructions. It is compiled for
//! one width of subject. Constants are named by their byte offset in the program, and jumps by
//! their distance in bytes from the start of the instruction.
//!
//! - A **bitmap** is 32 bytes; [`bitmap_position`] places each character below 256.
//! - A **set** is a bitmap, a count, and that many ascending boundaries of its ranges from 256 up.
//! - A **guard** is a bitmap of the characters that may come next, in which [`HIGH`] stands for
//!   itself and everything above it. It may admit too much, never too little.
//! - A **register** is zero until it is set. Group `n` starts at register `2n` and ends at `2n + 1`.

/// The indices of a program's first words.
pub mod header {
    /// The `*_PROGRAM` bits.
    pub const FLAGS: usize = 0;
    /// The byte offset of the first instruction.
    pub const ENTRY: usize = 1;
    /// The number of groups, with the whole match.
    pub const GROUPS: usize = 2;
    pub const REGISTERS: usize = 3;
    /// No match has fewer code units.
    pub const MIN_LENGTH: usize = 4;
    /// No match starts more code units than this before the subject's end.
    pub const END_WINDOW: usize = 5;
    /// A set, or zero: where a match fails to start, none starts in the run of that set either.
    pub const SKIP_SET: usize = 6;
    /// The number of pairs at [`FILTERS`].
    pub const FILTER_COUNT: usize = 7;
    /// Pairs of a signed distance from a match's start and a guard for the code unit there, if any.
    pub const FILTERS: usize = 8;
    pub const MAX_FILTERS: usize = 6;
    /// The filters that pass the least come first, and those after so many seldom have work to do.
    pub const MAIN_FILTERS: usize = 3;
    /// Two words: a hash of the rest of the program, by which its compiled form is found.
    pub const IDENTITY: usize = FILTERS + 2 * MAX_FILTERS;
    pub const WORDS: usize = IDENTITY + 2;

    /// The subject is UTF-16.
    pub const WIDE_PROGRAM: u32 = 1;
    /// No match starts inside a surrogate pair.
    pub const UNICODE_PROGRAM: u32 = 2;
    /// The filters say nothing of a match at the subject's start.
    pub const START_PROGRAM: u32 = 4;
    /// A match can only be at the subject's start, and the filters do speak of it.
    pub const ANCHORED_PROGRAM: u32 = 8;
}

/// Whether a program's header alone shows that nothing matches from `start`. A lexer tries one anchored or
/// sticky pattern after another, and this turns most of them down for less than a search costs.
///
/// `word` reads the program at a byte offset, and `unit` reads the subject.
#[inline(always)]
pub fn rules_out(
    word: impl Fn(u32) -> u32,
    (unit, length): (impl Fn(u32) -> Option<u16>, u32),
    start: u32,
    sticky: bool,
) -> bool {
    let header = |index: usize| word(4 * index as u32);
    let has = |flag| header(header::FLAGS) & flag != 0;
    // A search from inside a surrogate pair starts one unit earlier.
    if has(header::UNICODE_PROGRAM) && matches!(unit(start), Some(0xDC00..0xE000)) {
        return false;
    } else if length - start < header(header::MIN_LENGTH) {
        return true;
    } else if !(sticky || has(header::ANCHORED_PROGRAM)) || start == 0 && has(header::START_PROGRAM)
    {
        return false;
    }
    // With `any`, the guest has a call and a frame here.
    for filter in 0..header::MAIN_FILTERS.min(header(header::FILTER_COUNT) as usize) {
        let pair = header::FILTERS + 2 * filter;
        if let Some(unit) = unit(start.wrapping_add(header(pair))) {
            let (byte, bit) = bitmap_position(unit.min(HIGH.into()) as u8);
            if word(header(pair + 1).wrapping_add(byte as u32 & !3)) >> (byte % 4 * 8) >> bit & 1
                == 0
            {
                return true;
            }
        }
    }
    false
}

/// What the guest reads of a RegExp, of its pattern and of its realm.
pub mod object {
    use crate::cell::ITEMS;
    use crate::object::SLOTS;

    /// Value, in a RegExp: the record that those of the same source and flags share.
    pub const PATTERN: u32 = SLOTS;
    /// Value: `lastIndex`, while the RegExp has its first shape.
    pub const LAST_INDEX: u32 = SLOTS + 16;

    /// Two references, in a pattern: the `Bytes` of its programs for Latin-1 and for UTF-16, or null.
    pub const PROGRAMS: u32 = 8;
    /// Reference: null, unless a program has named groups.
    pub const NAMES: u32 = 16;
    /// `u8`: with these bits among others.
    pub const FLAGS: u32 = 20;
    pub const HAS_INDICES: u8 = 1;
    pub const GLOBAL: u8 = 2;
    pub const STICKY: u8 = 128;

    /// Values, in a realm: the first shape of a RegExp, and that of an `exec` result, once they are made.
    pub const FIRST_SHAPE: u32 = ITEMS;
    pub const RESULT_SHAPE: u32 = ITEMS + 8;
    /// Value: [`crate::cage::WATCHED_CHANGES`] when `RegExp.prototype` was last seen intact.
    pub const INTACT_AT: u32 = ITEMS + 16;
    /// Four values: the last match's pattern, subject and start, and `RegExp.input`.
    pub const LAST_MATCH: u32 = ITEMS + 24;
}

/// The low byte of an instruction's first word. The rest of that word is its *argument*, and the
/// words that follow are listed in brackets.
pub mod op {
    pub const MATCH: u8 = 0;
    pub const FAIL: u8 = 1;
    /// `[target]`
    pub const JUMP: u8 = 2;
    /// Consumes the code unit that is the argument.
    pub const UNIT: u8 = 3;
    /// `[value: u64, mask: u64]` Consumes as many bytes as the argument says, if under the mask they
    /// are the value.
    pub const LITERAL: u8 = 4;
    /// `[set]` Consumes one code unit of the set.
    pub const SET: u8 = 5;
    /// `[set]` Consumes one character of the set. Takes `BACKWARD` and `CODE_POINTS`.
    pub const DIRECTED_SET: u8 = 6;
    /// `[set]` Asserts that the next code unit is in the set. Takes `BACKWARD` and `NEGATED`.
    pub const PEEK: u8 = 7;
    /// `[set, min, max]` Consumes all that it can and gives nothing back. Takes `CODE_POINTS`.
    pub const RUN: u8 = 8;
    /// `[set, min, max]` As [`RUN`], but the [`GIVE_BACK`] that must follow it may shorten the run.
    pub const GREEDY_RUN: u8 = 9;
    /// `[guard]` Is reached by backtracking. Takes `CODE_POINTS` and `FIRST_AT_END`.
    pub const GIVE_BACK: u8 = 10;
    /// `[first guard, second guard, first target, second target]` Tries in turn the targets whose
    /// guards pass. Takes `FIRST_AT_END` and `SECOND_AT_END`.
    pub const SPLIT: u8 = 11;
    /// `[table, targets…]` Jumps to the target that a 256-byte table gives for the next code unit, or
    /// to the first at the subject's end.
    pub const SWITCH: u8 = 12;
    /// Stores the position in the register that is the argument, for good.
    pub const SAVE: u8 = 13;
    /// As [`SAVE`], but backtracking undoes it.
    pub const MARK: u8 = 14;
    /// `[count]` Zeroes registers from the argument on. Backtracking undoes it.
    pub const CLEAR: u8 = 15;
    /// Fails if the position is the one in the register that is the argument.
    pub const PROGRESS: u8 = 16;
    /// `[min, max, required, exit]` Counts an iteration in the register that is the argument. Jumps
    /// to `required` below `min` and to `exit` at `max`, and otherwise goes on.
    pub const COUNT: u8 = 17;
    pub const INPUT_START: u8 = 18;
    pub const INPUT_END: u8 = 19;
    /// `[set]` Asserts that just one of the code units around is in the set. Takes `NEGATED`.
    pub const BOUNDARY: u8 = 20;
    /// `[target]` Starts a lookaround, whose failure goes to the target. It keeps its place on the
    /// stack in the register that is the argument, where the next two instructions find it.
    pub const LOOK: u8 = 21;
    /// Ends a lookaround: goes back to its position, and keeps its captures but not its choices.
    pub const LOOK_ACCEPT: u8 = 22;
    /// Ends a lookaround: undoes it, and fails.
    pub const LOOK_REJECT: u8 = 23;
    /// `[register, folding]` Consumes a group's text again. `folding` is zero, or a count and that
    /// many ascending pairs of a character and its canonical case. Takes `BACKWARD` and `CODE_POINTS`.
    pub const BACKREFERENCE: u8 = 24;
    /// Takes a step, so that a long stretch with no choices is not free.
    pub const STEP: u8 = 25;
}

/// The bits of an instruction's argument.
pub mod flag {
    pub const BACKWARD: u32 = 1;
    /// A surrogate pair is one character.
    pub const CODE_POINTS: u32 = 2;
    pub const NEGATED: u32 = 4;
    /// The first guard passes at the subject's end.
    pub const FIRST_AT_END: u32 = 8;
    /// The second guard passes at the subject's end.
    pub const SECOND_AT_END: u32 = 16;
}

/// A backtracking entry is a choice (where to go on, a position and, for a run, its shortest end) or
/// an undo record (zero, a register's address and its old value).
pub const ENTRY_BYTES: u32 = 12;
/// Scanning this many code units is one step.
pub const UNITS_PER_STEP: u32 = 16;

/// A program compiled to WebAssembly, which tries one position and takes the same steps as the program.
///
/// Its arguments are addresses: of the program, the subject's start and end, the position, the
/// registers, the stack's start, the last place where an entry fits, and the steps left. It gives the
/// address of the match's end, or else the code of a [`Status`], of which `Finished` means no match.
pub type Attempt = extern "C" fn(u32, u32, u32, u32, u32, u32, u32, u32) -> u32;

/// The `max` of a repetition that has none.
pub const UNBOUNDED: u32 = u32::MAX;

/// The character that stands for all higher ones in a guard or a switch.
pub const HIGH: u8 = 255;

pub const BITMAP_BYTES: usize = 32;

/// The byte and the bit of a character in a bitmap. Two byte shuffles look up 16 characters at once.
#[inline]
pub const fn bitmap_position(character: u8) -> (usize, u8) {
    (character as usize % BITMAP_BYTES, character / BITMAP_BYTES as u8)
}

/// Byte offsets in the items of the `Bytes` cell that the host lends the matcher.
pub mod scratch {
    /// `i64`: the steps that the matcher may take; afterwards, those that are left.
    pub const STEPS: u32 = 0;
    /// `u32`: the number of matches found.
    pub const FOUND: u32 = 8;
    /// `u32`: the index to search from; after [`super::Status::Paused`], the one to go on from.
    pub const START: u32 = 12;
    /// For each match and each group, its start and end as `u32`s, or [`UNSET`] twice. The registers
    /// and the backtracking stack come after.
    pub const MATCHES: u32 = 16;

    pub const UNSET: u32 = u32::MAX;
}

/// Why the matcher returned. The matches that it found before then are good in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    /// There are no more matches.
    Finished,
    /// It found as many matches as were asked for.
    Paused,
    /// It needs more space.
    ScratchFull,
    OutOfSteps,
}

impl Status {
    #[inline]
    pub const fn from_code(code: u32) -> Self {
        match code {
            1 => Self::Paused,
            2 => Self::ScratchFull,
            3 => Self::OutOfSteps,
            _ => Self::Finished,
        }
    }
}

/// The bits above the length that the guest's case mapping returns.
pub mod case_map {
    pub const CHANGED: u64 = 1 << 32;
    /// The mapped text is not all Latin-1.
    pub const NEEDS_WIDTH: u64 = 1 << 33;
    /// The mapped text still has a [`SIGMA`], whose lower case depends on its neighbours.
    pub const HAS_SIGMA: u64 = 1 << 34;

    pub const SIGMA: u16 = 0x3A3;
}
