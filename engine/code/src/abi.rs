//! How compiled code is called, and how it calls the runtime.
//!
//! Compiled code gets one pointer, the cage's base, in Cranelift's pinned register: `r15` or `x21`.
//! The [`HostContext`] sits just below the base, where no offset into the cage can reach.

use std::mem::offset_of;

pub use crate::boundary::{enter, enter_wasm, serve};

/// The arguments that travel in registers.
pub const REGISTER_ARGUMENTS: usize = 3;

/// The bit of a call word that says the callee is being constructed, with `new.target` in
/// [`seawall_layout::cage::NEW_TARGET`].
pub const CONSTRUCT_BIT: u64 = 1 << 63;

/// The whole call word of code for [`crate::Entry::At`].
pub const INNER_CALL: u64 = 1 << 62;

/// The callee's offset in the low half, and the argument count above it.
#[inline]
pub const fn call_word(callee: u32, argument_count: u32) -> u64 {
    callee as u64 | (argument_count as u64) << 32
}

/// The signature of all compiled code, and of entry 0.
///
/// The call's window starts at [`seawall_layout::cage::STACK_TOP`], but only the arguments after the
/// first three are written there; missing ones among those three are `undefined`. The callee charges
/// the fuel for its entry, restores the stack words, and returns a value or `THROWN`.
///
/// Entry 0 takes any object as the callee, and throws if it cannot be called. Given
/// [`CONSTRUCT_BIT`] and the hole as `this`, it does all of `[[Construct]]`. Otherwise the caller makes
/// `this` (the hole, for a derived constructor) and replaces a result that is no object.
///
/// Code for [`crate::Entry::At`] gets [`INNER_CALL`], its link table as `this`, and as `first` an offset
/// that it reads the live registers from as if from a `Values` cell. They may lie where its frame is to be.
/// After a `Suspend`, the other two arguments are what was sent and the mode. It charges nothing.
pub type EntryPoint = unsafe extern "C-unwind" fn(
    cage: *mut u8,
    call: u64,
    this: u64,
    first: u64,
    second: u64,
    third: u64,
) -> u64;

/// The most arguments that a runtime call has.
pub const MAX_RUNTIME_ARGUMENTS: usize = 4;

/// The most strings that [`RuntimeCall::Concatenate`] joins.
pub const MAX_CONCATENATED: usize = 16;

/// The most arguments that compiled code passes from a list.
pub const MAX_LISTED_ARGUMENTS: u32 = 24;

/// A runtime call. It ignores the arguments that it does not have.
pub type RuntimeFunction =
    unsafe extern "C-unwind" fn(cage: *mut u8, a: u64, b: u64, c: u64, d: u64) -> u64;

macro_rules! runtime_calls {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*);)*) => {
        /// What compiled code asks of the VM.
        ///
        /// A `site` is the offset in the cage of a feedback site, and a `cell`, `string`, `name` or
        /// `template` an offset too, each in the low half of its word. Other operands and results are
        /// values unless described. A call that can fail returns `THROWN`. Before any call that can
        /// throw, the compiled frame's call site is up to date.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum RuntimeCall {
            $($(#[$doc])* $name,)*
        }

        impl RuntimeCall {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$name => <[&str]>::len(&[$(stringify!($argument)),*]),)*
                }
            }
        }
    };
}

runtime_calls! {
    /// Runs the rest of the newest compiled frame in the interpreter, and returns what the code is
    /// to return. The code then restores the stack words as usual.
    Deoptimize(exit_index);
    /// Called on entry, before the frame exists, when the native stack is short, the fuel is spent or
    /// `end` is past the stack limit. Raises the limit or fails. It never collects unless it fails.
    EnterFrame(end);
    /// Called when the stack limit is zero or the fuel is spent. Fails if the script is to stop.
    Poll();
    /// The template's budget has run out in generic code. Refills it, and returns the raw 1 if the
    /// code is to exit so that feedback is gathered.
    BudgetSpent(template);
    /// Returns the raw offset of `bytes` of uninitialized memory for cells, at most
    /// [`seawall_layout::cell::MAX_INLINE_BYTES`]. Fails only by terminating the script.
    Allocate(bytes);
    /// The write barrier's slow path, for a cell that is flagged as unlogged.
    Remember(cell);
    /// Makes the `Values` cell of the `count` values at the cage offset `first`, which is above the
    /// stack's top.
    CollectArguments(first, count);

    /// Runs the interpreter's handler for one instruction, which neither jumps nor is a core call, on
    /// a frame that starts at the stack's top. Code writes the registers that it uses there, and
    /// afterwards reads those that it defines.
    Step(template, pc);
    /// Makes `value` the pending exception, and fails.
    Throw(value);
    /// Takes the pending exception, or fails if the script is being terminated.
    Catch();
    /// Throws the TypeError of calling or constructing a primitive.
    NotCallable(value);

    /// Applies the [`seawall_bytecode::Operator`] with this index. It records no feedback.
    Operate(operator, lhs, rhs);
    /// Concatenates. Fails if the result is too long.
    AddStrings(left_string, right_string);
    /// Makes a rope a slice. Fails only by terminating the script.
    Flatten(string);
    /// The part between two raw indices, which are in order and within the string.
    Substring(string, start, end);
    /// An int32: where the needle first is from a raw index within the string, or -1. It charges fuel.
    FindString(string, needle_string, from);
    /// Whether the needle is at a raw index, from which it fits. It charges fuel.
    IsStringAt(string, needle_string, start);
    /// An int32 with the sign of their order. Fails only by terminating the script.
    CompareStrings(left_string, right_string);
    /// A RegExp's methods. They give the hole, having done nothing, if the builtin has to be called.
    ExecPattern(cell, string, realm_cell);
    TestPattern(cell, string, realm_cell);
    /// `true` if `replace` has nothing to replace, having done all else that it would. Only its
    /// shortcut finds out, since the runtime may as well call the builtin.
    LacksPattern(cell, string, realm_cell);
    /// `===` on any two values. Fails only by terminating the script.
    StrictEqual(lhs, rhs);
    /// The string of this one code unit. Fails only by terminating the script.
    CodeUnitString(raw_code_unit);
    /// ToInt32 of a double's bits, as a raw integer.
    TruncateDouble(bits);
    /// Applies the [`seawall_layout::MathFunction`] with this index to doubles' bits.
    Math(function, first, second);

    /// The handlers of these instructions, inline caches included.
    GetNamed(object, name, site);
    SetNamedSloppy(object, name, value, site);
    SetNamedStrict(object, name, value, site);
    GetKeyed(object, key, site);
    SetKeyedSloppy(object, key, value, site);
    SetKeyedStrict(object, key, value, site);
    InstanceOf(object, constructor, site);
    /// The same, for code that has missed in the shared cache. They put the access there.
    GetSharedNamed(object, name, site);
    SetSharedNamedSloppy(object, name, value, site);
    SetSharedNamedStrict(object, name, value, site);
    GetSharedKeyed(object, key, site);
    SetSharedKeyedSloppy(object, key, value, site);
    SetSharedKeyedStrict(object, key, value, site);
    /// The handlers of these instructions, without the cost of a [`Self::Step`]. `In` needs an object.
    ToString(value);
    In(cell, key);
    CopyProperties(cell, source);
    DefineKeyed(cell, key, value);
    NewArguments(list_cell, closure_cell, raw_has_callee);
    /// It is given the shape of arrays.
    NewRest(list_cell, raw_skip, shape_cell);
    ForInKeys(value);
    NewGenerator(closure);
    Await(generator, value);
    AsyncSettle(generator, value, raw_is_rejected);
    /// Resumes a generator, and gives what it yields, passes on or returns. Its state then says which.
    Resume(cell, sent);
    /// Ends that, after the code with these links has given `result` and has not suspended.
    FinishResume(cell, links_cell, result);

    /// Gives an object's overflow cell an item at this raw index. Fails only by terminating.
    GrowOverflow(cell, index);
    /// Gives a dense object's elements an item at this raw index, and returns `true`, or `false` if
    /// the object should become sparse instead. Fails only by terminating the script.
    GrowElements(cell, index);
    /// Widens a dense array to at least this raw [`seawall_layout::object::ElementKind`], in place.
    WidenElements(cell, kind);
    /// `new Array(length)` with at least this raw element kind, for a raw length that a dense array
    /// may have. Fails only by terminating the script.
    NewArrayOfLength(length, kind);
    /// An empty array with a raw capacity, for what `map` or `filter` makes of an array. It is the hole
    /// if a script could tell that from the array of the original's species.
    NewArrayLike(cell, capacity);
    /// Visits the rest of the elements of an array method's [`seawall_layout::progress`].
    FinishCallbacks(cell);
    /// Calls with the items of a `Values` cell as the arguments.
    ApplyList(callee, this, cell);
    /// Joins the strings at the stack's top, whose total length is allowed.
    Concatenate(raw_count);
    /// ToString of a string, a Number or an oddball. Fails only by terminating the script.
    PrimitiveToString(value);
    /// The next value of an iterator that is no array, or the hole.
    IteratorStep(iterator, next);
    /// The value of an iterator result, or the hole if it says that it is done.
    IteratorResultValue(result);
    /// Moves on a Map's or a Set's iterator. It gives an int32: the item of its table that is the key it passed, or zero.
    NextEntry(cell);
    /// The methods of a Map or a Set. They run no script.
    CollectionGet(cell, key);
    CollectionHas(cell, key);
    CollectionSet(cell, key, value);
    CollectionDelete(cell, key);
    /// `Object.hasOwn` of an object.
    HasOwn(cell, key);
    ObjectKeys(value);
    /// Ends the script with a fault, because a value is outside the type of the node with this number.
    FailTypeAssertion(value, raw_node);
}

impl RuntimeCall {
    /// The calls that WebAssembly makes through the guest's exports of these names, which mostly need no host.
    pub const SHORTCUTS: &[(Self, &str)] = &[
        (Self::AddStrings, "add_strings"),
        (Self::CollectArguments, "collect_arguments"),
        (Self::CollectionGet, "collection_get"),
        (Self::CollectionHas, "collection_has"),
        (Self::CompareStrings, "compare_strings"),
        (Self::Concatenate, "concatenate"),
        (Self::ExecPattern, "exec_pattern"),
        (Self::FindString, "find_string"),
        (Self::Flatten, "flatten"),
        (Self::GrowElements, "grow_elements"),
        (Self::GrowOverflow, "grow_overflow"),
        (Self::IsStringAt, "is_string_at"),
        (Self::LacksPattern, "lacks_pattern"),
        (Self::Math, "math"),
        (Self::NewRest, "new_rest"),
        (Self::PrimitiveToString, "primitive_to_string"),
        (Self::StrictEqual, "strict_equal"),
        (Self::Substring, "substring"),
        (Self::TestPattern, "test_pattern"),
    ];
}

/// What compiled code needs of the process.
#[repr(C)]
pub struct HostContext {
    /// Indexed by [`RuntimeCall`].
    pub runtime_calls: [RuntimeFunction; RuntimeCall::ALL.len()],
    /// [`crate::cold_call_stub`].
    pub cold_call: unsafe extern "C" fn(),
    /// The stub's operands: a [`RuntimeCall`], and its arguments.
    pub cold_index: u64,
    pub cold_arguments: [u64; MAX_RUNTIME_ARGUMENTS],
    /// Where the stub leaves the result of a cold call.
    pub cold_result: u64,
    /// The entry table, whose length is `entry_mask + 1`, a power of two. Unused entries repeat
    /// entry 0. It may be replaced by a larger one during any call.
    pub entries: *const EntryPoint,
    pub entry_mask: u64,
    /// Compiled code is not entered with the native stack pointer below this.
    pub native_stack_limit: usize,
    /// The VM's own state, which compiled code never reads.
    pub vm: *mut (),
}

impl HostContext {
    /// Offsets from the cage's base.
    pub const START: i32 = -(size_of::<Self>() as i32);
    pub const RUNTIME_CALLS: i32 = Self::START + offset_of!(Self, runtime_calls) as i32;
    pub const COLD_CALL: i32 = Self::START + offset_of!(Self, cold_call) as i32;
    pub const COLD_INDEX: i32 = Self::START + offset_of!(Self, cold_index) as i32;
    pub const COLD_ARGUMENTS: i32 = Self::START + offset_of!(Self, cold_arguments) as i32;
    pub const COLD_RESULT: i32 = Self::START + offset_of!(Self, cold_result) as i32;
    pub const ENTRIES: i32 = Self::START + offset_of!(Self, entries) as i32;
    pub const ENTRY_MASK: i32 = Self::START + offset_of!(Self, entry_mask) as i32;
    pub const NATIVE_STACK_LIMIT: i32 = Self::START + offset_of!(Self, native_stack_limit) as i32;

    pub const fn runtime_call(call: RuntimeCall) -> i32 {
        Self::RUNTIME_CALLS + call as i32 * 8
    }
}
