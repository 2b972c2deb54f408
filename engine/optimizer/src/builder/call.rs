//! Calls: finding out what is called, and calling it.

use seawall_bytecode::profile::{CallProfile, Callee, Known, SiteProfile};
use seawall_bytecode::{Def, FunctionId, Instruction, TypeName};
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, Link, LinkId, Resumption};
use seawall_layout::{CellKind, KnownFunction, Tag, Value};

use super::Builder;
use super::construct::Instance;
use crate::graph::{Field, NodeId, Op, Place, Repr, Target};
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

impl<'a> Builder<'a> {
    pub fn call_profile(&self) -> Option<&'a CallProfile> {
        if let Some(SiteProfile::Call(profile)) = self.seen() { Some(profile) } else { None }
    }

    /// Builds a call that does not construct, and ends its paths.
    pub fn build_call(&mut self, call: &Invocation, is_forwarded: bool) {
        let profile = self.call_profile();
        let seen =
            profile.and_then(|it| if is_forwarded { it.forwarded } else { it.only_callee() });
        match self.identify(call.callee, seen, is_forwarded) {
            Some(Known::Closure(function)) => return self.call_closure(function, call, None),
            Some(Known::Builtin(builtin)) if self.may_speculate() => {
                let was_built = match builtin {
                    KnownFunction::FunctionCall | KnownFunction::FunctionApply if !is_forwarded => {
                        self.forward(builtin, call, call)
                    }
                    KnownFunction::ReflectApply if !is_forwarded && call.arguments.len() == 3 => {
                        let (this, arguments) = (call.arguments[0], call.arguments[1..].to_vec());
                        self.forward(builtin, &Invocation { this, arguments, ..*call }, call)
                    }
                    KnownFunction::ArrayCallback(method) => {
                        let has_window =
                            !matches!(self.instruction(), Instruction::CallSpread { .. });
                        !is_forwarded && has_window && self.visit_elements(method, call)
                    }
                    _ => self.call_builtin(builtin, call),
                };
                if was_built {
                    return self.next();
                }
            }
            _ => {}
        }
        if let Some(count) = profile.and_then(|it| it.bound_arguments).filter(|_| !is_forwarded) {
            self.call_if_bound(call, count);
        }
        self.inline_candidates(call, profile.filter(|_| !is_forwarded));
        self.call_unknown(call);
    }

    /// Tests for each function that the callee is likely to be and that is worth inlining. Goes on
    /// where it is none of them.
    fn inline_candidates(&mut self, call: &Invocation, profile: Option<&CallProfile>) {
        let merged = self.merged_functions(call.callee);
        let inputs = &self.graph[call.callee].inputs;
        let is_exhaustive =
            merged.len() > 1 && inputs.iter().all(|&it| self.known_function(it).is_some());
        let seen = profile.map_or(&[][..], |it| &it.targets);
        let is_seen = !is_exhaustive && !seen.is_empty();
        let candidates =
            if is_seen { seen.iter().map(|it| it.callee.known).collect() } else { merged };
        if candidates.len() > MAX_TESTED_CALLEES {
            return;
        }
        let (block, mut left) = (self.path.block, candidates.len());
        for candidate in candidates {
            if let Known::Closure(function) = candidate
                && self.should_inline(function, call)
            {
                left -= 1;
                let is_candidate = self.is_closure_of(call.callee, function);
                if left == 0 && is_exhaustive && self.may_guess() {
                    self.guard(is_candidate, ExitReason::WrongCallee);
                }
                self.when(is_candidate, |builder| builder.inline(function, call, None));
            }
        }
        if left == 0 && is_seen && self.path.block != block && !self.path.is_dead {
            self.graph[self.path.block].is_cold = true;
        }
    }

    /// Calls the target of a bound function that has `count` arguments. Goes on for any other callee.
    fn call_if_bound(&mut self, call: &Invocation, count: u8) {
        let (is_object, bound) =
            (self.is(call.callee, KindSet::OBJECT), self.graph.unboxed(Tag::Object, call.callee));
        let has_kind = self.has_kind(bound, CellKind::BoundFunction);
        let is_bound = self.both(is_object, has_kind);
        let unbound = self.fork(is_bound);
        let [callee, this] =
            [Field::BOUND_TARGET, Field::BOUND_THIS].map(|it| self.peek(bound, it));
        let is_uncurried = self.graph.pure(Op::Same, &[this, call.callee]);
        if count != CallProfile::UNCURRIED {
            let list = self.peek(bound, Field::BOUND_ARGUMENTS);
            let length = self.peek(list, Field::LENGTH);
            let (has_count, is_plain) =
                (self.equals(length, count.into()), self.graph.not(is_uncurried));
            let is_as_seen = self.both(has_count, is_plain);
            self.when(is_as_seen, |builder| {
                let item = |index| {
                    builder.peek(list, Field::item(index, Place::Constant, KindSet::SCRIPT))
                };
                let arguments =
                    (0..count.into()).map(item).chain(call.arguments.iter().copied()).collect();
                builder.build_call(&Invocation { callee, this, arguments, ..*call }, true);
            });
        } else if let Some((&this, arguments)) = call.arguments.split_first() {
            let call = Invocation { callee, this, arguments: arguments.to_vec(), ..*call };
            self.when(is_uncurried, |builder| builder.build_call(&call, true));
        }
        let other = self.path.take();
        self.join([unbound, other].map(|path| (path, call.callee)).into());
    }

    /// What `callee` is: for certain, or behind a guard for what the site has seen.
    pub fn identify(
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

    pub fn is_linked_function(&mut self, callee: NodeId, link: LinkId) -> NodeId {
        let (is_object, object) =
            (self.is(callee, KindSet::OBJECT), self.graph.unboxed(Tag::Object, callee));
        let matches = self.matches(object, link, KindSet::OBJECT);
        self.both(is_object, matches)
    }

    pub fn is_closure_of(&mut self, callee: NodeId, function: FunctionId) -> NodeId {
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

    /// `f.call(…)` and `f.apply(…)`. For `Reflect.apply`, `call` has the form of the latter, unlike the `written` one.
    fn forward(&mut self, builtin: KnownFunction, call: &Invocation, written: &Invocation) -> bool {
        let arguments = match call.arguments.get(1..).unwrap_or_default() {
            rest if builtin == KnownFunction::FunctionCall || rest.is_empty() => {
                Some(rest.to_vec())
            }
            rest => self.untouched_elements(rest[0]).or_else(|| self.elements_of_literal(rest[0])),
        };
        let list = call.arguments.get(1).and_then(|&it| self.untouched_list(it));
        if arguments.is_none() && list.is_none() && !self.may_guess() {
            return false;
        }
        let this = call
            .arguments
            .first()
            .copied()
            .unwrap_or_else(|| self.graph.constant(Value::UNDEFINED));
        self.guard_callable(call.this);
        match (arguments, list) {
            (Some(arguments), _) => {
                self.build_call(&Invocation { callee: call.this, this, arguments, ..*call }, true)
            }
            (None, Some(list)) => {
                let count = self.peek(list, Field::LENGTH);
                self.call_if_few(
                    &Invocation { callee: call.this, this, arguments: Vec::new(), ..*call },
                    list,
                    count,
                );
                let inputs = [call.this, this, list];
                let result =
                    self.append(Op::Runtime(RuntimeCall::ApplyList, KindSet::SCRIPT), &inputs);
                self.deliver(call, result);
            }
            (None, None) => {
                let applied =
                    Invocation { callee: call.this, this, arguments: Vec::new(), ..*call };
                self.call_if_short_array(&applied, call.arguments[1]);
                self.call_unknown(written);
            }
        }
        true
    }

    /// A builtin words its own error for what cannot be called.
    pub fn guard_callable(&mut self, value: NodeId) {
        if self.known_function(value).is_none_or(|known| matches!(known, Known::Kind(_))) {
            let is_callable = self.has_type(value, TypeName::Function);
            self.guard(is_callable, ExitReason::WrongCallee);
        }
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

    pub fn emit_call(&mut self, target: Target, call: &Invocation) {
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
            Resumption::Callback(_) => {
                let path = self.path.take();
                return self.frame_mut().called_back.push((path, result));
            }
            Resumption::Discard => {}
        }
        self.next();
    }
}
