//! `for…of` and destructuring over arrays, which need no iterator object.

use seawall_bytecode::profile::{Access, Receiver};
use seawall_bytecode::{Def, Update, Use};
use seawall_layout::{Tag, Value};

use super::Builder;
use super::element::Indexed;
use super::property::Handlers;
use crate::graph::{Checked, Field, Op};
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

    pub fn close_iterator(&mut self, next: Use) {
        let is_array_iteration = self.is(self.get(next), KindSet::INT32);
        self.when(is_array_iteration, Self::next);
        self.step();
    }
}
