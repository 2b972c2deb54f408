//! What the tiers tell someone who is tuning a script or the engine. Environment variables turn it on.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Instant;

use seawall_bytecode::{FunctionId, Label, SiteId};

use seawall_code::{Code, Exit};

use super::store::Runnable;
use crate::prelude::*;

/// With `SEAWALL_TRACE_TIERS`, when the first event was.
static TRACE_START: LazyLock<Option<Instant>> =
    LazyLock::new(|| std::env::var_os("SEAWALL_TRACE_TIERS").map(|_| Instant::now()));

/// With `SEAWALL_PERF_MAP`, the file in which `perf` looks for the names of generated code.
static PERF_MAP: LazyLock<Option<File>> = LazyLock::new(|| {
    std::env::var_os("SEAWALL_PERF_MAP")?;
    File::create_new(format!("/tmp/perf-{}.map", std::process::id())).ok()
});

/// Writes a line to standard error, if tracing is on.
pub(super) fn trace(event: fmt::Arguments<'_>) {
    if let Some(start) = *TRACE_START {
        let line = format!("[{:9.3} ms] {event}\n", start.elapsed().as_secs_f64() * 1e3);
        std::io::stderr().write_all(line.as_bytes()).unwrap_or_default();
    }
}

/// A function's name and the place of an instruction in it, or of its start.
pub(super) fn place(cx: &Context, function: FunctionId, pc: Option<Label>) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let units = &cx.interpreter.units;
        let Some(index) = units.locate(function) else { return write!(f, "{function:?}") };
        let (unit, function) = (units.unit(index.unit), units.function(index));
        let position = pc.and_then(|pc| function.position_at(pc));
        let location =
            unit.location(position.map_or(function.span.start, |position| position.offset));
        let file = unit.name.rsplit('/').next().unwrap_or_default();
        write!(f, "{} ({file}:{}:{})", function.name, location.line, location.column)?;
        pc.and_then(|pc| function.code.get(pc.index()))
            .map_or(Ok(()), |instruction| write!(f, " {}", instruction.name()))
    })
}

pub(super) fn installed(cx: &Context, code: &Code, runnable: &Runnable) {
    let Code { entry, tier, .. } = code;
    let (start, bytes) = match runnable {
        Runnable::Machine(executable) => (executable.entry_point() as usize, code.body.bytes()),
        Runnable::Wasm(module, export) => {
            (module.addresses(*export).start, module.addresses(*export).len())
        }
    };
    let name = place(cx, code.function, None);
    trace(format_args!("install {name} {entry:?} {tier:?}, {bytes} bytes"));
    if let Some(mut map) = PERF_MAP.as_ref() {
        let line = format!("{start:x} {bytes:x} js {name} {entry:?}\n");
        map.write_all(line.as_bytes()).unwrap_or_default();
    }
}

pub(super) fn exited(
    cx: &Context,
    code: &Code,
    Exit { reason, blame: SiteId { function, pc }, .. }: Exit,
) {
    let (name, blamed) = (place(cx, code.function, None), place(cx, function, Some(pc)));
    trace(format_args!("exit {name} {:?}: {reason:?} at {blamed}", code.entry));
}
