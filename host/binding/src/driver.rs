//! Operations that run on the workers, while the package's event loop goes on.
//!
//! The driver is their executor. Whatever happens to one of them, on any thread, becomes a signal in its inbox, and the
//! package's thread is rung to come and take it.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

use rustc_hash::FxHashMap;
use seawall::Interrupt;
use seawall_sys::sync::Mutex;
use tokio::sync::oneshot;

use crate::linger::Linger;
use crate::link::{Answer, Link};
use crate::operations::{self, Request};
use crate::{Extras, Finished, Message, Resource};

/// How many futures are polled before the package is asked whether to go on.
const POLLS_PER_EVENT: usize = 16;

/// Wakes the package's event loop.
pub trait Bell: Send + Sync + 'static {
    /// Is called on any thread. It is not called again until [`Driver::next_event`] has given `None`.
    fn ring(&self);

    /// Is called when there is nothing left to take.
    fn silence(&self) {}
}

/// What the package has to deal with.
pub enum Event {
    /// A script calls a host function, or logs.
    Question {
        /// The number of the operation.
        call: u32,
        /// What [`Driver::answer`] is to be given.
        ticket: u32,
        /// The function's number, and its arguments.
        message: Message,
    },
    /// The operation of this number has ended.
    Finished(u32, Finished),
    /// The driver has worked for a while, and may have more.
    Pause,
}

/// Runs the async operations of one event loop. Dropping it cancels them.
pub struct Driver {
    inbox: Arc<Inbox>,
    tasks: FxHashMap<u32, Task>,
    last_number: u32,
    /// Whether to linger for a script that has just been given something to do.
    expects_signal: bool,
    for_signals: Linger,
}

struct Task {
    /// `None` once it has its result.
    future: Option<Pin<Box<dyn Future<Output = Finished> + Send>>>,
    waker: Waker,
    link: Arc<Link>,
    listeners: FxHashMap<u32, Listener>,
    last_ticket: u32,
}

/// What waits for an answer.
pub(crate) struct Listener {
    pub sender: oneshot::Sender<Answer>,
    /// Whether the script stands still until it hears something, if only that the function has given a promise.
    pub holds_thread: bool,
}

pub(crate) struct Inbox {
    contents: Mutex<Contents>,
    /// Whether there are signals. It can be watched without the lock.
    has_signals: AtomicBool,
    pub for_answers: Linger,
    bell: Box<dyn Bell>,
}

#[derive(Default)]
struct Contents {
    signals: VecDeque<Signal>,
    is_rung: bool,
    is_closed: bool,
}

enum Signal {
    /// It only brings the package.
    Expected,
    Woken(u32),
    Asked(u32, Message, Option<Listener>),
    /// It comes after all the questions of its operation.
    Finished(u32, Finished),
}

struct TaskWaker(Arc<Inbox>, u32);

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.0.post(Signal::Woken(self.1));
    }
}

impl Inbox {
    pub fn ask(&self, call: u32, question: Message, listener: Option<Listener>) {
        self.post(Signal::Asked(call, question, listener));
    }

    fn post(&self, signal: Signal) {
        let mut contents = self.contents.lock();
        if contents.is_closed {
            return drop(contents);
        }
        contents.signals.push_back(signal);
        let was_rung = std::mem::replace(&mut contents.is_rung, true);
        self.has_signals.store(true, Relaxed);
        drop(contents);
        if !was_rung {
            self.bell.ring();
        }
    }

    fn take(&self) -> Option<Signal> {
        let mut contents = self.contents.lock();
        let signal = contents.signals.pop_front();
        self.has_signals.store(!contents.signals.is_empty(), Relaxed);
        if signal.is_none() {
            contents.is_rung = false;
            self.bell.silence();
        }
        signal
    }
}

impl Driver {
    /// One with no operations.
    pub fn new(bell: impl Bell) -> Self {
        let (contents, has_signals, for_answers, tasks, for_signals) = Default::default();
        let inbox = Arc::new(Inbox { contents, has_signals, for_answers, bell: Box::new(bell) });
        Self { inbox, tasks, last_number: 0, expects_signal: false, for_signals }
    }

    /// Starts an operation, and gives its number.
    pub fn start(&mut self, resource: &Resource, request: Vec<u8>, extras: Extras) -> u32 {
        let call = next_free(&mut self.last_number, &self.tasks);
        let address = Some((Arc::clone(&self.inbox), call));
        let link = Link::new(resource.home(), address, Some(Interrupt::new()));
        let request = Request::new(resource.home().receive(request), extras);
        let (resource, own_link) = (resource.clone(), Arc::clone(&link));
        let future = async move { operations::perform(&resource, request, &own_link).await };
        let waker = Arc::new(TaskWaker(Arc::clone(&self.inbox), call)).into();
        let (future, listeners) = (Some(Box::pin(future) as _), FxHashMap::default());
        self.tasks.insert(call, Task { future, waker, link, listeners, last_ticket: 0 });
        self.poll(call);
        // The event loop's turn passes while a worker wakes, and the package is back in time for a short call's end.
        self.expect_signal();
        if self.expects_signal {
            self.inbox.post(Signal::Expected);
        }
        call
    }

    /// Stops an operation, of which nothing more is heard.
    pub fn cancel(&mut self, call: u32) {
        self.tasks.remove(&call);
    }

    /// Stops an operation, which then ends as any other does, with its usage. Says whether that is still to come.
    pub fn interrupt(&mut self, call: u32) -> bool {
        let Some(task) = self.tasks.get_mut(&call) else { return false };
        task.link.cancel();
        task.listeners.clear();
        self.poll(call);
        true
    }

    /// Answers a question: at once, and again later if that first answer was a promise.
    pub fn answer(&mut self, resource: &Resource, call: u32, ticket: u32, answer: Vec<u8>) {
        // An answer that nobody waits for still has objects to release.
        let answer = Answer::parse(resource.home().receive(answer));
        let Some(task) = self.tasks.get_mut(&call) else { return };
        let Some(listener) = task.listeners.remove(&ticket) else { return };
        let is_settled = answer.is_some();
        match answer {
            Some(answer) if listener.holds_thread => drop(listener.sender.send(answer)),
            Some(answer) => {
                drop(listener.sender.send(answer));
                self.poll(call);
            }
            None if listener.holds_thread => {
                let (sender, receiver) = oneshot::channel();
                task.listeners.insert(ticket, Listener { sender, holds_thread: false });
                drop(listener.sender.send(Answer::Later(receiver)));
            }
            None => drop(task.listeners.insert(ticket, listener)),
        }
        if is_settled {
            self.expect_signal();
        }
    }

    /// With several calls there is other work to do meanwhile.
    fn expect_signal(&mut self) {
        self.expects_signal = self.tasks.len() == 1 && self.for_signals.takes_chance();
    }

    /// After a ring, the package calls this until it gives `None`.
    pub fn next_event(&mut self) -> Option<Event> {
        for _ in 0..POLLS_PER_EVENT {
            let has_signals = || self.inbox.has_signals.load(Relaxed).then_some(());
            if self.expects_signal && has_signals().is_none() {
                self.expects_signal = self.for_signals.wait(has_signals).is_some();
            }
            match self.inbox.take()? {
                Signal::Expected => {}
                Signal::Woken(call) => self.poll(call),
                Signal::Asked(call, message, listener) => {
                    let Some(task) = self.tasks.get_mut(&call) else { continue };
                    if listener.is_some() && task.link.is_cancelled() {
                        continue;
                    }
                    let ticket = next_free(&mut task.last_ticket, &task.listeners);
                    task.listeners.extend(listener.map(|listener| (ticket, listener)));
                    self.expects_signal = false;
                    return Some(Event::Question { call, ticket, message });
                }
                Signal::Finished(call, finished) => {
                    self.expects_signal = false;
                    if self.tasks.remove(&call).is_some() {
                        return Some(Event::Finished(call, finished));
                    }
                }
            }
        }
        Some(Event::Pause)
    }

    fn poll(&mut self, call: u32) {
        let Some(Task { future, waker, .. }) = self.tasks.get_mut(&call) else { return };
        let polled = future.as_mut().map(|it| it.as_mut().poll(&mut Context::from_waker(waker)));
        if let Some(Poll::Ready(finished)) = polled {
            *future = None;
            self.inbox.post(Signal::Finished(call, finished));
        }
    }
}

/// The numbers stay within 30 bits, which V8 does not box.
fn next_free<T>(last: &mut u32, taken: &FxHashMap<u32, T>) -> u32 {
    loop {
        *last = (*last + 1) % (1 << 30);
        if !taken.contains_key(last) {
            return *last;
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if self.future.is_some() {
            self.link.cancel();
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let closed = Contents { is_closed: true, ..Contents::default() };
        let left = std::mem::replace(&mut *self.inbox.contents.lock(), closed);
        drop(left);
    }
}
