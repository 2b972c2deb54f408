//! Iteration that needs no iterator object: `for…of` and destructuring over arrays, and `for…in`.

use seawall_bytecode::profile::{Access, Receiver};
use seawall_bytecode::{Def, Update, Use};
use seawall_code::abi::RuntimeCall;
use seawall_layout::{Tag, Value};

use super::Builder;
use super::element::Indexed;
use super::property::Handlers;
use crate::graph::{Checked, Field, IntOp, NodeId, Op};
use crate::types::KindSet;

impl Builder<'_> {
    pub fn open_iterator(&mut self, iterator: Def, next: Def, iterable: Use) {
        let iterable = self.get(iterable);
        let handlers = Handlers {
            accepts: |case| {
                case.access == Access::ArrayIteration
                    && matches!(case.receiver, Receiver::Object(..))
            },
            handle: &|builder: &mut Self, _, _| {
                let zero = builder.graph.constant(Value::int32(0));
                builder.set(iterator, iterable);
                builder.set(next, zero);
            },
            otherwise: &Self::step,
        };
        self.dispatch(iterable, self.property_profile(), None, &handlers);
    }

    pub fn step_iterator(&mut self, dst: Def, iterator: Use, next: Update) {
        let profile = self.element_profile().filter(|profile| !profile.missed);
        let Some(Indexed::Dense { kinds, only_arrays: true }) =
            profile.and_then(|it| Indexed::of(it.receivers))
        else {
            return self.step_any_iterator(dst, iterator, next);
        };
        let cursor = self.get(Use(next.0));
        let is_array_iteration = self.is(cursor, KindSet::INT32);
        self.step_unless(is_array_iteration);
        let index = self.graph.unboxed(Tag::Int32, cursor);
        let array = self.dense_array(self.get(iterator), kinds);
        let length = self.dense_length(array);
        let has_more = self.graph.pure(Op::Below, &[index, length]);
        self.when(has_more, |builder| {
            let value = builder.dense_item(array, kinds, index, None);
            let one = builder.graph.int32(1);
            let following = builder.append(Op::InRange(Checked::Add), &[index, one]);
            let following = builder.box_int32(following);
            builder.set(Def(next.0), following);
            builder.finish(dst, value);
        });
        let end = self.graph.constant(Value::HOLE);
        self.finish(dst, end);
    }

    fn step_any_iterator(&mut self, dst: Def, iterator: Use, next: Update) {
        let inputs = [self.get(iterator), self.get(Use(next.0))];
        let is_array_iteration = self.is(inputs[1], KindSet::INT32);
        self.when(is_array_iteration, Self::step_and_next);
        self.delegate(dst, RuntimeCall::IteratorStep, KindSet::SCRIPT | KindSet::HOLE, &inputs);
    }

    /// A list of keys starts with the shape that has them all, if there is one.
    pub fn next_key(&mut self, dst: Def, object: Use, keys: Use, cursor: Update) {
        let list = self.graph.unboxed(Tag::Cell, self.get(keys));
        let index = self.graph.unboxed(Tag::Int32, self.get(Use(cursor.0)));
        let (following, length) =
            (self.int_with(IntOp::Add, index, 1), self.peek(list, Field::LENGTH));
        let advance = |builder: &mut Self, key| {
            let following = builder.box_int32(following);
            builder.set(Def(cursor.0), following);
            builder.finish(dst, key);
        };
        let has_more = self.graph.pure(Op::Below, &[following, length]);
        let is_done = self.graph.not(has_more);
        self.when(is_done, |builder| {
            let end = builder.graph.constant(Value::HOLE);
            advance(builder, end);
        });
        let step = |builder: &mut Self| {
            builder.step();
            builder.key_lists.insert(builder.get(Use(dst.0)), list);
            builder.next();
        };
        let object = self.get(object);
        let is_object = self.is(object, KindSet::OBJECT);
        self.when(is_object, |builder| {
            let is_proven = builder.has_listed_shape(object, list);
            builder.when(is_proven, |builder| {
                let key = builder
                    .append(Op::LoadItem(KindSet::STRING | KindSet::HOLE), &[list, following]);
                builder.key_lists.insert(key, list);
                advance(builder, key);
            });
            step(builder);
        });
        step(self);
    }

    /// Whether an object's shape shows that it owns every key of a list that has some.
    pub fn has_listed_shape(&mut self, object: NodeId, list: NodeId) -> NodeId {
        let (object, first) = (self.graph.unboxed(Tag::Object, object), self.graph.int32(0));
        let shape = self.load(object, Field::SHAPE);
        let shapes = [
            self.append(Op::LoadItem(KindSet::all()), &[list, first]),
            self.graph.boxed(Tag::Cell, shape),
        ];
        self.graph.pure(Op::Same, &shapes)
    }

    /// The list that `key` is certainly from.
    pub fn list_of_key(&self, key: NodeId) -> Option<NodeId> {
        let inputs = &self.graph[key].inputs;
        // A loop's phi has one input until its loop has been built.
        if !matches!(self.graph.op(key), Op::Phi(_)) || inputs.len() == 1 {
            return self.key_lists.get(&key).copied();
        }
        let list = self.key_lists.get(&inputs[0])?;
        inputs.iter().all(|input| self.key_lists.get(input) == Some(list)).then_some(*list)
    }

    pub fn close_iterator(&mut self, next: Use) {
        let is_array_iteration = self.is(self.get(next), KindSet::INT32);
        self.when(is_array_iteration, Self::next);
        self.step();
    }
}
