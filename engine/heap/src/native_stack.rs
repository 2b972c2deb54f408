//! The native stack, which grows downward.
//!
//! Script runs on a stack of the engine's own. Wasmtime has one stack budget for the whole process,
//! so the room behind that budget cannot depend on the host's threads.

use std::arch::asm;
use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::ops::Range;

use seawall_sys::signal;
use seawall_sys::stack::{self, Stack};

use crate::Fault;

/// Room for the deepest script, and below that for all that WebAssembly may use. Only the pages that
/// are touched take memory.
const OWN_STACK_BYTES: usize = 2 * crate::sandbox::WASM_STACK_BYTES;

thread_local! {
    /// Those of the stack in use, or zeroes if they have not been asked for.
    static BOUNDS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    /// The used parts of the stacks that are waiting for this one.
    static SUSPENDED: RefCell<Vec<Range<usize>>> = const { RefCell::new(Vec::new()) };
    static IDLE: Cell<Option<Stack>> = const { Cell::new(None) };
}

/// The addresses that the stack in use may have. It is empty if the system does not say.
#[inline]
pub fn bounds() -> Range<usize> {
    if BOUNDS.get().1 == 0 {
        let Range { start, end } = stack::thread_bounds();
        BOUNDS.set((start, end));
    }
    let (low, high) = BOUNDS.get();
    low..high
}

/// The bytes that are left of the stack in use.
#[inline]
pub fn room() -> usize {
    pointer().saturating_sub(bounds().start)
}

/// Runs `body` on a stack of the engine's own. Where the system refuses one, it runs on this one,
/// and cannot enter compiled WebAssembly.
#[inline]
pub fn on_own_stack<T>(body: impl FnOnce() -> T) -> T {
    signal::unblock_faults();
    let idle = IDLE.try_with(Cell::take).ok().flatten();
    let Some(mut stack) = idle.or_else(|| Stack::new(OWN_STACK_BYTES).ok()) else {
        return body();
    };
    let registers = callee_saved_registers();
    black_box(&registers);
    let result = {
        let _switch = Switch::to(&stack);
        stack.run(body)
    };
    black_box(&registers);
    IDLE.try_with(|idle| idle.set(Some(stack))).unwrap_or_default();
    result
}

/// Holds the bounds of the stack that has been left, and puts them back, after a panic too.
struct Switch(Range<usize>);

impl Switch {
    #[inline(never)]
    fn to(stack: &Stack) -> Self {
        let (outer, inner) = (bounds(), stack.bounds());
        let used = if outer.contains(&pointer()) { pointer()..outer.end } else { 0..0 };
        SUSPENDED.try_with(|suspended| suspended.borrow_mut().push(used)).unwrap_or_default();
        BOUNDS.set((inner.start, inner.end));
        Self(outer)
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        SUSPENDED.try_with(|suspended| _ = suspended.borrow_mut().pop()).unwrap_or_default();
        BOUNDS.set((self.0.start, self.0.end));
    }
}

/// Why WebAssembly has too little room.
#[cold]
pub(crate) fn shortage() -> Fault {
    let unexplained = |_| Fault::unavailable("too little stack is left to run WebAssembly");
    Stack::new(OWN_STACK_BYTES).map_or_else(Fault::from, unexplained)
}

/// The stack pointer.
#[inline(always)]
pub fn pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Visits each word that a caller may hold in its frame or in a register. It returns false, having
/// visited nothing, on a stack whose bounds are not known.
#[inline(never)]
pub(crate) fn for_each_word(mut visit: impl FnMut(u64)) -> bool {
    let registers = callee_saved_registers();
    let (bounds, start) = (bounds(), pointer());
    if !bounds.contains(&start) {
        return false;
    }
    registers.into_iter().for_each(&mut visit);
    let suspended = SUSPENDED.try_with(|stacks| stacks.borrow().clone()).unwrap_or_default();
    suspended
        .into_iter()
        .chain(std::iter::once(start..bounds.end))
        .flat_map(|used| used.step_by(8))
        .for_each(|address| {
            // SAFETY: the address is aligned, and in the used part of one of this thread's stacks.
            visit(unsafe { read_word(address) })
        });
    true
}

/// Reads in assembly, because frames have padding and borrowed parts that Rust may not read.
#[inline(always)]
unsafe fn read_word(address: usize) -> u64 {
    let word;
    // SAFETY: the caller passes a readable address.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, [{}]", lateout(reg) word, in(reg) address, options(readonly, nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("ldr {}, [{}]", lateout(reg) word, in(reg) address, options(readonly, nostack));
    }
    word
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn callee_saved_registers() -> [u64; 6] {
    let mut saved = [0; 6];
    // SAFETY: this writes six words to an array of six.
    unsafe {
        asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            ".irp n, 12,13,14,15",
            "mov [rax + 8 * (\\n - 10)], r\\n",
            ".endr",
            in("rax") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    saved
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn callee_saved_registers() -> [u64; 19] {
    let mut saved = [0; 19];
    // SAFETY: this writes nineteen words to an array of nineteen.
    unsafe {
        asm!(
            ".irp n, 19,20,21,22,23,24,25,26,27,28,29",
            "str x\\n, [x0, #8 * (\\n - 19)]",
            ".endr",
            ".irp n, 8,9,10,11,12,13,14,15",
            "str d\\n, [x0, #8 * (\\n + 3)]",
            ".endr",
            in("x0") saved.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    saved
}
