//! `require`.

use std::sync::Arc;

use seawall_bytecode::{Dependency, Goal, Unit};
use seawall_vm::module::Module;
use seawall_vm::prelude::*;

use super::{Compiled, Modules, bind, bound, define, define_text, folder_of};

/// Runs a file for an ES module that imports it.
pub(super) static RUN: Native = Native::new("", 0, |cx, call| {
    let (modules, name) = bound(cx, call)?;
    modules.require_file(cx, &name)
});

pub(super) static REQUIRE: Native = Native::new("require", 1, |cx, call| {
    let (modules, name) = required(cx, call)?;
    modules.require_file(cx, &name)
});

/// `require.resolve`.
pub(super) static RESOLVE: Native = Native::new("resolve", 1, |cx, call| {
    let (modules, name) = required(cx, call)?;
    Ok(cx.new_string(&modules.sources.absolute_path(&name))?.into())
});

impl Modules {
    /// Runs a file unless it has been run, and gives its exports.
    pub(super) fn require_file(&self, cx: &mut Context, name: &str) -> Completion<Value> {
        cx.check_stack()?;
        let (cache, path) = (cache(cx)?, self.sources.absolute_path(name));
        let (key, exports_key) = (cx.key(&path)?, cx.key("exports")?);
        if let Some(module) = cache.get(cx, key)?.as_object() {
            return module.get(cx, exports_key);
        }

        let compiled = self.compiled(cx, name)?;
        let exports = match &compiled {
            Compiled::Json(text) => parse_json(cx, name, text)?,
            Compiled::Code(unit) if unit.goal == Goal::Module => {
                return Ok(Module::named(cx, name)?.evaluate_now(cx)?.into());
            }
            Compiled::Code(_) => JsObject::new(cx)?.into(),
            Compiled::Host => crate::embed::host_function::module_exports(cx, name)?,
        };
        let module = JsObject::new(cx)?;
        define_text(cx, module, "id", &path)?;
        define_text(cx, module, "filename", &path)?;
        define(cx, module, "exports", exports)?;
        define(cx, module, "loaded", Value::FALSE)?;
        cache.create_data_property(cx, key, module.into())?;

        // A global script that is asked for is the entry, which is already running.
        if let Compiled::Code(unit) = compiled
            && unit.goal == Goal::CommonJs
        {
            let ran = self.run(cx, &unit, name, module, exports);
            if let Err(exception) = cx.attempt(ran)? {
                cache.delete(cx, key)?;
                return Err(cx.throw(exception));
            }
        }
        define(cx, module, "loaded", Value::TRUE)?;
        module.get(cx, exports_key)
    }

    fn run(
        &self,
        cx: &mut Context,
        unit: &Arc<Unit>,
        name: &str,
        module: JsObject,
        exports: Value,
    ) -> Completion<()> {
        let require = self.require_function(cx, name)?;
        define(cx, module, "require", require.into())?;
        let path = self.sources.absolute_path(name);
        let (file, folder) = (cx.new_string(&path)?, cx.new_string(folder_of(&path))?);
        let body = cx.load_unit(unit)?.top_level(cx, Value::UNDEFINED)?;
        cx.call(
            body,
            exports,
            &[exports, require.into(), module.into(), file.into(), folder.into()],
        )
        .map(drop)
    }

    fn require_function(&self, cx: &mut Context, name: &str) -> Completion<JsObject> {
        let (require, resolve) = (bind(cx, &REQUIRE, name)?, bind(cx, &RESOLVE, name)?);
        let (cache, entry) =
            (cache(cx)?, cx.key(&self.sources.absolute_path(self.sources.entry()))?);
        let main = cache.get(cx, entry)?;
        for (name, value) in [("resolve", resolve.into()), ("main", main), ("cache", cache.into())]
        {
            define(cx, require, name, value)?;
        }
        Ok(require)
    }
}

/// The loader, and the name of the file that the call's argument means.
fn required(cx: &mut Context, call: Call) -> Completion<(Arc<Modules>, String)> {
    let (modules, importer) = bound(cx, call)?;
    let Some(specifier) = call.argument(0).as_string() else {
        return Err(cx.value_error(call.argument(0), "is not a module specifier"));
    };
    let dependency = Dependency::Require(specifier.to_rust_string(cx)?);
    let name = modules.find(cx, &importer, &dependency)?;
    Ok((modules, name))
}

/// `require.cache`, which maps absolute paths to `module` objects.
fn cache(cx: &mut Context) -> Completion<JsObject> {
    cx.realm().table(cx, RealmSlot::RequireCache)
}

/// A syntax error's message starts with the file's name.
fn parse_json(cx: &mut Context, name: &str, text: &str) -> Completion<Value> {
    let text = cx.new_string(text)?;
    let parsed = seawall_builtins::parse_json(cx, text);
    cx.attempt(parsed)?.or_else(|error| {
        let message = cx.get(error, names::MESSAGE)?;
        let message = cx.to_string(message)?.to_rust_string(cx)?;
        Err(cx.syntax_error(format_args!("{name}: {message}")))
    })
}
