//! `seawall call`.

use std::sync::{Arc, Mutex};
use std::{fs, io};

use seawall_aot::Artifact;
use seawall_aot::internal::{Sources, is_artifact};
use seawall_vm::limits::Termination;
use serde_json::{Value as Json, json};

use super::arguments::Call;
use super::caller::{Caller, engine_builder, for_each_line};
use super::failure::{Failure, print, print_error};
use super::run::save_profile;
use super::session::open_artifact;
use super::stand_ins::{self, StandIns};
use crate::embed::untrusted;
use crate::isolate::Feedback;
use crate::{CallOptions, Error, Level, Limits, Outcome, Plugin, Stop, Usage, lock};

/// The most console output that the envelope of one line holds.
const MAX_LOG_BYTES: usize = 1 << 20;

pub fn call(arguments: &Call) -> Result<(), Failure> {
    arguments.tiering.check().map_err(Failure::usage)?;
    arguments.tuning.start()?;
    let limits = Limits(arguments.limits.limits(Limits::default().0));
    let mut caller = Caller::new(load(arguments, limits)?, &arguments.plugin_options.export)?;
    caller.is_fresh = arguments.fresh;
    caller.feedback = arguments.save_profile.is_some().then(Feedback::default);

    let mut has_failed = false;
    let mut answered =
        for_each_line(io::stdin().lock(), "standard input".as_ref(), |number, line| {
            let logs = Arc::new(Mutex::new(Logs::default()));
            let options =
                if arguments.envelope { Logs::options(&logs) } else { CallOptions::new() };
            let Outcome { result, usage } = caller.call(line, &options);
            has_failed |= result.is_err();
            let result = result.map_err(|error| describe(&error, number));
            print(|out| match result {
                Ok(value) if !arguments.envelope => writeln!(out, "{value}"),
                Err(error) if !arguments.envelope => writeln!(out, r#"{{"error":{error}}}"#),
                result => writeln!(out, "{}", envelope(number, &result, &usage, &lock(&logs))),
            })
        });
    answered.as_mut().map_err(Failure::flush).ok();

    caller.retire();
    let mut saved = match (&arguments.save_profile, &caller.feedback) {
        (Some(path), Some(feedback)) => save_profile(&feedback.to_saved(), path),
        _ => Ok(()),
    };
    saved.as_mut().map_err(Failure::flush).ok();
    if arguments.stats {
        print_error(caller.counters);
    }
    answered.and(saved).and(if has_failed { Err(Failure::reported()) } else { Ok(()) })
}

fn load(arguments: &Call, limits: Limits) -> Result<Plugin, Failure> {
    let Call { plugin: path, tiering, require_precompiled, .. } = arguments;
    let contents = fs::read(path).map_err(Failure::unreadable(path))?;
    let is_artifact = is_artifact(path, &contents);
    let (program, graph, snapshot) = if is_artifact && arguments.trust {
        let loaded = open_artifact(path, &contents, tiering, &limits.0, *require_precompiled)?;
        loaded.compile_all();
        (loaded.program, loaded.graph, loaded.snapshot)
    } else if *require_precompiled {
        return Err(Failure::usage(
            "only an artifact has stored code, and only --trust accepts it",
        ));
    } else if is_artifact {
        let artifact = Artifact::open(&contents).map_err(Failure::damaged(path))?;
        let program = untrusted::rebuild(&artifact, tiering.has_jit(), limits);
        (program.map_err(Failure::damaged(path))?, artifact.graph().clone(), None)
    } else {
        let graph = untrusted::collect(path, arguments.root.as_deref(), limits)?;
        (Arc::default(), graph.ok_or(Termination::Timeout)?, None)
    };

    let files = &arguments.plugin_options.stand_ins.host;
    let sources: Arc<dyn Sources> = Arc::new(StandIns::new(graph, files)?);
    if let Some(section) = snapshot {
        let functions = stand_ins::functions(files, limits)?;
        let engine =
            stand_ins::forward(engine_builder(tiering, limits), &functions, &Arc::default());
        // SAFETY: the user has asked for that with `--trust`.
        let resumed =
            unsafe { Plugin::from_section(&engine.build(), &program, &sources, &section) };
        if let Some(plugin) = resumed? {
            return Ok(plugin);
        }
    }
    Ok(Plugin::new(&engine_builder(tiering, limits).build(), program, sources)?)
}

#[derive(Default)]
struct Logs {
    entries: Vec<Json>,
    bytes: usize,
}

impl Logs {
    fn options(logs: &Arc<Mutex<Self>>) -> CallOptions {
        let logs = Arc::clone(logs);
        CallOptions::new().console(move |level, message| lock(&logs).add(level, message))
    }

    fn add(&mut self, level: Level, message: &str) {
        let entry = |level: Level, message| json!({ "level": format!("{level:?}").to_lowercase(), "message": message });
        let had_room = self.bytes <= MAX_LOG_BYTES;
        self.bytes = self.bytes.saturating_add(message.len() + size_of::<Json>());
        if self.bytes <= MAX_LOG_BYTES {
            self.entries.push(entry(level, message));
        } else if had_room {
            self.entries.push(entry(Level::Warn, "The rest of this call's output is left out"));
        }
    }
}

/// The JSON of an error, with `kind` first.
fn describe(error: &Error, line: usize) -> String {
    let (kind, message, stack) = match error {
        Error::Exception(exception) => ("exception", error.to_string(), &exception.stack[..]),
        Error::Conversion { message, .. } => ("input", format!("line {line}: {message}"), &[][..]),
        Error::Stopped { reason, stack } => {
            let kind = match reason {
                Stop::Timeout | Stop::CpuTime => "timeout",
                Stop::Memory => "memory",
                Stop::Fuel => "fuel",
                Stop::Interrupted => "interrupted",
            };
            (kind, error.to_string(), &stack[..])
        }
        Error::Load(_) | Error::MissingExport { .. } => ("exception", error.to_string(), &[][..]),
        Error::Damaged(_) | Error::Panic(_) | Error::Spent | Error::System(_) => {
            ("internal", error.to_string(), &[][..])
        }
    };
    let stack: Vec<String> = stack.iter().map(ToString::to_string).collect();
    let stack =
        if stack.is_empty() { String::new() } else { format!(r#","stack":{}"#, json!(stack)) };
    format!(r#"{{"kind":"{kind}","message":{}{stack}}}"#, json!(message))
}

/// The answer's text is copied in as it is, so that it stays as `JSON.stringify` wrote it.
fn envelope(line: usize, result: &Result<String, String>, usage: &Usage, logs: &Logs) -> String {
    let (Ok(content) | Err(content)) = result;
    let is_ok = result.is_ok();
    let usage = json!({
        "time_ms": usage.time.as_micros() as f64 / 1000.0,
        "fuel": usage.fuel,
        "peak_memory": usage.peak_memory,
        "cancelled_timers": usage.cancelled_timers,
    });
    let (key, logs) = (if is_ok { "value" } else { "error" }, json!(logs.entries));
    format!(r#"{{"line":{line},"ok":{is_ok},"{key}":{content},"usage":{usage},"logs":{logs}}}"#)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Exception(exception) => {
                let frames = exception.stack.iter().map(|frame| format!("\n    at {frame}"));
                Self::script(format!("{exception}{}", frames.collect::<String>()))
            }
            Error::Load(_) => Self::script(format!("Error: {error}")),
            Error::Stopped { .. } => Self::limit(format_args!("{error} in the plugin's top level")),
            _ => Self::usage(error),
        }
    }
}
