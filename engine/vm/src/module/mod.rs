//! ES modules: loading a graph, linking it, evaluating it, and `import()`.
//!
//! Each realm has a registry of module records, in the cage. The host's [`Loader`] names modules and
//! supplies them.

mod dynamic;
mod evaluate;
mod exports;
mod link;
mod namespace;
mod record;

use std::any::Any;
use std::sync::Arc;

use seawall_bytecode::{CompileError, Unit};

pub use self::dynamic::{import, import_meta};
pub use self::record::Module;
use crate::prelude::*;

/// The native functions that modules use.
pub static GROUPS: &[Group] = &[Group::natives(&[
    &evaluate::FULFILLED,
    &evaluate::REJECTED,
    &dynamic::LOAD,
    &dynamic::NAMESPACE,
])];

/// What a module is made of.
pub enum Definition {
    /// A unit whose goal is a module.
    Source(Arc<Unit>),
    /// Parsed JSON, which is the default export.
    Json(Value),
    /// A function to call when the module's turn comes. Its result is the default export, and that
    /// result's properties are the others.
    Computed(JsObject),
}

/// Gives a realm its modules. Without one, every import fails.
pub trait Loader: Any + Send + Sync {
    /// The name of the module that `specifier` means in `importer`, which is `None` in a script.
    fn resolve(
        &self,
        cx: &mut Context,
        importer: Option<&str>,
        specifier: &str,
    ) -> Completion<String>;

    /// It is called once for each name, unless it fails.
    fn load(&self, cx: &mut Context, name: &str) -> Completion<Definition>;

    /// Adds the properties of `import.meta`.
    fn describe(&self, cx: &mut Context, name: &str, meta: JsObject) -> Completion<()>;

    /// Throws the SyntaxError of a module that cannot be linked.
    fn link_error(&self, cx: &mut Context, unit: &Unit, error: CompileError) -> Thrown;
}

fn loader(cx: &mut Context) -> Completion<Arc<dyn Loader>> {
    cx.module_loader.clone().ok_or_else(|| cx.type_error("This script cannot import modules"))
}
