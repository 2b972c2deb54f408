//! Module namespace objects.

use seawall_layout::function::scope_slot;

use super::exports::Resolution;
use super::record::{Binding, Field, Module, cell_of};
use crate::prelude::*;

impl Module {
    /// <https://tc39.es/ecma262/#sec-getmodulenamespace>
    pub fn namespace(self, cx: &mut Context) -> Completion<JsObject> {
        Ok(JsObject::from_cell(cell_of(self.namespace_binding(cx)?.get(cx))))
    }

    pub(super) fn namespace_binding(self, cx: &mut Context) -> Completion<Binding> {
        if self.get(cx, Field::Namespace).is_undefined() {
            let namespace = JsObject::new_namespace(cx)?;
            let binding = Binding::new(cx, namespace.into())?;
            // It is set first, because an export can lead back here.
            self.set(cx, Field::Namespace, binding.value());
            self.set(cx, Field::EmptyNamespace, namespace);
            self.fill_namespace(cx)?;
        }
        Ok(Binding::from_cell(cell_of(self.get(cx, Field::Namespace))))
    }

    /// Gives an empty namespace its exports, unless some are those of a computed module yet to run.
    pub(super) fn fill_namespace(self, cx: &mut Context) -> Completion<()> {
        let Some(namespace) = self.get(cx, Field::EmptyNamespace).as_object() else {
            return Ok(());
        };
        let Some(names) = self.exported_names(cx)? else { return Ok(()) };
        self.set(cx, Field::EmptyNamespace, Value::UNDEFINED);
        let mut names = Vec::from_iter(names);
        names.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        for name in names {
            if let Resolution::Found(binding) = self.resolve_export(cx, &name)? {
                let key = cx.key(&name)?;
                namespace.add_export(cx, key, binding.cell(), scope_slot(0))?;
            }
        }
        Ok(())
    }
}
