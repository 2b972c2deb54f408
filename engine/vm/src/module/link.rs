//! Loads all that a module imports, and binds its imports.

use std::collections::HashSet;

use seawall_bytecode::{CompileError, CompileErrorKind, ExportTarget, ImportedName, Unit};

use super::exports::{Resolution, missing_export};
use super::loader;
use super::record::{Binding, Field, Module, Status, interface};
use crate::prelude::*;

impl Module {
    /// <https://tc39.es/ecma262/#sec-moduledeclarationlinking>
    ///
    /// No module's code runs here, so a failure simply leaves all of them unlinked.
    pub fn link(self, cx: &mut Context) -> Completion<()> {
        let modules = self.reach(cx, Status::Linked)?;
        for index in (0..modules.len()).rev() {
            modules[index].bind_imports(cx)?;
        }
        for index in 0..modules.len() {
            let module = modules[index];
            if let Some(loaded) = module.loaded_unit(cx) {
                module.call_function(cx, loaded, interface(loaded.unit(cx)).hoist)?;
            }
        }
        modules.iter().for_each(|module| module.set_status(cx, Status::Linked));
        Ok(())
    }

    /// This module and those that it leads to, as far as their status is below `limit`.
    pub(super) fn reach(self, cx: &mut Context, limit: Status) -> Completion<RootedVec<Self>> {
        let (mut found, mut seen) = (RootedVec::new(), HashSet::new());
        let mut visit = |cx: &mut Context, found: &mut RootedVec<Self>, module: Self| {
            let is_new = module.status(cx) < limit && seen.insert(module.id(cx));
            if is_new { found.push(cx, module) } else { Ok(()) }
        };
        visit(cx, &mut found, self)?;
        let mut next = 0;
        while let Some(&module) = found.get(next) {
            for index in 0..module.request_count(cx) {
                let requested = module.load_request(cx, index)?;
                visit(cx, &mut found, requested)?;
            }
            next += 1;
        }
        Ok(found)
    }

    fn load_request(self, cx: &mut Context, index: u32) -> Completion<Self> {
        cx.work(1)?;
        if let Some(unit) = self.unit(cx)
            && self.item(cx, Field::Requests, index).is_undefined()
        {
            let request = &interface(&unit).requests[index as usize];
            let mut kind = None;
            for (key, value) in &request.attributes {
                if key != "type" {
                    return Err(cx.syntax_error(unsupported_attribute(key)));
                }
                kind = Some(value.as_str());
            }
            let importer = self.name(cx)?;
            let requested = Self::requested(cx, Some(&importer), &request.specifier, kind)?;
            self.set_item(cx, Field::Requests, index, requested.value());
        }
        Ok(self.request(cx, index))
    }

    /// The module that `specifier` names, if it is of the `type` that the import asks for.
    pub(super) fn requested(
        cx: &mut Context,
        importer: Option<&str>,
        specifier: &str,
        kind: Option<&str>,
    ) -> Completion<Self> {
        if let Some(kind) = kind.filter(|&kind| kind != "json") {
            return Err(
                cx.type_error(format_args!("Import attribute type \"{kind}\" is unsupported"))
            );
        }
        let name = loader(cx)?.resolve(cx, importer, specifier)?;
        let module = Self::named(cx, &name)?;
        if kind.is_some() && !module.is_json(cx) {
            return Err(cx.type_error(format_args!("Module \"{name}\" is not of type \"json\"")));
        }
        Ok(module)
    }

    fn bind_imports(self, cx: &mut Context) -> Completion<()> {
        let Some(unit) = self.unit(cx) else { return Ok(()) };
        for export in &interface(&unit).exports {
            if let ExportTarget::Indirect(import) = &export.target {
                self.require_binding(cx, &unit, import)?;
            }
        }
        for import in &interface(&unit).imports {
            let binding = self.require_binding(cx, &unit, &import.from)?;
            self.set_scope_slot(cx, import.slot, binding.value());
        }
        Ok(())
    }

    fn require_binding(
        self,
        cx: &mut Context,
        unit: &Unit,
        import: &ImportedName,
    ) -> Completion<Binding> {
        let module = &interface(unit).requests[import.request as usize].specifier;
        let name = import.name.as_deref().unwrap_or_default();
        let message = match self.resolve_import(cx, import)? {
            Resolution::Found(binding) => return Ok(binding),
            Resolution::Missing => missing_export(module, name),
            Resolution::Ambiguous => {
                format!(
                    "The requested module '{module}' contains conflicting star exports for name '{name}'"
                )
            }
        };
        let (span, location) = (import.span, unit.location(import.span.start));
        let error = CompileError { kind: CompileErrorKind::Syntax, message, span, location };
        Err(loader(cx)?.link_error(cx, unit, error))
    }
}

pub(super) fn unsupported_attribute(key: &str) -> String {
    format!("Import attribute \"{key}\" is not supported")
}
