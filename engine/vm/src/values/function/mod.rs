//! Functions that are not written in Rust: closures, their templates, and bound functions.

mod bound;
mod constant;
mod template;

pub use bound::BoundFunction;
pub use constant::text_to_string;
pub use template::{Layout, Template};

use crate::prelude::*;
use crate::values::native;
use crate::values::object::proxy::Proxy;

/// The scope that a closure captured, or `undefined`.
#[inline]
pub fn closure_scope(cx: &Context, closure: JsObject) -> Value {
    cx.heap.get(closure.cell(), cells::CLOSURE_SCOPE)
}

/// The initial `length` of a closure.
pub fn length(cx: &mut Context, closure: JsObject) -> Completion<Value> {
    Ok(Template::of_closure(cx.heap.cage(), closure).header(cx).length.into())
}

/// The initial `name` of a closure.
pub fn name(cx: &mut Context, closure: JsObject) -> Completion<Value> {
    Template::of_closure(cx.heap.cage(), closure).name(cx).map(Value::from)
}

/// Makes the initial `prototype` of a plain function or a generator.
pub fn new_prototype(cx: &mut Context, closure: JsObject) -> Completion<JsObject> {
    let template = Template::of_closure(cx.heap.cage(), closure);
    let function = template.header(cx);
    let parent = match (function.is_generator, function.is_async) {
        (false, _) => Intrinsic::ObjectPrototype,
        (true, false) => Intrinsic::GeneratorPrototype,
        (true, true) => Intrinsic::AsyncGeneratorPrototype,
    };
    let parent_object = template.realm(cx).intrinsic(cx, parent)?;
    let prototype = template.blank_prototype(cx, Some(parent_object))?;
    if parent == Intrinsic::ObjectPrototype {
        prototype.define_data(cx, names::CONSTRUCTOR, closure.into(), Attributes::HIDDEN)?;
    }
    Ok(prototype)
}

pub fn bound_target(cx: &Context, bound: JsObject) -> JsObject {
    BoundFunction::from_object(bound).target(cx)
}

impl JsObject {
    #[inline]
    pub fn is_constructor(self, cx: &Context) -> bool {
        cx.is_constructor(self)
    }
}

impl Context {
    /// <https://tc39.es/ecma262/#sec-isconstructor>
    #[inline]
    pub fn is_constructor(&self, value: impl Into<Value>) -> bool {
        value.into().as_object().is_some_and(|function| match function.kind(self) {
            CellKind::Closure => {
                Template::of_closure(self.heap.cage(), function).is_constructor(self)
            }
            CellKind::NativeFunction => native::is_constructor(self, function),
            CellKind::BoundFunction => BoundFunction::from_object(function).is_constructor(self),
            CellKind::CallableProxy => function.proxy_is_constructor(self),
            _ => false,
        })
    }
}

/// <https://tc39.es/ecma262/#sec-getfunctionrealm>
pub fn function_realm(cx: &mut Context, mut function: JsObject) -> Completion<Realm> {
    let mut walk = cx.heap.walk();
    loop {
        walk.step();
        function = match function.kind(cx) {
            CellKind::Closure => {
                return Ok(Template::of_closure(cx.heap.cage(), function).realm(cx));
            }
            CellKind::NativeFunction => return Ok(native::realm(cx, function)),
            CellKind::BoundFunction => BoundFunction::from_object(function).target(cx),
            _ => match Proxy::of(cx, function) {
                Some(proxy) => proxy.live_target(cx, "getFunctionRealm")?,
                None => return Ok(cx.realm()),
            },
        };
        cx.work(1)?;
    }
}

/// Does `DefineClass`, and gives the prototype.
pub(crate) fn define_class(
    cx: &mut Context,
    constructor: JsObject,
    heritage: Value,
) -> Completion<JsObject> {
    let parent = if heritage.is_hole() {
        cx.intrinsic(Intrinsic::ObjectPrototype)?.into()
    } else if heritage.is_null() {
        heritage
    } else if let Some(base) = heritage.as_object().filter(|&base| cx.is_constructor(base)) {
        constructor.set_prototype_of(cx, Some(base))?;
        base.get(cx, names::PROTOTYPE)?
    } else {
        let heritage = cx.describe(heritage);
        return Err(cx.type_error(format_args!(
            "Class extends value {heritage} is not a constructor or null"
        )));
    };
    if !parent.is_object() && !parent.is_null() {
        let parent = cx.describe(parent);
        return Err(cx.type_error(format_args!(
            "Class extends value does not have valid prototype property {parent}"
        )));
    }
    let template = Template::of_closure(cx.heap.cage(), constructor);
    let prototype = template.blank_prototype(cx, parent.as_object())?;
    prototype.watch(cx)?;
    prototype.define_data(cx, names::CONSTRUCTOR, constructor.into(), Attributes::HIDDEN)?;
    constructor.init_function_prototype(cx, prototype.into())?;
    Ok(prototype)
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
pub fn set_function_name(
    cx: &mut Context,
    function: JsObject,
    key: PropertyKey,
    prefix: &str,
) -> Completion<()> {
    let mut name = StringBuilder::new();
    name.push_str(cx, prefix)?;
    match key.as_symbol() {
        Some(symbol) => {
            if let Some(description) = symbol.description(cx) {
                let (open, close) = if symbol.is_private(cx) { ("", "") } else { ("[", "]") };
                name.push_str(cx, open)?;
                name.push_string(cx, description)?;
                name.push_str(cx, close)?;
            }
        }
        None => {
            let text = key.to_value(cx)?;
            let text = cx.to_string(text)?;
            name.push_string(cx, text)?;
        }
    }
    let name = name.finish(cx)?;
    function.define_data(cx, names::NAME, name.into(), Attributes::CONFIGURABLE)
}
