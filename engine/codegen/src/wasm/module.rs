//! Puts functions together in a module.

use seawall_code::abi::{MAX_RUNTIME_ARGUMENTS, REGISTER_ARGUMENTS};
use seawall_code::{Body, WasmBatch};
use seawall_layout::wasm;
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    BranchHints, CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, HeapType,
    ImportSection, MemoryType, Module, RefType, TableType, TypeSection,
};

use super::body::Emitted;
use super::{WasmFunction, strings};

pub(super) const ENTRY_TYPE: u32 = 0;
const RUNTIME_TYPE: u32 = 1;
const STRING_ADD_TYPE: u32 = 2;
const ADD_STRINGS_TYPE: u32 = 3;

// Every module starts with the same functions, so a body can be written before its module is known.
pub(super) const RUNTIME: u32 = 0;
pub(super) const STRING_ADD: u32 = 1;
const IMPORTED_FUNCTIONS: u32 = 2;
pub(super) const ADD_STRINGS: u32 = IMPORTED_FUNCTIONS;
/// A function is exported under its place among those that the module defines.
const FIRST_EXPORT: u32 = 1;

pub fn assemble(functions: Vec<WasmFunction>) -> WasmBatch {
    let module = encode(functions.iter().map(|function| &function.emitted));
    let place = |(WasmFunction { mut code, .. }, export)| {
        code.body = Body::Wasm { export, bytes: code.body.bytes() as u32 };
        code
    };
    WasmBatch { module, code: functions.into_iter().zip(FIRST_EXPORT..).map(place).collect() }
}

pub(super) fn encode<'a>(bodies: impl Iterator<Item = &'a Emitted>) -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([I64; 2 + REGISTER_ARGUMENTS], [I64]);
    types.ty().function([&[I32][..], &[I64; MAX_RUNTIME_ARGUMENTS]].concat(), [I64]);
    types.ty().function([I32; 3], []);
    types.ty().function([I32; 2], [I64]);

    let mut imports = memory_import();
    let element_type = RefType { nullable: false, heap_type: HeapType::Concrete(ENTRY_TYPE) };
    let entries =
        TableType { element_type, table64: false, minimum: 0, maximum: None, shared: false };
    imports.import(wasm::CAGE, wasm::ENTRIES, entries);
    imports.import(wasm::CAGE, wasm::RUNTIME, EntityType::Function(RUNTIME_TYPE));
    imports.import(wasm::GUEST, "string_add", EntityType::Function(STRING_ADD_TYPE));

    let (mut functions, mut exports) = (FunctionSection::new(), ExportSection::new());
    let (mut hints, mut code) = (BranchHints::new(), CodeSection::new());
    functions.function(ADD_STRINGS_TYPE);
    code.function(&strings::add_strings());
    for (body, export) in bodies.zip(FIRST_EXPORT..) {
        functions.function(ENTRY_TYPE);
        exports.export(&export.to_string(), ExportKind::Func, IMPORTED_FUNCTIONS + export);
        hints.function_hints(IMPORTED_FUNCTIONS + export, body.hints());
        code.function(&body.function);
    }

    let mut module = Module::new();
    module
        .section(&types)
        .section(&imports)
        .section(&functions)
        .section(&exports)
        .section(&hints)
        .section(&code);
    module.finish()
}

pub(crate) fn memory_import() -> ImportSection {
    let memory = MemoryType {
        minimum: wasm::PAGES,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let mut imports = ImportSection::new();
    imports.import(wasm::CAGE, wasm::MEMORY, memory);
    imports
}
