//! Finds the binding behind an export's name.
//!
//! Nothing is known of a computed module's exports until it has run. So before that it grants every
//! name that is asked of it, and afterwards it checks them.

use std::collections::HashSet;

use seawall_bytecode::{ExportTarget, ImportedName};

use super::record::{Binding, Field, Module, cell_of, interface};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Found(Binding),
    Missing,
    /// Two `export *` lead to different bindings.
    Ambiguous,
}

/// The names already asked of modules in one search.
type Asked = HashSet<(u32, String)>;

impl Module {
    /// What one of this module's imports or indirect exports means.
    pub(super) fn resolve_import(
        self,
        cx: &mut Context,
        import: &ImportedName,
    ) -> Completion<Resolution> {
        self.follow(cx, import, &mut Asked::new())
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>
    pub(super) fn resolve_export(self, cx: &mut Context, name: &str) -> Completion<Resolution> {
        self.search(cx, name, &mut Asked::new())
    }

    fn follow(
        self,
        cx: &mut Context,
        import: &ImportedName,
        asked: &mut Asked,
    ) -> Completion<Resolution> {
        let source = self.request(cx, import.request);
        match &import.name {
            Some(name) => source.search(cx, name, asked),
            None => source.namespace_binding(cx).map(Resolution::Found),
        }
    }

    fn search(self, cx: &mut Context, name: &str, asked: &mut Asked) -> Completion<Resolution> {
        cx.check_stack()?;
        cx.work(1)?;
        let key = cx.key(name)?;
        let own =
            Some(self.object(cx, Field::Exports).get(cx, key)?).filter(|own| !own.is_undefined());
        if let Some(binding) = own.filter(|own| !own.is_int32()) {
            return Ok(Resolution::Found(Binding::from_cell(cell_of(binding))));
        }
        let Some(unit) = self.unit(cx) else { return self.grant(cx, key) };
        if !asked.insert((self.id(cx), name.to_owned())) {
            return Ok(Resolution::Missing);
        }
        let interface = interface(&unit);
        match own.map(|index| &interface.exports[index.payload() as usize].target) {
            Some(ExportTarget::Indirect(import)) => self.follow(cx, import, asked),
            _ if name == "default" => Ok(Resolution::Missing),
            _ => self.search_stars(cx, &interface.star_exports, name, asked),
        }
    }

    fn search_stars(
        self,
        cx: &mut Context,
        stars: &[u32],
        name: &str,
        asked: &mut Asked,
    ) -> Completion<Resolution> {
        let (mut found, mut last_resort) = (Resolution::Missing, None);
        for &request in stars {
            let source = self.request(cx, request);
            if source.get(cx, Field::Product).is_hole() {
                last_resort = last_resort.or(Some(source));
                continue;
            }
            match source.search(cx, name, asked)? {
                Resolution::Missing => {}
                next if found == Resolution::Missing || found == next => found = next,
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        match last_resort {
            Some(source) if found == Resolution::Missing => source.search(cx, name, asked),
            _ => Ok(found),
        }
    }

    /// Adds an export to a computed module, unless it is known to lack it.
    fn grant(self, cx: &mut Context, name: PropertyKey) -> Completion<Resolution> {
        let content = match self.get(cx, Field::Product) {
            _ if !self.is_computed(cx) => None,
            product if product.is_hole() => Some(product),
            product => export_of(cx, product, name)?,
        };
        content.map_or(Ok(Resolution::Missing), |content| {
            self.add_export(cx, name, content).map(Resolution::Found)
        })
    }

    /// Runs a computed module, and fills the exports that it has granted.
    pub(super) fn compute(self, cx: &mut Context) -> Completion<()> {
        let product = cx.call(self.get(cx, Field::Producer), Value::UNDEFINED, &[])?;
        self.set(cx, Field::Product, product);
        let exports = self.object(cx, Field::Exports);
        let names = exports.own_keys(cx)?;
        for index in 0..names.len() {
            let name = names.get(cx, index);
            let Some(content) = export_of(cx, product, name)? else {
                let (module, name) = (self.name(cx)?, cx.describe_key(name));
                return Err(cx.syntax_error(missing_export(&module, &name)));
            };
            Binding::from_cell(cell_of(exports.get(cx, name)?)).set(cx, content);
        }
        self.fill_namespace(cx)
    }

    /// <https://tc39.es/ecma262/#sec-getexportednames>
    ///
    /// `None` while a computed module that adds to them has not run.
    pub(super) fn exported_names(self, cx: &mut Context) -> Completion<Option<HashSet<String>>> {
        let mut names = HashSet::new();
        let mut seen = HashSet::from([self.id(cx)]);
        let mut waiting = RootedVec::from_slice(cx, &[self])?;
        while let Some(module) = waiting.pop() {
            if module.get(cx, Field::Product).is_hole() {
                return Ok(None);
            }
            let own = module.own_names(cx)?;
            cx.work(own.len() as u64)?;
            names.extend(own.into_iter().filter(|name| module == self || name != "default"));
            let unit = module.unit(cx);
            for &request in unit.iter().flat_map(|unit| &interface(unit).star_exports) {
                let source = module.request(cx, request);
                if seen.insert(source.id(cx)) {
                    waiting.push(cx, source)?;
                }
            }
        }
        Ok(Some(names))
    }

    fn own_names(self, cx: &mut Context) -> Completion<Vec<String>> {
        if let Some(unit) = self.unit(cx) {
            return Ok(interface(&unit).exports.iter().map(|export| export.name.clone()).collect());
        }
        let mut names = vec!["default".to_owned()];
        if let Some(product) = self.get(cx, Field::Product).as_object() {
            let keys = product.enumerable_keys(cx)?;
            for index in 0..keys.len() {
                let key = keys.get(cx, index).to_value(cx)?;
                names.push(cx.to_string(key)?.to_rust_string(cx)?);
            }
        }
        Ok(names)
    }
}

fn export_of(cx: &mut Context, product: Value, name: PropertyKey) -> Completion<Option<Value>> {
    match product.as_object() {
        _ if name == names::DEFAULT => Ok(Some(product)),
        Some(object) if object.has_property(cx, name)? => object.get(cx, name).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn missing_export(module: &str, name: &str) -> String {
    format!("The requested module '{module}' does not provide an export named '{name}'")
}
