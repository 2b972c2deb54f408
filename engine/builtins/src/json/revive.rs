//! Passes each parsed value through a script's reviver.

use seawall_vm::prelude::*;

use super::parse::parse;

pub(super) fn parse_and_revive(
    cx: &mut Context,
    text: JsString,
    reviver: Value,
) -> Completion<Value> {
    let parsed = parse(cx, text, true)?;
    let root = JsObject::new(cx)?;
    root.define_data(cx, names::EMPTY, parsed.value, Attributes::ALL)?;
    revive(cx, reviver, root, names::EMPTY, parsed.record.as_object())
}

/// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
fn revive(
    cx: &mut Context,
    reviver: Value,
    holder: JsObject,
    key: PropertyKey,
    record: Option<JsObject>,
) -> Completion<Value> {
    cx.check_stack()?;
    cx.work(1)?;
    let value = holder.get(cx, key)?;
    // A record describes only the value that was parsed, which the reviver may have replaced.
    let mut detail = Value::UNDEFINED;
    if let Some(record) = record {
        let parsed = record.get_index(cx, 0)?;
        if cx.same_value(parsed, value)? {
            detail = record.get_index(cx, 1)?;
        }
    }

    let context = JsObject::new(cx)?;
    match value.as_object() {
        Some(array) if array.is_array(cx)? => {
            for index in 0..array.length_of_array_like(cx)? {
                let key = cx.integer_key(index)?;
                revive_part(cx, reviver, array, key, detail.as_object())?;
            }
        }
        Some(object) => {
            let keys = object.enumerable_keys(cx)?;
            for index in 0..keys.len() {
                revive_part(cx, reviver, object, keys.get(cx, index), detail.as_object())?;
            }
        }
        None if detail.is_string() => {
            context.define_data(cx, names::SOURCE, detail, Attributes::ALL)?
        }
        None => {}
    }
    let name = key.to_value(cx)?;
    cx.call(reviver, holder, &[name, value, context.into()])
}

fn revive_part(
    cx: &mut Context,
    reviver: Value,
    container: JsObject,
    key: PropertyKey,
    records: Option<JsObject>,
) -> Completion<()> {
    let record = match records {
        Some(records) => records.get_own_property(cx, key)?.and_then(Property::data_value),
        None => None,
    };
    match revive(cx, reviver, container, key, record.and_then(Value::as_object))? {
        Value::UNDEFINED => container.delete(cx, key)?,
        value => container.create_data_property(cx, key, value)?,
    };
    Ok(())
}
