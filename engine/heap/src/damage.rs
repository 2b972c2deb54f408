//! What keeps a damaged heap from harming the process.
//!
//! Compiled WebAssembly can write anything anywhere in its cage. No offset leads outside the mapping,
//! so what is left to bound is the time and the memory that a wrong length or a cycle could take.
//! A heap that is found damaged is given up by unwinding, to whoever entered it.

use seawall_layout::Ref;

use crate::Memory;

/// The payload of that unwinding.
pub struct Damage;

#[cold]
#[inline(never)]
pub fn damaged() -> ! {
    std::panic::resume_unwind(Box::new(Damage))
}

/// Counts the steps along links in the cage, which a sound heap has no cycle of.
pub struct Walk(u32);

impl Walk {
    #[inline(always)]
    pub fn step(&mut self) {
        self.0 = self.0.checked_sub(1).unwrap_or_else(|| damaged());
    }

    /// Takes a step for each of `links`.
    #[inline(always)]
    pub fn along<T>(mut self, links: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        links.inspect(move |_| self.step())
    }
}

impl Memory {
    /// A link takes at least four bytes, so no walk that ends is longer than this one may be.
    #[inline(always)]
    pub fn walk(&self) -> Walk {
        Walk(self.extent() / 4)
    }

    /// Reads a number of things that are in this heap, such as the bound of a loop that does not poll.
    #[inline(always)]
    pub fn count(&self, cell: Ref, field: u32) -> u32 {
        self.plausible(self.u32(cell, field).into())
    }

    /// Gives a size that was read from the cage, unless nothing in this heap can be so large.
    #[inline(always)]
    pub fn plausible(&self, bytes: u64) -> u32 {
        if bytes > u64::from(self.extent()) { damaged() } else { bytes as u32 }
    }
}
