//! Calls: finding out what is called, and calling it.

use seawall_bytecode::profile::{Access, CallProfile, Callee, Known, ShapeId, SiteProfile};
use seawall_bytecode::{Def, FunctionId, FunctionKind};
use seawall_code::{ExitReason, Link, LinkId, LinkReceiver, Resumption};
use seawall_layout::{CellKind, KnownFunction, Tag, Value};

use super::Builder;
use super::allocation::MAX_INLINE_WORDS;
use crate::graph::{Field, NodeId, Op, Repr, Target};
use crate::types::KindSet;

/// The most functions that one call tests for.
const MAX_TESTED_CALLEES: usize = 4;

#[derive(Clone)]
pub(super) struct Invocation {
    pub callee: NodeId,
    pub this: NodeId,
    pub arguments: Vec<NodeId>,
    pub new_target: Option<NodeId>,
    pub result: Resumption,
}

/// How the instances of one `new.target` start.
#[derive(Clone, Copy)]
pub(super) struct Instance {
    constructor: LinkId,
    shape: LinkId,
    slots: u8,
}

impl<'a> Builder<'a> {
    pub fn call_profile(&self) -> Option<&'a CallProfile> {
        if let Some(SiteProfile::Call(profile)) = self.seen() { Some(profile) } else { None }
    }

    /// Builds a call that does not construct, and ends its paths.
    pub fn build_call(&mut self, call: &Invocation, is_forwarded: bool) {
        let profile = self.call_profile();
        let seen = profile.and_then(|it| if is_forwarded { it.forwarded } else { it.callee });
        match self.identify(call.callee, seen, is_forwarded) {
            Some(Known::Closure(function)) => return self.call_closure(function, call, None),
            Some(Known::Builtin(builtin)) if self.may_speculate() => {
                let was_built = match builtin {
                    KnownFunction::FunctionCall | KnownFunction::FunctionApply if !is_forwarded => {
                        self.forward(builtin, call)
                    }
                    _ => self.call_builtin(builtin, call),
                };
                if was_built {
                    return self.next();
                }
            }
            _ => {}
        }
        let candidates = self.merged_functions(call.callee);
        for &candidate in candidates.iter().filter(|_| candidates.len() <= MAX_TESTED_CALLEES) {
            if let Known::Closure(function) = candidate
                && self.should_inline(function, call)
            {
                let is_candidate = self.is_closure_of(call.callee, function);
                self.when(is_candidate, |builder| builder.call_closure(function, call, None));
            }
        }
        self.call_unknown(call);
    }

    /// What `callee` is: for certain, or behind a guard for what the site has seen.
    fn identify(
        &mut self,
        callee: NodeId,
        seen: Option<Callee>,
        is_forwarded: bool,
    ) -> Option<Known> {
        if let Some(known) = self.known_function(callee) {
            return Some(known);
        }
        let seen = seen.filter(|_| self.may_speculate())?;
        let holds = match seen.known {
            Known::Closure(function) if self.request.bytecode(function).is_some() => {
                self.is_closure_of(callee, function)
            }
            Known::Builtin(_) => {
                let link =
                    self.link(Link::Callee { site: self.site_id(), callee: seen, is_forwarded });
                self.is_linked_function(callee, link)
            }
            _ => return None,
        };
        self.guard(holds, ExitReason::WrongCallee);
        Some(seen.known)
    }

    fn is_linked_function(&mut self, callee: NodeId, link: LinkId) -> NodeId {
        let (is_object, object) =
            (self.is(callee, KindSet::OBJECT), self.graph.unboxed(Tag::Object, callee));
        let matches = self.matches(object, link, KindSet::OBJECT);
        self.both(is_object, matches)
    }

    fn is_closure_of(&mut self, callee: NodeId, function: FunctionId) -> NodeId {
        let object = self.graph.unboxed(Tag::Object, callee);
        let templates = [self.peek(object, Field::TEMPLATE), self.template(function)];
        let has_template = self.graph.pure(Op::Same, &templates);
        let is_closure = |&it: &NodeId| matches!(self.known_function(it), Some(Known::Closure(_)));
        if matches!(self.graph.op(callee), Op::Phi(_))
            && self.graph[callee].inputs.len() > 1
            && self.graph[callee].inputs.iter().all(is_closure)
        {
            return has_template;
        }
        let (is_object, has_kind) =
            (self.is(callee, KindSet::OBJECT), self.has_kind(object, CellKind::Closure));
        let is_closure = self.both(is_object, has_kind);
        self.both(is_closure, has_template)
    }

    /// `f.call(…)`, and `f.apply(…)` where the list is known.
    fn forward(&mut self, builtin: KnownFunction, call: &Invocation) -> bool {
        let arguments = match call.arguments.get(1..).unwrap_or_default() {
            rest if builtin == KnownFunction::FunctionCall || rest.is_empty() => {
                Some(rest.to_vec())
            }
            rest => self.untouched_elements(rest[0]),
        };
        let Some(arguments) = arguments else { return false };
        let this = call
            .arguments
            .first()
            .copied()
            .unwrap_or_else(|| self.graph.constant(Value::UNDEFINED));
        // The builtin words its own error for what cannot be called.
        if self.known_function(call.this).is_none_or(|known| matches!(known, Known::Kind(_))) {
            let is_callable = self.has_type(call.this, seawall_bytecode::TypeName::Function);
            self.guard(is_callable, ExitReason::WrongCallee);
        }
        self.build_call(&Invocation { callee: call.this, this, arguments, ..*call }, true);
        true
    }

    pub fn build_construct(&mut self, call: &Invocation, dst: Def) {
        let seen = self.call_profile().and_then(|profile| profile.callee);
        let is_plain_new = call.new_target == Some(call.callee);
        let instance =
            if is_plain_new { self.claim_instance(seen) } else { self.inherited_instance(call) };
        if let (Some(instance), Some(new_target)) = (instance, call.new_target) {
            self.guard_instance(new_target, instance);
        }
        let known = match seen {
            Some(seen) if is_plain_new && instance.is_some() => Some(seen.known),
            _ if instance.is_some() || is_plain_new => self.identify(call.callee, seen, false),
            _ => None,
        };
        const ARRAY: KnownFunction = KnownFunction::ArrayConstructor;
        let makes_array = known == Some(Known::Builtin(ARRAY)) && is_plain_new;
        if makes_array && self.may_speculate() && self.call_builtin(ARRAY, call) {
            return self.next();
        }
        if let (Some(Known::Closure(id)), Some(instance)) = (known, instance)
            && let Some(function) = self.request.bytecode(id).filter(|it| it.is_constructor())
        {
            if function.kind == FunctionKind::DerivedConstructor {
                return self.call_closure(id, call, Some(instance));
            }
            let shape = self.linked_cell(instance.shape);
            let this = self.new_plain_object(shape, &[], instance.slots);
            let call = Invocation { this, result: Resumption::Construct(dst.0), ..call.clone() };
            return self.call_closure(id, &call, None);
        }
        self.emit_call(Target::Runtime, call);
    }

    /// A constructor's `prototype` can be overwritten without any link being emptied.
    fn guard_instance(&mut self, new_target: NodeId, instance: Instance) {
        let is_linked = self.is_linked_function(new_target, instance.constructor);
        self.guard(is_linked, ExitReason::WrongCallee);
        let (constructor, shape) =
            (self.graph.unboxed(Tag::Object, new_target), self.linked_cell(instance.shape));
        let linked = self.load(shape, Field::PROTOTYPE);
        let prototypes = [
            self.load(constructor, Field::closure_prototype()),
            self.graph.boxed(Tag::Object, linked),
        ];
        let is_current = self.graph.pure(Op::Same, &prototypes);
        self.guard(is_current, ExitReason::WrongCallee);
    }

    fn claim_instance(&mut self, seen: Option<Callee>) -> Option<Instance> {
        let callee = seen.filter(|it| it.is_unique && matches!(it.known, Known::Closure(_)))?;
        let (id, slots) = self.call_profile()?.instance.filter(|_| self.may_speculate())?;
        (usize::from(slots) <= MAX_INLINE_WORDS).then(|| self.link_instance(callee, id, slots))
    }

    fn link_instance(&mut self, callee: Callee, id: ShapeId, slots: u8) -> Instance {
        // Sites that made the same instances share their links, and so their guards.
        let key = (callee, id, slots);
        if let Some(&instance) = self.links.instances.get(&key) {
            return instance;
        }
        let constructor =
            self.link(Link::Callee { site: self.site_id(), callee, is_forwarded: false });
        let shape =
            self.claim(LinkReceiver::Constructor(constructor), None, Access::Instance { slots });
        self.links.shapes.insert(shape, id);
        *self.links.instances.entry(key).or_insert(Instance { constructor, shape, slots })
    }

    /// For `super(…)` in a constructor that was inlined at a `new`.
    fn inherited_instance(&self, call: &Invocation) -> Option<Instance> {
        let (new_target, instance) = self.frame().caller.as_ref()?.instance?;
        (call.new_target == Some(new_target) && self.may_speculate()).then_some(instance)
    }

    pub fn call_closure(
        &mut self,
        function: FunctionId,
        call: &Invocation,
        instance: Option<Instance>,
    ) {
        if self.should_inline(function, call) {
            return self.inline(function, call, instance);
        }
        let target = match self.request.bytecode(function) {
            Some(_) => Target::Template(self.link(Link::Template(function))),
            None => Target::Dynamic,
        };
        self.emit_call(target, call);
    }

    pub fn call_unknown(&mut self, call: &Invocation) {
        self.emit_call(Target::Dynamic, call);
    }

    fn emit_call(&mut self, target: Target, call: &Invocation) {
        let constructs = call.new_target.is_some();
        let constructs_wholly = constructs && !matches!(call.result, Resumption::Construct(_));
        let new_target = call.new_target.unwrap_or_else(|| self.graph.constant(Value::UNDEFINED));
        let inputs = [&[call.callee, call.this, new_target], &call.arguments[..]].concat();
        let result = self.append(Op::Call { target, constructs, constructs_wholly }, &inputs);
        self.deliver(call, result);
    }

    /// Ends a path through a call, which has given `result`.
    pub fn deliver(&mut self, call: &Invocation, result: NodeId) {
        match call.result {
            Resumption::Store(dst) => self.set(Def(dst), result),
            Resumption::Construct(dst) => {
                let is_object = self.is(result, KindSet::OBJECT);
                let [result, this] =
                    [result, call.this].map(|it| self.graph.unboxed(Tag::Object, it));
                let object = self.graph.pure(Op::Select(Repr::Ref), &[is_object, result, this]);
                if self.graph.op(object) == Op::Select(Repr::Ref) {
                    self.untouched_arguments.remove(&result);
                }
                let object = self.graph.boxed(Tag::Object, object);
                self.set(Def(dst), object);
            }
            Resumption::Discard => {}
        }
        self.next();
    }
}
