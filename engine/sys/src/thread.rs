//! Threads whose start can fail.
//!
//! They are made with `pthread_create`. A thread of the standard library maps a signal stack once it
//! is running, and aborts the process if it cannot. It also takes a lock that a fork may have left held.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::{io, ptr};

use crate::fork::Process;
use crate::sync::Mutex;
use crate::{Error, Result};

/// The C library takes the thread-local storage out of the stack, and has a minimum of its own.
const MIN_STACK_BYTES: usize = 256 << 10;

type Work<'a> = Box<dyn FnOnce() + Send + 'a>;

/// A running thread. Dropping this lets it run on.
pub struct Thread<T> {
    native: Native,
    result: Arc<Mutex<Option<T>>>,
}

/// Starts a thread. Linux shows the first 15 bytes of its name.
pub fn spawn<T: Send + 'static>(
    name: &'static CStr,
    stack_bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<Thread<T>> {
    let result = Arc::new(Mutex::new(None));
    let slot = Arc::clone(&result);
    let work = Box::new(move || {
        let value = work();
        *slot.lock() = Some(value);
    });
    // SAFETY: the work borrows nothing.
    Ok(Thread { native: unsafe { Native::start(name, stack_bytes, work) }?, result })
}

impl<T> Thread<T> {
    /// Waits for the result. There is none if the work panicked, or if a fork has left the thread
    /// behind before it finished.
    pub fn join(self) -> Option<T> {
        self.native.join();
        self.result.lock().take()
    }
}

/// Runs `work` on up to `threads` new threads at once, and waits for them all. If none can start, it
/// runs once on this one. A panic goes on in the caller.
pub fn share(name: &'static CStr, stack_bytes: usize, threads: usize, work: impl Fn() + Sync) {
    let panic = Mutex::new(None);
    let guarded = || {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(&work)) {
            panic.lock().get_or_insert(payload);
        }
    };
    let mut started = Vec::with_capacity(threads);
    // SAFETY: each thread is joined below, and nothing before that can unwind.
    let start = |_| unsafe { Native::start(name, stack_bytes, Box::new(guarded)) }.ok();
    started.extend((0..threads).map_while(start));
    if started.is_empty() {
        guarded();
    }
    started.into_iter().for_each(Native::join);
    if let Some(payload) = panic.into_inner() {
        resume_unwind(payload);
    }
}

/// How many threads can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

struct Native {
    id: libc::pthread_t,
    /// In any other, the id may have become a new thread's.
    process: Process,
}

// SAFETY: an id can be used on any thread. In some C libraries it is a pointer.
unsafe impl Send for Native {}
// SAFETY: as above.
unsafe impl Sync for Native {}

impl Native {
    /// # Safety
    ///
    /// What `work` borrows outlives the thread.
    unsafe fn start(name: &'static CStr, stack_bytes: usize, work: Work<'_>) -> Result<Self> {
        let start = Box::into_raw(Box::new((name, work)));
        let (mut attributes, mut id) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: the attributes are initialized first, and the new thread alone takes the box.
        unsafe {
            libc::pthread_attr_init(attributes.as_mut_ptr());
            let stack_bytes = stack_bytes.max(MIN_STACK_BYTES);
            libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_bytes);
            let code =
                libc::pthread_create(id.as_mut_ptr(), attributes.as_ptr(), run, start.cast());
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            if code != 0 {
                drop(Box::from_raw(start));
                return Err(Error::new("start a thread", io::Error::from_raw_os_error(code)));
            }
            Ok(Self { id: id.assume_init(), process: Process::current() })
        }
    }

    fn join(self) {
        if self.process.is_current() {
            // SAFETY: the thread has been neither joined nor detached.
            unsafe { libc::pthread_join(self.id, ptr::null_mut()) };
        }
        std::mem::forget(self);
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if self.process.is_current() {
            // SAFETY: the thread has been neither joined nor detached.
            unsafe { libc::pthread_detach(self.id) };
        }
    }
}

extern "C" fn run(start: *mut c_void) -> *mut c_void {
    // SAFETY: this is the box that `Native::start` made.
    let (name, work) = *unsafe { Box::from_raw(start.cast::<(&CStr, Work<'_>)>()) };
    // SAFETY: the name is a C string, which the kernel only reads.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    // The panic hook has reported it.
    drop(catch_unwind(AssertUnwindSafe(work)));
    ptr::null_mut()
}
