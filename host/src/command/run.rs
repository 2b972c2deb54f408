//! `seawall run`.

use std::ffi::OsString;
use std::path::Path;
use std::{env, mem};

use seawall_aot::internal::replace_file;
use seawall_vm::prelude::*;
use seawall_vm::stats::Stats;

use super::arguments::Run;
use super::failure::{Failure, print_error};
use super::session::{Session, Settings};
use crate::isolate::capture_profile;

pub fn run(arguments: &Run) -> Result<(), Failure> {
    let (file, script_arguments) = arguments.file_and_arguments.split_first().expect("clap requires the file");
    let settings = Settings {
        tiering: arguments.tiering.clone(),
        limits: arguments.limits.limits(),
        requires_precompiled: arguments.require_precompiled,
        arguments: texts(script_arguments.iter().cloned()),
    };
    let mut session = Session::open(file.as_ref(), &settings)?;

    let mut ran = session.run();
    ran.as_mut().map_err(Failure::flush).ok();
    let stats = arguments.stats.then(|| stats(&session.cx));
    let mut saved = arguments.save_profile.as_ref().map_or(Ok(()), |path| save_profile(&mut session.cx, path));
    saved.as_mut().map_err(Failure::flush).ok();
    if let Some(stats) = stats {
        print_error(stats);
    }
    // The process is about to end, which frees the heap faster.
    mem::forget(session);
    ran.and(saved)
}

/// Runs the artifact of a standalone executable, which owns all of the arguments.
pub fn run_embedded(artifact: &[u8]) -> Result<(), Failure> {
    let mut arguments = env::args_os();
    let name = arguments.next().unwrap_or_default();
    let settings = Settings { arguments: texts(arguments), ..Settings::default() };
    Session::of_artifact(name.as_ref(), artifact, &settings)?.run()
}

fn texts(arguments: impl Iterator<Item = OsString>) -> Vec<String> {
    arguments.map(|argument| argument.to_string_lossy().into_owned()).collect()
}

fn save_profile(cx: &mut Context, path: &Path) -> Result<(), Failure> {
    replace_file(path, &capture_profile(cx)?.to_file_bytes())
        .map_err(|cause| Failure::usage(format_args!("cannot write {}: {cause}", path.display())))
}

fn stats(cx: &Context) -> serde_json::Value {
    let Stats { compiled, precompiled, abandoned, deopts } = cx.stats;
    serde_json::json!({
        "compiled": compiled,
        "precompiled": precompiled,
        "abandoned": abandoned,
        "deopts": deopts,
        "collections": cx.heap.collections(),
        "guest_calls": cx.heap.guest_calls(),
        "peak_memory": cx.heap.peak_memory(),
        "fuel": cx.fuel_used(),
    })
}
