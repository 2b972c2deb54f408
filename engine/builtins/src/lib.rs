//! Internal to Seawall: the standard library.

mod array;
mod bigint;
mod boolean;
mod buffer;
mod collections;
mod console;
mod date;
mod disposable;
mod error;
mod eval;
mod function;
mod generator;
mod iterator;
mod json;
mod math;
mod number;
mod object;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod string;
mod symbol;
pub mod tasks;
mod uri;
mod web;

use seawall_sys::sync::LazyLock;
use seawall_vm::native::{Group, Library};

pub use crate::console::inspect;
pub use crate::error::captured_stack;
pub use crate::json::{parse_json, stringify_json};

/// Every builtin. The globals are declared in this order.
pub fn groups() -> impl Iterator<Item = &'static Group> {
    [
        object::GROUPS,
        function::GROUPS,
        array::GROUPS,
        number::GROUPS,
        boolean::GROUPS,
        string::GROUPS,
        symbol::GROUPS,
        date::GROUPS,
        promise::GROUPS,
        regexp::GROUPS,
        error::GROUPS,
        json::GROUPS,
        math::GROUPS,
        buffer::GROUPS,
        collections::GROUPS,
        bigint::GROUPS,
        proxy::GROUPS,
        reflect::GROUPS,
        iterator::GROUPS,
        generator::GROUPS,
        disposable::GROUPS,
        uri::GROUPS,
        eval::GROUPS,
        console::GROUPS,
        web::GROUPS,
        seawall_vm::module::GROUPS,
    ]
    .into_iter()
    .flatten()
}

/// The standard library alone. A host with rows of its own makes its library from [`groups`].
pub fn library() -> &'static Library {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(groups()));
    &LIBRARY
}
