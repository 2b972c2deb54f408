//! `new` and `super(…)`: making the instance here, so that its constructor can be inlined.

use seawall_bytecode::profile::{Access, CallTarget, Callee, Known, ShapeId};
use seawall_bytecode::{Def, FunctionId, FunctionKind};
use seawall_code::{ExitReason, Link, LinkId, LinkReceiver, Resumption};
use seawall_layout::{KnownFunction, Tag};

use super::Builder;
use super::allocation::MAX_INLINE_WORDS;
use super::call::Invocation;
use crate::graph::{Field, NodeId, Op, Target};

/// How the instances of one `new.target` start.
#[derive(Clone, Copy)]
pub(super) struct Instance {
    constructor: Constructor,
    shape: LinkId,
    slots: u8,
}

#[derive(Clone, Copy)]
enum Constructor {
    Linked(LinkId),
    /// A class that each fresh instance of a plugin defines anew, with a prototype that was made ready.
    ClosureOf(FunctionId),
}

impl Builder<'_> {
    pub fn build_construct(&mut self, call: &Invocation, dst: Def) {
        let targets = self.call_profile().map_or(&[][..], |profile| &profile.targets);
        if let [only] = *targets {
            return self.construct_target(call, dst, Some(only));
        }
        for &target in targets.iter().filter(|_| call.new_target == Some(call.callee)) {
            if let Some(instance) = self.claim_instance(target) {
                let is_target = self.is_constructor_of(call.callee, instance);
                self.when(is_target, |builder| builder.construct_target(call, dst, Some(target)));
            }
        }
        self.construct_target(call, dst, None);
    }

    fn construct_target(&mut self, call: &Invocation, dst: Def, target: Option<CallTarget>) {
        let seen = target.map(|target| target.callee);
        let is_plain_new = call.new_target == Some(call.callee);
        let instance = if is_plain_new {
            target.and_then(|it| self.claim_instance(it))
        } else {
            self.inherited_instance(call)
        };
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
        let is_linked = self.is_constructor_of(new_target, instance);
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

    fn is_constructor_of(&mut self, function: NodeId, instance: Instance) -> NodeId {
        match instance.constructor {
            Constructor::Linked(link) => self.is_linked_function(function, link),
            Constructor::ClosureOf(id) => {
                let (is_linked, is_closure) =
                    (self.assumptions_hold(), self.is_closure_of(function, id));
                self.both(is_linked, is_closure)
            }
        }
    }

    fn claim_instance(&mut self, CallTarget { callee, instance }: CallTarget) -> Option<Instance> {
        let Known::Closure(function) = callee.known else { return None };
        let (id, slots) = instance.filter(|it| usize::from(it.1) <= MAX_INLINE_WORDS)?;
        let is_worthwhile = match callee.is_unique {
            true => self.may_speculate(),
            false => self.may_guess() && self.request.bytecode(function).is_some(),
        };
        is_worthwhile.then(|| self.link_instance((callee, function), id, slots))
    }

    fn link_instance(
        &mut self,
        (callee, function): (Callee, FunctionId),
        id: ShapeId,
        slots: u8,
    ) -> Instance {
        // Sites that made the same instances share their links, and so their guards.
        let key = (callee, id, slots);
        if let Some(&instance) = self.links.instances.get(&key) {
            return instance;
        }
        let (constructor, receiver) = if callee.is_unique {
            let link =
                self.link(Link::Callee { site: self.site_id(), callee, is_forwarded: false });
            (Constructor::Linked(link), LinkReceiver::Constructor(link))
        } else {
            (Constructor::ClosureOf(function), LinkReceiver::Global)
        };
        let shape = self.claim(receiver, None, Access::Instance { slots });
        self.links.shapes.insert(shape, id);
        *self.links.instances.entry(key).or_insert(Instance { constructor, shape, slots })
    }

    /// For `super(…)` in a constructor that was inlined at a `new`.
    fn inherited_instance(&self, call: &Invocation) -> Option<Instance> {
        let (new_target, instance) = self.frame().caller.as_ref()?.instance?;
        (call.new_target == Some(new_target) && self.may_speculate()).then_some(instance)
    }
}
