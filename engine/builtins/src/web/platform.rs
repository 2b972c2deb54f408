//! `crypto` and `performance`.

use seawall_layout::object::TypedElement::{Float16, Float32, Float64};
use seawall_vm::buffer::TypedArray;
use seawall_vm::prelude::*;

use super::exception::throw_dom;
use super::{getter, method};

pub const CRYPTO: Group = Group::object(Intrinsic::Crypto).global("crypto").members(&[
    Member::method("getRandomValues", 1, get_random_values),
    Member::method("randomUUID", 0, random_uuid),
    Member::tag("Crypto"),
]);

pub const PERFORMANCE: Group =
    Group::object(Intrinsic::Performance).global("performance").members(&[
        method("now", 0, |cx, _| Ok(milliseconds(cx.ambient.elapsed()))),
        getter("timeOrigin", |cx, _| Ok(milliseconds(cx.ambient.started_at()))),
        Member::tag("Performance"),
    ]);

pub fn milliseconds(duration: std::time::Duration) -> Value {
    Value::double(duration.as_micros() as f64 / 1000.0)
}

fn fill_randomly(cx: &mut Context, bytes: &mut [u8]) -> Completion<()> {
    cx.ambient.fill(bytes).map_err(|error| throw_dom(cx, "OperationError", &error.to_string()))
}

/// <https://w3c.github.io/webcrypto/#Crypto-method-getRandomValues>
fn get_random_values(cx: &mut Context, call: Call) -> Completion<Value> {
    const MOST_BYTES: u32 = 65536;
    let array = call.argument(0).as_object().and_then(|object| TypedArray::of(cx, object));
    let Some(array) =
        array.filter(|array| !matches!(array.element(cx), Float16 | Float32 | Float64))
    else {
        return Err(throw_dom(
            cx,
            "TypeMismatchError",
            "The data argument must be an integer-type TypedArray",
        ));
    };
    let span = array.span(cx);
    if span.len() > MOST_BYTES {
        return Err(throw_dom(
            cx,
            "QuotaExceededError",
            "The requested length exceeds 65,536 bytes",
        ));
    }
    cx.work((span.len() / 8).into())?;
    let mut bytes = vec![0; span.len() as usize];
    fill_randomly(cx, &mut bytes)?;
    span.bytes_mut(cx).copy_from_slice(&bytes);
    Ok(array.into())
}

/// <https://w3c.github.io/webcrypto/#Crypto-method-randomUUID>
fn random_uuid(cx: &mut Context, _: Call) -> Completion<Value> {
    let mut bytes = [0; 16];
    fill_randomly(cx, &mut bytes)?;
    // The version is 4, and the variant is RFC 9562's.
    bytes[6] = bytes[6] & 0x0F | 0x40;
    bytes[8] = bytes[8] & 0x3F | 0x80;
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    Ok(cx.new_string(&text)?.into())
}
