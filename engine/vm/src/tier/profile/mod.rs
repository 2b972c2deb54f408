//! Turns feedback vectors into a [`Profile`], which holds no address.

mod fingerprint;
mod site;

use std::collections::VecDeque;

pub(crate) use fingerprint::fingerprint;
use seawall_bytecode::Label;
use seawall_bytecode::profile::{FunctionProfile, Known, Profile, ShapeId, SiteProfile};
use seawall_heap::RootedVec;
pub(crate) use site::{Subject, subject_of};

use crate::interpreter::cache::Constants;
use crate::interpreter::feedback::was_surprised;
use crate::prelude::*;
use crate::tier;
use crate::values::function::Template;
use crate::values::object::Shape;
use crate::values::{native, object};

const MAX_CALLEE_DEPTH: u32 = 7;
const POLL_INTERVAL: u32 = 1024;

/// Which callees are profiled, nearest first, and so may be inlined.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The most instructions that one may have.
    each: usize,
    /// The same for all together.
    all: usize,
}

impl Reach {
    pub const FULL: Self = Self { each: 300, all: 6000 };
    pub const DRAFT: Self = Self { each: 16, all: 100 };
}

pub struct Collected {
    pub profile: Profile,
    pub witnesses: Witnesses,
    /// A callee has been left out that is not too long to be inlined.
    pub is_partial: bool,
}

/// The shapes that a profile's ids stand for in this isolate. No two have the same id.
pub struct Witnesses {
    shapes: rustc_hash::FxHashMap<ShapeId, Shape>,
    /// Keeps them alive, unless their function does.
    roots: RootedVec<Value>,
}

impl Witnesses {
    pub(crate) fn shape(&self, id: ShapeId) -> Option<Shape> {
        self.shapes.get(&id).copied()
    }

    /// A shape can lead to the function that is waiting for code, which as a root it would keep alive.
    fn hand_to(&mut self, cx: &mut Context, template: Template) -> Completion<()> {
        let list = cx.heap.new_values_from(&self.roots)?;
        tier::keep_with(cx, template, list)?;
        self.roots = RootedVec::new();
        Ok(())
    }

    fn identify(&mut self, cx: &mut Context, shape: Shape) -> Completion<ShapeId> {
        let mut id = fingerprint(cx, shape);
        while let Some(other) = self.shape(id) {
            if other == shape {
                return Ok(id);
            }
            id = fingerprint::refresh(cx, shape);
        }
        self.roots.push(cx, shape.value())?;
        self.shapes.insert(id, shape);
        Ok(id)
    }
}

/// What the optimizer may know of a value, in code of the current realm.
pub(crate) fn describe(cx: &Context, value: Value) -> Known {
    let native = value.as_object().filter(|object| object.kind(cx) == CellKind::NativeFunction);
    let builtin = native.filter(|&function| native::realm(cx, function) == cx.realm());
    match Template::of(cx, value) {
        Some(template) if template.realm(cx) == cx.realm() => Known::Closure(template.id(cx)),
        _ => builtin
            .and_then(|function| native::known(cx, function))
            .map_or(Known::Kind(value.kind()), Known::Builtin),
    }
}

struct Collector {
    profile: Profile,
    witnesses: Witnesses,
    constants: Constants,
}

impl Collector {
    fn new(cx: &Context, constants: Constants) -> Self {
        Self {
            constants,
            profile: Profile {
                fallen_protectors: object::fallen_protectors(cx),
                ..Profile::default()
            },
            witnesses: Witnesses { shapes: Default::default(), roots: RootedVec::new() },
        }
    }

    fn add(&mut self, cx: &mut Context, template: Template) -> Completion<FunctionProfile> {
        let mut function =
            FunctionProfile { calls: template.calls(cx.heap.cage()).into(), ..Default::default() };
        if template.existing_feedback(cx.heap.cage()).is_some() {
            cx.in_realm(template.realm(cx), |cx| {
                for pc in (0..template.function(cx).code.len() as u32).map(Label) {
                    if pc.0 % POLL_INTERVAL == POLL_INTERVAL - 1 {
                        cx.poll()?;
                    }
                    let seen = site::read(cx, self, template, pc)?;
                    if matches!(seen, Some(SiteProfile::Call(_)))
                        && subject_of(cx, template, pc)?
                            .is_some_and(|it| was_surprised(cx.heap.cage(), it.site.offset()))
                    {
                        function.failures.insert(pc, 1);
                    }
                    function.sites.extend(seen.map(|seen| (pc, seen)));
                }
                Completion::Ok(())
            })?;
        }
        Ok(function)
    }
}

/// The profile of a function and of the callees that might be inlined into it.
pub fn collect(cx: &mut Context, root: Template, reach: Reach) -> Completion<Collected> {
    let (mut collector, mut budget) = (Collector::new(cx, Constants::All), reach.all);
    let mut is_partial = false;
    let mut queue = VecDeque::from([(root.id(cx), 0)]);
    while let Some((id, depth)) = queue.pop_front() {
        let known = collector.profile.functions.contains_key(&id);
        let Some(template) = root.resolve(cx, id)?.filter(|_| !known) else { continue };
        let length = if depth == 0 { 0 } else { template.function(cx).code.len() };
        if length > reach.each.min(budget) {
            is_partial |= length <= Reach::FULL.each;
            continue;
        }
        budget -= length;
        let function = collector.add(cx, template)?;
        if depth < MAX_CALLEE_DEPTH {
            queue.extend(
                function.sites.values().flat_map(SiteProfile::callees).map(|id| (id, depth + 1)),
            );
        }
        collector.profile.functions.insert(id, function);
    }
    if tier::is_recorded_and_transient(cx, root) {
        collector.witnesses.hand_to(cx, root)?;
    }
    Ok(Collected { profile: collector.profile, witnesses: collector.witnesses, is_partial })
}

/// A profile for later runs, of functions whose templates the caller keeps alive.
pub fn collect_all(cx: &mut Context, templates: &[Template]) -> Completion<Profile> {
    let mut collector = Collector::new(cx, Constants::Unrevised);
    for &template in templates {
        let function = collector.add(cx, template)?;
        collector.profile.functions.entry(template.id(cx)).or_default().merge(&function);
    }
    Ok(collector.profile)
}
