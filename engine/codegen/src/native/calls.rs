//! Calls of the runtime and of other compiled code, all through the host context.

use cranelift_codegen::ir::{self, AbiParam, InstBuilder, SigRef, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use seawall_code::abi::{HostContext, REGISTER_ARGUMENTS, RuntimeCall};

use super::translate::Translator;

/// The cage, the call word, `this` and the register arguments.
const ENTRY_WORDS: usize = 3 + REGISTER_ARGUMENTS;

/// The signatures that a function has imported.
#[derive(Default)]
pub(super) struct Signatures {
    /// By the number of words passed.
    ordinary: [Option<SigRef>; ENTRY_WORDS + 1],
    cold: Option<SigRef>,
}

fn signature(call_conv: CallConv, parameters: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(types::I64); count];
    Signature { params: words(parameters), returns: words(results), call_conv }
}

pub(super) fn entry_signature(isa: &dyn TargetIsa) -> Signature {
    signature(isa.default_call_conv(), ENTRY_WORDS, 1)
}

impl Translator<'_> {
    fn call(&mut self, function: ir::Value, arguments: &[ir::Value]) -> ir::Value {
        self.cage = None;
        let words = [&[self.cursor.ins().get_pinned_reg(types::I64)], arguments].concat();
        let import = || {
            self.cursor.func.import_signature(signature(
                self.isa.default_call_conv(),
                words.len(),
                1,
            ))
        };
        let imported = *self.signatures.ordinary[words.len()].get_or_insert_with(import);
        let call = self.cursor.ins().call_indirect(imported, function, &words);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn runtime_call(&mut self, call: RuntimeCall, arguments: &[ir::Value]) -> ir::Value {
        let function = self.host_word(HostContext::runtime_call(call));
        self.call(function, arguments)
    }

    /// Goes through [`seawall_code::cold_call_stub`], which preserves every register.
    pub(super) fn cold_call(&mut self, call: RuntimeCall, arguments: &[ir::Value]) -> ir::Value {
        let index = self.cursor.ins().iconst(types::I64, call as i64);
        self.set_host_word(HostContext::COLD_INDEX, index);
        for (offset, &argument) in (HostContext::COLD_ARGUMENTS..).step_by(8).zip(arguments) {
            self.set_host_word(offset, argument);
        }
        let import = || self.cursor.func.import_signature(signature(CallConv::PreserveAll, 0, 0));
        let imported = *self.signatures.cold.get_or_insert_with(import);
        let stub = self.host_word(HostContext::COLD_CALL);
        self.cursor.ins().call_indirect(imported, stub, &[]);
        self.host_word(HostContext::COLD_RESULT)
    }

    /// The index comes from the cage, so it is masked to the table's length.
    pub(super) fn call_entry(&mut self, index: ir::Value, arguments: &[ir::Value]) -> ir::Value {
        let index = self.cursor.ins().uextend(types::I64, index);
        let mask = self.host_word(HostContext::ENTRY_MASK);
        let index = self.cursor.ins().band(index, mask);
        let offset = self.cursor.ins().ishl_imm_u(index, 3);
        let table = self.host_word(HostContext::ENTRIES);
        let entry = self.cursor.ins().iadd(table, offset);
        let function = self.word_at(entry, 0);
        self.call(function, arguments)
    }
}
