//! Tells a process from its parent. Process ids cannot: both are 1 when the first process of one PID
//! namespace forks into another.

use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use crate::memory::{Pages, page_bytes};

/// Points to the number of this process, which is zero until it is first asked for. That is in a
/// page that the kernel wipes in a child, so even a bare `clone`, which runs no handler, is noticed.
static NUMBER: AtomicPtr<AtomicU64> = AtomicPtr::new(ptr::null_mut());
/// Stands in for that page where the system has none.
static UNWIPED_NUMBER: AtomicU64 = AtomicU64::new(0);
static LAST_NUMBER: AtomicU64 = AtomicU64::new(0);

/// One process, which differs from all that it was forked from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(NonZeroU64);

impl Process {
    /// It costs two loads.
    #[inline]
    pub fn current() -> Self {
        NonZeroU64::new(number().load(Relaxed)).map_or_else(Self::assign, Self)
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self == Self::current()
    }

    #[cold]
    fn assign() -> Self {
        let new = LAST_NUMBER.fetch_add(1, Relaxed) + 1;
        _ = number().compare_exchange(0, new, Relaxed, Relaxed);
        Self::current()
    }
}

#[inline]
fn number() -> &'static AtomicU64 {
    // SAFETY: it is null, or points to a word that is never freed.
    unsafe { NUMBER.load(Acquire).as_ref() }.unwrap_or_else(place_number)
}

#[cold]
fn place_number() -> &'static AtomicU64 {
    super::gate::register_handlers();
    let page = Pages::new(page_bytes()).ok().filter(Pages::wipe_on_fork);
    let unwiped = ptr::from_ref(&UNWIPED_NUMBER).cast_mut();
    let place = page.as_ref().map_or(unwiped, |page| page.start().as_ptr().cast());
    if NUMBER.compare_exchange(ptr::null_mut(), place, AcqRel, Acquire).is_ok() {
        std::mem::forget(page);
    }
    number()
}

pub(super) fn forget_current() {
    if !NUMBER.load(Acquire).is_null() {
        number().store(0, Relaxed);
    }
}

/// Whether a child is told from its parent even if the C library did not make it.
pub(crate) fn is_always_noticed() -> bool {
    !ptr::eq(number(), &UNWIPED_NUMBER)
}

/// A value that each process makes for itself, when it first asks for it.
///
/// A child never uses or drops its parent's value, which may belong to threads that are gone.
pub struct PerProcess<T> {
    latest: AtomicPtr<(Process, T)>,
    /// Any thread may make the value and any may drop it, as with this type.
    value: PhantomData<std::sync::OnceLock<T>>,
}

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self { latest: AtomicPtr::new(ptr::null_mut()), value: PhantomData }
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: it is null or a box's, and only `drop` frees one that has been stored.
        let (process, value) = unsafe { self.latest.load(Acquire).as_ref() }?;
        process.is_current().then_some(value)
    }

    /// Threads that race may each run `make`. One value is kept, and the others are dropped.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let inherited = self.latest.load(Acquire);
        self.get().unwrap_or_else(|| self.replace(inherited, make()))
    }

    #[cold]
    fn replace(&self, inherited: *mut (Process, T), value: T) -> &T {
        let new = Box::into_raw(Box::new((Process::current(), value)));
        let kept = self.latest.compare_exchange(inherited, new, AcqRel, Acquire).map_or_else(
            |winner| {
                // SAFETY: the box was made above, and nobody else has seen it.
                drop(unsafe { Box::from_raw(new) });
                winner
            },
            |_| new,
        );
        // SAFETY: as in `get`, and null is never stored.
        unsafe { &(*kept).1 }
    }
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if self.get().is_some() {
            // SAFETY: it is a box's, and nothing borrows it any more.
            drop(unsafe { Box::from_raw(*self.latest.get_mut()) });
        }
    }
}
