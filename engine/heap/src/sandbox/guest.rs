//! The guest's exports. A row makes a method of [`Heap`] that calls the export of that name.
//!
//! Arguments and results are wasm integers: `u32` or `u64`. Cells are passed as their offsets.

use seawall_sys::fork;
use wasmtime::{TypedFunc, WasmParams, WasmResults};

use crate::{Fault, Heap};

macro_rules! guest_exports {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty;)*) => {
        /// Each export, once it has been looked up.
        #[derive(Default)]
        pub(super) struct Exports {
            $($name: Option<TypedFunc<($($type,)*), $result>>,)*
        }

        impl Heap {
            $(
                $(#[$doc])*
                #[allow(clippy::too_many_arguments, reason = "an export takes only integers")]
                $visibility fn $name(&mut self, $($argument: $type),*) -> Result<$result, Fault> {
                    self.call_guest(stringify!($name), |exports| &mut exports.$name, ($($argument,)*))
                }
            )*
        }
    };
}

guest_exports! {
    /// Where the guest's stack and constant data end.
    pub fn data_end() -> u32;

    /// Fills the flat string `sum` with two strings that are no ropes.
    pub(crate) fn string_add(sum: u32, left: u32, right: u32) -> ();
    /// Fills the flat string `flat` with a rope's characters.
    pub(crate) fn string_flatten(flat: u32, rope: u32) -> ();
    /// Searches strings that are no ropes. The result is `u32::MAX` if there is no match.
    pub(crate) fn string_index_of(haystack: u32, needle: u32, from: u32) -> u32;
    pub(crate) fn string_last_index_of(haystack: u32, needle: u32, from: u32) -> u32;

    /// `seawall_layout::bigint` describes these three.
    pub fn bigint_operate(operation: u32, result: u32, lhs: u32, rhs: u32, scratch: u32) -> u32;
    /// Writes the digits of a BigInt other than zero into the flat Latin-1 string `text`.
    pub fn bigint_print(text: u32, number: u32, radix: u32, scratch: u32) -> u32;
    /// Reads a `Bytes` cell of ASCII digits.
    pub fn bigint_parse(result: u32, digits: u32, radix: u32, scratch: u32) -> u32;
    /// Writes the indices of up to `limit` occurrences, and counts them. The needle is no longer than
    /// the haystack, and neither is a rope.
    pub fn string_occurrences(haystack: u32, needle: u32, from: u32, indices: u32, limit: u32) -> u32;
    /// Maps the case of code units into the flat string `result`: see `seawall_layout::regexp::case_map`.
    pub fn string_map_case(result: u32, units: u32, length: u32, wide: u32, upper: u32) -> u64;
    /// Finds up to `limit` successive matches, and returns a `seawall_layout::regexp::Status`.
    /// `compiled` is zero, or what [`Heap::linked_matcher`] gave for the program.
    pub fn regexp_match(program: u32, units: u32, length: u32, sticky: u32, limit: u32, scratch: u32, compiled: u32) -> u32;
}

impl Heap {
    #[inline(always)]
    fn call_guest<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
        slot: impl FnOnce(&mut Exports) -> &mut Option<TypedFunc<P, R>>,
        arguments: P,
    ) -> Result<R, Fault> {
        self.sandbox.guest_calls += 1;
        let running = self.running()?;
        // The guest never calls back.
        let mut exports = running.exports.borrow_mut();
        running.with_store(|mut store| {
            let function = match slot(&mut exports) {
                Some(function) => function,
                empty => {
                    let _hold = fork::hold();
                    let function = running.guest.get_typed_func(&mut store, name);
                    empty.insert(function.map_err(|_| Fault::Trap)?)
                }
            };
            function.call(store, arguments).map_err(|error| running.note_trap(&error))
        })
    }
}
