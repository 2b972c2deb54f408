//! One isolated copy of a plugin.

use std::fmt;
use std::sync::Arc;

use seawall_bytecode::{Goal, Source};
use seawall_vm::prelude::*;
use seawall_vm::program::EVALUATED_NAME;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::asynchronous::on_worker;
use super::call::{self, CallOptions, Outcome, await_value};
use super::convert::{from_value, to_value};
use super::error::{Error, Failed};
use super::handle::Handle;
use super::host_function::call_handle;
use super::priming::Snapshots;

/// How many functions the error for a missing export lists.
const LISTED_EXPORTS: usize = 50;

/// A plugin's own heap and globals. It runs one call at a time, and can move between threads.
///
/// What one call leaves in it is there for the next. After a limit, a panic or a cancellation it is
/// spent, and every call fails with [`Error::Spent`].
pub struct Instance {
    /// It is taken out for each call, and put back only if the call left it sound.
    cx: Option<Box<Context>>,
    snapshots: Arc<Snapshots>,
}

impl Instance {
    pub(super) fn new(cx: Box<Context>, snapshots: Arc<Snapshots>) -> Self {
        Self { cx: Some(cx), snapshots }
    }

    /// Calls an exported function with one argument, and awaits its result if that is a promise.
    pub fn call<O: DeserializeOwned>(
        &mut self,
        export: &str,
        input: &(impl Serialize + ?Sized),
    ) -> Result<O, Error> {
        self.call_with(export, input, &CallOptions::new()).result
    }

    /// As [`Self::call`], with options, and with the call's usage.
    pub fn call_with<O: DeserializeOwned>(
        &mut self,
        export: &str,
        input: &(impl Serialize + ?Sized),
        options: &CallOptions,
    ) -> Outcome<O> {
        self.evaluate(options, |cx| {
            let input = to_value(cx, input).map_err(|error| error.of("input"))?;
            call_export(cx, export, input)
        })
    }

    /// As [`Self::call_with`], on a thread of Seawall's own, so that a busy script holds up no
    /// executor. Dropping the future stops the script, and leaves the instance spent.
    pub async fn call_async<I, O>(
        &mut self,
        export: &str,
        input: I,
        options: CallOptions,
    ) -> Outcome<O>
    where
        I: Serialize + Send + 'static,
        O: DeserializeOwned + Send + 'static,
    {
        let mut moved = Self { cx: self.cx.take(), snapshots: Arc::clone(&self.snapshots) };
        let export = export.to_owned();
        let finished =
            on_worker(options, move |options| (moved.call_with(&export, &input, options), moved));
        finished.await.map_or_else(Outcome::refused, |(outcome, moved)| {
            *self = moved;
            outcome
        })
    }

    /// Runs a global script, and gives its completion value, awaited if it is a promise.
    pub fn eval<O: DeserializeOwned>(&mut self, source: &str, options: &CallOptions) -> Outcome<O> {
        self.evaluate(options, |cx| {
            let unit = cx.compile(&Source::new(EVALUATED_NAME, source, Goal::Script))?;
            Ok(cx.run_script(&unit)?)
        })
    }

    /// Calls one of the script's functions with a tuple of arguments, and awaits its result.
    pub fn call_handle<O: DeserializeOwned>(
        &mut self,
        function: &Handle,
        arguments: impl Serialize,
        options: &CallOptions,
    ) -> Outcome<O> {
        self.evaluate(options, |cx| call_handle(cx, function, &arguments))
    }

    pub fn is_spent(&self) -> bool {
        self.cx.is_none()
    }

    /// As [`Self::call_with`], from and to JSON text. An input that is no JSON is a conversion error.
    pub(crate) fn call_json(
        &mut self,
        export: &str,
        input: &str,
        options: &CallOptions,
        observe: impl FnOnce(&mut Context),
    ) -> Outcome<String> {
        let body = |cx: &mut Context| {
            let text = cx.new_string(input)?;
            let input =
                seawall_builtins::parse_json(cx, text).map_err(|Thrown| {
                    match Error::catch(cx) {
                        Error::Exception(cause) => Failed::With(Error::Conversion {
                            path: "input".into(),
                            message: cause.message,
                        }),
                        other => Failed::With(other),
                    }
                })?;
            let answer = call_export(cx, export, input)?;
            let answer = await_value(cx, answer, options)?;
            let json = seawall_builtins::stringify_json(cx, answer)?;
            Ok(json.map_or(Ok("null".to_owned()), |json| json.to_rust_string(cx))?)
        };
        self.run(options, body, observe)
    }

    /// Fails unless there is such a function.
    pub(crate) fn require_export(&mut self, export: &str) -> Result<(), Error> {
        self.run(&CallOptions::new(), |cx| find_export(cx, export).map(drop), |_| {}).result
    }

    pub(crate) fn exported_functions(&mut self) -> Result<Vec<String>, Error> {
        self.run(&CallOptions::new(), |cx| Ok(exported_functions(cx, usize::MAX)?), |_| {}).result
    }

    pub(crate) fn context(&mut self) -> Option<&mut Context> {
        self.cx.as_deref_mut()
    }

    fn evaluate<O: DeserializeOwned>(
        &mut self,
        options: &CallOptions,
        start: impl FnOnce(&mut Context) -> Result<Value, Failed>,
    ) -> Outcome<O> {
        let body = |cx: &mut Context| {
            let answer = start(cx)?;
            let answer = await_value(cx, answer, options)?;
            from_value(cx, answer).map_err(|error| error.of("result"))
        };
        self.run(options, body, |_| {})
    }

    /// `observe` sees an isolate that the call has spent, before it is dropped.
    fn run<T>(
        &mut self,
        options: &CallOptions,
        body: impl FnOnce(&mut Context) -> Result<T, Failed>,
        observe: impl FnOnce(&mut Context),
    ) -> Outcome<T> {
        let Some(mut cx) = self.cx.take() else { return Outcome::refused(Error::Spent) };
        let outcome = call::run(&mut cx, options, body);
        if cx.is_terminating() {
            observe(&mut cx);
        } else {
            self.cx = Some(cx);
        }
        outcome
    }
}

/// The isolate, unless the instance is spent.
pub fn context_of(instance: &mut Instance) -> Option<&mut Context> {
    instance.context()
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(cx) = self.cx.take() {
            self.snapshots.retire(cx);
        }
    }
}

fn call_export(cx: &mut Context, name: &str, input: Value) -> Result<Value, Failed> {
    let function = find_export(cx, name)?;
    Ok(cx.call(function, Value::UNDEFINED, &[input])?)
}

/// Only an own property counts, so that `toString` is no export.
fn find_export(cx: &mut Context, name: &str) -> Result<Value, Failed> {
    let (exports, key) = (cx.root(Root::Exports).as_object(), cx.key(name)?);
    if let Some(exports) = exports
        && let Some(function) = exports.get_if_enumerable(cx, key)?
        && cx.is_callable(function)
    {
        return Ok(function);
    }
    let functions = exported_functions(cx, LISTED_EXPORTS)?;
    Err(Failed::With(Error::MissingExport { name: name.to_owned(), functions }))
}

fn exported_functions(cx: &mut Context, most: usize) -> Completion<Vec<String>> {
    let Some(exports) = cx.root(Root::Exports).as_object() else { return Ok(Vec::new()) };
    let (keys, mut functions) = (exports.enumerable_keys(cx)?, Vec::new());
    for index in 0..keys.len() {
        cx.work(1)?;
        let key = keys.get(cx, index);
        let value = exports.get(cx, key)?;
        if cx.is_callable(value) && functions.len() < most {
            functions.push(cx.describe_key(key));
        }
    }
    Ok(functions)
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance").field("is_spent", &self.is_spent()).finish()
    }
}
