//! The promises that were rejected with no handler, for the host to report.

use super::{JsPromise, Queue};
use crate::prelude::*;

// The items of a node, after the queue's.
const PROMISE: u32 = 1;
/// How many more nodes may follow before those that have been handled are dropped.
const ALLOWANCE: u32 = 2;

const MIN_ALLOWANCE: u32 = 64;

pub(super) fn track(cx: &mut Context, promise: JsPromise) -> Completion<()> {
    let node = cx.heap.new_values_from(&[Value::UNDEFINED, promise.into(), Value::UNDEFINED])?;
    let mut queue = Queue(cx.root(Root::Rejections));
    let mut allowance = queue.last().map_or(0, |last| cx.heap.item(last, ALLOWANCE).payload());
    if allowance == 0 {
        allowance = MIN_ALLOWANCE;
        let mut old = std::mem::replace(&mut queue, Queue::EMPTY);
        while let Some(node) = old.pop(cx.heap.cage()) {
            cx.poll()?;
            if unhandled(cx, node).is_some() {
                queue.push(cx.heap.cage(), node);
                allowance += 1;
            }
        }
    }
    cx.heap.set_item(node, ALLOWANCE, Value::uint32(allowance - 1));
    queue.push(cx.heap.cage(), node);
    cx.set_root(Root::Rejections, queue.0);
    Ok(())
}

fn unhandled(cx: &Context, node: seawall_layout::Ref) -> Option<JsPromise> {
    JsPromise::of(cx, cx.heap.item(node, PROMISE)).filter(|promise| !promise.is_handled(cx))
}

impl Context {
    /// The reason of the oldest rejection that still has no handler. Each is given once. Ask when no
    /// job is left, since one could add a handler.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value> {
        let mut queue = Queue(self.root(Root::Rejections));
        let promise = self
            .heap
            .walk()
            .along(std::iter::from_fn(|| queue.pop(self.heap.cage())))
            .find_map(|node| unhandled(self, node));
        self.set_root(Root::Rejections, queue.0);
        promise?.settlement(self)?.err()
    }
}
