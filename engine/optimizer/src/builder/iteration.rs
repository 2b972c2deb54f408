//! Iteration that needs no iterator object: `for…of` and destructuring over arrays, and `for…in`.

use seawall_bytecode::profile::{Access, Receiver};
use seawall_bytecode::{Def, Update, Use};
use seawall_layout::{Tag, Value};

use super::Builder;
use super::element::Indexed;
use super::property::Handlers;
use crate::graph::{Checked, Field, IntOp, Op};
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
            return self.step();
        };
        let cursor = self.get(Use(next.0));
        let is_array_iteration = self.is(cursor, KindSet::INT32);
        self.step_unless(is_array_iteration);
        let index = self.graph.unboxed(Tag::Int32, cursor);
        let array = self.dense_array(self.get(iterator), kinds);
        let length = self.load(array, Field::ARRAY_LENGTH);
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
        let object = self.get(object);
        let is_object = self.is(object, KindSet::OBJECT);
        self.when(is_object, |builder| {
            let (object, first) =
                (builder.graph.unboxed(Tag::Object, object), builder.graph.int32(0));
            let shape = builder.load(object, Field::SHAPE);
            let shapes = [
                builder.append(Op::LoadItem(KindSet::all()), &[list, first]),
                builder.graph.boxed(Tag::Cell, shape),
            ];
            let is_proven = builder.graph.pure(Op::Same, &shapes);
            builder.when(is_proven, |builder| {
                let key = builder
                    .append(Op::LoadItem(KindSet::STRING | KindSet::HOLE), &[list, following]);
                advance(builder, key);
            });
            builder.step_and_next();
        });
        self.step();
    }

    pub fn close_iterator(&mut self, next: Use) {
        let is_array_iteration = self.is(self.get(next), KindSet::INT32);
        self.when(is_array_iteration, Self::next);
        self.step();
    }
}
