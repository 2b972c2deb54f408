//! Iteration that needs no iterator object: `for…of` and destructuring over arrays, and `for…in`.

use seawall_bytecode::profile::{Access, PropertyCase, Receiver, Stepper};
use seawall_bytecode::{Def, Update, Use};
use seawall_code::ExitReason;
use seawall_layout::{Tag, Value};

use super::Builder;
use super::element::Indexed;
use super::property::Handlers;
use super::stepper::Stepping;
use crate::graph::{Checked, ElementKinds, Field, IntOp, NodeId, Op};
use crate::types::KindSet;

pub(super) fn is_array_iteration(case: &PropertyCase) -> bool {
    case.access == Access::ArrayIteration && matches!(case.receiver, Receiver::Object(..))
}

/// Where `for…in` got a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ListedKey {
    pub list: NodeId,
    /// Its index there, unless keys were passed over.
    index: NodeId,
}

impl Builder<'_> {
    pub fn open_iterator(&mut self, iterator: Def, next: Def, iterable: Use) {
        let iterable = self.get(iterable);
        let handlers = Handlers {
            accepts: is_array_iteration,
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
        let step = Stepping { dst, iterator: self.get(iterator), next: self.get(Use(next.0)) };
        let is_array_iteration = self.is(step.next, KindSet::INT32);
        let Some(seen) = self.element_profile() else {
            self.when(is_array_iteration, Self::step_and_next);
            return self.step_by_runtime(step);
        };
        let arrays = seen.receivers.without_steppers();
        let dense = match Indexed::of(arrays) {
            Some(Indexed::Dense { kinds, only_arrays: true }) if !seen.missed => Some(kinds),
            _ => None,
        };
        let step_arrays = |builder: &mut Self| match dense {
            Some(kinds) => builder.step_array(step, next, kinds),
            None => builder.step_and_next(),
        };
        if arrays == seen.receivers && self.may_guess() {
            self.step_unless(is_array_iteration);
            return step_arrays(self);
        }
        seen.receivers.steppers().for_each(|stepper| self.step_if(stepper, step));
        if arrays.0 != 0 || !self.may_guess() {
            self.when(is_array_iteration, step_arrays);
        }
        if self.may_guess() && seen.receivers.steppers().all(|it| it != Stepper::Other) {
            return self.exit(ExitReason::Unreached);
        }
        self.when(is_array_iteration, Self::step_and_next);
        self.step_by_runtime(step);
    }

    fn step_array(
        &mut self,
        Stepping { dst, iterator, next: cursor }: Stepping,
        next: Update,
        kinds: ElementKinds,
    ) {
        let index = self.graph.unboxed(Tag::Int32, cursor);
        let array = self.dense_array(iterator, kinds);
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
        self.finish_constant(dst, Value::HOLE);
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
        let listed = ListedKey { list, index: following };
        let step = |builder: &mut Self| {
            builder.step();
            builder.key_lists.insert(builder.get(Use(dst.0)), listed);
            builder.next();
        };
        let object = self.get(object);
        let is_object = self.is(object, KindSet::OBJECT);
        self.when(is_object, |builder| {
            let is_proven = builder.has_listed_shape(object, list);
            builder.when(is_proven, |builder| {
                let key = builder
                    .append(Op::LoadItem(KindSet::STRING | KindSet::HOLE), &[list, following]);
                builder.key_lists.insert(key, listed);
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
    pub fn list_of_key(&self, key: NodeId) -> Option<ListedKey> {
        let inputs = &self.graph[key].inputs;
        // A loop's phi has one input until its loop has been built.
        if !matches!(self.graph.op(key), Op::Phi(_)) || inputs.len() == 1 {
            return self.key_lists.get(&key).copied();
        }
        let list = self.key_lists.get(&inputs[0])?;
        inputs.iter().all(|input| self.key_lists.get(input) == Some(list)).then_some(*list)
    }

    /// Finishes `object[key]` where the key's list says which slot has its value.
    pub fn load_if_listed(&mut self, dst: Def, object: NodeId, key: NodeId) {
        let Some(ListedKey { list, index }) = self.list_of_key(key) else { return };
        let (is_object, in_order) =
            (self.is(object, KindSet::OBJECT), self.peek(list, Field::KEYS_IN_SLOT_ORDER));
        let is_past = self.graph.pure(Op::Below, &[in_order, index]);
        let has_slot = self.graph.not(is_past);
        let may_have_slot = self.both(is_object, has_slot);
        let unplaced = self.fork(may_have_slot);
        let has_shape = self.has_listed_shape(object, list);
        let listed = self.append(Op::LoadItem(KindSet::all()), &[list, index]);
        let is_key = self.graph.pure(Op::Same, &[listed, key]);
        let is_proven = self.both(has_shape, is_key);
        self.when(is_proven, |builder| {
            let object = builder.graph.unboxed(Tag::Object, object);
            let value = builder.append(Op::LoadSlot, &[object, index]);
            builder.finish(dst, value);
        });
        let changed = self.path.take();
        self.join([unplaced, changed].map(|path| (path, key)).into());
    }

    pub fn close_iterator(&mut self, next: Use) {
        let is_array_iteration = self.is(self.get(next), KindSet::INT32);
        self.when(is_array_iteration, Self::next);
        self.step();
    }
}
