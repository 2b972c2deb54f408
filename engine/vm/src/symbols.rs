//! The well-known symbols, and the engine's private ones, at fixed offsets in every cage.

use seawall_layout::{Ref, string};

use crate::key::PropertyKey;
use crate::names;
use crate::symbol::{self, JsSymbol, SymbolKind};

macro_rules! symbols {
    ($($(#[$doc:meta])* $name:ident = $kind:ident $description:literal,)*) => {
        pub(crate) const ALL: &[(SymbolKind, &str)] = &[$((SymbolKind::$kind, $description),)*];

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position {
            $($name,)*
        }

        $($(#[$doc])* pub const $name: PropertyKey = at(Position::$name as usize).key();)*
    };
}

symbols! {
    ASYNC_DISPOSE = Plain "Symbol.asyncDispose",
    ASYNC_ITERATOR = Plain "Symbol.asyncIterator",
    DISPOSE = Plain "Symbol.dispose",
    HAS_INSTANCE = Plain "Symbol.hasInstance",
    IS_CONCAT_SPREADABLE = Plain "Symbol.isConcatSpreadable",
    ITERATOR = Plain "Symbol.iterator",
    MATCH = Plain "Symbol.match",
    MATCH_ALL = Plain "Symbol.matchAll",
    REPLACE = Plain "Symbol.replace",
    SEARCH = Plain "Symbol.search",
    SPECIES = Plain "Symbol.species",
    SPLIT = Plain "Symbol.split",
    TO_PRIMITIVE = Plain "Symbol.toPrimitive",
    TO_STRING_TAG = Plain "Symbol.toStringTag",
    UNSCOPABLES = Plain "Symbol.unscopables",

    /// The stack that `Error.captureStackTrace` recorded on an object that is no error.
    CAPTURED_STACK = Private "stack",
    /// What the getters of a DOMException answer.
    DOM_NAME = Private "name",
    DOM_MESSAGE = Private "message",
}

/// Where the descriptions start. Each has [`DESCRIPTION_BYTES`] to itself.
pub(crate) const DESCRIPTIONS: u32 = names::END + ALL.len() as u32 * symbol::BYTES;
pub(crate) const DESCRIPTION_BYTES: u32 = string::flat_bytes(32, false);

pub(crate) const fn at(position: usize) -> JsSymbol {
    JsSymbol::from_cell(Ref::new(names::END + position as u32 * symbol::BYTES))
}

/// Each well-known symbol with its description, such as `Symbol.iterator`.
pub fn well_known() -> impl Iterator<Item = (&'static str, JsSymbol)> {
    let public = ALL.iter().enumerate().filter(|(_, (kind, _))| *kind == SymbolKind::Plain);
    public.map(|(position, &(_, description))| (description, at(position)))
}
