//! Decides before which statement each function declaration is instantiated.
//!
//! The language hoists a function to the top of its scope, but nobody can tell until the first
//! statement that names it, or names another such function that does. Made there, its code knows which
//! `let`s and `const`s are initialized, so it skips their checks and folds their values.

use oxc_ast::ast::{Declaration, ExportDefaultDeclarationKind, Statement};
use rustc_hash::FxHashMap;

use super::{Analyzer, VariableId, hidden};
use crate::ScopeId;
use crate::meter::Meter;
use crate::scope_description::{Storage, VariableKind};

/// What a scope that declares functions takes, apart from its statements and those functions.
const TABLE_BYTES: usize = 256;

/// When a function is instantiated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Due {
    OnEntry,
    /// Before the scope's statement of this index, or after the last.
    Before(usize),
}

#[derive(Default)]
pub(super) struct Schedule {
    /// For each statement of a scope that declares functions: the index of its first reference, and
    /// the function that it declares.
    statements: FxHashMap<ScopeId, Vec<(u32, Option<VariableId>)>>,
    due: FxHashMap<VariableId, Due>,
    /// The functions that each function names.
    named: FxHashMap<VariableId, Vec<VariableId>>,
}

impl Schedule {
    pub(super) fn require(&mut self, function: VariableId, due: Due) {
        if let Some(known) = self.due.get_mut(&function) {
            *known = due.min(*known);
        }
    }

    /// Notes the reference with this index, which is to a variable of `scope`.
    pub(super) fn note_reference(&mut self, scope: ScopeId, variable: VariableId, reference: u32) {
        let Some(statements) =
            self.statements.get(&scope).filter(|_| self.due.contains_key(&variable))
        else {
            return;
        };
        let index = statements.partition_point(|&(first, _)| first <= reference).saturating_sub(1);
        match statements[index].1 {
            Some(function) => self.named.entry(function).or_default().push(variable),
            None => self.require(variable, Due::Before(index)),
        }
    }

    /// Makes each function due no later than those that name it.
    fn propagate(&mut self, meter: &Meter) {
        let mut pending: Vec<_> =
            self.due.iter().map(|(&function, &due)| (due, function)).collect();
        pending.sort_unstable_by_key(|&(due, _)| std::cmp::Reverse(due));
        while let Some((due, function)) = pending.pop().filter(|_| meter.tick()) {
            self.require(function, due);
            pending.extend(
                self.named.remove(&function).into_iter().flatten().map(|named| (due, named)),
            );
        }
    }
}

fn declared_function<'a>(mut statement: &Statement<'a>) -> Option<&'a str> {
    while let Statement::LabeledStatement(labeled) = statement {
        statement = &labeled.body;
    }
    let function = match statement {
        Statement::FunctionDeclaration(function) => function,
        Statement::ExportDeclaration(export)
            if let Declaration::FunctionDeclaration(function) = &export.declaration =>
        {
            function
        }
        Statement::ExportDefaultDeclaration(export)
            if let ExportDefaultDeclarationKind::FunctionDeclaration(function) =
                &export.declaration =>
        {
            function
        }
        _ => return None,
    };
    Some(function.id.as_ref().map_or(hidden::DEFAULT_EXPORT, |id| id.name.as_str()))
}

impl<'a> Analyzer<'a, '_> {
    /// Visits all the statements of the current scope.
    pub(super) fn scope_statements<'t>(
        &mut self,
        statements: &'t [Statement<'a>],
        visit: impl Fn(&mut Self, &'t Statement<'a>),
    ) {
        if statements.iter().all(|statement| declared_function(statement).is_none()) {
            return self.each(statements, visit);
        }
        if !self
            .meter
            .charge(TABLE_BYTES + statements.len() * size_of::<(u32, Option<VariableId>)>())
        {
            return;
        }
        let mut table = Vec::with_capacity(statements.len());
        for statement in self.meter.each(statements) {
            let first = self.references.len() as u32;
            visit(self, statement);
            let function =
                declared_function(statement).and_then(|name| self.out.scopes.own(self.scope, name));
            self.schedule
                .due
                .extend(function.map(|function| (function, Due::Before(statements.len()))));
            table.push((first, function));
        }
        self.schedule.statements.insert(self.scope, table);
    }

    pub(super) fn schedule_functions(&mut self) {
        let scopes = &mut self.out.scopes;
        // In a cycle, an exported function can be called before the module's body runs.
        let may_be_in_cycle =
            self.out.module.as_ref().is_some_and(|module| !module.requests.is_empty());
        for (&function, due) in self.meter.each(&mut self.schedule.due) {
            let (variable, scope) = (&scopes[function], &scopes[scopes[function].scope]);
            let is_seen_unnamed = match variable.storage {
                Storage::External => true,
                Storage::Cell(_) => may_be_in_cycle,
                _ => scope.is_seen_by_eval || variable.kind == VariableKind::Parameter,
            };
            if is_seen_unnamed {
                *due = Due::OnEntry;
            }
        }
        self.schedule.propagate(self.meter);
        for &scope in self.meter.each(self.schedule.statements.keys()) {
            let mut functions = std::mem::take(&mut scopes[scope].functions);
            for function in self.meter.each(&mut functions) {
                function.due =
                    self.schedule.due.get(&function.variable).copied().unwrap_or(Due::OnEntry);
            }
            functions.sort_by_key(|function| function.due);
            scopes[scope].functions = functions;
        }
    }
}
