//! Runs a call on a worker thread, as a future that needs no particular executor.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::thread;

use seawall_sys::fork::Process;
use seawall_sys::sync::Mutex;

use super::call::CallOptions;
use super::error::Error;
use super::limits::Interrupt;
use super::mailbox::Mailbox;
use super::workers;

const LEFT_IN_THE_PARENT: &str = "the call was started before a fork, and runs only in the parent";

struct Slot<T> {
    result: Option<thread::Result<T>>,
    waiter: Option<Waker>,
}

struct TriggerOnDrop(Interrupt);

impl Drop for TriggerOnDrop {
    fn drop(&mut self) {
        self.0.trigger();
    }
}

/// While `work` runs, this future polls those of the host functions that it starts. Dropping it
/// drops them, and interrupts the script.
pub(super) async fn on_worker<T: Send + 'static>(
    options: CallOptions,
    work: impl FnOnce(&CallOptions) -> T + Send + 'static,
) -> Result<T, Error> {
    let (mailbox, cancellation) = (Arc::new(Mailbox::default()), TriggerOnDrop(Interrupt::new()));
    let mut options = options.interrupt(&cancellation.0);
    options.mailbox = Some(Arc::clone(&mailbox));

    let slot = Arc::new(Mutex::new(Slot { result: None, waiter: None }));
    let filled = Arc::clone(&slot);
    let job = move || {
        // A panic here is in the host's own serde code, and goes on in the caller.
        let result = catch_unwind(AssertUnwindSafe(|| work(&options)));
        drop(options);
        let mut slot = filled.lock();
        slot.result = Some(result);
        let waiter = slot.waiter.take();
        drop(slot);
        waiter.into_iter().for_each(Waker::wake);
    };
    workers::spawn(Box::new(job)).map_err(|error| Error::System(error.to_string()))?;

    let (mut futures, process) = (Vec::new(), Process::current());
    let result = poll_fn(|task| {
        if !process.is_current() {
            return Poll::Ready(Err(Error::System(LEFT_IN_THE_PARENT.to_owned())));
        }
        mailbox.poll(&mut futures, task.waker());
        let mut slot = slot.lock();
        slot.waiter = Some(task.waker().clone());
        slot.result.take().map(Ok).map_or(Poll::Pending, Poll::Ready)
    });
    Ok(result.await?.unwrap_or_else(|panic| resume_unwind(panic)))
}
