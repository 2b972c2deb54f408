//! `seawall call`, and the training of a plugin for `seawall build`.

use std::io::{self, BufRead};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, mem};

use seawall_aot::internal::{Sources, is_artifact};
use seawall_aot::{Artifact, SourceGraph};
use seawall_vm::prelude::*;
use seawall_vm::program::Program;
use serde_json::{Value as Json, json};

use super::arguments::{Call, PluginOptions};
use super::counters::Counters;
use super::failure::{Failure, print, print_error};
use super::run::save_profile;
use super::session::open_artifact;
use super::stand_ins::StandIns;
use crate::isolate::Feedback;
use crate::tiering::Tiering;
use crate::{
    CallOptions, Engine, Error, Instance, Level, Limits, Outcome, Plugin, Stop, Usage, lock,
};

/// The most console output that the envelope of one line holds.
const MAX_LOG_BYTES: usize = 1 << 20;

pub fn call(arguments: &Call) -> Result<(), Failure> {
    arguments.tiering.check().map_err(Failure::usage)?;
    let limits = Limits(arguments.limits.limits(Limits::default().0));
    let (program, graph) = open(arguments, &limits)?;
    let mut caller =
        Caller::load(program, graph, &arguments.plugin_options, &arguments.tiering, limits)?;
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

/// Calls a copy of the plugin on each line of `inputs`, and gives its profile.
#[cfg(feature = "compiler")]
pub fn train(
    graph: &SourceGraph,
    inputs: &Path,
    options: &PluginOptions,
    limits: Limits,
) -> Result<seawall_aot::SavedProfile, Failure> {
    // The interpreter sees every path that the inputs take, and always the same ones.
    let tiering = Tiering { jit: Some(crate::tiering::Jit::Off), ..Tiering::default() };
    let file = fs::File::open(inputs).map_err(Failure::unreadable(inputs))?;
    let mut caller = Caller::load(Arc::default(), graph.clone(), options, &tiering, limits)?;
    caller.feedback = Some(Feedback::default());
    let options =
        CallOptions::new().console(|_, _| {}).repeatable(0, std::time::SystemTime::UNIX_EPOCH);
    for_each_line(io::BufReader::new(file), inputs, |number, line| {
        match caller.call(line, &options).result {
            Ok(_) => Ok(()),
            Err(Error::Stopped { reason, .. }) => {
                Err(Failure::limit(format_args!("{}:{number}: {reason}", inputs.display())))
            }
            Err(error) => {
                super::failure::notice(format_args!(
                    "warning: {}:{number}: {error}",
                    inputs.display()
                ));
                Ok(())
            }
        }
    })?;
    caller.retire();
    Ok(caller.feedback.unwrap_or_default().to_saved())
}

fn open(arguments: &Call, limits: &Limits) -> Result<(Arc<Program>, SourceGraph), Failure> {
    let path = &arguments.plugin;
    let contents = fs::read(path).map_err(Failure::unreadable(path))?;
    let is_artifact = is_artifact(path, &contents);
    if is_artifact && arguments.trust {
        return open_artifact(
            path,
            &contents,
            &arguments.tiering,
            &limits.0,
            arguments.require_precompiled,
        );
    } else if arguments.require_precompiled {
        return Err(Failure::usage(
            "only an artifact has stored code, and only --trust accepts it",
        ));
    } else if !is_artifact {
        return Ok((Arc::default(), SourceGraph::collect(path, arguments.root.as_deref())?));
    }
    let artifact = Artifact::open(&contents).map_err(Failure::damaged(path))?;
    let program = crate::precompiled::rebuild(&artifact, arguments.tiering.has_jit())
        .map_err(Failure::damaged(path))?;
    Ok((program, artifact.graph().clone()))
}

/// Visits each line that is not blank, with its number. `None` is a line that is not UTF-8.
fn for_each_line(
    input: impl BufRead,
    name: &Path,
    mut visit: impl FnMut(usize, Option<&str>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    for (number, line) in (1..).zip(input.split(b'\n')) {
        let line = line.map_err(Failure::unreadable(name))?;
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii_end();
        if !line.is_empty() {
            visit(number, str::from_utf8(line).ok())?;
        }
    }
    Ok(())
}

/// Calls one export, in a new instance whenever there is need of one.
struct Caller {
    plugin: Plugin,
    export: String,
    instance: Option<Instance>,
    is_fresh: bool,
    /// These two hold what retired instances did.
    counters: Counters,
    feedback: Option<Feedback>,
}

impl Caller {
    fn load(
        program: Arc<Program>,
        graph: SourceGraph,
        options: &PluginOptions,
        tiering: &Tiering,
        limits: Limits,
    ) -> Result<Self, Failure> {
        let mut builder =
            Engine::builder().limits(limits).console(|_, message| print_error(message));
        builder.tiering = tiering.clone();
        let sources: Arc<dyn Sources> = Arc::new(StandIns::new(graph, &options.stand_ins.host)?);
        let plugin = Plugin::new(&builder.build(), program, sources)?;
        let mut instance = plugin.instantiate()?;
        instance.require_export(&options.export)?;
        let (export, instance) = (options.export.clone(), Some(instance));
        Ok(Self {
            plugin,
            export,
            instance,
            is_fresh: false,
            counters: Counters::default(),
            feedback: None,
        })
    }

    fn call(&mut self, line: Option<&str>, options: &CallOptions) -> Outcome<String> {
        let Some(line) = line else {
            return Outcome::refused(Error::Conversion {
                path: "input".into(),
                message: "it is not UTF-8".into(),
            });
        };
        let mut instance = match self.instance.take().map_or_else(|| self.plugin.instantiate(), Ok)
        {
            Ok(instance) => instance,
            Err(error) => return Outcome::refused(error),
        };
        let export = mem::take(&mut self.export);
        let outcome = instance.call_json(&export, line, options, |spent| self.record(spent));
        self.counters.add_fuel(outcome.usage.fuel);
        (self.export, self.instance) =
            (export, Some(instance).filter(|instance| !instance.is_spent()));
        if self.is_fresh {
            self.retire();
        }
        outcome
    }

    fn retire(&mut self) {
        if let Some(cx) = self.instance.take().as_mut().and_then(Instance::context) {
            self.record(cx);
        }
    }

    fn record(&mut self, cx: &mut Context) {
        self.counters.add(cx);
        // Feedback is a hint, so an instance that cannot give its own is left out.
        self.feedback.as_mut().map(|feedback| feedback.add(cx));
    }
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
        Error::Panic(_) | Error::Spent | Error::System(_) => {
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
