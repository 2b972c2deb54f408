//! The current thread's native stack, which grows downward.

use std::arch::asm;
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;

/// The addresses that this thread's stack may use. It is empty if the system does not say.
#[inline]
pub fn bounds() -> Range<usize> {
    thread_local!(static BOUNDS: Cell<(usize, usize)> = const { Cell::new((0, 0)) });
    if BOUNDS.get().1 == 0 {
        BOUNDS.set(query_bounds());
    }
    let (low, high) = BOUNDS.get();
    low..high
}

#[cold]
fn query_bounds() -> (usize, usize) {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been initialized.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    (low as usize, low as usize + size)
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
/// visited nothing, on a stack that is not the thread's own.
#[inline(never)]
pub(crate) fn for_each_word(mut visit: impl FnMut(u64)) -> bool {
    let registers = callee_saved_registers();
    let (bounds, start) = (bounds(), pointer());
    if !bounds.contains(&start) {
        return false;
    }
    registers.into_iter().for_each(&mut visit);
    (start..bounds.end).step_by(8).for_each(|address| {
        // SAFETY: the address is aligned, and in the used part of this thread's stack.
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
