//! An isolate at rest, from which any number of others start without running anything again.

mod lesson;
mod primer;
mod stored;
mod translate;

use std::sync::Arc;

use seawall_heap::{Heap, HeapOptions, Image};

pub use self::primer::Primer;
use crate::ambient::Timeline;
use crate::native::{HostFunction, Library};
use crate::prelude::*;
use crate::program::{Program, Units};
use crate::tier;

/// The heap, and the tables that it names by index. It never changes.
///
/// The compiler, the console, the module loader, the source mapper and the limits are not part of it.
pub struct Snapshot {
    image: Arc<Image>,
    program: Arc<Program>,
    library: &'static Library,
    units: Units,
    host_functions: Vec<HostFunction>,
    tiers: tier::Saved,
    timeline: Option<Timeline>,
}

impl Snapshot {
    /// No script may be running. Values that are rooted outside the cage are not carried over.
    pub fn capture(cx: &mut Context) -> Result<Self, Termination> {
        if cx.active_calls().next().is_some() {
            return Err(Termination::Fault("a running script cannot be captured".into()));
        }
        let image = cx.heap.capture()?;
        cx.release_dead_code();
        Ok(Self::around(image, cx))
    }

    /// What it counts against the memory limit of each of its isolates.
    pub fn counted_bytes(&self) -> usize {
        self.image.counted_bytes()
    }

    fn around(image: Image, cx: &Context) -> Self {
        Self {
            image: Arc::new(image),
            program: Arc::clone(&cx.program),
            library: cx.library,
            units: cx.interpreter.units.clone(),
            host_functions: cx.host_functions.clone(),
            tiers: tier::Saved::of(cx),
            timeline: cx.ambient.timeline(),
        }
    }
}

impl Context {
    /// An isolate that maps the snapshot's heap copy-on-write. Its chance starts anew.
    pub fn from_snapshot(
        snapshot: &Snapshot,
        options: HeapOptions,
    ) -> Result<Box<Self>, Termination> {
        let heap = Heap::from_image(&snapshot.image, options)?;
        let mut cx = Self::around(heap, Arc::clone(&snapshot.program), snapshot.library);
        cx.interpreter.units = snapshot.units.clone();
        cx.host_functions.clone_from(&snapshot.host_functions);
        snapshot.tiers.restore(&mut cx);
        if let Some(timeline) = snapshot.timeline {
            cx.ambient.resume(timeline);
        }
        Ok(cx)
    }
}
