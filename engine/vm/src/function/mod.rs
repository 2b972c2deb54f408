//! Functions that are not written in Rust: closures, their templates, and bound functions.

mod bound;
mod constant;
mod template;

pub use bound::BoundFunction;
use seawall_layout::function::CLOSURE_SCOPE;
pub use template::{Layout, Template};

use crate::native;
use crate::object::proxy::Proxy;
use crate::prelude::*;

/// The scope that a closure captured, or `undefined`.
#[inline]
pub fn closure_scope(cx: &Context, closure: JsObject) -> Value {
    cx.heap.value(closure.cell(), CLOSURE_SCOPE)
}

/// The initial `length` of a closure.
pub fn length(cx: &mut Context, closure: JsObject) -> Completion<Value> {
    Ok(Template::of_closure(cx.heap.cage(), closure).function(cx).length.into())
}

/// The initial `name` of a closure.
pub fn name(cx: &mut Context, closure: JsObject) -> Completion<Value> {
    Template::of_closure(cx.heap.cage(), closure).name(cx).map(Value::from)
}

/// Makes the initial `prototype` of a plain function or a generator.
pub fn new_prototype(cx: &mut Context, closure: JsObject) -> Completion<JsObject> {
    let template = Template::of_closure(cx.heap.cage(), closure);
    let function = template.function(cx);
    let parent = match (function.is_generator, function.is_async) {
        (false, _) => Intrinsic::ObjectPrototype,
        (true, false) => Intrinsic::GeneratorPrototype,
        (true, true) => Intrinsic::AsyncGeneratorPrototype,
    };
    let parent_object = template.realm(cx).intrinsic(cx, parent)?;
    let prototype = JsObject::with_prototype(cx, Some(parent_object))?;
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

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(&mut self, mut function: JsObject) -> Completion<Realm> {
        let mut walk = self.heap.walk();
        loop {
            walk.step();
            function = match function.kind(self) {
                CellKind::Closure => {
                    return Ok(Template::of_closure(self.heap.cage(), function).realm(self));
                }
                CellKind::NativeFunction => return Ok(native::realm(self, function)),
                CellKind::BoundFunction => BoundFunction::from_object(function).target(self),
                _ => match Proxy::of(self, function) {
                    Some(proxy) => proxy.live_target(self, "getFunctionRealm")?,
                    None => return Ok(self.realm()),
                },
            };
            self.work(1)?;
        }
    }

    /// Does `DefineClass`, and gives the prototype.
    pub(crate) fn define_class(
        &mut self,
        constructor: JsObject,
        heritage: Value,
    ) -> Completion<JsObject> {
        let parent = if heritage.is_hole() {
            self.intrinsic(Intrinsic::ObjectPrototype)?.into()
        } else if heritage.is_null() {
            heritage
        } else if let Some(base) = heritage.as_object().filter(|&base| self.is_constructor(base)) {
            constructor.set_prototype_of(self, Some(base))?;
            base.get(self, names::PROTOTYPE)?
        } else {
            let heritage = self.describe(heritage);
            return Err(self.type_error(format_args!(
                "Class extends value {heritage} is not a constructor or null"
            )));
        };
        if !parent.is_object() && !parent.is_null() {
            let parent = self.describe(parent);
            return Err(self.type_error(format_args!(
                "Class extends value does not have valid prototype property {parent}"
            )));
        }
        let prototype = JsObject::with_prototype(self, parent.as_object())?;
        prototype.watch(self)?;
        prototype.define_data(self, names::CONSTRUCTOR, constructor.into(), Attributes::HIDDEN)?;
        constructor.init_function_prototype(self, prototype.into())?;
        Ok(prototype)
    }

    /// <https://tc39.es/ecma262/#sec-setfunctionname>
    pub fn set_function_name(
        &mut self,
        function: JsObject,
        key: PropertyKey,
        prefix: &str,
    ) -> Completion<()> {
        let mut name = StringBuilder::new();
        name.push_str(self, prefix)?;
        match key.as_symbol() {
            Some(symbol) => {
                if let Some(description) = symbol.description(self) {
                    let (open, close) = if symbol.is_private(self) { ("", "") } else { ("[", "]") };
                    name.push_str(self, open)?;
                    name.push_string(self, description)?;
                    name.push_str(self, close)?;
                }
            }
            None => {
                let text = key.to_value(self)?;
                let text = self.to_string(text)?;
                name.push_string(self, text)?;
            }
        }
        let name = name.finish(self)?;
        function.define_data(self, names::NAME, name.into(), Attributes::CONFIGURABLE)
    }
}
