//! Functions that the host gives to scripts.
//!
//! In the heap, each is a native function that captures only its name, so a heap image holds no
//! pointer to the host.

use std::any::Any;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use seawall_vm::error::FRAMES_SLOT;
use seawall_vm::prelude::*;
use seawall_vm::promise::JsPromise;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::{from_arguments, from_value, to_value};
use super::engine::Engine;
use super::error::{Error, Failed};
use super::handle::Handle;
use super::mailbox::{Answer, Mailbox};

/// Each is polled whenever one of them wakes, and holds memory that no limit counts.
const MAX_PENDING_CALLS: usize = 1_024;

/// What a host function returns. An `Err` is thrown in the script as an `Error` with its text.
pub type HostResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(crate) static GROUPS: &[Group] = &[Group::natives(&[&DISPATCH])];

static DISPATCH: Native = Native::new("", 0, |cx, call| {
    let name = cx.to_string(call.captured(0))?.to_rust_string(cx)?;
    let (engine, is_top_level) = (state(cx).engine.clone(), state(cx).is_top_level);
    match engine.0.functions.get(&name) {
        None => Err(cx.type_error(format_args!("The host has no function {name}"))),
        Some(_) if is_top_level && !engine.0.safe_to_snapshot.contains(&name) => Err(cx
            .type_error(format_args!(
                "The host function {name} cannot be called from a plugin's top level"
            ))),
        Some(body) => {
            match catch_unwind(AssertUnwindSafe(|| cx.call_host(|cx| body(cx, call, &name)))) {
                Ok(result) if !cx.is_terminating() => result,
                Ok(_) => Err(Thrown),
                Err(panic) => Err(record_panic(cx, &*panic)),
            }
        }
    }
});

/// Takes the call, and the function's name.
pub(crate) type Body = Box<dyn Fn(&mut Context, Call, &str) -> Completion<Value> + Send + Sync>;

/// What an instance keeps outside its heap for host functions.
pub(super) struct HostState {
    pub engine: Engine,
    /// Distinct for each instance in the process.
    pub instance: u64,
    pub is_top_level: bool,
    /// What the host passed for the running call.
    pub call_state: Option<Arc<dyn Any + Send + Sync>>,
    pub mailbox: Option<Arc<Mailbox>>,
    /// The async host functions that are running.
    pub pending: HashMap<u64, Pending>,
    next_promise: u64,
    panic: Option<String>,
}

pub(super) struct Pending {
    promise: Rooted<Value>,
    /// The frame that made the call.
    origin: Rooted<Value>,
}

impl HostState {
    pub fn new(engine: Engine) -> Self {
        static INSTANCES: AtomicU64 = AtomicU64::new(0);
        Self {
            engine,
            instance: INSTANCES.fetch_add(1, Ordering::Relaxed),
            is_top_level: false,
            call_state: None,
            mailbox: None,
            pending: HashMap::new(),
            next_promise: 0,
            panic: None,
        }
    }
}

pub(super) fn state(cx: &mut Context) -> &mut HostState {
    find_state(cx).expect("an instance is made with its host state")
}

pub(crate) fn is_top_level(cx: &mut Context) -> bool {
    state(cx).is_top_level
}

/// `None` in an isolate of the command, which has no host.
fn find_state(cx: &mut Context) -> Option<&mut HostState> {
    cx.host.as_mut()?.downcast_mut()
}

/// Terminates the script, for a reason that [`panic_message`] gives.
pub(super) fn record_panic(cx: &mut Context, panic: &(dyn Any + Send)) -> Thrown {
    let message = panic
        .downcast_ref::<&str>()
        .copied()
        .or(panic.downcast_ref::<String>().map(String::as_str));
    state(cx).panic.get_or_insert(message.unwrap_or("no message").to_owned());
    cx.terminate(Termination::Interrupted)
}

pub(super) fn panic_message(cx: &mut Context) -> Option<String> {
    find_state(cx)?.panic.clone()
}

/// Defines on `object` the functions whose registered names start with `prefix`.
pub(super) fn define_all(
    cx: &mut Context,
    object: JsObject,
    prefix: &str,
    attributes: Attributes,
) -> Completion<()> {
    let engine = state(cx).engine.clone();
    for registered in engine.0.functions.keys() {
        let Some(name) = registered.strip_prefix(prefix).filter(|name| !name.starts_with("host:"))
        else {
            continue;
        };
        let (registered, key) = (cx.new_string(registered)?, cx.key(name)?);
        let function = DISPATCH.instantiate(cx, &[registered.into()])?;
        cx.set_function_name(function, key, "")?;
        object.define_data(cx, key, function.into(), attributes)?;
    }
    Ok(())
}

/// Whether the host has functions in the module that `specifier` names.
pub(crate) fn has_module(cx: &mut Context, specifier: &str) -> bool {
    let is_inside =
        |name: &String| name.strip_prefix(specifier).is_some_and(|rest| rest.starts_with('/'));
    specifier.starts_with("host:")
        && find_state(cx).is_some_and(|state| state.engine.0.functions.keys().any(is_inside))
}

/// An object of a host module's functions.
pub(crate) fn module_exports(cx: &mut Context, specifier: &str) -> Completion<Value> {
    let exports = JsObject::new(cx)?;
    define_all(cx, exports, &format!("{specifier}/"), Attributes::ALL)?;
    Ok(exports.into())
}

pub(super) fn synchronous<A: DeserializeOwned, R: Serialize>(
    function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
) -> Body {
    Box::new(move |cx, call, name| {
        let arguments = arguments(cx, call, name)?;
        let result = function(&mut Caller { cx }, arguments);
        deliver(cx, result, name)
    })
}

pub(super) fn asynchronous<A, R, F>(
    function: impl Fn(&mut Caller<'_>, A) -> F + Send + Sync + 'static,
) -> Body
where
    A: DeserializeOwned,
    R: Serialize + Send + 'static,
    F: Future<Output = HostResult<R>> + Send + 'static,
{
    Box::new(move |cx, call, name| {
        if state(cx).pending.len() >= MAX_PENDING_CALLS {
            return Err(cx.range_error(format_args!(
                "More than {MAX_PENDING_CALLS} host calls are pending"
            )));
        }
        let (arguments, promise) = (arguments(cx, call, name)?, JsPromise::new(cx)?);
        let (future, name) = (function(&mut Caller { cx }, arguments), name.to_owned());
        let answer = async move {
            let result = future.await;
            Box::new(move |cx: &mut Context| deliver(cx, result, &name)) as Answer
        };

        let origin = cx.capture_stack(1, None)?;
        let pending = Pending {
            promise: cx.heap.root_value(promise.into()),
            origin: cx.heap.root_value(origin),
        };
        let script = cx.interrupt_handle();
        let state = state(cx);
        state.next_promise += 1;
        state.pending.insert(state.next_promise, pending);
        state.mailbox.get_or_insert_default().start((state.next_promise, Box::pin(answer)), script);
        Ok(promise.into())
    })
}

/// Settles the promise of the async host call with this number.
pub(super) fn settle(cx: &mut Context, promise: u64, answer: Answer) -> Completion<()> {
    let Some(pending) = state(cx).pending.remove(&promise) else { return Ok(()) };
    let Some(promise) = JsPromise::of(cx, pending.promise.get()) else { return Ok(()) };
    let answer = cx
        .settling(promise, |cx| catch_unwind(AssertUnwindSafe(|| answer(cx))))
        .unwrap_or_else(|panic| Err(record_panic(cx, &*panic)));
    let settlement = cx.attempt(answer)?;
    // Where nothing awaits the call, the line that made it is the one to find.
    if let Some(error) = settlement.err().and_then(Value::as_object)
        && error.kind(cx) == CellKind::Error
        && cx.stack_frames(error.slot(cx, FRAMES_SLOT)).next().is_none()
    {
        error.set_slot(cx, FRAMES_SLOT, pending.origin.get());
    }
    promise.settle(cx, settlement)
}

fn arguments<A: DeserializeOwned>(cx: &mut Context, call: Call, name: &str) -> Completion<A> {
    from_arguments(cx, call).map_err(|error| error.throw(cx, format_args!("{name}: arguments")))
}

fn deliver<R: Serialize>(cx: &mut Context, result: HostResult<R>, name: &str) -> Completion<Value> {
    match result {
        _ if cx.is_terminating() => Err(Thrown),
        Ok(value) => {
            to_value(cx, &value).map_err(|error| error.throw(cx, format_args!("{name}: result")))
        }
        Err(error) => Err(cx.throw_error(ErrorKind::Error, &error)),
    }
}

/// What a host function can do with the script that called it.
pub struct Caller<'a> {
    cx: &'a mut Context,
}

impl Caller<'_> {
    /// What [`crate::CallOptions::state`] was given for this call, if that is a `T`.
    pub fn state<T: Any + Send + Sync>(&mut self) -> Option<Arc<T>> {
        state(self.cx).call_state.clone()?.downcast().ok()
    }

    /// Uses up fuel, and checks the other limits. After an error the script stops, whatever the
    /// host function returns.
    pub fn charge_fuel(&mut self, fuel: u64) -> Result<(), Error> {
        self.cx.work(fuel).map_err(|Thrown| Error::of_termination(self.cx))
    }

    /// Calls one of the script's functions with a tuple of arguments. A promise is not awaited.
    pub fn call<O: DeserializeOwned>(
        &mut self,
        function: &Handle,
        arguments: impl Serialize,
    ) -> Result<O, Error> {
        let cx = &mut *self.cx;
        let result = call_handle(cx, function, &arguments)
            .and_then(|value| from_value(cx, value).map_err(|error| error.of("result")));
        result.map_err(|failed| failed.into_error(cx))
    }
}

/// A sequence is spread, a unit is no arguments, and anything else is the only one.
pub(super) fn call_handle(
    cx: &mut Context,
    function: &Handle,
    arguments: &impl Serialize,
) -> Result<Value, Failed> {
    if cx.is_terminating() {
        return Err(Failed::Thrown);
    }
    let function = to_value(cx, function).map_err(|error| error.of("function"))?;
    let arguments = to_value(cx, arguments).map_err(|error| error.of("arguments"))?;
    Ok(match arguments.as_object().filter(|list| list.kind(cx) == CellKind::Array) {
        Some(list) => cx.apply(function, Value::UNDEFINED, list)?,
        None if arguments.is_null() => cx.call(function, Value::UNDEFINED, &[])?,
        None => cx.call(function, Value::UNDEFINED, &[arguments])?,
    })
}
