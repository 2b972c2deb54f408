//! What becomes of code that has exited.
//!
//! An exit is cured by linking again, or else it is a strike. Small code is discarded at its first
//! strike, and the failure is counted against its site. Code that is dear to compile again is given
//! more, and stored code that nothing can replace many.
//! Cures, strikes and discards are all bounded, so no function deoptimizes forever.

use std::sync::Arc;

use seawall_bytecode::SiteId;
use seawall_code::{Exit, ExitReason};
use seawall_layout::cage;

use super::install::{self, CodeIndex};
use super::{draft, promote, report};
use crate::prelude::*;

/// With no compiler, speculative code is still the fastest there is if it exits only now and then.
const STRIKES_WITH_NO_COMPILER: u32 = 500;
/// With one, code this large gets a strike for each so many bytes. The exits then cost much less than
/// compiling again, and gather the feedback of several rare paths for one compilation.
const TOLERANT_BYTES: usize = 2048;
const BYTES_PER_STRIKE: usize = 64;
/// The cures that code is allowed, besides two for each of its links.
const SPARE_RELINKS: u32 = 16;
/// The most guards that pass between two that fail under stress.
const LONGEST_STRESS_COUNTDOWN: u32 = 200;

/// An exit that may be for want of a link.
#[derive(Clone, Copy)]
pub(super) struct Unsettled {
    pub(super) index: CodeIndex,
    pub(super) blame: SiteId,
}

/// Seeded, so that a failure under stress repeats.
pub(super) struct StressRandom(fastrand::Rng);

impl Default for StressRandom {
    fn default() -> Self {
        Self(fastrand::Rng::with_seed(0))
    }
}

pub(super) fn restart_stress_countdown(cx: &mut Context) {
    if !cx.tiers.policy.stress_guards {
        return;
    }

    // Exits thin out as they add up, so that a long program still ends.
    let longest = LONGEST_STRESS_COUNTDOWN + (cx.stats.deopts / 8).min(1 << 20) as u32;
    cx.heap.set_word(cage::STRESS_COUNTDOWN, cx.tiers.stress_random.0.u32(..longest));
}

/// Counts an exit, before the interpreter goes on from it.
pub(super) fn note(cx: &mut Context, index: CodeIndex, exit: Exit) -> Completion<()> {
    use ExitReason::*;
    cx.stats.deopts += u64::from(!exit.reason.is_planned());
    let record = cx.tiers.code(index).record;
    // The interpreter has since run the instruction of any earlier exit.
    settle(cx, record)?;
    report::exited(cx, &cx.tiers.code(index).code, exit);
    match exit.reason {
        Stress => restart_stress_countdown(cx),
        Hot if cx.tiers.code(index).compilation.is_draft => return draft::replace(cx, record),
        Hot => return Ok(()),
        LoopsEnded => {}
        Unlinked | WrongShape | WrongCallee | WrongKey => {
            cx.tiers.records[record].exited = Some(Unsettled { index, blame: exit.blame });
        }
        WrongType | WrongElements | Protector | Inexact | OutOfBounds | Hole | Unreached => {
            strike(cx, index, exit.blame);
        }
    }
    let installed = cx.tiers.code(index);
    if installed.is_active {
        // If the frame is in a loop, its next back edge looks for a way back in.
        installed.template.set_budget(cx.heap.cage_mut(), 0);
    }
    Ok(())
}

/// Links the function's code again if it has exited for want of a link.
#[inline]
pub(super) fn settle(cx: &mut Context, record: usize) -> Completion<()> {
    let Some(Unsettled { index, blame }) = cx.tiers.records[record].exited else { return Ok(()) };
    cx.tiers.records[record].exited = None;
    let installed = cx.tiers.code(index);
    if !installed.is_active {
        return Ok(());
    }
    let (code, links) = (Arc::clone(&installed.code), installed.links);
    let may_relink = installed.relinks < SPARE_RELINKS + 2 * code.links.len() as u32;
    // Linking takes long, and has already failed to cure an exit here.
    let is_futile = installed.blamed.contains(&blame) && !installed.strikes.is_power_of_two();
    if may_relink && !is_futile && links.fill(cx, &code, None)?.changed {
        let installed = cx.tiers.code_mut(index);
        installed.relinks += 1;
        installed.last_cured = Some(blame);
    } else {
        strike(cx, index, blame);
    }
    Ok(())
}

fn strike(cx: &mut Context, index: CodeIndex, blame: SiteId) {
    let allowed = match cx.tiers.code(index).code.body.bytes() {
        _ if cx.tiers.compiler.is_none() => STRIKES_WITH_NO_COMPILER,
        bytes if bytes >= TOLERANT_BYTES && !cx.tiers.policy.is_eager => {
            (bytes / BYTES_PER_STRIKE) as u32
        }
        _ => 0,
    };
    let installed = cx.tiers.code_mut(index);
    if !installed.is_active {
        return;
    }
    installed.strikes += 1;
    if !installed.blamed.contains(&blame) {
        installed.blamed.push(blame);
    }
    if installed.strikes > allowed {
        let blamed = installed.blamed.clone();
        discard(cx, index, &blamed);
    }
}

/// Takes code out of use, and counts a failure against each of the `blamed` sites.
pub(super) fn discard(cx: &mut Context, index: CodeIndex, blamed: &[SiteId]) {
    let installed = cx.tiers.code(index);
    let (record, function, compilation) =
        (installed.record, installed.code.function, Arc::clone(&installed.compilation));
    if !compilation.delivery.is_stored() {
        cx.program.code.withdraw(function, &compilation);
    }
    let mut profile = cx.program.profile();
    for &blame in blamed {
        // One surprise fails all the code that has inlined the site, and counts once.
        let exit = installed.code.exits.iter().find(|exit| exit.blame == blame);
        let count = exit.map_or(0, |exit| exit.known_failures) + 1;
        let function = profile.functions.entry(blame.function).or_default();
        let failures = function.failures.entry(blame.pc).or_default();
        *failures = count.max(*failures);
    }
    drop(profile);

    report::trace(format_args!("discard {}", report::place(cx, function, None)));
    install::uninstall(cx, index);
    // Its links could keep closures alive, with all that they have captured.
    let (code, links) = (Arc::clone(&cx.tiers.code(index).code), cx.tiers.code(index).links);
    links.empty(cx, &code);
    cx.tiers.records[record].discards += 1;
    promote::warm_up_again(cx, record);
}
