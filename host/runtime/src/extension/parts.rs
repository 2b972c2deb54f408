//! Makes the parts of extensions in an instance, each at its first use.
//!
//! A part costs no fuel, since an instance may have been spared it by its snapshot.

use seawall_vm::native::original;
use seawall_vm::prelude::*;

use super::function::CALL;
use super::registry::{Item, Members, Module, Registry};
use super::{blueprint, sources};
use crate::host::{host, with_registry};

const GLOBAL: &str = "global ";
const MODULE: &str = "module ";
const SOURCE: &str = "source ";

/// What has been made under `name`, or else what `make` gives.
pub(crate) fn part(
    cx: &mut Context,
    name: &str,
    make: impl FnOnce(&mut Context) -> Completion<Value>,
) -> Completion<Value> {
    cx.unmetered(|cx| {
        let (made, key) = (cx.realm().table(cx, RealmSlot::HostParts)?, cx.key(name)?);
        if !made.has_own_property(cx, key)? {
            cx.stats.parts_made += 1;
            let value = make(cx)?;
            // Making it may have made it already, and what was handed out then must stand.
            if !made.has_own_property(cx, key)? {
                made.create_data_property(cx, key, value)?;
            }
        }
        made.get(cx, key)
    })
}

/// A name such as `[Symbol.iterator]` stands for that symbol.
pub(super) fn key_of(cx: &mut Context, name: &str) -> Completion<PropertyKey> {
    let description = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
    match symbols::well_known().find(|&(known, _)| Some(known) == description) {
        Some((_, symbol)) => Ok(symbol.key()),
        None => cx.key(name),
    }
}

/// Gives a new isolate the names of its extensions' globals.
pub fn declare_globals(cx: &mut Context) -> Completion<()> {
    with_registry(cx, |cx, registry| {
        registry.globals.keys().try_for_each(|name| declare(cx, registry, name))
    })
}

fn declare(cx: &mut Context, registry: &Registry, name: &str) -> Completion<()> {
    let attributes =
        if registry.enumerable.contains(name) { Attributes::ALL } else { Attributes::HIDDEN };
    let key = cx.key(name)?;
    cx.global_object().declare_for_host(cx, key, attributes)
}

/// Adds globals to a stored heap, unless that has a use for one of their `names`. A name that the top
/// level or a training call looked for has been interned.
pub fn redeclare_globals(cx: &mut Context, names: &[&str]) -> Completion<bool> {
    for name in names {
        if cx.key(name)?.as_name().is_some_and(|cell| cx.heap.is_immortal(cell)) {
            return Ok(false);
        }
    }
    with_registry(cx, |cx, registry| {
        names.iter().try_for_each(|name| declare(cx, registry, name))
    })?;
    Ok(true)
}

/// The value of a global that is being read for the first time.
pub(crate) fn global(cx: &mut Context, key: PropertyKey) -> Completion<Value> {
    let name = key.to_value(cx)?;
    let name = cx.unmetered(|cx| cx.to_string(name)?.to_rust_string(cx))?;
    named_global(cx, &name)?
        .ok_or_else(|| cx.reference_error(format_args!("{name} is not defined")))
}

/// Whether `value` is what an extension has given scripts under this name. It makes nothing.
pub fn is_given_global(cx: &mut Context, name: &str, value: Value) -> Completion<bool> {
    if !with_registry(cx, |_, registry| registry.globals.contains_key(name)) {
        return Ok(false);
    }
    cx.unmetered(|cx| {
        let made = cx.realm().table(cx, RealmSlot::HostParts)?;
        let key = cx.key(&format!("{GLOBAL}{name}"))?;
        Ok(made.get(cx, key)? == value)
    })
}

fn named_global(cx: &mut Context, name: &str) -> Completion<Option<Value>> {
    with_registry(cx, |cx, registry| {
        let Some(item) = registry.globals.get(name) else { return Ok(None) };
        part(cx, &format!("{GLOBAL}{name}"), |cx| make(cx, name, item)).map(Some)
    })
}

/// A builtin or an extension's global, whatever the script has done to the property that holds it.
pub(crate) fn builtin(cx: &mut Context, path: &str) -> Completion<Value> {
    let found = cx.unmetered(|cx| original(cx, path))?;
    let found = found.map_or_else(|| named_global(cx, path), |found| Ok(Some(found)))?;
    found.ok_or_else(|| cx.reference_error(format_args!("There is no builtin called {path}")))
}

/// The object that stands for a module.
pub(crate) fn module_exports(cx: &mut Context, specifier: &str) -> Completion<Value> {
    with_registry(cx, |cx, registry| match registry.modules.get(specifier) {
        Some(Module::Members(members)) => {
            part(cx, &format!("{MODULE}{specifier}"), |cx| namespace(cx, members, None, false))
        }
        Some(Module::Object(source)) => part(cx, &format!("{MODULE}{specifier}"), |cx| {
            sources::evaluate(cx, source)?.get(cx, names::DEFAULT)
        }),
        _ => Ok(Value::UNDEFINED),
    })
}

/// One export of an extension's private module.
pub(super) fn private(
    cx: &mut Context,
    module: &str,
    name: &str,
    item: &Item,
) -> Completion<Value> {
    part(cx, &format!("private {module}/{name}"), |cx| make(cx, name, item))
}

/// Runs a source that scripts can import.
pub(super) fn run_module(cx: &mut Context, specifier: &str, source: &str) -> Completion<()> {
    part(cx, &format!("{MODULE}{specifier}"), |cx| sources::evaluate(cx, source).map(Value::from))
        .map(drop)
}

/// The namespace of a source, by its full name.
pub(crate) fn source_exports(cx: &mut Context, source: &str) -> Completion<Value> {
    part(cx, &[SOURCE, source].concat(), |cx| {
        if !with_registry(cx, |_, registry| registry.sources.contains_key(source)) {
            return Err(cx.reference_error(format_args!("This engine has no {source}")));
        }
        Ok(sources::evaluate(cx, source)?.into())
    })
}

fn make(cx: &mut Context, name: &str, item: &Item) -> Completion<Value> {
    match item {
        Item::Function(id, length) => {
            let key = key_of(cx, name)?;
            Ok(id.instantiate(cx, &CALL, key, "", *length)?.into())
        }
        Item::Value { path, is_safe_to_snapshot: false, .. } if host(cx).is_top_level => Err(cx
            .type_error(format_args!(
                "The host's {path} cannot be used from a plugin's top level"
            ))),
        Item::Value { make, path, is_shared: true, .. } => make(cx, path),
        Item::Value { make, path, .. } => {
            // A shared part could now hold something of this caller's.
            host(cx).has_unshared_part |= host(cx).is_top_level;
            cx.run_once(sources::ALLOWANCE, |cx| make(cx, path))
        }
        Item::Class(id) => {
            Ok(blueprint::constructor(cx, *id)?.map_or(Value::UNDEFINED, Value::from))
        }
        Item::ErrorClass => blueprint::error_class(cx, name),
        Item::Export(source) => {
            let (exports, key) = (sources::evaluate(cx, source)?, cx.key(name)?);
            if !exports.has_own_property(cx, key)? {
                return Err(cx.reference_error(format_args!("{source} does not export {name}")));
            }
            exports.get(cx, key)
        }
        Item::Namespace(members, tag) => namespace(cx, members, tag.as_deref(), true),
    }
}

/// Stands for a namespace's member that differs from caller to caller, until that is read or written.
/// It captures the namespace, the key and the path.
pub(super) static DEFERRED: Native = Native::new("", 0, |cx, call| {
    let (namespace, key) =
        (cx.require_object(call.captured(0))?, cx.to_property_key(call.captured(1))?);
    let path = cx.to_string(call.captured(2))?.to_rust_string(cx)?;
    let make_value = |cx: &mut Context| {
        with_registry(cx, |cx, registry| {
            registry.find(&path).map_or(Ok(Value::UNDEFINED), |item| make(cx, &path, item))
        })
    };
    let value = call
        .given_argument(0)
        .map_or_else(|| part(cx, &format!("value {path}"), make_value), Ok)?;
    namespace.create_data_property(cx, key, value).map(|_| value)
});

/// An export has its value as soon as its module is imported, so a module cannot defer any.
fn namespace(
    cx: &mut Context,
    members: &Members,
    tag: Option<&str>,
    may_defer: bool,
) -> Completion<Value> {
    let object = JsObject::new(cx)?;
    let usual = if tag.is_some() { Attributes::HIDDEN } else { Attributes::ALL };
    if let Some(tag) = tag {
        let tag = cx.new_string(tag)?;
        object.define_data(cx, symbols::TO_STRING_TAG, tag.into(), Attributes::CONFIGURABLE)?;
    }
    for (name, item) in members {
        if let Item::Value { path, is_shared: false, .. } = item
            && may_defer
            && !path.starts_with(super::PRIVATE)
        {
            let key = key_of(cx, name)?;
            let captured = [object.into(), key.to_value(cx)?, cx.new_string(path)?.into()];
            let accessor = DEFERRED.instantiate(cx, &captured)?.into();
            object.define_accessor(
                cx,
                key,
                accessor,
                accessor,
                Attributes::ALL - Attributes::WRITABLE,
            )?;
            continue;
        }
        let (key, value) = (key_of(cx, name)?, make(cx, name, item)?);
        let attributes = if key.is_symbol() { Attributes::CONFIGURABLE } else { usual };
        object.define_property_or_throw(cx, key, PropertyDescriptor::data(value, attributes))?;
    }
    Ok(object.into())
}

/// The parts that an isolate has made, and that are the same for every caller, oldest first.
pub fn made_parts(cx: &mut Context) -> Completion<Vec<String>> {
    let made = cx.realm().slot(cx, RealmSlot::HostParts).as_object();
    let Some(made) = made.filter(|_| !host(cx).has_unshared_part) else { return Ok(Vec::new()) };
    let mut names = enumerable_names(cx, made)?;
    with_registry(cx, |_, registry| names.retain(|name| is_shared(registry, name)));
    Ok(names)
}

pub(super) fn enumerable_names(cx: &mut Context, object: JsObject) -> Completion<Vec<String>> {
    let (keys, mut names) = (object.enumerable_keys(cx)?, Vec::new());
    // Priming reads these with no limits. Distinct names cannot be much longer than the heap that has them.
    let mut room = cx.heap.memory_used().saturating_mul(4);
    for index in 0..keys.len() {
        let name = keys.get(cx, index).to_value(cx)?;
        let name = cx.to_string(name)?;
        let Some(left) = room.checked_sub(name.len(cx) as usize + size_of::<Value>()) else {
            seawall_heap::damaged()
        };
        room = left;
        names.push(name.to_rust_string(cx)?);
    }
    Ok(names)
}

fn is_shared(registry: &Registry, part: &str) -> bool {
    if let Some(name) = part.strip_prefix(GLOBAL) {
        return registry.globals.get(name).is_some_and(Item::is_shared);
    }
    match part.strip_prefix(MODULE).and_then(|specifier| registry.modules.get(specifier)) {
        Some(Module::Members(members)) => members.values().all(Item::is_shared),
        Some(Module::Source(_) | Module::Object(_)) => true,
        None => part.starts_with(SOURCE) || registry.class_of_part(part).is_some(),
    }
}

/// Makes parts that [`made_parts`] has named in another isolate, and says whether any was new. After an
/// error, no snapshot may be taken of this one.
pub fn make_parts(cx: &mut Context, parts: &[String]) -> Completion<bool> {
    let (before, objects) = (made_parts(cx)?, host(cx).objects.made());
    let mut missing = parts.iter().filter(|part| !before.contains(part)).peekable();
    let has_changed = missing.peek().is_some();
    with_registry(cx, |cx, registry| missing.try_for_each(|part| remake(cx, registry, part)))?;
    if host(cx).has_unshared_part || host(cx).objects.made() != objects {
        return Err(cx.terminate(Termination::Fault("a part cannot be shared".to_owned())));
    }
    Ok(has_changed)
}

fn remake(cx: &mut Context, registry: &Registry, part: &str) -> Completion<()> {
    if let Some(name) = part.strip_prefix(GLOBAL) {
        // This fills the property if it is still waiting, and runs no getter if it has been replaced.
        let key = cx.key(name)?;
        cx.global_object().get_own_property(cx, key)?;
        return named_global(cx, name).map(drop);
    } else if let Some(source) = part.strip_prefix(SOURCE) {
        return source_exports(cx, source).map(drop);
    }
    match part.strip_prefix(MODULE).and_then(|specifier| registry.modules.get_key_value(specifier))
    {
        Some((specifier, Module::Source(source))) => run_module(cx, specifier, source),
        Some((specifier, Module::Members(_) | Module::Object(_))) => {
            module_exports(cx, specifier).map(drop)
        }
        None => registry
            .class_of_part(part)
            .map_or(Ok(()), |id| blueprint::constructor(cx, id).map(drop)),
    }
}
