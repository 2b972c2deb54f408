//! Extensions: what a host adds to the language.
//!
//! An [`Extension`] is only a list. An engine merges its lists into a [`Registry`], and each instance
//! makes a *part* of that when its script first uses it.

mod blueprint;
mod class;
mod direct;
mod function;
mod parts;
mod registry;
mod sources;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use seawall_vm::native::LocaleMethod;
use seawall_vm::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::blueprint::{Blueprint, error_prototype, instantiate, show};
pub use self::class::{Class, Lease};
pub use self::direct::Direct;
use self::function::Body;
pub(crate) use self::function::{extend_date, localize, name_zone};
pub use self::function::{name_function, new_function};
pub(crate) use self::parts::{builtin, global, module_exports, part, source_exports};
pub use self::parts::{
    declare_globals, is_given_global, made_parts, make_parts, redeclare_globals,
};
pub use self::registry::Registry;
use self::sources::SourceFile;
pub(crate) use self::sources::{Resolved, is_object, is_reserved, load, resolve};
use crate::{Caller, Error, HostResult, ProgramEnd, Uncaught};

pub(crate) static GROUPS: &[Group] = &[Group::natives(&[
    &function::CALL,
    &function::CONSTRUCT,
    &blueprint::CONSTRUCT_ERROR,
    &blueprint::ITSELF,
    &parts::DEFERRED,
    &sources::PRODUCE,
    &sources::FIND_BUILTIN,
    &sources::IMPORT_SOURCE,
])];

/// Globals, modules, classes and functions for an engine's scripts, in Rust or TypeScript.
///
/// Each thing is added under a *path*:
///
/// | Path | Makes |
/// | --- | --- |
/// | `slugify` | A global |
/// | `text.slugify` | A member of the global namespace `text` |
/// | `host:text/slugify` | An export of the module `host:text`. Any `scheme:` will do |
/// | `seawall:private/slugify` | What only this extension's own sources can import, from `seawall:private` |
///
/// Nothing is made in an instance until its script uses it. Of two things with one path, the later stands.
///
/// ```
/// # use seawall_runtime::Extension;
/// let text = Extension::new("text")
///     .function("text.shout", |_, words: String| Ok(words.to_uppercase()))
///     .private_function("count", |_, words: String| Ok(words.split_whitespace().count()))
///     .module(
///         "host:words",
///         "import { count } from 'seawall:private';
///          export const isShort = (words: string): boolean => count(words) < 10;",
///     );
/// text.check()?;
/// # Ok::<(), seawall_runtime::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Extension {
    name: String,
    additions: Vec<(String, Addition)>,
    sources: Vec<Arc<SourceFile>>,
    types: Vec<Types>,
    /// Paths, and the names of classes.
    safe_to_snapshot: Vec<String>,
    is_all_safe: bool,
    enumerable: Vec<String>,
    /// The paths of namespaces.
    standard: Vec<String>,
    locale_methods: Vec<(LocaleMethod, Body)>,
    date_methods: Vec<(String, Body)>,
    zone_namer: Option<ZoneNamer>,
    uncaught_listener: Option<UncaughtListener>,
    end_listener: Option<EndListener>,
}

type EndListener =
    Arc<dyn Fn(&mut Caller<'_>, ProgramEnd) -> HostResult<Option<i32>> + Send + Sync>;

type UncaughtListener = Arc<dyn Fn(&mut Caller<'_>, &Uncaught) -> HostResult<bool> + Send + Sync>;

type ZoneNamer = Arc<dyn Fn(&mut Caller<'_>, i64) -> Option<String> + Send + Sync>;

/// TypeScript declarations, which engines share rather than copy.
type Types = Arc<Cow<'static, str>>;

/// Makes a value, and is given its path.
type Maker = Arc<dyn Fn(&mut Context, &str) -> Completion<Value> + Send + Sync>;

#[derive(Clone)]
enum Addition {
    /// With its `length`.
    Function(Body, u32),
    Value(Maker),
    Constant(Maker),
    Class(Arc<Blueprint>),
    ErrorClass,
    /// The export of this source that is named as the path ends.
    Export(String),
    /// The path is a specifier, and the name of a source.
    Module,
    /// The path is a specifier, for the default export of this source.
    ObjectModule(String),
}

const PRIVATE: &str = "seawall:private";

impl Extension {
    /// An empty one. Its name is for messages, and tells it apart from the engine's others.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            additions: Vec::new(),
            sources: Vec::new(),
            types: Vec::new(),
            safe_to_snapshot: Vec::new(),
            is_all_safe: false,
            enumerable: Vec::new(),
            standard: Vec::new(),
            locale_methods: Vec::new(),
            date_methods: Vec::new(),
            zone_namer: None,
            uncaught_listener: None,
            end_listener: None,
        }
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn add(mut self, path: &str, addition: Addition) -> Self {
        self.additions.push((path.to_owned(), addition));
        self
    }

    /// Adds a function.
    ///
    /// `A` is a tuple of the arguments, or any other type for just the first. Arguments that do not
    /// fit it throw a TypeError in the script.
    pub fn function<A: DeserializeOwned, R: Serialize>(
        self,
        path: &str,
        function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.add(path, Addition::Function(function::synchronous(function), 0))
    }

    /// Adds a function that reads its arguments where they lie, and writes its result in place. It suits short
    /// work on strings and bytes, where handles and copies would be most of the cost.
    ///
    /// ```
    /// # use seawall_runtime::Extension;
    /// let text = Extension::new("text").direct_function("firstByte", |call| {
    ///     let first = call.bytes(0)?.first().copied();
    ///     Ok(call.make_text(seawall_runtime::Text::Latin1(first.as_slice()))?)
    /// });
    /// ```
    pub fn direct_function(
        self,
        path: &str,
        function: impl Fn(&mut Direct<'_>) -> HostResult<()> + Send + Sync + 'static,
    ) -> Self {
        self.add(path, Addition::Function(direct::body(function), 0))
    }

    /// Adds a function that gives the script a promise.
    ///
    /// `function` runs on the script's thread. Under an async call, the future that it returns is
    /// polled by that call's own, and so on the host's executor. Under a blocking call, it is polled
    /// on the calling thread.
    pub fn async_function<A, R, F>(
        self,
        path: &str,
        function: impl Fn(&mut Caller<'_>, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        R: Serialize + Send + 'static,
        F: Future<Output = HostResult<R>> + Send + 'static,
    {
        self.add(path, Addition::Function(function::asynchronous(function), 0))
    }

    /// Adds a function that only this extension's sources can import, from `seawall:private`.
    pub fn private_function<A: DeserializeOwned, R: Serialize>(
        self,
        name: &str,
        function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.function(&format!("{PRIVATE}/{name}"), function)
    }

    /// As [`Self::private_function`], for one that gives a promise.
    pub fn private_async_function<A, R, F>(
        self,
        name: &str,
        function: impl Fn(&mut Caller<'_>, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        R: Serialize + Send + 'static,
        F: Future<Output = HostResult<R>> + Send + 'static,
    {
        self.async_function(&format!("{PRIVATE}/{name}"), function)
    }

    /// Adds a function that works on the engine's own values, and whose panics are the engine's.
    ///
    /// # Safety
    ///
    /// `body` keeps the promise that [`Context`] describes.
    #[doc(hidden)]
    pub unsafe fn raw_function(
        self,
        path: &str,
        body: impl Fn(&mut Context, Call, &str) -> Completion<Value> + Send + Sync + 'static,
    ) -> Self {
        self.add(path, Addition::Function(Arc::new(body), 0)).safe_to_snapshot(path)
    }

    /// As [`Self::raw_function`], for the host's own code. A panic in it stops the script, and a top level cannot call it.
    ///
    /// # Safety
    ///
    /// `body` keeps the promise that [`Context`] describes.
    #[doc(hidden)]
    pub unsafe fn hosted_function(
        self,
        path: &str,
        body: impl Fn(&mut Context, Call, &str) -> Completion<Value> + Send + Sync + 'static,
    ) -> Self {
        self.add(path, Addition::Function(function::hosted(body), 0))
    }

    /// Adds a value that each instance makes at its first use, such as the tenant's `db` object.
    ///
    /// It then stays for the instance's later calls. A top level cannot use it, unless it is
    /// [safe to snapshot](Self::safe_to_snapshot). Importing a module uses all of its exports, so make
    /// such a value a global or a member of a namespace.
    pub fn value<R: Serialize>(
        self,
        path: &str,
        make: impl Fn(&mut Caller<'_>) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.add(path, Addition::Value(function::maker(make)))
    }

    /// Adds a value that is the same for everyone. Each instance has its own copy.
    pub fn constant(self, path: &str, value: impl Serialize + Send + Sync + 'static) -> Self {
        let make = function::maker(move |caller| Ok(caller.value(&value)?));
        self.add(path, Addition::Constant(make))
    }

    /// Adds a class. Its name is its path.
    pub fn class<T>(self, class: Class<T>) -> Self {
        let blueprint = class.into_blueprint();
        self.add(&blueprint.path.clone(), Addition::Class(Arc::new(blueprint)))
    }

    /// Adds a class that extends `Error`, for [`HostError::class`](crate::HostError::class) and for the
    /// script's `instanceof`.
    pub fn error_class(self, path: &str) -> Self {
        self.add(path, Addition::ErrorClass)
    }

    /// Adds a module that scripts can import or require, in TypeScript or JavaScript.
    ///
    /// It can import `seawall:private`, `seawall:builtins`, the extension's [sources](Self::source) and any
    /// extension's modules. Its top level runs at first use, cannot `await`, and may be shared by all
    /// instances of a plugin, as a plugin's own is. Its frames are left out of stacks.
    pub fn module(self, specifier: &str, text: impl Into<Cow<'static, str>>) -> Self {
        self.source(specifier, text).add(specifier, Addition::Module)
    }

    /// Adds a module that is the default export of a [source](Self::source), as Node's modules are objects. `require`
    /// gives that object. An `import` has it as the default, and its enumerable properties by their names.
    pub fn object_module(self, specifier: &str, source: &str) -> Self {
        let source = sources::full_name(&self.name, source);
        self.add(specifier, Addition::ObjectModule(source))
    }

    /// Adds a module that no script can import. This extension's sources import it by a relative path, and another
    /// extension's as in `extension:db/rows.ts`.
    pub fn source(mut self, name: &str, text: impl Into<Cow<'static, str>>) -> Self {
        self.sources.push(Arc::new(SourceFile::new(&self.name, name, text.into())));
        self
    }

    /// Adds what a [source](Self::source) exports under the last name in `path`. So a global can be
    /// written in TypeScript.
    pub fn export(self, path: &str, source: &str) -> Self {
        let source = sources::full_name(&self.name, source);
        self.add(path, Addition::Export(source))
    }

    /// Adds TypeScript declarations of what it has, for `Engine::types`. They change nothing that a script can do.
    ///
    /// The text becomes a part of one global `.d.ts`, so it has no `import` or `export` outside a `declare module`.
    ///
    /// ```
    /// # use seawall_runtime::Extension;
    /// let text = Extension::new("text")
    ///     .function("shout", |_, words: String| Ok(words.to_uppercase()))
    ///     .types("declare function shout(words: string): string;");
    /// ```
    pub fn types(mut self, text: impl Into<Cow<'static, str>>) -> Self {
        self.types.push(Arc::new(text.into()));
        self
    }

    /// Lets a top level use the function, value or class at this path. What it gets there is in every
    /// instance of the plugin, so it must hold nothing of one caller.
    pub fn safe_to_snapshot(mut self, path: &str) -> Self {
        self.safe_to_snapshot.push(path.to_owned());
        self
    }

    /// As [`Self::safe_to_snapshot`] for all that it has. This suits an extension that only computes.
    pub fn all_safe_to_snapshot(self) -> Self {
        Self { is_all_safe: true, ..self }
    }

    /// Has a global show in `Object.keys(globalThis)`.
    pub fn enumerable(mut self, global: &str) -> Self {
        self.enumerable.push(global.to_owned());
        self
    }

    /// Sets the `length` of the function that was added last.
    pub fn length(mut self, length: u32) -> Self {
        if let Some((_, Addition::Function(_, own))) = self.additions.last_mut() {
            *own = length;
        }
        self
    }

    /// Makes the namespace at this path like `Math`: its members are not enumerable, and the path is its
    /// `Symbol.toStringTag`.
    pub fn standard_namespace(mut self, path: &str) -> Self {
        self.standard.push(path.to_owned());
        self
    }

    /// Replaces the body of one of the standard methods that depend on a locale. Its `this` has been
    /// checked, but not converted. If it gives `undefined`, the method answers as it would with no locale.
    /// A top level may call it.
    pub fn locale_method<A: DeserializeOwned, R: Serialize>(
        mut self,
        method: LocaleMethod,
        function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.locale_methods.push((method, function::synchronous(function)));
        self
    }

    /// Adds a method to `Date.prototype`, for a standard that extends it. Its `this` has not been checked.
    /// A top level may call it.
    pub fn date_method<A: DeserializeOwned, R: Serialize>(
        mut self,
        name: &str,
        function: impl Fn(&mut Caller<'_>, A) -> HostResult<R> + Send + Sync + 'static,
    ) -> Self {
        self.date_methods.push((name.to_owned(), function::synchronous(function)));
        self
    }

    /// Names the call's zone at a time in milliseconds from 1970, for `Date.prototype.toString`. `None`
    /// leaves its abbreviation.
    pub fn zone_names(
        self,
        name: impl Fn(&mut Caller<'_>, i64) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self { zone_namer: Some(Arc::new(name)), ..self }
    }

    /// Hears of what a timer or a job has thrown, and of rejections that nothing handles. If it gives `true`, the
    /// script goes on. Otherwise the next extension is asked, and after the last one the call fails.
    pub fn on_uncaught(
        self,
        listener: impl Fn(&mut Caller<'_>, &Uncaught) -> HostResult<bool> + Send + Sync + 'static,
    ) -> Self {
        Self { uncaught_listener: Some(Arc::new(listener)), ..self }
    }

    /// Hears that a program under `seawall run` is ending, and may give its exit status. A plugin has no such end.
    pub fn on_program_end(
        self,
        listener: impl Fn(&mut Caller<'_>, ProgramEnd) -> HostResult<Option<i32>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { end_listener: Some(Arc::new(listener)), ..self }
    }

    /// Compiles its sources now. Otherwise a fault in one is thrown at its first use.
    ///
    /// # Errors
    ///
    /// A source has a syntax error.
    pub fn check(&self) -> Result<(), Error> {
        self.sources.iter().try_for_each(|source| source.unit().map(drop).map_err(Error::of_load))
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths: Vec<_> = self.additions.iter().map(|(path, _)| path).collect();
        f.debug_struct("Extension").field("name", &self.name).field("paths", &paths).finish()
    }
}
