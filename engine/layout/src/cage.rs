//! The map of the cage, and the words that compiled code reads at fixed offsets.
//!
//! ```text
//! 0            the guest's stack and constant data
//! CONTROL      allocation pointer, stack words, fuel, versions
//! STATICS      immortal cells at fixed offsets: the empty list, short strings, well-known names
//! EXIT_VALUES  what compiled code hands to the deoptimizer
//! STACK        the JavaScript stack
//! HEAP         the collector's blocks, up to 4 GiB
//! ```

use crate::{Ref, string};

const MIB: u32 = 1 << 20;

pub const CONTROL: u32 = 2 * MIB;

/// `u32`: where the next small cell goes. The memory there is not zeroed.
pub const ALLOCATION_TOP: u32 = CONTROL;
/// `u32`: the end of the free run that [`ALLOCATION_TOP`] is in.
pub const ALLOCATION_LIMIT: u32 = CONTROL + 4;
/// `u32`: the end of the newest frame or window. The collector scans the stack below it, and zeroes
/// the rest up to the limit, so a stale word on the stack is always a valid value.
pub const STACK_TOP: u32 = CONTROL + 8;
/// `u32`: the newest compiled frame, or zero.
pub const COMPILED_FRAME: u32 = CONTROL + 12;
/// Atomic `u32`: the poll word. Frames may end at or below it; it is raised on demand, and another
/// thread sets it to zero to interrupt the script.
pub const STACK_LIMIT: u32 = CONTROL + 16;
/// `u32`: the [`Protector`] bits that have fallen.
pub const FALLEN_PROTECTORS: u32 = CONTROL + 20;
/// `i64`: the fuel left. The script is stopped when a charge makes it negative.
pub const FUEL: u32 = CONTROL + 24;
/// Value: `new.target`, from a constructing call until the callee's first step. It is no root.
pub const NEW_TARGET: u32 = CONTROL + 32;
/// `i32`: under deoptimization stress, the guards left to pass before one fails on purpose.
pub const STRESS_COUNTDOWN: u32 = CONTROL + 40;
/// `u32`: it grows with every collection, and a full one carries it past its [`MINOR_STAMP_BITS`].
pub const COLLECTION_STAMP: u32 = CONTROL + 44;
pub const MINOR_STAMP_BITS: u32 = 0xFFF;
/// `u64`: how often compiled WebAssembly has called the guest, for the statistics.
pub const DIRECT_GUEST_CALLS: u32 = CONTROL + 48;
/// Eight bytes through which compiled code passes a value from one type to another.
pub const SCRATCH: u32 = CONTROL + 56;
/// Where the VM may keep raw words of its own, up to [`ROOTS`].
pub const VM_WORDS: u32 = CONTROL + 64;
/// `u32`, the first of those: it moves on with any key's version.
pub const WATCHED_CHANGES: u32 = VM_WORDS;

/// Values that the collector treats as roots; the VM says what each one is.
pub const ROOTS: u32 = CONTROL + 512;
pub const ROOT_COUNT: u32 = 64;

/// `u32`s: a version for each bucket of property keys. It changes when a cached fact about a
/// prototype's or a global's property of that key stops being true.
pub const VERSIONS: u32 = CONTROL + 1024;
pub const VERSION_COUNT: u32 = 768;

/// Raw space for the VM's caches, up to [`STATICS`]. The collector does not look at it.
pub const VM_CACHES: u32 = CONTROL + 4096;

/// The cache that sites share. A snapshot holds only what comes before it.
pub const SHARED_CACHE: u32 = VM_CACHES + 4096;
pub const SHARED_CACHE_BYTES: u32 =
    crate::feedback::entry::BYTES << crate::feedback::shared::INDEX_BITS;
pub const STATICS: u32 = CONTROL + MIB / 2;
/// The `Values` cell of no items.
pub const EMPTY_VALUES: Ref = Ref::new(STATICS);
/// The only string of no characters. It is interned.
pub const EMPTY_STRING: Ref = Ref::new(STATICS + 8);
/// The interned strings of one Latin-1 character, in order.
pub const CHARACTER_STRINGS: u32 = STATICS + 24;
pub const CHARACTER_STRING_BYTES: u32 = string::flat_bytes(1, false);
/// Where the VM lays out its well-known names and symbols.
pub const STATIC_NAMES: u32 = CHARACTER_STRINGS + 256 * CHARACTER_STRING_BYTES;

/// The first of those names, which are what `typeof` gives.
pub mod type_name {
    use crate::{Ref, string};

    const fn nth(position: u32) -> Ref {
        Ref::new(super::STATIC_NAMES + position * string::flat_bytes(8, false))
    }

    pub const BIGINT: Ref = nth(0);
    pub const BOOLEAN: Ref = nth(1);
    pub const FUNCTION: Ref = nth(2);
    pub const NUMBER: Ref = nth(3);
    pub const OBJECT: Ref = nth(4);
    pub const STRING: Ref = nth(5);
    pub const SYMBOL: Ref = nth(6);
    pub const UNDEFINED: Ref = nth(7);
}

/// Raw 64-bit words, written by an exit and read by the deoptimizer before it allocates.
pub const EXIT_VALUES: u32 = 3 * MIB;
pub const MAX_EXIT_VALUES: u32 = MIB / 8;

pub const STACK: u32 = 4 * MIB;
pub const STACK_END: u32 = 8 * MIB;
/// How far past the limit a window may be written before anything checks it. The collector zeroes
/// this part too.
pub const STACK_SLACK: u32 = 1024;

pub const HEAP: u32 = 16 * MIB;

#[inline]
pub const fn character_string(code: u8) -> Ref {
    Ref::new(CHARACTER_STRINGS + code as u32 * CHARACTER_STRING_BYTES)
}

/// Something that is true of almost every isolate. Once false, it stays false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Protector {
    /// No prototype has an indexed property or is exotic about them, so a hole reads as `undefined`
    /// and a new element can be stored without a lookup.
    NoIndexedPrototypes = 1,
    /// No buffer has been detached, so a fixed typed array's stored length is right.
    NoDetachedBuffers = 2,
    /// Every such prototype was so before anything inherited from it. An object's shape then tells whether
    /// it inherits from one: see [`crate::object::INHERITS_INDICES`].
    NoLateIndexedPrototypes = 4,
}
