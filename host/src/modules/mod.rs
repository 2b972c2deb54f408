//! Gives an isolate its modules: ES modules, CommonJS and JSON, from the disk or from an artifact.

mod commonjs;
mod source_map;

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use seawall_aot::LoadError;
use seawall_aot::internal::{File, Sources};
use seawall_bytecode::{CompileError, CompileErrorKind, Dependency, Goal, Location, Source, Unit};
use seawall_vm::error::STACK_SLOT;
use seawall_vm::module::{Definition, Loader, Module};
use seawall_vm::prelude::*;
use seawall_vm::promise::JsPromise;

use self::source_map::SourceMaps;
use crate::embed::host_function;
use crate::lock;

/// The native functions that modules get. Each captures the name of its source.
pub(crate) static GROUPS: &[Group] =
    &[Group::natives(&[&RESOLVE, &commonjs::RUN, &commonjs::REQUIRE, &commonjs::RESOLVE])];

/// `import.meta.resolve`.
static RESOLVE: Native = Native::new("resolve", 1, |cx, call| {
    let (modules, importer) = bound(cx, call)?;
    let specifier = cx.to_string(call.argument(0))?.to_rust_string(cx)?;
    let name = modules.resolve(cx, Some(&importer), &specifier)?;
    Ok(cx.new_string(&modules.url(&name))?.into())
});

/// One isolate's view of a program's sources.
pub struct Modules {
    sources: Arc<dyn Sources>,
    /// So that a file is read once, whether it is imported, required or both.
    files: Mutex<HashMap<String, Compiled>>,
    source_maps: SourceMaps,
    /// The last exception that stands for a file's own fault.
    load_error: Mutex<Option<(Rooted<Value>, LoadError)>>,
}

#[derive(Clone)]
enum Compiled {
    Code(Arc<Unit>),
    Json(Arc<str>),
    /// Functions of the host's.
    Host,
}

impl Modules {
    pub fn install(cx: &mut Context, sources: Arc<dyn Sources>) -> Arc<Self> {
        let modules = Arc::new(Self {
            sources,
            files: Mutex::default(),
            source_maps: SourceMaps::default(),
            load_error: Mutex::default(),
        });
        cx.module_loader = Some(modules.clone());
        let mapper = Arc::clone(&modules);
        cx.interpreter.source_mapper = Some(Arc::new(move |unit: &Unit, location| {
            mapper.source_maps.original(&*mapper.sources, unit, location)
        }));
        modules
    }

    /// The isolate's loader, if it is one of these.
    pub fn of(cx: &Context) -> Option<Arc<Self>> {
        (cx.module_loader.clone()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// What the entry offers once it has run: a namespace, `module.exports`, or a script's globals.
    pub fn entry_exports(&self, cx: &mut Context) -> Completion<Value> {
        match self.compiled(cx, self.sources.entry())? {
            Compiled::Code(unit) if unit.goal == Goal::Script => Ok(cx.global_object().into()),
            _ => self.require_file(cx, self.sources.entry()),
        }
    }

    /// Runs the entry as far as it goes without jobs. A module gives the promise of its evaluation.
    pub fn run_entry(&self, cx: &mut Context) -> Completion<Option<JsPromise>> {
        let name = self.sources.entry();
        match self.compiled(cx, name)? {
            Compiled::Code(unit) if unit.goal == Goal::Script => cx.run_script(&unit).map(|_| None),
            Compiled::Code(unit) if unit.goal == Goal::Module => {
                let module = Module::named(cx, name)?;
                module.link(cx)?;
                let evaluation = module.evaluate(cx)?;
                match evaluation.settlement(cx) {
                    Some(Err(error)) => Err(cx.throw(error)),
                    _ => Ok(Some(evaluation)),
                }
            }
            _ => self.require_file(cx, name).map(|_| None),
        }
    }

    /// Runs what the sources themselves have for a host module, and gives its exports.
    pub(crate) fn stand_in_exports(&self, cx: &mut Context, module: &str) -> Completion<Value> {
        match self.sources.resolve(self.sources.entry(), &Dependency::Import(module.to_owned())) {
            Ok(name) => self.require_file(cx, &name),
            Err(message) => Err(cx.type_error(message)),
        }
    }

    /// What is wrong with a file, if `exception` was thrown for that.
    pub fn take_load_error(&self, exception: Value) -> Option<LoadError> {
        let (thrown, error) = lock(&self.load_error).take()?;
        (thrown.get().bits() == exception.bits()).then_some(error)
    }

    fn compiled(&self, cx: &mut Context, name: &str) -> Completion<Compiled> {
        if let Some(compiled) = lock(&self.files).get(name) {
            return Ok(compiled.clone());
        }
        if host_function::has_module(cx, name) {
            return Ok(Compiled::Host);
        }
        let compiled = match self.sources.read(name) {
            Ok(File::Code(source)) => Compiled::Code(self.compile(cx, source)?),
            Ok(File::Json(text)) => Compiled::Json(text),
            Err(error) => return Err(self.throw(cx, error)),
        };
        lock(&self.files).insert(name.to_owned(), compiled.clone());
        Ok(compiled)
    }

    fn compile(&self, cx: &mut Context, source: Source) -> Completion<Arc<Unit>> {
        let compiled = cx.compile(&source);
        cx.attempt(compiled)?.map_err(|exception| {
            // The exception has no place in it, and only a failure pays for finding that.
            match seawall_bytecode::compile(&source) {
                Err(cause) => self
                    .throw(cx, LoadError::Syntax { name: source.name, text: source.text, cause }),
                Ok(_) => cx.throw(exception),
            }
        })
    }

    fn find(
        &self,
        cx: &mut Context,
        importer: &str,
        dependency: &Dependency,
    ) -> Completion<String> {
        if host_function::has_module(cx, dependency.specifier()) {
            return Ok(dependency.specifier().to_owned());
        }
        self.sources.resolve(importer, dependency).or_else(|message| {
            // Packages test for these codes when a dependency is optional.
            let code = match dependency {
                Dependency::Import(_) => "ERR_MODULE_NOT_FOUND",
                Dependency::Require(_) => "MODULE_NOT_FOUND",
            };
            let error = cx.new_error(ErrorKind::Error, &message)?;
            define_text(cx, error, "code", code)?;
            // A `require` has a stack that shows where it is.
            if matches!(dependency, Dependency::Import(_)) {
                return Err(self.throw_for(cx, error.into(), LoadError::Unresolved(message)));
            }
            Err(cx.throw(error.into()))
        })
    }

    fn throw(&self, cx: &mut Context, error: LoadError) -> Thrown {
        let Ok(exception) = exception_of(cx, &error) else { return Thrown };
        self.throw_for(cx, exception, error)
    }

    fn throw_for(&self, cx: &mut Context, exception: Value, error: LoadError) -> Thrown {
        *lock(&self.load_error) = Some((cx.heap.root_value(exception), error));
        cx.throw(exception)
    }

    fn url(&self, name: &str) -> String {
        let path = self.sources.absolute_path(name);
        url::Url::from_file_path(&path).map_or(path, String::from)
    }
}

impl Loader for Modules {
    fn resolve(
        &self,
        cx: &mut Context,
        importer: Option<&str>,
        specifier: &str,
    ) -> Completion<String> {
        self.find(
            cx,
            importer.unwrap_or(self.sources.entry()),
            &Dependency::Import(specifier.to_owned()),
        )
    }

    fn load(&self, cx: &mut Context, name: &str) -> Completion<Definition> {
        Ok(match self.compiled(cx, name)? {
            Compiled::Code(unit) if unit.goal == Goal::Module => Definition::Source(unit),
            Compiled::Json(_) => Definition::Json(self.require_file(cx, name)?),
            Compiled::Code(_) | Compiled::Host => {
                Definition::Computed(bind(cx, &commonjs::RUN, name)?)
            }
        })
    }

    fn describe(&self, cx: &mut Context, name: &str, meta: JsObject) -> Completion<()> {
        let path = self.sources.absolute_path(name);
        define_text(cx, meta, "dirname", folder_of(&path))?;
        define_text(cx, meta, "filename", &path)?;
        define(cx, meta, "main", Value::boolean(name == self.sources.entry()))?;
        let resolve = bind(cx, &RESOLVE, name)?;
        define(cx, meta, "resolve", resolve.into())?;
        define_text(cx, meta, "url", &self.url(name))
    }

    fn link_error(&self, cx: &mut Context, unit: &Unit, cause: CompileError) -> Thrown {
        self.throw(
            cx,
            LoadError::Syntax { name: unit.name.clone(), text: Arc::clone(&unit.source), cause },
        )
    }
}

/// One of the functions in [`GROUPS`], for the source called `name`.
fn bind(cx: &mut Context, native: &'static Native, name: &str) -> Completion<JsObject> {
    let name = cx.new_string(name)?;
    native.instantiate(cx, &[name.into()])
}

/// The isolate's loader, and the name that the running function was bound to.
fn bound(cx: &mut Context, call: Call) -> Completion<(Arc<Modules>, String)> {
    let Some(modules) = Modules::of(cx) else {
        return Err(cx.type_error("This script's module loader has been replaced"));
    };
    Ok((modules, cx.to_string(call.captured(0))?.to_rust_string(cx)?))
}

/// A syntax error's stack is the place in the file.
fn exception_of(cx: &mut Context, error: &LoadError) -> Completion<Value> {
    let LoadError::Syntax { name, cause, .. } = error else {
        return Ok(cx.new_error(ErrorKind::Error, &error.to_string())?.into());
    };
    let Thrown = cx.compile_error(cause);
    let exception = cx.catch()?;
    if let Some(error) = exception.as_object() {
        let Location { line, column } = cause.location;
        let kind = error_name(cause);
        let stack = cx.new_string(&format!("{kind}: {cause}\n    at {name}:{line}:{column}"))?;
        error.set_slot(cx, STACK_SLOT, stack.into());
    }
    Ok(exception)
}

fn folder_of(path: &str) -> &str {
    std::path::Path::new(path).parent().and_then(|folder| folder.to_str()).unwrap_or(path)
}

fn define(cx: &mut Context, object: JsObject, name: &str, value: Value) -> Completion<()> {
    let key = cx.key(name)?;
    object.create_data_property(cx, key, value).map(drop)
}

fn define_text(cx: &mut Context, object: JsObject, name: &str, text: &str) -> Completion<()> {
    let text = cx.new_string(text)?;
    define(cx, object, name, text.into())
}

/// The name of the error that a source that does not compile gives.
pub fn error_name(error: &CompileError) -> &'static str {
    if error.kind == CompileErrorKind::Limit { "RangeError" } else { "SyntaxError" }
}
