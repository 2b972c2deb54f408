//! Calls a plugin on lines of JSON, for `seawall call` and for training.

use std::io::BufRead;
use std::mem;
use std::path::Path;

use seawall_vm::prelude::*;

use super::counters::Counters;
use super::failure::{Failure, print_error};
use crate::isolate::Feedback;
use crate::tiering::Tiering;
use crate::{CallOptions, Engine, EngineBuilder, Error, Instance, Limits, Outcome, Plugin};

/// An engine whose console is standard error.
pub fn engine_builder(tiering: &Tiering, limits: Limits) -> EngineBuilder {
    let mut builder = Engine::builder().limits(limits).console(|_, message| print_error(message));
    builder.tiering = tiering.clone();
    builder
}

/// Visits each line that is not blank, with its number. `None` is a line that is not UTF-8.
pub fn for_each_line(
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
pub struct Caller {
    plugin: Plugin,
    export: String,
    instance: Option<Instance>,
    pub is_fresh: bool,
    /// These two hold what retired instances did.
    pub counters: Counters,
    pub feedback: Option<Feedback>,
}

impl Caller {
    pub fn new(plugin: Plugin, export: &str) -> Result<Self, Failure> {
        let mut instance = plugin.instantiate()?;
        instance.require_export(export)?;
        let (export, instance) = (export.to_owned(), Some(instance));
        Ok(Self {
            plugin,
            export,
            instance,
            is_fresh: false,
            counters: Counters::default(),
            feedback: None,
        })
    }

    pub fn call(&mut self, line: Option<&str>, options: &CallOptions) -> Outcome<String> {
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
        instance.context().into_iter().for_each(Context::count_inherited_code);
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

    /// The isolate of the last call, unless that has been retired.
    #[cfg(feature = "compiler")]
    pub fn isolate(&mut self) -> Option<&mut Context> {
        self.instance.as_mut()?.context()
    }

    pub fn retire(&mut self) {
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
