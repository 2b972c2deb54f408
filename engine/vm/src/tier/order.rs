//! Who has asked for a compilation, and whether anyone still waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use seawall_sys::clock;

use super::account::{Account, Holding, Shares, Tally};
use crate::prelude::*;

/// An isolate that ends well is often followed by another that wants the same code.
const LINGER: Duration = Duration::from_millis(30);

pub struct Order {
    pub account: Arc<Account>,
    pub shares: Shares,
    /// When the call that asked will be stopped, unless it has ended by then.
    pub deadline: Option<Instant>,
    /// Counts the request until the compiler has done with it.
    pub(crate) queued: Holding,
    pub(super) backlog: Holding,
    /// Where the answer will count, and the most that may be there.
    room: (Tally, usize),
    demand: AtomicU32,
    waiters: AtomicU32,
    /// By the coarse clock, in microseconds.
    lingers_until: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Order {
    pub(crate) fn place(cx: &Context, request_bytes: usize, tally: &Tally, room: usize) -> Waiter {
        let account = Arc::clone(&cx.program.account);
        Waiter::new(&Arc::new(Self {
            queued: account.queued.hold(request_bytes),
            backlog: account.backlog.hold(1),
            account,
            shares: cx.tiers.shares(&cx.heap),
            deadline: cx.earliest_stop().filter(|_| cx.tiers.background.is_none()),
            room: (tally.clone(), room),
            demand: AtomicU32::new(0),
            waiters: AtomicU32::new(0),
            lingers_until: AtomicU64::new(0),
            is_cancelled: AtomicBool::new(false),
        }))
    }

    /// Counts memory that the answer takes.
    pub(super) fn hold(&self, bytes: usize) -> Holding {
        self.room.0.hold(bytes)
    }

    /// How often isolates have looked for the answer, which tells how hot the code is.
    pub fn demand(&self) -> u32 {
        self.demand.load(SeqCst)
    }

    /// Gives the demand so far.
    pub(crate) fn note_demand(&self, looks: u32) -> u32 {
        self.demand.fetch_add(looks, SeqCst).wrapping_add(looks)
    }

    /// Whether an isolate waits for the answer, and the program has room for it.
    pub fn is_wanted(&self) -> bool {
        self.room.0.sum() < self.room.1
            && (self.waiters.load(SeqCst) > 0
                || (clock::coarse().as_micros() as u64) < self.lingers_until.load(SeqCst))
    }

    /// Has the job count as never asked for, once it is dropped. Otherwise it counts as refused for good.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, SeqCst);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(SeqCst)
    }
}

/// Keeps an order wanted.
pub(crate) struct Waiter {
    pub order: Arc<Order>,
    lingers: bool,
}

impl Waiter {
    pub fn new(order: &Arc<Order>) -> Self {
        order.waiters.fetch_add(1, SeqCst);
        Self { order: Arc::clone(order), lingers: true }
    }

    /// For an isolate that a limit has stopped.
    pub fn leave_at_once(mut self) {
        self.lingers = false;
    }
}

impl Clone for Waiter {
    fn clone(&self) -> Self {
        Self::new(&self.order)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if self.lingers {
            self.order.lingers_until.store((clock::coarse() + LINGER).as_micros() as u64, SeqCst);
        }
        self.order.waiters.fetch_sub(1, SeqCst);
    }
}
