//! What Cranelift and Wasmtime will take to compile something, judged from its size.
//!
//! Neither can be stopped inside a pass, so these estimates are what bounds them. The prices were fitted
//! to the memory that they allocated, and their time at `opt-level = 1`, on the functions of Octane, of
//! npm libraries and of `conformance/costly.js`. Fit them again when either is upgraded.

use std::ops::Add;
use std::time::Duration;

use seawall_optimizer::Overrun;
use seawall_optimizer::low::Size;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub time: Duration,
    /// The most working memory.
    pub bytes: usize,
}

/// What a function adds to the compiling of its module, if Wasmtime optimizes that and if it does not.
///
/// Its optimizer moves pure values to their uses, which can copy a long chain of them to each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WasmCost {
    pub optimized: Cost,
    pub unoptimized: Cost,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { time: self.time + other.time, bytes: self.bytes + other.bytes }
    }
}

impl Cost {
    pub(crate) const MOST_IN_A_BUILD: Self = Self { time: Duration::from_secs(60), bytes: 2 << 30 };

    pub fn fit(self, most: Self) -> Result<(), Overrun> {
        if self.bytes > most.bytes {
            Err(Overrun::Memory)
        } else if self.time > most.time {
            Err(Overrun::Time)
        } else {
            Ok(())
        }
    }

    /// Each row is a count, and the bytes and nanoseconds that one takes.
    fn of(rows: &[(u64, u64, u64)]) -> Self {
        let price = |&(count, bytes, nanoseconds): &(u64, u64, u64)| Self {
            time: Duration::from_nanos(count * nanoseconds),
            bytes: (count * bytes) as usize,
        };
        rows.iter().map(price).fold(Self::default(), Add::add)
    }

    pub(crate) fn of_machine_code(size: &Size) -> Self {
        Self::of(&[
            (size.instructions, 850, 8000),
            (size.edges, 1850, 3000),
            (size.arguments, 880, 1300),
            (size.live_values, 60, 600),
            (size.live_at_calls, 190, 2400),
        ])
    }

    pub(crate) fn of_matcher(wasm_bytes: usize) -> Self {
        Self::of(&[(wasm_bytes as u64, 650, 3500)])
    }
}

impl WasmCost {
    /// `kept` stays in memory meanwhile.
    pub(crate) fn of(size: &Size, locals: u32, kept: Cost) -> Self {
        let local_places = u64::from(locals) * size.blocks;
        let optimized = Cost::of(&[
            (size.instructions, 1170, 9000),
            (size.recomputed, 1130, 1900),
            (size.edges, 2360, 15_000),
            (size.parameters, 2000, 2300),
            (size.arguments, 150, 900),
            (size.live_values, 19, 280),
            (size.live_at_calls, 145, 320),
            (size.live_at_loops, 3900, 5700),
            (local_places, 1, 1),
        ]);
        let unoptimized = Cost::of(&[
            (size.instructions, 4300, 33_000),
            (size.edges, 500, 1000),
            (size.parameters, 620, 0),
            (size.arguments, 790, 4800),
            (size.live_values, 13, 130),
            (size.live_at_calls, 76, 0),
            (size.live_at_loops, 1240, 2500),
            (local_places, 1, 1),
        ]);
        Self { optimized: optimized + kept, unoptimized: unoptimized + kept }
    }

    /// Whether either way is affordable.
    pub fn fit(self, most: Cost) -> Result<(), Overrun> {
        self.optimized.fit(most).or(self.unoptimized.fit(most))
    }
}
