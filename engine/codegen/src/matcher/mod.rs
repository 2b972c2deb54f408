//! Compiles the guest matcher's programs to WebAssembly, each to a `seawall_layout::regexp::Attempt`.
//!
//! A compiled program takes exactly the steps that the guest would, so it costs the same fuel. The
//! guest still finds the places to try, and runs the instructions that are too rare to compile.

mod characters;
mod instructions;
mod program;
mod runs;
mod writer;

use seawall_layout::wasm;
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, Module, TypeSection,
};

use self::program::Program;
use crate::Cost;
use crate::wasm::memory_import;

const ATTEMPT_TYPE: u32 = 0;
const STEP_TYPE: u32 = 1;
/// The only imported function.
const GUEST_STEP: u32 = 0;

/// What a program adds to the compiling of its module.
pub fn matcher_cost(words: &[u32]) -> Cost {
    Cost::of_matcher(writer::write(Program(words)).byte_len())
}

/// A module that exports each program under its index.
pub fn assemble_matchers<'a>(programs: impl IntoIterator<Item = &'a [u32]>) -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([I32; 8], [I32]);
    types.ty().function([I32; 7], [I64]);
    let mut imports = memory_import();
    imports.import(wasm::GUEST, "regexp_step", EntityType::Function(STEP_TYPE));
    let (mut functions, mut exports, mut code) =
        (FunctionSection::new(), ExportSection::new(), CodeSection::new());
    for (words, export) in programs.into_iter().zip(0..) {
        functions.function(ATTEMPT_TYPE);
        exports.export(&export.to_string(), ExportKind::Func, GUEST_STEP + 1 + export);
        code.function(&writer::write(Program(words)));
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
    module.finish()
}
