//! Runs a linked graph in dependency order, with cycles and top-level `await`.

use super::record::{Field, Module, Status, cell_of, next_number};
use crate::prelude::*;
use crate::promise::JsPromise;

/// Each captures the module whose body has settled.
pub(super) static FULFILLED: Native = Native::new("", 1, |cx, call| {
    Module::of(call.captured(0)).body_fulfilled(cx).map(|()| Value::UNDEFINED)
});
pub(super) static REJECTED: Native = Native::new("", 1, |cx, call| {
    Module::of(call.captured(0)).body_rejected(cx, call.argument(0)).map(|()| Value::UNDEFINED)
});

/// One depth-first walk.
struct Walk {
    /// The modules whose cycle is not complete.
    open: ValueList,
    next_index: u32,
}

impl Module {
    /// <https://tc39.es/ecma262/#sec-moduleevaluation>
    pub fn evaluate(self, cx: &mut Context) -> Completion<JsPromise> {
        let module = self.cycle_root(cx);
        if let Some(promise) = JsPromise::of(cx, module.get(cx, Field::Promise)) {
            return Ok(promise);
        }
        let promise = JsPromise::new(cx)?;
        module.set(cx, Field::Promise, promise);

        let mut walk = Walk { open: ValueList::new(), next_index: 0 };
        let visited = module.visit(cx, &mut walk);
        match cx.attempt(visited)? {
            Ok(()) if module.is_waiting(cx) => {}
            Ok(()) => promise.resolve(cx, Value::UNDEFINED)?,
            Err(error) => {
                while let Some(open) = walk.open.pop(cx) {
                    cx.poll()?;
                    Self::of(open).fail(cx, error);
                }
                promise.reject(cx, error)?;
            }
        }
        Ok(promise)
    }

    /// Links and evaluates at once, as `require` does, and gives the namespace.
    pub fn evaluate_now(self, cx: &mut Context) -> Completion<JsObject> {
        self.link(cx)?;
        let unfinished = self.reach(cx, Status::Evaluated)?;
        let problem = unfinished.iter().find_map(|module| match module.status(cx) {
            Status::Evaluating => Some("is in a cycle with the module that requires it"),
            _ => module.has_top_level_await(cx).then_some("waits at its top level; use import()"),
        });
        if let Some(problem) = problem {
            let name = self.name(cx)?;
            return Err(cx.throw_error(
                ErrorKind::Error,
                &format_args!("Cannot require {name}: it {problem}"),
            ));
        }
        let promise = self.evaluate(cx)?;
        promise.mark_handled(cx);
        match promise.settlement(cx) {
            Some(Err(error)) => Err(cx.throw(error)),
            _ => self.namespace(cx),
        }
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn visit(self, cx: &mut Context, walk: &mut Walk) -> Completion<()> {
        self.rethrow(cx)?;
        if self.status(cx) != Status::Linked {
            return Ok(());
        }
        cx.check_stack()?;
        let index = walk.next_index;
        walk.next_index += 1;
        walk.open.push(cx, self.value())?;
        self.set_status(cx, Status::Evaluating);
        self.set_number(cx, Field::Ancestor, index);

        let mut pending = 0;
        for request in 0..self.request_count(cx) {
            let mut required = self.request(cx, request);
            required.visit(cx, walk)?;
            if required.status(cx) == Status::Evaluating {
                self.set_number(cx, Field::Ancestor, self.ancestor(cx).min(required.ancestor(cx)));
            } else {
                required = required.cycle_root(cx);
                required.rethrow(cx)?;
            }
            if required.is_waiting(cx) {
                pending += 1;
                let link = cx
                    .heap
                    .new_values_from(&[self.value(), required.get(cx, Field::AsyncParents)])?;
                required.set(cx, Field::AsyncParents, Value::cell(link));
            }
        }

        self.set_number(cx, Field::PendingDependencies, pending);
        if pending > 0 || self.has_top_level_await(cx) {
            let order = next_number(cx);
            self.set_number(cx, Field::AsyncOrder, order);
        }
        if pending == 0 {
            self.execute(cx)?;
        }
        if self.ancestor(cx) == index {
            self.close_cycle(cx, walk);
        }
        Ok(())
    }

    fn close_cycle(self, cx: &mut Context, walk: &mut Walk) {
        while let Some(member) = walk.open.pop(cx).map(Self::of) {
            let status =
                if member.is_waiting(cx) { Status::EvaluatingAsync } else { Status::Evaluated };
            member.set_status(cx, status);
            member.set(cx, Field::CycleRoot, self.value());
            if member == self {
                break;
            }
        }
    }

    /// Runs the body, or starts it if it awaits.
    fn execute(self, cx: &mut Context) -> Completion<()> {
        let Some(loaded) = self.loaded_unit(cx) else { return self.compute(cx) };
        self.fill_namespace(cx)?;
        let result = self.call_function(cx, loaded, 0)?;
        if let Some(promise) = JsPromise::of(cx, result).filter(|_| self.has_top_level_await(cx)) {
            let fulfilled = FULFILLED.instantiate(cx, &[self.value()])?;
            let rejected = REJECTED.instantiate(cx, &[self.value()])?;
            promise.then(cx, fulfilled.into(), rejected.into(), None)?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn body_fulfilled(self, cx: &mut Context) -> Completion<()> {
        if self.status(cx) == Status::Failed {
            return Ok(());
        }
        self.succeed(cx)?;
        let ready = self.unblocked_ancestors(cx)?;
        let mut order: Vec<usize> = (0..ready.len()).collect();
        order.sort_by_key(|&index| ready[index].number(cx, Field::AsyncOrder));
        for module in order.into_iter().map(|index| ready[index]) {
            if module.status(cx) == Status::Failed {
                continue;
            }
            let executed = module.execute(cx);
            match cx.attempt(executed)? {
                Ok(()) if module.has_top_level_await(cx) => {}
                Ok(()) => module.succeed(cx)?,
                Err(error) => module.body_rejected(cx, error)?,
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-gather-available-ancestors>
    fn unblocked_ancestors(self, cx: &mut Context) -> Completion<RootedVec<Self>> {
        let (mut ready, mut finishing) = (RootedVec::new(), RootedVec::from_slice(cx, &[self])?);
        while let Some(module) = finishing.pop() {
            cx.poll()?;
            let mut parents = module.async_parents(cx)?;
            while let Some(parent) = parents.pop() {
                if parent.status(cx) == Status::Failed
                    || parent.cycle_root(cx).status(cx) == Status::Failed
                {
                    continue;
                }
                let pending =
                    parent.number(cx, Field::PendingDependencies).unwrap_or(0).saturating_sub(1);
                parent.set_number(cx, Field::PendingDependencies, pending);
                if pending == 0 {
                    ready.push(cx, parent)?;
                    if !parent.has_top_level_await(cx) {
                        finishing.push(cx, parent)?;
                    }
                }
            }
        }
        Ok(ready)
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn body_rejected(self, cx: &mut Context, error: Value) -> Completion<()> {
        let mut failing = RootedVec::from_slice(cx, &[self])?;
        while let Some(module) = failing.pop() {
            cx.poll()?;
            if module.status(cx) < Status::Evaluated {
                module.fail(cx, error);
                if let Some(promise) = JsPromise::of(cx, module.get(cx, Field::Promise)) {
                    promise.reject(cx, error)?;
                }
                let parents = module.async_parents(cx)?;
                failing.extend_from_slice(cx, &parents)?;
            }
        }
        Ok(())
    }

    /// The last to start waiting comes first.
    fn async_parents(self, cx: &mut Context) -> Completion<RootedVec<Self>> {
        let (mut parents, mut link) = (RootedVec::new(), self.get(cx, Field::AsyncParents));
        while !link.is_undefined() {
            cx.poll()?;
            let parent = Self::of(cx.heap.item(cell_of(link), 0));
            parents.push(cx, parent)?;
            link = cx.heap.item(cell_of(link), 1);
        }
        Ok(parents)
    }

    fn succeed(self, cx: &mut Context) -> Completion<()> {
        self.set_status(cx, Status::Evaluated);
        self.set(cx, Field::AsyncOrder, Value::UNDEFINED);
        JsPromise::of(cx, self.get(cx, Field::Promise))
            .map_or(Ok(()), |promise| promise.resolve(cx, Value::UNDEFINED))
    }

    fn fail(self, cx: &mut Context, error: Value) {
        self.set_status(cx, Status::Failed);
        self.set(cx, Field::Error, error);
        self.set(cx, Field::AsyncOrder, Value::UNDEFINED);
    }

    /// Throws what its evaluation threw, if it did.
    fn rethrow(self, cx: &mut Context) -> Completion<()> {
        if self.status(cx) == Status::Failed {
            Err(cx.throw(self.get(cx, Field::Error)))
        } else {
            Ok(())
        }
    }

    fn is_waiting(self, cx: &Context) -> bool {
        self.number(cx, Field::AsyncOrder).is_some()
    }

    fn ancestor(self, cx: &Context) -> u32 {
        self.get(cx, Field::Ancestor).payload()
    }

    /// The module itself, until its cycle is complete.
    fn cycle_root(self, cx: &Context) -> Self {
        self.get(cx, Field::CycleRoot).as_reference().map_or(self, Self::from_cell)
    }
}
