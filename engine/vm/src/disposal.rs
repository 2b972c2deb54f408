//! Finds the method that disposes of a resource, for `using` and for disposable stacks.

use crate::prelude::*;
use crate::promise::JsPromise;

/// Captures a `Symbol.dispose` method that stands in for an asynchronous one.
pub static AS_ASYNC: Native = Native::new("", 0, |cx, call| {
    let result = cx.call(call.captured(0), call.this(), &[]).map(|_| Value::UNDEFINED);
    let settlement = cx.attempt(result)?;
    JsPromise::settled(cx, settlement).map(Value::from)
});

impl Context {
    /// <https://tc39.es/ecma262/#sec-getdisposemethod>, which must find one.
    pub fn dispose_method(&mut self, resource: Value, is_async: bool) -> Completion<JsObject> {
        if !resource.is_object() {
            return Err(self.value_error(resource, "is not disposable, since it is not an object"));
        }
        if is_async && let Some(method) = self.get_method(resource, symbols::ASYNC_DISPOSE)? {
            return Ok(method);
        }
        match self.get_method(resource, symbols::DISPOSE)? {
            Some(method) if is_async => AS_ASYNC.instantiate(self, &[method.into()]),
            Some(method) => Ok(method),
            None if is_async => {
                Err(self
                    .value_error(resource, "has no Symbol.asyncDispose or Symbol.dispose method"))
            }
            None => Err(self.value_error(resource, "has no Symbol.dispose method")),
        }
    }
}
