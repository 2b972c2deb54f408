//! The stack that the compiler runs on, and how the parser is kept from overflowing it.
//!
//! oxc's parser has no depth limit, and no hook from which to impose one. So it reads a private copy
//! of the source, with a protected zone partway down its stack. When it touches that zone, the signal
//! handler lifts the protection and blanks the copy. The parser then meets a NUL, reports an error and
//! returns in the ordinary way, so no lock is abandoned and nothing leaks.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use corosensei::stack::DefaultStack;

use crate::{CompileError, Span};

/// Address space, of which only the part that a source's depth needs is ever touched.
const STACK_BYTES: usize = 256 << 20;
const PARSER_BYTES: usize = 32 << 20;
/// A multiple of every page size.
const ZONE_BYTES: usize = 256 << 10;
/// No source this short can take the parser to the zone, even in a build that is not optimized.
const SHORT_SOURCE_BYTES: usize = 2048;

const FAULTS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];

#[derive(Clone, Copy)]
struct Trap {
    zone: usize,
    copy: *mut c_void,
    length: usize,
}

thread_local! {
    static SPARE_STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    /// Taken by the handler when it springs.
    static TRAP: Cell<Option<Trap>> = const { Cell::new(None) };
}

static PREVIOUS_HANDLERS: OnceLock<[libc::sigaction; 2]> = OnceLock::new();

fn no_memory() -> CompileError {
    CompileError::limit("There is not enough memory to compile the source", Span::default())
}

pub(crate) fn on_large_stack<T>(
    source_bytes: usize,
    work: impl FnOnce() -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    let spare = SPARE_STACK.try_with(Cell::take).ok().flatten();
    let mut stack =
        spare.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok).map_err(|_| no_memory())?;
    let result = corosensei::on_stack(&mut stack, work);
    // A longer source may have touched many pages, which should be given back.
    if source_bytes <= SHORT_SOURCE_BYTES {
        SPARE_STACK.try_with(|spare| spare.set(Some(stack))).ok();
    }
    result
}

/// A source that can be parsed safely from within [`on_large_stack`].
pub(crate) struct GuardedText<'s> {
    text: &'s str,
    copy: Option<*mut c_void>,
}

impl<'s> GuardedText<'s> {
    pub(crate) fn new(text: &'s str) -> Result<Self, CompileError> {
        if text.len() <= SHORT_SOURCE_BYTES {
            return Ok(Self { text, copy: None });
        }
        // SAFETY: The mapping is new, and as long as the text that is copied into it.
        unsafe {
            let copy = map_zeroes(ptr::null_mut(), text.len(), 0);
            if copy == libc::MAP_FAILED {
                return Err(no_memory());
            }
            ptr::copy_nonoverlapping(text.as_ptr(), copy.cast(), text.len());
            Ok(Self { text, copy: Some(copy) })
        }
    }

    /// Runs `parse` on the text, and drops its result if it went too deep.
    pub(crate) fn read<'a, T>(
        &'a self,
        parse: impl FnOnce(&'a str) -> T,
    ) -> Result<T, CompileError> {
        let Some(copy) = self.copy else { return Ok(parse(self.text)) };
        let length = self.text.len();
        let armed = Armed::new(copy, length).ok_or_else(no_memory)?;
        // SAFETY: The copy is UTF-8 and lives as long as `self`. Blanking it changes a `str` that is
        // borrowed, but to another valid one of the same length, in which every offset is a boundary.
        // Whatever was parsed from it is then dropped unread.
        let text =
            unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(copy.cast(), length)) };
        let parsed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(text)));
        let has_sprung = TRAP.get().is_none();
        drop(armed);
        match parsed {
            _ if has_sprung => Err(CompileError::too_deep(Span::default())),
            Ok(parsed) => Ok(parsed),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }
}

impl Drop for GuardedText<'_> {
    fn drop(&mut self) {
        if let Some(copy) = self.copy {
            // SAFETY: The mapping is ours, and nothing borrows it any more.
            unsafe { libc::munmap(copy, self.text.len()) };
        }
    }
}

/// The protected zone, and a signal stack below it, since the thread may have none.
struct Armed {
    zone: usize,
    previous_signal_stack: libc::stack_t,
}

impl Armed {
    fn new(copy: *mut c_void, length: usize) -> Option<Self> {
        PREVIOUS_HANDLERS.get_or_init(|| FAULTS.map(install_handler));
        let here = ptr::from_ref(&length).addr();
        let zone = (here - PARSER_BYTES) / ZONE_BYTES * ZONE_BYTES;
        let signal_stack = libc::stack_t {
            ss_sp: (zone - PARSER_BYTES) as *mut c_void,
            ss_flags: 0,
            ss_size: ZONE_BYTES,
        };
        let mut armed = Self { zone, previous_signal_stack: signal_stack };
        armed.previous_signal_stack.ss_flags = libc::SS_DISABLE;
        TRAP.set(Some(Trap { zone, copy, length }));
        // SAFETY: This runs near the top of the large stack, so both regions are unused parts of it.
        let is_ready = unsafe {
            libc::sigaltstack(&signal_stack, &mut armed.previous_signal_stack) == 0
                && libc::mprotect(zone as *mut c_void, ZONE_BYTES, libc::PROT_NONE) == 0
        };
        is_ready.then_some(armed)
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        TRAP.set(None);
        // SAFETY: Both calls restore what `new` changed.
        unsafe {
            open_zone(self.zone);
            libc::sigaltstack(&self.previous_signal_stack, ptr::null_mut());
        }
    }
}

/// # Safety
///
/// With `MAP_FIXED`, the range must be a mapping of the caller's.
unsafe fn map_zeroes(address: *mut c_void, length: usize, flags: c_int) -> *mut c_void {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: As the caller promises.
    unsafe { libc::mmap(address, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) }
}

/// # Safety
///
/// The zone must be part of the large stack.
unsafe fn open_zone(zone: usize) {
    // SAFETY: As the caller promises.
    unsafe { libc::mprotect(zone as *mut c_void, ZONE_BYTES, libc::PROT_READ | libc::PROT_WRITE) };
}

fn install_handler(signal: c_int) -> libc::sigaction {
    // SAFETY: Zeroes are a valid `sigaction`, and the handler has the signature of `SA_SIGINFO`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        let mut previous = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &action, &mut previous);
        previous
    }
}

unsafe extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: The kernel passes a valid `info`. A trap that is set describes live mappings of this
    // thread's. A previous handler has the signature that its flags say.
    unsafe {
        let address = (*info).si_addr().addr();
        if let Some(trap) = TRAP.get().filter(|trap| address.wrapping_sub(trap.zone) < ZONE_BYTES) {
            TRAP.set(None);
            open_zone(trap.zone);
            map_zeroes(trap.copy, trap.length, libc::MAP_FIXED);
            return;
        }
        // Until the previous handlers are recorded, returning repeats the fault.
        let Some(handlers) = PREVIOUS_HANDLERS.get() else { return };
        let previous = &handlers[usize::from(signal != FAULTS[0])];
        match previous.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => _ = libc::sigaction(signal, previous, ptr::null_mut()),
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
