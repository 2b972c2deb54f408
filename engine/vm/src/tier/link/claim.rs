//! Tests one claim against the live heap, and makes it true where that costs nothing but speed.

use seawall_bytecode::profile::{Access, Known, ShapeId};
use seawall_bytecode::{Instruction, SiteId};
use seawall_layout::Ref;

use crate::interpreter::cache::{Base, Constants, Resolution, literal_shape};
use crate::prelude::*;
use crate::tier::profile::{Subject, describe, subject_of};
use crate::values::function::Template;
use crate::values::object::{Bucket, Shape};

/// A claim that holds.
pub(super) struct Proof {
    /// What its slot is to hold.
    pub content: Value,
    /// The version that it rests on.
    pub bucket: Option<Bucket>,
}

/// The instruction at a site of `code`'s function or of one inlined into it.
pub(super) fn locate(
    cx: &mut Context,
    code: Template,
    site: SiteId,
) -> Completion<Option<(Template, Subject)>> {
    let Some(template) = code.resolve(cx, site.function)? else { return Ok(None) };
    Ok(subject_of(cx, template, site.pc)?.map(|subject| (template, subject)))
}

pub(super) fn fits(cx: &Context, value: Value, known: Known) -> bool {
    known == Known::Kind(value.kind()) || known == describe(cx, value)
}

pub(super) fn prove_access(
    cx: &mut Context,
    (template, subject): (Template, Subject),
    base: Base,
    key: Option<PropertyKey>,
    claimed: Access,
) -> Completion<Option<Proof>> {
    let Some(mut query) = subject.query(cx, template, key)? else { return Ok(None) };
    if matches!(claimed, Access::Own(_) | Access::Inherited(_) | Access::Boxed) {
        query.constants = Constants::None;
    }
    let resolution = query.resolve(cx, base)?;
    let added = if let Access::Add { shape, .. } = claimed { shape } else { ShapeId(0) };
    let holds = match (resolution, claimed) {
        (Resolution::Constant(value), Access::Constant(known))
        | (Resolution::Accessor(value), Access::Accessor(known)) => fits(cx, value, known),
        (Resolution::Missing, _) if !subject.tolerates_absence() => false,
        _ => resolution.access(cx, added) == Some(claimed),
    };
    let content = match resolution {
        Resolution::Inherited(holder, _) => holder.into(),
        Resolution::Boxed(boxed) => Value::cell(boxed),
        Resolution::Constant(value) | Resolution::Accessor(value) => value,
        Resolution::Add(next) => next.value(),
        _ => Value::UNDEFINED,
    };
    let needs_version = !matches!(claimed, Access::Own(_) | Access::Length);
    Ok(holds.then(|| Proof { content, bucket: needs_version.then(|| Bucket::of(cx, query.key)) }))
}

pub(super) fn prove_literal(
    cx: &mut Context,
    (template, subject): (Template, Subject),
    slots: u8,
) -> Completion<Option<Proof>> {
    let Instruction::NewObject { keys, values, .. } = subject.instruction else { return Ok(None) };
    if values.count > slots.into() || slots > Shape::MAX_SLOTS {
        return Ok(None);
    }
    let keys = Ref::new(template.constant(cx, keys)?.payload());
    let key = |cx: &mut Context, index| Ok(PropertyKey::from_raw(cx.heap.item(keys, index)));
    let shape = literal_shape(cx, values.count.into(), slots, key)?;
    Ok(Some(Proof { content: shape.value(), bucket: None }))
}

/// Code compares the shape's prototype with the constructor's each time, so this rests on nothing.
pub(super) fn prove_instance(cx: &mut Context, shape: Shape, slots: u8) -> Option<Proof> {
    shape.settle(cx, slots.saturating_sub(shape.slots_taken(cx)));
    (shape.slot_count(cx) <= slots).then_some(Proof { content: shape.value(), bucket: None })
}
