//! `using` and `await using`.
//!
//! A block's resources are known when it is compiled, so each has two registers and there is no list.

use oxc_ast::ast::{self, Statement};

use super::Generator;
use super::control::THREW;
use crate::Register;
use crate::analysis::address;

#[derive(Clone, Copy)]
pub(super) struct Resource {
    value: Register,
    /// The hole until the declaration has run, and `undefined` for a nullish value.
    method: Register,
    is_async: bool,
}

/// Whether a disposal has met a nullish `await using`, and whether it has awaited anything.
#[derive(Clone, Copy)]
struct Awaits {
    is_needed: Register,
    has_happened: Register,
}

pub(super) fn declarations_in<'a>(
    statements: &'a [Statement<'a>],
) -> impl Iterator<Item = &'a ast::VariableDeclaration<'a>> {
    statements.iter().filter_map(|statement| match statement {
        Statement::VariableDeclaration(declaration) => Some(&**declaration),
        _ => None,
    })
}

impl<'a> Generator<'a> {
    /// Runs `body`, and then disposes of what those of its declarations that are `using` acquired.
    pub(super) fn disposing(
        &mut self,
        declarations: impl IntoIterator<Item = &'a ast::VariableDeclaration<'a>>,
        body: impl FnOnce(&mut Self),
    ) {
        let mut resources = Vec::new();
        for declaration in
            declarations.into_iter().filter(|declaration| declaration.kind.is_using())
        {
            for declarator in self.meter.each(&declaration.declarations) {
                self.meter.charge(8 * size_of::<(usize, Resource)>());
                let resource = Resource {
                    value: self.reserved(),
                    method: self.reserved(),
                    is_async: declaration.kind.is_await(),
                };
                emit!(self, LoadUndefined { dst: resource.value });
                emit!(self, LoadHole { dst: resource.method });
                self.resources.insert(address(declarator), resource);
                resources.push(resource);
            }
        }
        if resources.is_empty() {
            return body(self);
        }
        self.try_finally(body, |this, token, thrown| this.dispose_all(&resources, token, thrown));
    }

    /// Registers the value of a declarator, if it is a `using` one.
    pub(super) fn acquire(&mut self, declarator: &ast::VariableDeclarator<'a>, src: Register) {
        let Some(&Resource { value, method, is_async }) = self.resources.get(&address(declarator))
        else {
            return;
        };
        let nullish = self.label();
        emit!(self, JumpIfNullish { test: src, when: true, target: nullish, .. });
        self.at(declarator.span);
        emit!(self, GetDisposeMethod { dst: method, src, is_async });
        self.copy(value, src);
        self.otherwise(nullish, |this| {
            if is_async {
                emit!(this, LoadUndefined { dst: method });
            }
        });
    }

    /// <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>
    fn dispose_all(&mut self, resources: &[Resource], token: Register, thrown: Register) {
        let error = self.temporary();
        emit!(self, LoadHole { dst: error });
        self.when_equal(token, THREW, |this| this.copy(error, thrown));
        let awaits = resources.iter().any(|resource| resource.is_async).then(|| {
            let [is_needed, has_happened] = std::array::from_fn(|_| self.temporary());
            [is_needed, has_happened]
                .into_iter()
                .for_each(|dst| emit!(self, LoadBoolean { dst, value: false }));
            Awaits { is_needed, has_happened }
        });
        for &resource in self.meter.each(resources.iter().rev()) {
            self.with_temporaries(|this| this.dispose(resource, awaits, error));
        }
        awaits.into_iter().for_each(|awaits| self.await_if_owed(awaits));
        self.skippable(|this, target| {
            emit!(this, JumpIfHole { test: error, when: true, target, .. });
            emit!(this, Throw { src: error });
        });
    }

    fn dispose(&mut self, resource: Resource, awaits: Option<Awaits>, error: Register) {
        let (Resource { value, method, is_async }, outcome, end) =
            (resource, self.temporary(), self.label());
        emit!(self, JumpIfHole { test: method, when: true, target: end, .. });
        match awaits {
            Some(awaits) if is_async => self.skippable(|this, target| {
                emit!(this, JumpIfUndefined { test: method, when: false, target, .. });
                emit!(this, LoadBoolean { dst: awaits.is_needed, value: true });
                this.jump(end);
            }),
            Some(awaits) => self.await_if_owed(awaits),
            None => {}
        }
        let call = |this: &mut Self| {
            this.call_with(outcome, method, value, &[]);
            if let Some(awaits) = awaits.filter(|_| is_async) {
                emit!(this, LoadBoolean { dst: awaits.has_happened, value: true });
                this.await_value(outcome, outcome);
            }
        };
        self.try_catch(outcome, call, |this| {
            this.skippable(|this, target| {
                emit!(this, JumpIfHole { test: error, when: true, target, .. });
                emit!(this, NewSuppressedError { dst: outcome, error: outcome, suppressed: error });
            });
            this.copy(error, outcome);
        });
        self.bind(end);
    }

    fn await_if_owed(&mut self, Awaits { is_needed, has_happened }: Awaits) {
        self.skippable(|this, target| {
            emit!(this, JumpIfTruthy { test: is_needed, when: false, target, .. });
            emit!(this, JumpIfTruthy { test: has_happened, when: true, target, .. });
            // Awaiting `undefined` leaves it there, which is falsy.
            emit!(this, LoadUndefined { dst: is_needed });
            this.await_value(is_needed, is_needed);
        });
    }
}
