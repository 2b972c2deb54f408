//! Decides whether a file is a script, an ES module or CommonJS.

use oxc_ast::ast::{Declaration, ExportDefaultDeclarationKind, Statement};

use crate::Goal;

/// The kinds of import and export that a file has.
#[derive(Default)]
pub(super) struct ModuleSyntax {
    /// JavaScript's kinds, even if they are only of types.
    pub has_es_syntax: bool,
    /// Some of those may be of values.
    has_es_values: bool,
    pub has_export_assignment: bool,
    has_require_alias: bool,
}

impl ModuleSyntax {
    pub fn of(items: &[Statement<'_>]) -> Self {
        let mut syntax = Self::default();
        for item in items {
            let is_type = match item {
                Statement::ImportDeclaration(it) => it.import_kind.is_type(),
                Statement::ExportNamedDeclaration(it) => it.export_kind.is_type(),
                Statement::ExportFromDeclaration(it) => it.export_kind.is_type(),
                Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
                Statement::ExportDeclaration(it) => {
                    it.declaration.is_type()
                        || (it.declaration.declare()
                            && !matches!(
                                it.declaration,
                                Declaration::TSEnumDeclaration(_)
                                    | Declaration::TSNamespaceDeclaration(_)
                            ))
                }
                Statement::ExportDefaultDeclaration(it) => {
                    matches!(
                        it.declaration,
                        ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)
                    )
                }
                Statement::TSImportEqualsDeclaration(it) if it.module_reference.is_external() => {
                    syntax.has_require_alias = true;
                    continue;
                }
                _ => {
                    syntax.has_export_assignment |=
                        matches!(item, Statement::TSExportAssignment(_));
                    continue;
                }
            };
            syntax.has_es_syntax = true;
            syntax.has_es_values |= !is_type;
        }
        syntax
    }

    /// Whether tsc takes the file for a module of either kind, and so makes it strict.
    pub fn is_module(&self) -> bool {
        self.has_es_syntax || self.has_export_assignment || self.has_require_alias
    }

    /// `None` if it depends on the rest of the file.
    pub fn certain_goal(&self, asked: Goal) -> Option<Goal> {
        match asked {
            Goal::ScriptOrModule | Goal::CommonJsOrModule => match self {
                Self { has_export_assignment: true, .. } => Some(Goal::CommonJs),
                Self { has_es_values: true, .. } => Some(Goal::Module),
                _ => None,
            },
            _ => Some(asked),
        }
    }

    pub fn goal(&self, asked: Goal, needs_module: bool, names_commonjs: bool) -> Goal {
        self.certain_goal(asked).unwrap_or(match asked {
            _ if needs_module => Goal::Module,
            _ if self.has_require_alias || (self.has_es_syntax && names_commonjs) => Goal::CommonJs,
            _ if self.has_es_syntax => Goal::Module,
            Goal::ScriptOrModule => Goal::Script,
            _ => Goal::CommonJs,
        })
    }
}
