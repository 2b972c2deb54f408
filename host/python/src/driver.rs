//! The async operations of one asyncio loop, which a socket wakes.

use std::io::{Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use seawall_binding::{self as binding, Bell, Event};
use seawall_sys::sync::Mutex;

use crate::{Interrupt, Message, Resource, ended, extras};

struct Sockets {
    reader: UnixStream,
    writer: UnixStream,
}

/// The socket stays readable while there are events, so the loop comes back for those that it has left.
impl Bell for Sockets {
    fn ring(&self) {
        // If it is full, it is readable already.
        _ = (&self.writer).write(&[0]);
    }

    fn silence(&self) {
        _ = (&self.reader).read(&mut [0; 64]);
    }
}

#[pyclass(module = "seawall._native")]
pub struct Driver {
    /// It is never locked. That only makes it `Sync`.
    inner: Mutex<binding::Driver>,
    #[pyo3(get)]
    descriptor: RawFd,
}

#[pymethods]
impl Driver {
    #[new]
    fn new() -> PyResult<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        let descriptor = reader.as_raw_fd();
        Ok(Self { inner: Mutex::new(binding::Driver::new(Sockets { reader, writer })), descriptor })
    }

    fn start(
        &mut self,
        resource: &Resource,
        request: Vec<u8>,
        interrupt: Option<&Interrupt>,
    ) -> u32 {
        self.inner.get_mut().start(&resource.0, request, extras(interrupt))
    }

    fn cancel(&mut self, call: u32) {
        self.inner.get_mut().cancel(call);
    }

    fn interrupt(&mut self, call: u32) {
        self.inner.get_mut().interrupt(call);
    }

    fn answer(&mut self, resource: &Resource, call: u32, ticket: u32, answer: Vec<u8>) {
        self.inner.get_mut().answer(&resource.0, call, ticket, answer);
    }

    /// A call's number, a ticket unless the call has ended, a message, and what the call has made. With `None`, the
    /// socket tells when to ask again.
    fn next_event(this: &Bound<'_, Self>) -> PyResult<Py<PyAny>> {
        // Making an object can run finalizers, which may cancel a call.
        let event = this.try_borrow_mut()?.inner.get_mut().next_event();
        let event = match event {
            Some(Event::Question { call, ticket, message }) => {
                Some((call, Some(ticket), Message(message), None))
            }
            Some(Event::Finished(call, finished)) => {
                let (message, made) = ended(finished);
                Some((call, None, message, made))
            }
            Some(Event::Pause) | None => None,
        };
        event.into_py_any(this.py())
    }
}
