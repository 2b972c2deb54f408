//! `Object`

mod listing;
mod prototype;

use seawall_vm::object::IntegrityLevel;
use seawall_vm::prelude::*;

pub(crate) use self::listing::entry_of;

pub(crate) static GROUPS: &[Group] = &[Group::class(
    Intrinsic::Object,
    Intrinsic::ObjectPrototype,
    Native::new("Object", 1, construct).known(KnownFunction::ObjectConstructor),
)
.inherits_nothing()
.statics(STATICS)
.members(prototype::METHODS)
.finish(|cx, prototype| prototype.fix_prototype(cx))];

const STATICS: &[Member] = &[
    Member::method("assign", 2, listing::assign),
    Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Member::method("getOwnPropertyDescriptors", 1, listing::get_own_property_descriptors),
    Member::method("getOwnPropertyNames", 1, listing::get_own_property_names),
    Member::method("getOwnPropertySymbols", 1, listing::get_own_property_symbols),
    Member::method("hasOwn", 2, has_own).known(KnownFunction::ObjectHasOwn),
    Member::method("is", 2, is).known(KnownFunction::ObjectIs),
    Member::method("preventExtensions", 1, prevent_extensions),
    Member::method("seal", 1, |cx, call| restrict(cx, call, IntegrityLevel::Sealed)),
    Member::method("create", 2, create),
    Member::method("defineProperties", 2, define_properties),
    Member::method("defineProperty", 3, define_property),
    Member::method("freeze", 1, |cx, call| restrict(cx, call, IntegrityLevel::Frozen)),
    Member::method("getPrototypeOf", 1, get_prototype_of),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::method("isExtensible", 1, is_extensible),
    Member::method("isFrozen", 1, |cx, call| is_restricted(cx, call, IntegrityLevel::Frozen)),
    Member::method("isSealed", 1, |cx, call| is_restricted(cx, call, IntegrityLevel::Sealed)),
    Member::method("keys", 1, listing::keys).known(KnownFunction::ObjectKeys),
    Member::method("entries", 1, listing::entries),
    Member::method("fromEntries", 1, listing::from_entries),
    Member::method("values", 1, listing::values),
    Member::method("groupBy", 2, listing::group_by),
];

/// An argument that must be an object or `null`.
pub(crate) fn prototype_argument(cx: &mut Context, value: Value) -> Completion<Option<JsObject>> {
    if !value.is_object() && !value.is_null() {
        let value = cx.describe(value);
        return Err(
            cx.type_error(format_args!("Object prototype may only be an Object or null: {value}"))
        );
    }
    Ok(value.as_object())
}

/// The prototype, or `null`.
#[inline]
pub(crate) fn prototype_value(cx: &mut Context, object: JsObject) -> Completion<Value> {
    Ok(object.get_prototype_of(cx)?.map_or(Value::NULL, Value::from))
}

/// The descriptor object, or `undefined`.
pub(crate) fn property_to_value(cx: &mut Context, property: Option<Property>) -> Completion<Value> {
    property.map_or(Ok(Value::UNDEFINED), |property| property.to_object(cx).map(Value::from))
}

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = match call.new_target() {
        Some(new_target) if new_target != call.callee() => {
            let prototype =
                cx.get_prototype_from_constructor(new_target, Intrinsic::ObjectPrototype)?;
            JsObject::with_prototype(cx, Some(prototype))?
        }
        _ if call.argument(0).is_nullish() => JsObject::new(cx)?,
        _ => cx.to_object(call.argument(0))?,
    };
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(cx: &mut Context, call: Call) -> Completion<Value> {
    let prototype = prototype_argument(cx, call.argument(0))?;
    let object = JsObject::with_prototype(cx, prototype)?;
    if !call.argument(1).is_undefined() {
        listing::define_all(cx, object, call.argument(1))?;
    }
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperties>
fn define_properties(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = call.object_argument(cx, 0)?;
    listing::define_all(cx, object, call.argument(1))?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = call.object_argument(cx, 0)?;
    let key = cx.to_property_key(call.argument(1))?;
    let descriptor = PropertyDescriptor::from_value(cx, call.argument(2))?;
    object.define_property_or_throw(cx, key, descriptor)?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
fn get_own_property_descriptor(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = cx.to_object(call.argument(0))?;
    let key = cx.to_property_key(call.argument(1))?;
    let property = object.get_own_property(cx, key)?;
    property_to_value(cx, property)
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
fn has_own(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = cx.to_object(call.argument(0))?;
    let key = cx.to_property_key(call.argument(1))?;
    Ok(object.has_own_property(cx, key)?.into())
}

/// <https://tc39.es/ecma262/#sec-object.is>
fn is(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(cx.same_value(call.argument(0), call.argument(1))?.into())
}

/// <https://tc39.es/ecma262/#sec-object.getprototypeof>
fn get_prototype_of(cx: &mut Context, call: Call) -> Completion<Value> {
    let object = cx.to_object(call.argument(0))?;
    prototype_value(cx, object)
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(cx: &mut Context, call: Call) -> Completion<Value> {
    if call.argument(0).is_nullish() {
        return Err(cx.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = prototype_argument(cx, call.argument(1))?;
    if let Some(object) = call.argument(0).as_object() {
        if prototype.is_none() {
            crate::inspect::remember_class(cx, object)?;
        }
        object.set_prototype_or_throw(cx, prototype)?;
    }
    Ok(call.argument(0))
}

/// <https://tc39.es/ecma262/#sec-object.isextensible>
fn is_extensible(cx: &mut Context, call: Call) -> Completion<Value> {
    Ok(call.argument(0).as_object().map_or(Ok(false), |object| object.is_extensible(cx))?.into())
}

/// <https://tc39.es/ecma262/#sec-object.preventextensions>
fn prevent_extensions(cx: &mut Context, call: Call) -> Completion<Value> {
    match call.argument(0).as_object() {
        Some(object) if !object.prevent_extensions(cx)? => {
            Err(cx.type_error("Cannot prevent extensions"))
        }
        _ => Ok(call.argument(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-object.freeze>
fn restrict(cx: &mut Context, call: Call, level: IntegrityLevel) -> Completion<Value> {
    match call.argument(0).as_object() {
        Some(object) if !object.set_integrity_level(cx, level)? => {
            Err(cx.type_error(match level {
                IntegrityLevel::Sealed => "Cannot seal",
                IntegrityLevel::Frozen => "Cannot freeze",
            }))
        }
        _ => Ok(call.argument(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-object.isfrozen>
fn is_restricted(cx: &mut Context, call: Call, level: IntegrityLevel) -> Completion<Value> {
    let object = call.argument(0).as_object();
    Ok(object.map_or(Ok(true), |object| object.test_integrity_level(cx, level))?.into())
}
