//! Maps, Sets and an object's own keys. Each is one runtime call, with no window and no lookup of the
//! builtin, and those on collections leave what is known of other memory as it is.

use seawall_bytecode::Def;
use seawall_code::abi::RuntimeCall;
use seawall_layout::{CellKind, KnownFunction, Tag, Value};

use super::Builder;
use super::call::Invocation;
use crate::graph::{Field, NodeId, Op};
use crate::types::KindSet;

impl Builder<'_> {
    /// Returns `false`, having built nothing, if the builtin is none of these or has to be called.
    pub fn call_keyed_builtin(
        &mut self,
        dst: Def,
        builtin: KnownFunction,
        call: &Invocation,
    ) -> bool {
        use KnownFunction::*;
        let kind = if matches!(builtin, SetAdd | SetDelete | SetHas) {
            CellKind::Set
        } else {
            CellKind::Map
        };
        let mut on_this = |runtime_call, kinds, arguments: &[NodeId]| {
            let inputs = [&[self.checked_object(call.this, kind)], arguments].concat();
            self.append(Op::Runtime(runtime_call, kinds), &inputs)
        };
        let result = match (builtin, &call.arguments[..]) {
            (MapGet, &[key]) => on_this(RuntimeCall::CollectionGet, KindSet::SCRIPT, &[key]),
            (MapHas | SetHas, &[key]) => {
                on_this(RuntimeCall::CollectionHas, KindSet::BOOLEAN, &[key])
            }
            (MapDelete | SetDelete, &[key]) => {
                on_this(RuntimeCall::CollectionDelete, KindSet::BOOLEAN, &[key])
            }
            (MapSet, &[key, value]) | (SetAdd, &[key @ value]) => {
                on_this(RuntimeCall::CollectionSet, KindSet::UNDEFINED, &[key, value]);
                call.this
            }
            (ObjectHasOwnProperty, &[key]) => self.has_own(dst, call.this, key),
            (ObjectHasOwn, &[object, key]) => self.has_own(dst, object, key),
            (ObjectKeys, &[object]) => {
                self.append(Op::Runtime(RuntimeCall::ObjectKeys, KindSet::OBJECT), &[object])
            }
            _ => return false,
        };
        self.set(dst, result);
        true
    }

    pub fn load_size(&mut self, dst: Def, receiver: NodeId, kind: CellKind) {
        let collection = self.checked_object(receiver, kind);
        let table = self.load(collection, Field::COLLECTION_TABLE);
        let is_absent = self.is(table, KindSet::UNDEFINED);
        self.when(is_absent, |builder| {
            builder.finish_constant(dst, Value::int32(0));
        });
        let table = self.graph.unboxed(Tag::Cell, table);
        let size = self.load(table, Field::TABLE_SIZE);
        let size = self.box_int32(size);
        self.set(dst, size);
    }

    /// A path on which `for…in` has already shown the answer finishes with it.
    fn has_own(&mut self, dst: Def, receiver: NodeId, key: NodeId) -> NodeId {
        let object = self.checked_payload(receiver, Tag::Object);
        if let Some(listed) = self.list_of_key(key) {
            let is_proven = self.has_listed_shape(receiver, listed.list);
            self.when(is_proven, |builder| {
                builder.finish_constant(dst, Value::TRUE);
            });
        }
        self.append(Op::Has { is_own: true }, &[object, key])
    }
}
