//! Values that stay in their instance.

use std::cell::Cell;
use std::fmt;

use seawall_vm::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The name by which the converters know a handle among newtype structs.
pub(super) const MARKER: &str = "$seawall::Handle";

thread_local! {
    /// Serde has no way to pass an opaque value, so a handle waits here for a moment.
    pub(super) static IN_TRANSIT: Cell<Option<Handle>> = const { Cell::new(None) };
}

/// A script's value, such as a callback, that is kept alive and is not converted.
///
/// Ask for one as a result or as a host function's argument, and pass it back as any input. It is
/// valid only in the instance that it came from; elsewhere it is a conversion error.
#[derive(Clone)]
pub struct Handle {
    value: Rooted<Value>,
    instance: u64,
}

impl Handle {
    pub(super) fn new(cx: &mut Context, value: Value) -> Self {
        Self {
            value: cx.heap.root_value(value),
            instance: super::host_function::state(cx).instance,
        }
    }

    pub(super) fn value(&self, cx: &mut Context) -> Option<Value> {
        (self.instance == super::host_function::state(cx).instance).then(|| self.value.get())
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

/// To any other serializer it is a unit.
impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        IN_TRANSIT.set(Some(self.clone()));
        let result = serializer.serialize_newtype_struct(MARKER, &());
        IN_TRANSIT.take();
        result
    }
}

impl<'de> Deserialize<'de> for Handle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(MARKER, de::IgnoredAny)?;
        IN_TRANSIT
            .take()
            .ok_or_else(|| de::Error::custom("a handle can only come straight from a script"))
    }
}
