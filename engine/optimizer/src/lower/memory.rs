//! Fields and the write barrier.

use seawall_code::ExitReason;
use seawall_code::abi::RuntimeCall;
use seawall_layout::{CellKind, Tag, cell, object};

use super::emit::{at, fixed};
use super::{Lowering, low_type};
use crate::graph::{Field, NodeId, Op, Repr};
use crate::low::{Address, Binary, Compare, Type, Value, Width};
use crate::types::KindSet;

impl Lowering<'_> {
    /// Loads a value for `node`. If its kind is known its payload is loaded too, and one load is pruned.
    pub fn load_value(&mut self, node: NodeId, address: Address) -> Value {
        let kinds = self.graph.kinds(node);
        let payload = match kinds.unboxed_tag() {
            Some(tag) => Some(low_type(Repr::of_payload(tag))),
            None => (kinds == KindSet::DOUBLE).then_some(Type::F64),
        };
        if !self.graph.op(node).floats() {
            self.payloads[node] = payload.map(|ty| self.load(ty, address));
        }
        self.load(Type::I64, address)
    }

    pub fn load_field(&mut self, node: NodeId, field: Field) -> Value {
        let address = match self.graph.op(self.graph.input(node, 0)) {
            Op::Static(0) => fixed(field.offset),
            _ => at(self.input(node, 0), field.offset),
        };
        match field.repr {
            _ if field.is_byte() => self.load_narrow(Width::U8, address),
            Repr::Tagged => self.load_value(node, address),
            repr => self.load(low_type(repr), address),
        }
    }

    /// The address of the item that the node's first two inputs name.
    pub fn item_address(&mut self, node: NodeId, scale: u32) -> Address {
        let [cell, index] = self.inputs(node);
        at(self.indexed(cell, index, scale), cell::ITEMS)
    }

    /// What to store for a node; a double need not pass through an integer register.
    pub fn stored(&mut self, node: NodeId) -> Value {
        if self.graph.op(node) == Op::BoxFloat { self.input(node, 0) } else { self.value(node) }
    }

    /// Stores the node's last input into its first.
    pub fn store_value(&mut self, node: NodeId, address: Address) {
        let inputs = &self.graph[node].inputs;
        let (holder, value) = (inputs[0], inputs[inputs.len() - 1]);
        let stored = self.stored(value);
        self.store(address, stored);
        let kinds = match self.graph.op(node) {
            Op::Store(field) if field.repr == Repr::Tagged => field.kinds & self.graph.kinds(value),
            _ => self.graph.kinds(value),
        };
        // A constant that is a reference names an immortal cell.
        let is_constant = matches!(self.graph.op(value), Op::Constant(_) | Op::Static(_));
        if kinds.intersects(KindSet::REFERENCE) && !is_constant && !self.logged.contains(&holder) {
            let (cell, is_reference) = (self.value(holder), kinds.is_within(KindSet::REFERENCE));
            self.barrier(cell, Some(value).filter(|_| !is_reference));
            if is_reference {
                self.note_logged(holder);
            }
        }
    }

    pub fn note_logged(&mut self, cell: NodeId) {
        const REMEMBERED: usize = 8;
        self.logged.insert(0, cell);
        self.logged.truncate(REMEMBERED);
    }

    /// Reports that `cell` now holds `value`, or some reference.
    pub fn barrier(&mut self, cell: Value, value: Option<NodeId>) {
        if value.is_some_and(|value| !self.graph.kinds(value).intersects(KindSet::REFERENCE)) {
            return;
        }
        let flags = self.load_narrow(Width::U8, at(cell, cell::GC_FLAGS));
        let is_unlogged = self.binary_with(Binary::And, flags, cell::UNLOGGED.into());
        self.detour(is_unlogged, |this, rest| {
            if let Some(value) = value {
                this.require(value, KindSet::REFERENCE, rest);
            }
            this.runtime(RuntimeCall::Remember, &[cell], true);
        });
    }

    pub fn reserve_overflow(&mut self, node: NodeId, index: u32) {
        let object = self.input(node, 0);
        let overflow = self.load(Type::Offset, at(object, object::OVERFLOW));
        let capacity = self.load(Type::I32, at(overflow, cell::LENGTH));
        let is_full = self.compare_with(Compare::BelowOrEqual, capacity, index);
        self.detour(is_full, |this, _| {
            let index = this.int32(index);
            this.call_cold(RuntimeCall::GrowOverflow, &[object, index]);
        });
    }

    pub fn inherits(&mut self, node: NodeId) -> Value {
        const _: () = assert!(CellKind::Proxy as u8 + 1 == CellKind::CallableProxy as u8);
        let (wanted, value) = (self.input(node, 0), self.graph.input(node, 1));
        let exit = self.exit(node, ExitReason::WrongType);
        self.as_boolean(|this, found, absent| {
            this.require(value, KindSet::OBJECT, absent);
            let (first, (next, object)) =
                (this.payload(value, Tag::Object), this.join(Type::Offset));
            this.fall_into(next, &[first]);
            let kind = this.load_narrow(Width::U8, at(object, cell::KIND));
            let past_proxy = this.binary_with(Binary::Subtract, kind, CellKind::Proxy as u64);
            let is_proxy = this.compare_with(Compare::Below, past_proxy, 2u32);
            this.leave_if(is_proxy, exit);
            let shape = this.load(Type::Offset, at(object, object::SHAPE));
            let prototype = this.load(Type::Offset, at(shape, object::SHAPE_PROTOTYPE));
            let is_wanted = this.compare(Compare::Equal, prototype, wanted);
            this.leave_if(is_wanted, found);
            let is_last = this.compare_with(Compare::Equal, prototype, 0u32);
            this.leave_if(is_last, absent);
            // A chain has no cycle unless the heap is damaged, and even then the script must be stoppable.
            this.poll(node, false);
            this.jump(next, &[prototype]);
        })
    }
}
