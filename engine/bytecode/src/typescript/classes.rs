//! Classes: modifiers, parameter properties, and fields that are assigned rather than defined.

use std::rc::Rc;

use oxc_ast::ast::{self, ClassElement, Expression, PropertyKey, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::output::FragmentId;
use super::shapes::end_of;
use super::symbols::Meaning;
use super::tokens::{next_token, word_at};

const ERASED_MODIFIERS: [&str; 5] = ["public", "protected", "private", "readonly", "override"];

#[derive(Default)]
pub(super) struct Classes {
    /// What constructors run first, by the offset of the body or the `super(…);` that it follows.
    initializers: FxHashMap<u32, FragmentId>,
    /// While a field's initializer is moved: the offsets of the class and of its constructor's body.
    moving: Option<(u32, u32)>,
    /// The function to call after each `super(…)`, in a constructor that has none as a statement.
    pub after_super: Option<Rc<str>>,
    /// The variables that the current statement needs for computed keys.
    temporaries: Vec<Rc<str>>,
}

/// What needs temporaries, which decides how they are declared before it.
#[derive(Clone, Copy)]
pub(super) enum Needer {
    Item,
    /// The one statement of a loop or an `if`. Each turn has temporaries of its own.
    Body,
    /// The value that is an arrow's body.
    Value,
}

/// Where the parts of one class go.
struct Plan {
    /// At the start of the class's body.
    head: FragmentId,
    /// In the constructor, if the instance fields move there.
    fields: Option<FragmentId>,
    /// What [`Classes::moving`] is for those.
    moving: Option<(u32, u32)>,
    after_super: Option<Rc<str>>,
}

/// Whether it is there only for the type checker.
fn is_type_only(element: &ClassElement<'_>) -> bool {
    match element {
        ClassElement::StaticBlock(_) => false,
        ClassElement::MethodDefinition(method) => method.value.body.is_none(),
        ClassElement::PropertyDefinition(field) => field.declare || field.r#type.is_abstract(),
        ClassElement::AccessorProperty(field) => field.r#type.is_abstract(),
        ClassElement::TSIndexSignature(_) => true,
    }
}

fn is_initialized_public_field(element: &ClassElement<'_>) -> bool {
    matches!(element, ClassElement::PropertyDefinition(field)
        if !field.r#static && field.value.is_some() && !field.key.is_private_identifier())
        && !is_type_only(element)
}

impl<'a> Lowering<'a> {
    pub(super) fn class(&mut self, class: &'a ast::Class<'a>) {
        let mut keyword = class.span.start;
        if word_at(self.source, keyword) == "abstract" {
            keyword = next_token(self.source, keyword + "abstract".len() as u32);
            self.out.erase(class.span.start, keyword);
            self.out.start_function(class.span.start);
        }
        let mut end = class.id.as_ref().map_or(keyword + "class".len() as u32, |id| id.span.end);
        if let Some(types) = &class.type_parameters {
            self.visit_ts_type_parameter_declaration(types);
            end = types.span.end;
        }
        if let Some(heritage) = &class.heritage {
            self.visit_class_heritage(heritage);
            end = heritage.span().end;
        }
        if let Some(last) = class.implements.last() {
            self.out.erase(end, last.span.end);
        }
        let plan = self.plan(class);
        self.meter.each(&class.body.body).for_each(|element| self.element(element, &plan));
    }

    /// Makes room for what the constructor has to do, and writes the parameter properties.
    fn plan(&mut self, class: &'a ast::Class<'a>) -> Plan {
        let (elements, open) = (&class.body.body, class.body.span.start + 1);
        let constructor = elements.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {
                Some((&method.value.params, method.value.body.as_ref()?))
            }
            _ => None,
        });
        let parameters = constructor.iter().flat_map(|(parameters, _)| &parameters.items);
        let properties: Vec<_> = parameters.filter(|parameter| parameter.has_modifier()).collect();
        let moves_fields =
            self.options.assigns_fields && elements.iter().any(is_initialized_public_field);
        let head = self.out.reserve(open);
        if properties.is_empty() && !moves_fields {
            return Plan { head, fields: None, moving: None, after_super: None };
        }

        let initializers = self.out.fragment();
        self.meter
            .each(properties)
            .for_each(|parameter| self.parameter_property(parameter, head, initializers));
        let is_derived = class
            .heritage
            .as_ref()
            .is_some_and(|it| !it.expression.get_inner_expression().is_null());
        let mut after_super = None;
        if let Some((_, body)) = constructor {
            let start = body.span.start;
            match if is_derived { self.super_call(&body.statements) } else { Some(start) } {
                Some(place) => _ = self.classes.initializers.insert(place, initializers),
                None => after_super = Some(self.initializer_function(start, initializers)),
            }
        } else {
            let forward = if is_derived { " super(...arguments);" } else { "" };
            self.out.write(class.span, format_args!(" constructor() {{{forward}"));
            self.out.place(open, initializers);
            self.out.write(class.span, " }");
        }
        let moving = constructor.map(|(_, body)| (class.span.start, body.span.start));
        Plan { head, fields: moves_fields.then_some(initializers), moving, after_super }
    }

    fn parameter_property(
        &mut self,
        it: &ast::FormalParameter<'a>,
        head: FragmentId,
        initializers: FragmentId,
    ) {
        let ast::BindingPattern::BindingIdentifier(id) = &it.pattern else {
            return self.fail("A parameter property cannot be a binding pattern", it.span);
        };
        if !self.options.assigns_fields {
            self.out.append(head, id.span, format_args!(" {};", id.name));
        }
        self.out.append(initializers, id.span, format_args!(" this.{0} = {0};", id.name));
    }

    /// The offset of the `super(…);` among these statements, or in a `try` block among them.
    fn super_call(&self, statements: &[Statement<'a>]) -> Option<u32> {
        self.meter.each(statements).find_map(|statement| match statement {
            Statement::ExpressionStatement(it) => it
                .expression
                .get_inner_expression()
                .is_super_call_expression()
                .then_some(it.span.start),
            Statement::TryStatement(it) => self.super_call(&it.block.body),
            _ => None,
        })
    }

    /// Has the body that starts at `start` declare a function of the initializers, and gives its name.
    fn initializer_function(&mut self, start: u32, initializers: FragmentId) -> Rc<str> {
        let (name, declaration) = (self.fresh_name("initialize"), self.out.fragment());
        self.emit_into(declaration, |this| {
            this.out.write(Span::empty(start), format_args!(" const {name} = () => {{"));
            this.out.place(0, initializers);
            this.out.write(Span::empty(start), " return this; };");
        });
        self.classes.initializers.insert(start, declaration);
        name
    }

    /// Puts at `offset` the initializers that wait for the node which starts at `start`.
    pub(super) fn place_initializers(&mut self, start: u32, offset: u32) {
        if let Some(initializers) = self.classes.initializers.remove(&start) {
            self.out.place(offset, initializers);
        }
    }

    fn element(&mut self, element: &'a ClassElement<'a>, plan: &Plan) {
        let span = element.span();
        match element {
            _ if is_type_only(element) => self.out.erase(span.start, span.end),
            ClassElement::MethodDefinition(method) => {
                self.modifiers(span.start, method.key.span().start, true);
                self.visit_property_key(&method.key);
                self.erase_marks(self.key_end(&method.key, method.computed), None);
                let outer =
                    std::mem::replace(&mut self.classes.after_super, plan.after_super.clone());
                self.visit_function(&method.value, ScopeFlags::Function);
                self.classes.after_super = outer;
            }
            ClassElement::PropertyDefinition(field) => self.field(field, plan),
            ClassElement::StaticBlock(block) => self.visit_static_block(block),
            _ => self.fail("Auto-accessors are not supported", span),
        }
    }

    /// Erases TypeScript's modifiers, among the words before a member's key.
    fn modifiers(&mut self, start: u32, key: u32, is_method: bool) {
        let (mut at, mut function_start, mut has_erased) = (start, start, false);
        while at < key {
            let word = word_at(self.source, at);
            let next = next_token(self.source, at + word.len() as u32);
            match word {
                "static" if at == start => function_start = next,
                "static" => {}
                _ if ERASED_MODIFIERS.contains(&word) => {
                    self.out.erase(at, next);
                    has_erased = true;
                }
                _ => break,
            }
            at = next;
        }
        if is_method && has_erased {
            self.out.keep_to(at);
            self.out.start_function(function_start);
        }
    }

    fn key_end(&self, key: &PropertyKey<'a>, is_computed: bool) -> u32 {
        if is_computed { next_token(self.source, key.span().end) + 1 } else { key.span().end }
    }

    fn field(&mut self, field: &'a ast::PropertyDefinition<'a>, plan: &Plan) {
        let is_private = field.key.is_private_identifier();
        let is_assigned = self.options.assigns_fields && !is_private;
        match (&field.value, plan.fields.filter(|_| !field.r#static)) {
            (None, _) if is_assigned => self.erase_field(field, plan),
            (Some(value), Some(constructor)) => {
                self.out.keep_to(field.span.start);
                if is_private {
                    self.out.copy(field.key.span());
                    self.out.write(end_of(field.span), ";");
                }
                let outer = self.classes.moving;
                self.classes.moving = plan.moving.or(outer);
                self.emit_into(constructor, |this| this.assign_field(field, value, plan));
                self.classes.moving = outer;
            }
            (Some(value), None) if is_assigned => {
                self.out.insert(field.span.start, "static {");
                self.assign_field(field, value, plan);
                self.out.write(end_of(field.span), " }");
            }
            (value, _) => {
                self.modifiers(field.span.start, field.key.span().start, false);
                self.visit_property_key(&field.key);
                let key_end = self.key_end(&field.key, field.computed);
                self.erase_marks(key_end, field.type_annotation.as_deref());
                value.iter().for_each(|value| self.visit_expression(value));
                self.terminate(field.span.end);
            }
        }
    }

    /// Leaves only the evaluation of a key that may have an effect.
    fn erase_field(&mut self, field: &ast::PropertyDefinition<'a>, plan: &Plan) {
        let key = field.key.as_expression();
        let Some(key) = key.filter(|key| !key.is_literal() && !key.is_identifier_reference())
        else {
            return self.out.erase(field.span.start, field.span.end);
        };
        self.out.keep_to(field.span.start);
        self.out.skip_to(key.span().start);
        self.emit_into(plan.head, |this| {
            this.out.write(key.span(), " static { (");
            this.visit_expression(key);
            this.out.insert(key.span().end, "); }");
        });
        self.out.skip_to(field.span.end);
    }

    fn assign_field(
        &mut self,
        field: &ast::PropertyDefinition<'a>,
        value: &Expression<'a>,
        plan: &Plan,
    ) {
        let key = field.key.span();
        let text = key.source_text(self.source);
        self.out.skip_to(key.start);
        match field.key.as_expression() {
            None => self.out.write(key, format_args!(" this.{text} = ")),
            Some(literal) if literal.is_literal() => {
                self.out.write(key, format_args!(" this[{text}] = "))
            }
            Some(computed) => {
                // A key is evaluated once, with the class.
                let (name, moving) = (self.fresh_name("key"), self.classes.moving.take());
                self.emit_into(plan.head, |this| {
                    this.out.write(key, format_args!(" static {{ {name} = "));
                    this.visit_expression(computed);
                    this.out.insert(key.end, "; }");
                });
                self.out.write(key, format_args!(" this[{name}] = "));
                self.classes.temporaries.push(name);
                self.classes.moving = moving;
            }
        }
        self.out.skip_to(value.span().start);
        self.visit_expression(value);
        self.out.insert(value.span().end, ";");
        self.out.skip_to(field.span.end);
    }

    /// Refuses, as tsc does, a name that would mean something else in the constructor.
    pub(super) fn check_moved_reference(
        &mut self,
        id: &ast::IdentifierReference<'a>,
        meaning: Option<Meaning>,
    ) {
        let Some((class, body)) = self.classes.moving else { return };
        let is_inside = |meaning: Meaning| self.symbols[meaning.scope].span.start > class;
        if !meaning.is_some_and(is_inside)
            && self.symbols.resolve(&id.name, body).is_some_and(is_inside)
        {
            self.fail(
                "The initializer of an assigned field cannot use a name that the constructor declares",
                id.span,
            );
        }
    }

    /// Declares the temporaries that the node in `span` needs.
    pub(super) fn with_temporaries(
        &mut self,
        span: Span,
        needer: Needer,
        visit: impl FnOnce(&mut Self),
    ) {
        if !(self.options.assigns_fields && self.facts.has_computed_field) {
            return visit(self);
        }
        let (before, outer) =
            (self.out.reserve(span.start), std::mem::take(&mut self.classes.temporaries));
        visit(self);
        let names = std::mem::replace(&mut self.classes.temporaries, outer);
        if !names.is_empty() {
            let (open, then) = match needer {
                Needer::Item => ("", ""),
                Needer::Body => ("{ ", ""),
                Needer::Value => ("{ ", "return "),
            };
            self.out.append(before, span, format_args!("{open}let {}; {then}", names.join(", ")));
            if !open.is_empty() {
                self.out.insert(span.end, "; }");
            }
        }
    }
}
