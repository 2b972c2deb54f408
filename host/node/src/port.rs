//! All that one thread of Node has of the engine. JavaScript knows each resource by a number.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{check_status, sys};
use rustc_hash::FxHashMap;
use seawall_binding::{
    Bell, Blocking, Dialect, Driver, Event, Extras, Finished, Message, Resource,
};

use crate::parcel::Scratch;

/// What V8 is told that each resource holds, so that it collects those that were never closed.
const RESOURCE_BYTES: i64 = 128 << 10;
/// In the place of a resource or a ticket.
const NONE: i32 = -1;

/// It is weak, so it keeps the process alive only when it has been asked to.
type Wake = ThreadsafeFunction<(), (), (), Status, false, true>;

struct Ringer(Arc<Wake>);

impl Bell for Ringer {
    fn ring(&self) {
        self.0.call((), ThreadsafeFunctionCallMode::NonBlocking);
    }
}

struct Port {
    wake: Arc<Wake>,
    driver: RefCell<Driver>,
    resources: RefCell<FxHashMap<i32, Resource>>,
    last_id: Cell<i32>,
}

type Arguments<'a> = FunctionCallContext<'a>;

pub fn open<'env>(env: &'env Env, wake: &Function<'_, (), ()>) -> Result<Object<'env>> {
    let wake = Arc::new(wake.build_threadsafe_function::<()>().weak::<true>().build()?);
    let driver = RefCell::new(Driver::new(Ringer(Arc::clone(&wake))));
    let (resources, last_id) = Default::default();
    let port = Rc::new(Port { wake, driver, resources, last_id });
    let mut functions = Functions { env, port, object: Object::new(env)? };
    functions.add("engine", Port::engine)?;
    functions.add("run", Port::run)?;
    functions.add("start", Port::start)?;
    functions.add("answer", Port::answer)?;
    functions.add("nextEvent", Port::next_event)?;
    functions.add("keepAlive", Port::keep_alive)?;
    functions.add("close", Port::close)?;
    functions.add("cancel", |port, given| {
        given.get(0).map(|call| port.driver.borrow_mut().cancel(call))
    })?;
    functions.add("interrupt", |port, given| {
        given.get(0).map(|call| port.driver.borrow_mut().interrupt(call))
    })?;
    functions.add("released", |port, given| Ok(port.find(given, 0)?.take_released()))?;
    functions
        .add("replace", |port, given| Ok(port.find(given, 0)?.replace(&port.find(given, 1)?)))?;
    Ok(functions.object)
}

struct Functions<'env> {
    env: &'env Env,
    port: Rc<Port>,
    object: Object<'env>,
}

impl Functions<'_> {
    fn add<R: ToNapiValue + 'static>(
        &mut self,
        name: &str,
        body: impl Fn(&Port, &Arguments<'_>) -> Result<R> + 'static,
    ) -> Result<()> {
        let port = Rc::clone(&self.port);
        let function: Function<'_, (), R> =
            self.env.create_function_from_closure(name, move |given| body(&port, &given))?;
        self.object.set(name, function)
    }
}

/// A function that passes messages takes the scratch buffer first.
#[inline]
fn scratch<'a>(given: &'a Arguments<'_>) -> Result<Scratch<'a>> {
    Ok(Scratch::new(given.env, given.get(0)?))
}

impl Port {
    #[inline]
    fn find(&self, given: &Arguments<'_>, position: usize) -> Result<Resource> {
        let found = self.resources.borrow().get(&given.get::<i32>(position)?).cloned();
        found.ok_or_else(|| Error::from_reason("there is no such resource"))
    }

    fn keep(&self, env: &Env, resource: Resource) -> Result<i32> {
        let mut resources = self.resources.borrow_mut();
        let ids = std::iter::successors(Some(self.last_id.get()), |id| Some((id + 1) % (1 << 30)));
        let id = ids.skip(1).find(|id| !resources.contains_key(id)).unwrap_or(NONE);
        self.last_id.set(id);
        resources.insert(id, resource);
        drop(resources);
        env.adjust_external_memory(RESOURCE_BYTES).map(|_| id)
    }

    fn close(&self, given: &Arguments<'_>) -> Result<()> {
        let closed = self.resources.borrow_mut().remove(&given.get(0)?);
        closed.map_or(Ok(()), |_| given.env.adjust_external_memory(-RESOURCE_BYTES).map(drop))
    }

    /// What it has made comes before its message.
    #[inline]
    fn made(&self, env: &Env, made: Option<Resource>) -> Result<i32> {
        made.map_or(Ok(NONE), |resource| self.keep(env, resource))
    }

    fn engine(&self, given: &Arguments<'_>) -> Result<sys::napi_value> {
        let mut scratch = scratch(given)?;
        let settings = scratch.receive(given.get(1)?)?;
        let Finished { message, made } = Resource::engine(settings, Dialect::JavaScript);
        Ok(scratch.send([self.made(given.env, made)?], &message.bytes)?.raw())
    }

    fn run(&self, given: &Arguments<'_>) -> Result<sys::napi_value> {
        let (scratch, resource) = (RefCell::new(scratch(given)?), self.find(given, 1)?);
        let request = scratch.borrow().receive(given.get(2)?)?;
        let failure = Cell::new(None);
        let ask = |question: Message| {
            // Without a scope of its own, each question would leave its handles until the call ends.
            let answer = given.env.run_in_scope(|| {
                let parcel = scratch.borrow_mut().send([], &question.bytes)?;
                Ok(serve(given, parcel).and_then(|answer| scratch.borrow().receive(answer)))
            });
            answer.flatten().map_err(|error| failure.set(Some(error))).ok()
        };
        let Finished { message, made } =
            Blocking::new(&resource, request, Extras::default(), false).run(&ask);
        failure.take().map_or(Ok(()), Err)?;
        Ok(scratch.into_inner().send([self.made(given.env, made)?], &message.bytes)?.raw())
    }

    fn start(&self, given: &Arguments<'_>) -> Result<u32> {
        let (resource, request) = (self.find(given, 1)?, scratch(given)?.receive(given.get(2)?)?);
        Ok(self.driver.borrow_mut().start(&resource, request, Extras::default()))
    }

    fn answer(&self, given: &Arguments<'_>) -> Result<()> {
        let (engine, answer) = (self.find(given, 1)?, scratch(given)?.receive(given.get(2)?)?);
        self.driver.borrow_mut().answer(&engine, given.get(3)?, given.get(4)?, answer);
        Ok(())
    }

    /// The call's number, the ticket and what has been made come before the message.
    fn next_event(&self, given: &Arguments<'_>) -> Result<Option<sys::napi_value>> {
        let event = self.driver.borrow_mut().next_event();
        let (head, message) = match event {
            None => return Ok(None),
            Some(Event::Pause) => ([NONE; 3], Message::default()),
            Some(Event::Question { call, ticket, message }) => {
                ([call as i32, ticket as i32, NONE], message)
            }
            Some(Event::Finished(call, Finished { message, made })) => {
                ([call as i32, NONE, self.made(given.env, made)?], message)
            }
        };
        Ok(Some(scratch(given)?.send(head, &message.bytes)?.raw()))
    }

    fn keep_alive(&self, given: &Arguments<'_>) -> Result<()> {
        let (env, wake) = (given.env.raw(), self.wake.raw());
        // SAFETY: this is the thread of the function's environment, which is running and so has not released it.
        check_status!(unsafe {
            match given.get(0)? {
                true => sys::napi_ref_threadsafe_function(env, wake),
                false => sys::napi_unref_threadsafe_function(env, wake),
            }
        })
    }
}

/// What `serve` throws stays pending, and is thrown when the operation returns. napi-rs would convert it, by calling
/// JavaScript and converting what that throws, which has no end once V8's stack is full.
#[inline]
fn serve<'a>(given: &Arguments<'_>, question: Unknown<'a>) -> Result<Unknown<'a>> {
    let (env, serve) = (given.env.raw(), given.get::<Unknown<'_>>(3)?.raw());
    let mut answer = std::ptr::null_mut();
    // SAFETY: all are values of this environment and of its open scope, and the answer is read only if there is one.
    unsafe {
        check_status!(sys::napi_call_function(env, serve, serve, 1, &question.raw(), &mut answer))?;
        Ok(Unknown::from_raw_unchecked(env, answer))
    }
}
