//! Reads one instruction's feedback site.

use seawall_bytecode::profile::{
    Access, CallProfile, CallTarget, Callee, Known, PropertyCase, PropertyProfile, Receiver,
    ShapeId, SiteProfile,
};
use seawall_bytecode::{Instruction, Label, Role};
use seawall_layout::feedback::words;
use smallvec::{SmallVec, smallvec};

use super::{Collector, describe};
use crate::interpreter::cache::{Base, Operation, Query, Resolution, Site};
use crate::interpreter::feedback::{self, Callees};
use crate::prelude::*;
use crate::values::function::Template;
use crate::values::object::{Shape, Traits};

/// An instruction that has a site.
pub(crate) struct Subject {
    pub instruction: Instruction,
    pub site: Site,
    pub words: u32,
}

/// The instruction at `pc`, if it has a site. The function's feedback vector is made if need be.
pub(crate) fn subject_of(
    cx: &mut Context,
    template: Template,
    pc: Label,
) -> Completion<Option<Subject>> {
    template.feedback(cx)?;
    let Some(&instruction) = template.function(cx).code.get(pc.index()) else { return Ok(None) };
    let mut subject = None;
    instruction.roles(|role| {
        if let Role::Site { word, words } = role {
            subject = Some(Subject {
                instruction,
                site: Site::new(template.sites(cx.heap.cage()) + word * 8),
                words,
            });
        }
    });
    Ok(subject)
}

impl Subject {
    /// The access that the instruction makes, with `computed` as its key if it names none.
    pub fn query(
        &self,
        cx: &mut Context,
        template: Template,
        computed: Option<PropertyKey>,
    ) -> Completion<Option<Query>> {
        use Instruction::*;
        let (operation, key) = match self.instruction {
            LoadGlobal { name, .. } | GetNamed { name, .. } | GetSuperNamed { name, .. } => {
                (Operation::Load, Some(template.key(cx, name)?))
            }
            StoreGlobal { name, .. } | SetNamed { name, .. } => {
                (Operation::Store, Some(template.key(cx, name)?))
            }
            DefineNamed { name, .. } => (Operation::Define, Some(template.key(cx, name)?)),
            GetKeyed { .. } | GetPrivate { .. } => (Operation::Load, computed),
            SetKeyed { .. } | SetPrivate { .. } => (Operation::Store, computed),
            DefinePrivate { .. } => (Operation::Define, computed),
            InstanceOf { .. } => (Operation::Load, Some(symbols::HAS_INSTANCE)),
            IteratorOpen { .. } | ArraySpread { .. } => {
                (Operation::Iterate, Some(symbols::ITERATOR))
            }
            _ => return Ok(None),
        };
        Ok(key.map(|key| Query::new(operation, key)))
    }

    /// Whether the site has a property site's entries.
    pub fn has_entries(&self) -> bool {
        matches!(self.words, words::PROPERTY | words::ELEMENT)
    }

    /// The one name that a keyed site has seen.
    pub fn only_name(&self, cx: &Context) -> Option<PropertyKey> {
        (self.words == words::ELEMENT).then(|| self.site.only_name(cx.heap.cage()))?
    }

    /// What a call site has called, or else has forwarded to.
    pub fn callees(&self, cx: &Context, is_forwarded: bool) -> SmallVec<[Callees; 4]> {
        let (cage, site) = (cx.heap.cage(), self.site.offset());
        match self.instruction {
            Instruction::Call { .. } | Instruction::CallPlain { .. } if is_forwarded => {
                smallvec![feedback::forwarded_callees(cage, site)]
            }
            _ if self.words == words::CALL && !is_forwarded => {
                feedback::callees(cage, site).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Whether a missing property is `undefined`, not an error.
    pub fn tolerates_absence(&self) -> bool {
        !matches!(self.instruction, Instruction::LoadGlobal { in_typeof: false, .. })
    }

    /// The shape that a `Construct` first started an instance from.
    pub fn first_instance_shape(&self, cx: &Context) -> Option<Shape> {
        let is_construct = matches!(
            self.instruction,
            Instruction::Construct { .. } | Instruction::ConstructSpread { .. }
        );
        let word = cx.heap.value_at(self.site.offset() + feedback::CALL_TARGET.offset());
        word.as_reference().filter(|_| is_construct).map(Shape::from_cell)
    }

    /// The shape that `new constructor` starts from, as long as its `prototype` stays as it is.
    pub fn instance_shape(cx: &mut Context, constructor: JsObject) -> Completion<Option<Shape>> {
        if Template::of(cx, constructor.into()).is_none_or(|template| !template.is_constructor(cx))
        {
            return Ok(None);
        }
        if cx.heap.get(constructor.cell(), cells::CLOSURE_PROTOTYPE).is_hole() {
            constructor.prototype_property(cx)?;
        }
        let prototype = cx.heap.get(constructor.cell(), cells::CLOSURE_PROTOTYPE).as_object();
        prototype.map(|prototype| Shape::for_instances(cx, prototype)).transpose()
    }
}

/// What the instruction at `pc` has seen, if it has a site and has run.
pub(super) fn read(
    cx: &mut Context,
    collector: &mut Collector,
    template: Template,
    pc: Label,
) -> Completion<Option<SiteProfile>> {
    let Some(subject) = subject_of(cx, template, pc)? else { return Ok(None) };
    let (cage, site) = (cx.heap.cage(), subject.site);
    Ok(match (subject.instruction, subject.words) {
        (Instruction::NewObject { .. }, _) => match site.literal_shape(cage) {
            Some(shape) => Some(SiteProfile::Object(
                collector.witnesses.identify(cx, shape)?,
                shape.slot_count(cx),
            )),
            None => None,
        },
        (Instruction::NewArray { .. }, _) => site.array_kind(cx).map(SiteProfile::Array),
        (
            Instruction::NewRegExp { .. }
            | Instruction::TemplateObject { .. }
            | Instruction::Suspend { .. },
            _,
        ) => None,
        (_, words::BRANCH) => {
            let (operands, taken, not_taken) = feedback::branch(cage, site.offset());
            let (taken, not_taken) = (taken.into(), not_taken.into());
            (taken + not_taken > 0).then_some(SiteProfile::Branch { operands, taken, not_taken })
        }
        (_, words::PROPERTY) => {
            properties(cx, collector, template, &subject)?.map(SiteProfile::Property)
        }
        (_, words::ELEMENT) => match site.elements_seen(cage) {
            Some(mut seen) => {
                seen.named = properties(cx, collector, template, &subject)?;
                Some(SiteProfile::Element(seen))
            }
            None => None,
        },
        (_, words::CALL) => call(cx, collector, &subject)?.map(SiteProfile::Call),
        _ => {
            let operands = feedback::operands(cage, site.offset());
            (operands != Default::default()).then_some(SiteProfile::Arith(operands))
        }
    })
}

fn properties(
    cx: &mut Context,
    collector: &mut Collector,
    template: Template,
    subject: &Subject,
) -> Completion<Option<PropertyProfile>> {
    let cage = cx.heap.cage();
    // The site keeps these shapes alive, and they never move.
    let bases: SmallVec<[Base; 16]> = subject.site.bases(cage).collect();
    let mut seen = PropertyProfile { cases: Vec::new(), has_others: subject.site.has_others(cage) };
    if bases.is_empty() && !seen.has_others {
        return Ok(None);
    }
    let Some(query) = subject.query(cx, template, subject.only_name(cx))? else { return Ok(None) };
    let query = Query { constants: collector.constants, ..query };
    for base in bases {
        let receiver = match base {
            Base::Shape(shape) if shape.is(cx, Traits::RETIRED) => continue,
            Base::Shape(shape) => {
                Some(Receiver::Object(collector.witnesses.identify(cx, shape)?, shape.kind(cx)))
            }
            Base::String => Some(Receiver::String),
            Base::Number => Some(Receiver::Number),
            Base::Boolean => None,
            Base::Global => Some(Receiver::Global),
        };
        let resolution = query.resolve(cx, base)?;
        let added = match resolution {
            Resolution::Add(next) => collector.witnesses.identify(cx, next)?,
            _ => ShapeId(0),
        };
        let access = resolution
            .access(cx, added)
            .filter(|&access| access != Access::Missing || subject.tolerates_absence());
        match receiver.zip(access) {
            Some((receiver, access)) => seen.cases.push(PropertyCase { receiver, access }),
            None => seen.has_others = true,
        }
    }
    seen.has_others |= seen.cases.is_empty();
    Ok(Some(seen))
}

impl Resolution {
    /// What compiled code would do, if it can. `added` is the id of the shape after an addition.
    pub(crate) fn access(self, cx: &Context, added: ShapeId) -> Option<Access> {
        Some(match self {
            Self::Own(field) => Access::Own(field.slot()),
            Self::Inherited(_, field) => Access::Inherited(field.slot()),
            Self::Boxed(_) => Access::Boxed,
            Self::Constant(value) => Access::Constant(describe(cx, value)),
            Self::Missing => Access::Missing,
            Self::Accessor(function) => Access::Accessor(describe(cx, function)),
            Self::Add(next) => Access::Add { slot: next.last_field(cx).slot(), shape: added },
            Self::ArrayLength | Self::StringLength => Access::Length,
            Self::ArrayIteration => Access::ArrayIteration,
            Self::OwnAccessor(_)
            | Self::Virtual
            | Self::Export(..)
            | Self::Unsettled
            | Self::Uncacheable => return None,
        })
    }
}

fn call(
    cx: &mut Context,
    collector: &mut Collector,
    subject: &Subject,
) -> Completion<Option<CallProfile>> {
    let callees = subject.callees(cx, false);
    if callees.is_empty() {
        return Ok(None);
    }
    let mut targets = Vec::new();
    for seen in callees {
        let instance = instance(cx, collector, subject, seen)?;
        targets.push(callee(cx, seen).map(|callee| CallTarget { callee, instance }));
    }
    let (cage, site) = (cx.heap.cage(), subject.site.offset());
    Ok(Some(CallProfile {
        count: feedback::call_count(cage, site).into(),
        targets: targets.into_iter().collect::<Option<_>>().unwrap_or_default(),
        forwarded: subject.callees(cx, true).into_iter().find_map(|seen| callee(cx, seen)),
        bound_arguments: feedback::bound_arguments(cage, site),
    }))
}

fn instance(
    cx: &mut Context,
    collector: &mut Collector,
    subject: &Subject,
    seen: Callees,
) -> Completion<Option<(ShapeId, u8)>> {
    use Instruction::{Construct, ConstructSpread};
    let shape = match subject.instruction {
        Construct { callee, new_target, .. } | ConstructSpread { callee, new_target, .. }
            if callee == new_target =>
        {
            match seen {
                Callees::One(constructor) => Subject::instance_shape(cx, constructor)?,
                // The next class of this template will have that prototype.
                Callees::Closures(template) => subject.first_instance_shape(cx).filter(|shape| {
                    template.spare_prototype(cx).is_some_and(|it| shape.prototype(cx) == Some(it))
                }),
                _ => None,
            }
        }
        _ => None,
    };
    // An instance whose constructor has not started yet says nothing of the size.
    let Some(shape) = shape.filter(|it| it.is_settled(cx) || it.slots_taken(cx) > 0) else {
        return Ok(None);
    };
    shape.settle(cx, 0);
    Ok(Some((collector.witnesses.identify(cx, shape)?, shape.slot_count(cx))))
}

fn callee(cx: &Context, callees: Callees) -> Option<Callee> {
    match callees {
        Callees::One(function) if function.is_callable(cx) => {
            Some(Callee { known: describe(cx, function.into()), is_unique: true })
        }
        Callees::Closures(template) if template.realm(cx) == cx.realm() => {
            Some(Callee { known: Known::Closure(template.id(cx)), is_unique: false })
        }
        _ => None,
    }
}
