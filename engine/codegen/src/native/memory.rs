//! Loads and stores of the cage, and loads of the host context below it.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use seawall_code::abi::HostContext;
use seawall_layout::cage;
use seawall_optimizer::low::{self, Address, Type, Width};

use super::translate::{Translator, machine_type};

/// The whole cage is mapped, so no access traps.
const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    /// Cranelift reads the pinned register only by copying it. A copy is used up to the next call or
    /// merge; a longer-lived one would be spilled.
    pub(super) fn cage(&mut self) -> ir::Value {
        *self.cage.get_or_insert_with(|| self.cursor.ins().get_pinned_reg(types::I64))
    }

    /// A pointer and a displacement. Each use gets its own addition, which Cranelift folds into it.
    fn address(&mut self, address: Address) -> (ir::Value, i32) {
        let (cage, offset) = (self.cage(), address.base.map(|base| self.get(base)));
        let pointer = offset.map_or(cage, |offset| self.cursor.ins().iadd(cage, offset));
        (pointer, i32::try_from(address.offset).expect("a displacement is below 2³¹"))
    }

    pub(super) fn load(&mut self, width: Width, ty: Type, address: Address) -> ir::Value {
        let ((pointer, offset), result) = (self.address(address), machine_type(ty));
        let ins = self.cursor.ins();
        match width {
            Width::Full if ty == Type::Offset => ins.uload32(FLAGS, pointer, offset),
            Width::Full => ins.load(result, FLAGS, pointer, offset),
            Width::U8 => ins.uload8(result, FLAGS, pointer, offset),
            Width::I8 => ins.sload8(result, FLAGS, pointer, offset),
            Width::U16 => ins.uload16(result, FLAGS, pointer, offset),
            Width::I16 => ins.sload16(result, FLAGS, pointer, offset),
            Width::Single => {
                let single = ins.load(types::F32, FLAGS, pointer, offset);
                self.cursor.ins().fpromote(result, single)
            }
        }
    }

    pub(super) fn store(&mut self, width: Width, address: Address, content: low::Value) {
        let ((pointer, offset), value, ty) =
            (self.address(address), self.get(content), self.type_of(content));
        let ins = self.cursor.ins();
        match width {
            Width::Full if ty == Type::Offset => ins.istore32(FLAGS, value, pointer, offset),
            Width::Full => ins.store(FLAGS, value, pointer, offset),
            Width::U8 | Width::I8 => ins.istore8(FLAGS, value, pointer, offset),
            Width::U16 | Width::I16 => ins.istore16(FLAGS, value, pointer, offset),
            Width::Single => {
                let single = ins.fdemote(types::F32, value);
                self.cursor.ins().store(FLAGS, single, pointer, offset)
            }
        };
    }

    /// An aligned load of a word is atomic on both architectures, and Cranelift neither merges nor
    /// moves loads when it does not optimize. Its own atomic load would also be a fence on aarch64.
    pub(super) fn stack_limit(&mut self) -> ir::Value {
        debug_assert_eq!(self.isa.flags().opt_level(), cranelift_codegen::settings::OptLevel::None);
        self.load(Width::Full, Type::I32, Address { base: None, offset: cage::STACK_LIMIT })
    }

    pub(super) fn native_stack_is_short(&mut self) -> ir::Value {
        let pointer = self.cursor.ins().get_stack_pointer(types::I64);
        let limit = self.host_word(HostContext::NATIVE_STACK_LIMIT);
        self.cursor.ins().icmp(IntCC::UnsignedLessThan, pointer, limit)
    }

    pub(super) fn host_word(&mut self, offset: i32) -> ir::Value {
        let cage = self.cage();
        self.word_at(cage, offset)
    }

    pub(super) fn set_host_word(&mut self, offset: i32, word: ir::Value) {
        let cage = self.cage();
        self.cursor.ins().store(MemFlagsData::trusted(), word, cage, offset);
    }

    pub(super) fn word_at(&mut self, pointer: ir::Value, offset: i32) -> ir::Value {
        self.cursor.ins().load(types::I64, MemFlagsData::trusted(), pointer, offset)
    }
}
