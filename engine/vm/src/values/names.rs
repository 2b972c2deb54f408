//! The property names that the engine's own algorithms use, at fixed offsets in every cage.

use seawall_layout::{Ref, cage, string};

use crate::values::key::PropertyKey;
use crate::values::string::JsString;

macro_rules! names {
    ($($name:ident = $text:literal,)*) => {
        pub(crate) const TEXTS: &[&str] = &[$($text,)*];

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position {
            $($name,)*
        }

        $(pub const $name: PropertyKey = key_at(Position::$name as usize);)*
    };
}

pub const EMPTY: PropertyKey = PropertyKey::interned(JsString::EMPTY);

// Each is ASCII, longer than one character, and no array index.
names! {
    // Compiled code knows these by `cage::type_name`.
    BIGINT = "bigint",
    BOOLEAN = "boolean",
    FUNCTION = "function",
    NUMBER = "number",
    OBJECT = "object",
    STRING = "string",
    SYMBOL = "symbol",
    UNDEFINED = "undefined",

    ARGUMENTS_TAG = "[object Arguments]",
    ARRAY_TAG = "[object Array]",
    BOOLEAN_TAG = "[object Boolean]",
    DATE_TAG = "[object Date]",
    ERROR_TAG = "[object Error]",
    FUNCTION_TAG = "[object Function]",
    NULL_TAG = "[object Null]",
    NUMBER_TAG = "[object Number]",
    OBJECT_TAG = "[object Object]",
    REGEXP_TAG = "[object RegExp]",
    STRING_TAG = "[object String]",
    UNDEFINED_TAG = "[object Undefined]",

    ADD = "add",
    ALL = "all",
    ALPHABET = "alphabet",
    APPLY = "apply",
    ARGUMENTS = "arguments",
    ASYNC = "async",
    BOUND_PREFIX = "bound ",
    CALLEE = "callee",
    CALLER = "caller",
    CAUSE = "cause",
    CODE = "code",
    CONFIGURABLE = "configurable",
    CONSTRUCT = "construct",
    CONSTRUCTOR = "constructor",
    DEFAULT = "default",
    DEFINE_PROPERTY = "defineProperty",
    DELETE_PROPERTY = "deleteProperty",
    DEPTH = "depth",
    DONE = "done",
    DOT_ALL = "dotAll",
    ENUMERABLE = "enumerable",
    ERROR = "error",
    ERRORS = "errors",
    EXEC = "exec",
    FALSE = "false",
    FLAGS = "flags",
    FULFILLED = "fulfilled",
    GET = "get",
    GET_OWN_PROPERTY_DESCRIPTOR = "getOwnPropertyDescriptor",
    GET_PROTOTYPE_OF = "getPrototypeOf",
    GLOBAL = "global",
    GLOBAL_THIS = "globalThis",
    GROUPS = "groups",
    HAS = "has",
    HAS_INDICES = "hasIndices",
    IGNORE_CASE = "ignoreCase",
    INDEX = "index",
    INDICES = "indices",
    INFINITY = "Infinity",
    INPUT = "input",
    IS_EXTENSIBLE = "isExtensible",
    JOIN = "join",
    KEYS = "keys",
    LAST_CHUNK_HANDLING = "lastChunkHandling",
    LAST_INDEX = "lastIndex",
    LENGTH = "length",
    MAX_BYTE_LENGTH = "maxByteLength",
    MESSAGE = "message",
    MODE = "mode",
    MULTILINE = "multiline",
    NAME = "name",
    NAN = "NaN",
    NEXT = "next",
    NULL = "null",
    OMIT_PADDING = "omitPadding",
    OWN_KEYS = "ownKeys",
    PADDING = "padding",
    PREVENT_EXTENSIONS = "preventExtensions",
    PROMISE = "promise",
    PROTO = "__proto__",
    PROTOTYPE = "prototype",
    RAW = "raw",
    RAW_JSON = "rawJSON",
    READ = "read",
    REASON = "reason",
    REJECT = "reject",
    REJECTED = "rejected",
    RESOLVE = "resolve",
    RETURN = "return",
    SET = "set",
    SET_PROTOTYPE_OF = "setPrototypeOf",
    SIZE = "size",
    SOURCE = "source",
    STACK = "stack",
    STACK_TRACE_LIMIT = "stackTraceLimit",
    STATUS = "status",
    STICKY = "sticky",
    SUPPRESSED = "suppressed",
    THEN = "then",
    THROW = "throw",
    TO_ISO_STRING = "toISOString",
    TO_JSON = "toJSON",
    TO_LOCALE_STRING = "toLocaleString",
    TO_STRING = "toString",
    TRUE = "true",
    UNICODE = "unicode",
    UNICODE_SETS = "unicodeSets",
    VALUE = "value",
    VALUE_OF = "valueOf",
    WRITABLE = "writable",
    WRITTEN = "written",
}

/// Where each name starts, and then where the last one ends.
pub(crate) const OFFSETS: [u32; TEXTS.len() + 1] = {
    let mut offsets = [cage::STATIC_NAMES; TEXTS.len() + 1];
    let mut position = 0;
    while position < TEXTS.len() {
        let bytes = string::flat_bytes(TEXTS[position].len() as u32, false);
        offsets[position + 1] = offsets[position] + bytes;
        position += 1;
    }
    offsets
};

const _: () = {
    assert!(OFFSETS[Position::UNDEFINED as usize] == cage::type_name::UNDEFINED.offset());
};

pub(crate) const END: u32 = OFFSETS[TEXTS.len()];

const fn key_at(position: usize) -> PropertyKey {
    PropertyKey::interned(JsString::from_cell(Ref::new(OFFSETS[position])))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::TEXTS;

    #[test]
    fn every_name_can_be_the_only_interned_string_with_its_text() {
        let mut seen = HashSet::new();
        for text in TEXTS {
            assert!(text.is_ascii() && text.len() > 1 && text.parse::<u32>().is_err(), "{text}");
            assert!(seen.insert(text), "{text} is listed twice");
        }
    }
}
