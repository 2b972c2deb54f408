//! One isolated copy of a plugin.

use std::fmt;

use seawall_bytecode::{Goal, Source};
use seawall_runtime::internal::{self as runtime, Failed, call_handle, from_value, to_value};
use seawall_vm::prelude::*;
use seawall_vm::program::EVALUATED_NAME;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::asynchronous::{Holder, drive};
use crate::{CallOptions, Caller, Error, Handle, Json, Outcome, Plugin};

/// How many functions the error for a missing export lists.
const LISTED_EXPORTS: usize = 50;

/// A plugin's own heap and globals. It runs one call at a time, and can move between threads.
///
/// What one call leaves in it is there for the next. After a limit, a panic or a cancellation it is
/// spent, and every call fails with [`Error::Spent`].
pub struct Instance {
    /// It is taken out for each call, and put back only if the call left it sound.
    cx: Option<Box<Context>>,
    plugin: Plugin,
    /// Nothing has run in it, so it can still be exchanged for another.
    is_unused: bool,
}

impl Instance {
    pub(crate) fn new(cx: Box<Context>, plugin: Plugin) -> Self {
        Self { cx: Some(cx), plugin, is_unused: true }
    }

    /// Calls an exported function with one argument, and awaits its result if that is a promise.
    ///
    /// # Errors
    ///
    /// There is no such export, it throws or reaches a limit, or a value does not convert.
    pub fn call<O: DeserializeOwned>(
        &mut self,
        export: &str,
        input: &(impl Serialize + ?Sized),
    ) -> Result<O, Error> {
        let cx = self.context().ok_or(Error::Spent)?;
        let result =
            runtime::run_unmeasured(cx, |cx| answer_of(cx, |cx| call_export(cx, export, input)));
        if result.is_err() {
            self.cx.take_if(|cx| cx.is_terminating());
        }
        result
    }

    /// As [`Self::call`], with options, and with the call's usage.
    pub fn call_with<O: DeserializeOwned>(
        &mut self,
        export: &str,
        input: &(impl Serialize + ?Sized),
        options: &CallOptions,
    ) -> Outcome<O> {
        self.evaluate(options, |cx| call_export(cx, export, input))
    }

    /// As [`Self::call_with`], as a future that works under any executor.
    ///
    /// The script runs on one of Seawall's threads, and holds none while it waits. Dropping the future
    /// stops the script, and leaves the instance spent.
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
        let export = export.to_owned();
        self.evaluate_async(options, move |cx| call_export(cx, &export, &input)).await
    }

    /// Works on the instance through [`Handle`]s, as one call with its limits and usage.
    ///
    /// ```
    /// # use seawall::{CallOptions, Engine, Handle};
    /// let source = "export class Cart { items = []; async add(item) { return this.items.push(item) } }";
    /// let mut instance = Engine::new().load("cart.mjs", source)?.instantiate()?;
    /// let outcome = instance.with(&CallOptions::new(), |caller| {
    ///     let cart = caller.exports().get::<Handle>(caller, "Cart")?.construct(caller, ())?;
    ///     cart.call_method::<Handle>(caller, "add", ("tea",))?.wait::<u32>(caller)
    /// });
    /// assert_eq!(outcome.result?, 1);
    /// # Ok::<(), seawall::Error>(())
    /// ```
    pub fn with<T>(
        &mut self,
        options: &CallOptions,
        body: impl FnOnce(&mut Caller<'_>) -> Result<T, Error>,
    ) -> Outcome<T> {
        let body = |cx: &mut Context| {
            let answer = runtime::with_caller(cx, true, body)?;
            Ok(runtime::run_jobs(cx).map(|()| answer)?)
        };
        self.run(options, body, |_| {})
    }

    /// As [`Self::with`], as a future like [`Self::call_async`]'s. `body` cannot wait. It gives a handle,
    /// which is awaited and then converted.
    pub async fn with_async<O: DeserializeOwned + Send + 'static>(
        &mut self,
        options: CallOptions,
        body: impl FnOnce(&mut Caller<'_>) -> Result<Handle, Error> + Send + 'static,
    ) -> Outcome<O> {
        self.evaluate_async(options, |cx| handle_from(cx, body)).await
    }

    /// Runs a global script, and gives its completion value, awaited if it is a promise.
    pub fn eval<O: DeserializeOwned>(&mut self, source: &str, options: &CallOptions) -> Outcome<O> {
        self.evaluate(options, |cx| run_source(cx, source))
    }

    /// Calls one of the script's functions with a tuple of arguments, and awaits its result.
    pub fn call_handle<O: DeserializeOwned>(
        &mut self,
        function: &Handle,
        arguments: impl Serialize,
        options: &CallOptions,
    ) -> Outcome<O> {
        self.evaluate(options, |cx| call_handle(cx, function, Value::UNDEFINED, &arguments))
    }

    /// Whether a limit, a panic or a cancellation has ended it.
    pub fn is_spent(&self) -> bool {
        self.cx.is_none()
    }

    /// As [`Self::call_with`], from and to JSON text. `observe` sees an isolate that the call has spent.
    ///
    /// # Safety
    ///
    /// See [`Context`].
    #[doc(hidden)]
    pub unsafe fn call_json(
        &mut self,
        export: &str,
        input: &str,
        options: &CallOptions,
        observe: impl FnOnce(&mut Context),
    ) -> Outcome<String> {
        let body = |cx: &mut Context| answer_of(cx, |cx| call_export(cx, export, &Json(input)));
        self.run(options, body, observe).and_then(|Json(text)| Ok(text))
    }

    /// Fails unless there is such a function.
    #[doc(hidden)]
    pub fn require_export(&mut self, export: &str) -> Result<(), Error> {
        self.run(&CallOptions::new(), |cx| find_export(cx, export).map(drop), |_| {}).result
    }

    #[doc(hidden)]
    pub fn exported_functions(&mut self) -> Result<Vec<String>, Error> {
        self.run(&CallOptions::new(), |cx| Ok(exported_functions(cx, usize::MAX)?), |_| {}).result
    }

    #[inline]
    pub(crate) fn context(&mut self) -> Option<&mut Context> {
        self.is_unused = false;
        self.cx.as_deref_mut()
    }

    fn evaluate<O: DeserializeOwned>(
        &mut self,
        options: &CallOptions,
        start: impl FnOnce(&mut Context) -> Result<Value, Failed>,
    ) -> Outcome<O> {
        self.run(options, |cx| answer_of(cx, start), |_| {})
    }

    async fn evaluate_async<O: DeserializeOwned + Send + 'static>(
        &mut self,
        options: CallOptions,
        start: impl FnOnce(&mut Context) -> Result<Value, Failed> + Send + 'static,
    ) -> Outcome<O> {
        self.evaluate_async_by(options, start, convert_result).await
    }

    pub(crate) async fn evaluate_async_by<T: Send + 'static>(
        &mut self,
        options: CallOptions,
        start: impl FnOnce(&mut Context) -> Result<Value, Failed> + Send + 'static,
        conclude: impl FnOnce(&mut Context, Value) -> Result<T, Failed> + Send + 'static,
    ) -> Outcome<T> {
        let is_unused = std::mem::take(&mut self.is_unused);
        let moved = Self { cx: self.cx.take(), plugin: self.plugin.clone(), is_unused };
        let (kept, outcome) = drive(moved, options, start, conclude).await;
        self.cx = kept.and_then(|mut kept| kept.cx.take());
        outcome
    }

    /// `observe` sees an isolate that the call has spent, before it is dropped.
    pub(crate) fn run<T>(
        &mut self,
        options: &CallOptions,
        body: impl FnOnce(&mut Context) -> Result<T, Failed>,
        observe: impl FnOnce(&mut Context),
    ) -> Outcome<T> {
        let Some(mut cx) = self.cx.take() else { return Outcome::refused(Error::Spent) };
        self.is_unused = false;
        let outcome = runtime::run(&mut cx, options, body);
        if cx.is_terminating() {
            observe(&mut cx);
        } else {
            self.cx = Some(cx);
        }
        outcome
    }
}

/// The isolate, unless the instance is spent.
///
/// # Safety
///
/// See [`Context`]. Safe code cannot take two isolates out, and so cannot swap them:
///
/// ```compile_fail,E0133
/// # use seawall::{Instance, internal::context_of};
/// fn swap(one: &mut Instance, other: &mut Instance) {
///     std::mem::swap(&mut context_of(one).unwrap().heap, &mut context_of(other).unwrap().heap);
/// }
/// ```
///
/// ```compile_fail,E0133
/// fn swap(one: &mut seawall::Repl, other: &mut seawall::Repl) {
///     std::mem::swap(one.context().unwrap(), other.context().unwrap());
/// }
/// ```
///
/// Nor can it be lent one that is running:
///
/// ```compile_fail,E0133
/// seawall::Extension::new("raw").raw_function("first", |_, call, _| Ok(call.argument(0)));
/// ```
pub unsafe fn context_of(instance: &mut Instance) -> Option<&mut Context> {
    instance.context()
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(mut cx) = self.cx.take_if(|cx| !cx.is_terminating()) {
            // Priming may keep the heap for a while, on another thread.
            runtime::host(&mut cx).retire();
            cx.heap.park_store();
            self.plugin.snapshots().retire(cx);
        }
    }
}

impl Holder for Instance {
    type Kept = Self;

    fn isolate(&mut self) -> Result<&mut Context, Error> {
        self.cx.iter_mut().for_each(|cx| cx.heap.unpack());
        // Thousands may be made before the first has run, and priming has learned from it since.
        if let Some(cx) = self.cx.as_mut().filter(|_| self.is_unused)
            && !self.plugin.snapshots().latest().has_isolate(cx)
            && let Ok(newer) = self.plugin.new_isolate()
        {
            *cx = newer;
        }
        self.context().ok_or(Error::Spent)
    }

    fn pause(&mut self, is_first: bool, should_shed: bool) {
        let Some(cx) = self.cx.as_deref_mut() else { return };
        if is_first {
            self.plugin.snapshots().notice_waiting(cx);
        }
        if should_shed {
            // A damaged heap ends the call at its next step.
            cx.contain(Context::shed).ok();
            cx.heap.pack();
        }
    }

    fn release(mut self) -> Self {
        self.cx.take_if(|cx| cx.is_terminating());
        self
    }
}

/// Awaits what `start` gives on this thread, and converts it.
#[inline]
fn answer_of<O: DeserializeOwned>(
    cx: &mut Context,
    start: impl FnOnce(&mut Context) -> Result<Value, Failed>,
) -> Result<O, Failed> {
    let answer = start(cx)?;
    let answer = runtime::wait_for(cx, answer)?;
    convert_result(cx, answer)
}

#[inline]
pub(crate) fn convert_result<O: DeserializeOwned>(
    cx: &mut Context,
    answer: Value,
) -> Result<O, Failed> {
    from_value(cx, answer).map_err(|error| error.of("result"))
}

#[inline]
pub(crate) fn call_export(
    cx: &mut Context,
    name: &str,
    input: &(impl Serialize + ?Sized),
) -> Result<Value, Failed> {
    let input = to_value(cx, input).map_err(|error| error.of("input"))?;
    let function = find_export(cx, name)?;
    Ok(cx.call(function, Value::UNDEFINED, &[input])?)
}

/// The value that the host's `body` gives, which cannot wait.
pub(crate) fn handle_from(
    cx: &mut Context,
    body: impl FnOnce(&mut Caller<'_>) -> Result<Handle, Error>,
) -> Result<Value, Failed> {
    let answer = runtime::with_caller(cx, false, body)?;
    to_value(cx, &answer).map_err(|error| error.of("result"))
}

/// Runs a global script, and gives its completion value.
pub fn run_source(cx: &mut Context, source: &str) -> Result<Value, Failed> {
    let unit = cx.compile(&Source::new(EVALUATED_NAME, source, Goal::Script))?;
    Ok(cx.run_script(&unit)?)
}

/// Only an own property counts, so that `toString` is no export.
pub fn find_export(cx: &mut Context, name: &str) -> Result<Value, Failed> {
    let (exports, key) = (cx.root(Root::Exports).as_object(), runtime::export_key(cx, name)?);
    if let Some(exports) = exports
        && let Some(function) = exports.get_if_enumerable(cx, key)?
        && is_exported_function(cx, exports, name, function)?
    {
        return Ok(function);
    }
    let functions = exported_functions(cx, LISTED_EXPORTS)?;
    Err(Failed::from(Error::missing_export(name, functions)))
}

/// A script exports its globals, but not those that it was given, such as `fetch`.
fn is_exported_function(
    cx: &mut Context,
    exports: JsObject,
    name: &str,
    value: Value,
) -> Completion<bool> {
    Ok(cx.is_callable(value)
        && (exports != cx.global_object() || !runtime::is_given_global(cx, name, value)?))
}

fn exported_functions(cx: &mut Context, most: usize) -> Completion<Vec<String>> {
    let Some(exports) = cx.root(Root::Exports).as_object() else { return Ok(Vec::new()) };
    let (keys, mut functions) = (exports.enumerable_keys(cx)?, Vec::new());
    for index in 0..keys.len() {
        cx.work(1)?;
        let key = keys.get(cx, index);
        let value = exports.get(cx, key)?;
        let name = cx.describe_key(key);
        if functions.len() < most && is_exported_function(cx, exports, &name, value)? {
            functions.push(name);
        }
    }
    Ok(functions)
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance").field("is_spent", &self.is_spent()).finish()
    }
}
