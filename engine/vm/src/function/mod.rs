//! Functions that are not written in Rust: closures, their templates, and bound functions.

mod bound;
mod constant;
mod template;

pub use bound::BoundFunction;
use seawall_layout::function::CLOSURE_SCOPE;
pub use template::{Layout, Template};

use crate::prelude::*;
use crate::{native, object};

/// The scope that a closure captured, or `undefined`.
#[inline]
pub fn closure_scope(cx: &Context, closure: JsObject) -> Value {
    cx.heap.value(closure.cell(), CLOSURE_SCOPE)
}

impl Context {
    /// <https://tc39.es/ecma262/#sec-isconstructor>
    #[inline]
    pub fn is_constructor(&self, value: impl Into<Value>) -> bool {
        value.into().as_object().is_some_and(|function| match function.kind(self) {
            CellKind::Closure => Template::of_closure(self.heap.cage(), function).is_constructor(self),
            CellKind::NativeFunction => native::is_constructor(self, function),
            CellKind::BoundFunction => BoundFunction::from_object(function).is_constructor(self),
            CellKind::CallableProxy => object::proxy::is_constructor(self, function),
            _ => false,
        })
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(&mut self, mut function: JsObject) -> Completion<Realm> {
        loop {
            function = match function.kind(self) {
                CellKind::Closure => return Ok(Template::of_closure(self.heap.cage(), function).realm(self)),
                CellKind::NativeFunction => return Ok(native::realm(self, function)),
                CellKind::BoundFunction => BoundFunction::from_object(function).target(self),
                CellKind::CallableProxy => object::proxy::target(self, function)?,
                _ => return Ok(self.realm()),
            };
            self.work(1)?;
        }
    }

    /// Does `DefineClass`, and gives the prototype.
    pub(crate) fn define_class(&mut self, constructor: JsObject, heritage: Value) -> Completion<JsObject> {
        let parent = if heritage.is_hole() {
            self.intrinsic(Intrinsic::ObjectPrototype)?.into()
        } else if heritage.is_null() {
            heritage
        } else if let Some(base) = heritage.as_object().filter(|&base| self.is_constructor(base)) {
            constructor.set_prototype_of(self, Some(base))?;
            base.get(self, names::PROTOTYPE)?
        } else {
            let heritage = self.describe(heritage);
            return Err(self.type_error(format_args!("Class extends value {heritage} is not a constructor or null")));
        };
        if !parent.is_object() && !parent.is_null() {
            let parent = self.describe(parent);
            return Err(self.type_error(format_args!("Class extends value does not have valid prototype property {parent}")));
        }
        let prototype = JsObject::with_slots(self, CellKind::Object, parent.as_object(), &[])?;
        prototype.watch(self)?;
        prototype.define_data(self, names::CONSTRUCTOR, constructor.into(), Attributes::HIDDEN)?;
        constructor.init_function_prototype(self, prototype.into())?;
        Ok(prototype)
    }

    /// <https://tc39.es/ecma262/#sec-setfunctionname>
    pub fn set_function_name(&mut self, function: JsObject, key: PropertyKey, prefix: &str) -> Completion<()> {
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
