//! When a function is worth compiling.

use seawall_vm::tier::Policy;

use crate::JitOptions;

/// Compiling an instruction costs as much as interpreting it some thousands of times, but it is done
/// on another thread.
const NORMAL: Policy = Policy {
    warm_up: 600,
    warm_up_per_instruction: 2,
    poll: 200,
    patience: 1000,
    max_discards: 30,
    draft_backlog: 3,
    draft_poll: 4000,
    link_cost: 0,
    earning_rate: 1,
    is_eager: false,
    stress_guards: false,
    stress_types: false,
    marks_sites: false,
};

/// Generic code runs for a few calls or iterations, and the interpreter for a few more.
const EAGER: Policy = Policy {
    warm_up: 3,
    warm_up_per_instruction: 0,
    poll: 1,
    patience: 0,
    max_discards: 12,
    draft_backlog: usize::MAX,
    draft_poll: 3,
    link_cost: 0,
    earning_rate: 1,
    is_eager: true,
    stress_guards: false,
    stress_types: false,
    marks_sites: false,
};

/// An isolate's first module needs a store, the guest's instance and an entry table.
const WASM_LINK_COST: u32 = 100;

/// A program that runs all the time earns enough to keep all its `threads` busy.
pub(crate) fn for_options(options: JitOptions, threads: usize) -> Policy {
    let usual = if options.eager { EAGER } else { NORMAL };
    Policy {
        draft_backlog: if options.stress_deopt { 0 } else { usual.draft_backlog },
        earning_rate: threads as u32,
        stress_guards: options.stress_deopt,
        stress_types: options.stress_types,
        marks_sites: options.marks_sites,
        link_cost: if options.wasm && !options.eager { WASM_LINK_COST } else { 0 },
        ..usual
    }
}
