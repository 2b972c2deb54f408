//! The constructors that make a function from source text.

use seawall_bytecode::Source;
use seawall_vm::prelude::*;
use seawall_vm::program::DYNAMIC_NAME;

pub(super) fn function(cx: &mut Context, call: Call) -> Completion<Value> {
    create(cx, call, "function", Intrinsic::FunctionPrototype)
}

pub(super) fn generator(cx: &mut Context, call: Call) -> Completion<Value> {
    create(cx, call, "function*", Intrinsic::GeneratorFunctionPrototype)
}

pub(super) fn async_function(cx: &mut Context, call: Call) -> Completion<Value> {
    create(cx, call, "async function", Intrinsic::AsyncFunctionPrototype)
}

pub(super) fn async_generator(cx: &mut Context, call: Call) -> Completion<Value> {
    create(cx, call, "async function*", Intrinsic::AsyncGeneratorFunctionPrototype)
}

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
fn create(
    cx: &mut Context,
    call: Call,
    keyword: &str,
    default_prototype: Intrinsic,
) -> Completion<Value> {
    let mut parameters = StringBuilder::new();
    for index in 0..call.count().saturating_sub(1) {
        if index > 0 {
            parameters.push(cx, b',')?;
        }
        let parameter = cx.to_string(call.argument(index))?;
        parameters.push_string(cx, parameter)?;
    }
    let body = cx.to_flat_string(call.arguments().next_back().unwrap_or(JsString::EMPTY.into()))?;
    let _copies = cx.charge_for_source(parameters.len() as usize + body.units(cx).len())?;
    let source = Source::function(
        DYNAMIC_NAME,
        keyword,
        cx.source_units(parameters.units(cx)),
        cx.source_units(body.units(cx)),
    );
    let unit = cx.compile(&source)?;
    let function = cx.run_script(&unit)?;

    if let Some(new_target) = call.new_target().filter(|&target| target != call.callee()) {
        let prototype = cx.get_prototype_from_constructor(new_target, default_prototype)?;
        cx.require_object(function)?.set_prototype_of(cx, Some(prototype))?;
    }
    Ok(function)
}
