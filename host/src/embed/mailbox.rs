//! Carries the futures of async host functions to whoever polls them, and their answers back.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{self, Poll, Waker};

use seawall_sys::sync::Mutex;
use seawall_vm::limits::InterruptHandle;
use seawall_vm::prelude::*;

use super::host_function::record_panic;

/// Makes the script's value of what a future gave.
pub(super) type Answer = Box<dyn FnOnce(&mut Context) -> Completion<Value> + Send>;
pub(super) type HostFuture = Pin<Box<dyn Future<Output = Answer> + Send>>;

/// A future, and the number of the promise that waits for it.
pub(super) type Task = (u64, HostFuture);

#[derive(Default)]
pub(super) struct Mailbox(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    started: Vec<Task>,
    answers: Vec<(u64, Answer)>,
    poller: Option<Waker>,
    script: Option<InterruptHandle>,
}

impl Mailbox {
    pub fn start(&self, task: Task, script: InterruptHandle) {
        let mut contents = self.0.lock();
        contents.started.push(task);
        contents.script = Some(script);
        let poller = contents.poller.take();
        drop(contents);
        poller.into_iter().for_each(Waker::wake);
    }

    pub fn take_answers(&self) -> Vec<(u64, Answer)> {
        std::mem::take(&mut self.0.lock().answers)
    }

    /// Adds the new futures to `tasks`, polls them all, and wakes the script if any has finished.
    pub fn poll(&self, tasks: &mut Vec<Task>, waker: &Waker) {
        let mut contents = self.0.lock();
        tasks.append(&mut contents.started);
        contents.poller = Some(waker.clone());
        drop(contents);

        tasks.retain_mut(|(promise, future)| {
            let poll =
                AssertUnwindSafe(|| future.as_mut().poll(&mut task::Context::from_waker(waker)));
            let answer: Answer = match catch_unwind(poll) {
                Ok(Poll::Pending) => return true,
                Ok(Poll::Ready(answer)) => answer,
                Err(panic) => Box::new(move |cx| Err(record_panic(cx, &*panic))),
            };
            let mut contents = self.0.lock();
            contents.answers.push((*promise, answer));
            contents.script.iter().for_each(InterruptHandle::wake);
            false
        });
    }
}
