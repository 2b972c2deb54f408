//! Fills one function's feedback vector with what its twin in a donor has seen.
//!
//! No cache entry is copied. Each is resolved anew, so a wrong twin could only waste an entry.

use seawall_bytecode::{ConstantId, Instruction, Label};
use seawall_layout::Ref;
use seawall_layout::feedback::words;
use smallvec::SmallVec;

use super::translate::Translator;
use crate::interpreter::cache::{Base, Constants, Query, Resolution};
use crate::interpreter::feedback::{self, CALL_TARGET};
use crate::prelude::*;
use crate::tier::profile::{Subject, subject_of};
use crate::values::function::Template;
use crate::values::object::Shape;
use crate::values::regexp::Pattern;

/// Each method says whether it added something that would spare a new isolate work.
impl Translator<'_> {
    pub fn learn_function(&mut self, template: Template, twin: Template) -> Completion<bool> {
        let mut has_learned = template.existing_feedback(self.cx.heap.cage()).is_none();
        let twin_vector = twin.feedback(self.donor)?;
        template.feedback(self.cx)?;
        let cage = self.cx.heap.cage_mut();
        template.set_calls(cage, template.calls(cage).max(twin.calls(self.donor.heap.cage())));
        for id in (0..template.function(self.cx).constants.len() as u32).map(ConstantId) {
            if Template::made_constant(self.donor.heap.cage(), twin_vector, id).is_some() {
                template.constant(self.cx, id)?;
            }
        }
        for pc in (0..template.function(self.cx).code.len() as u32).map(Label) {
            self.cx.poll()?;
            if let Some(subject) = subject_of(self.cx, template, pc)?
                && let Some(seen) = subject_of(self.donor, twin, pc)?
            {
                has_learned |= self.learn_site([template, twin], &subject, &seen)?;
            }
        }
        Ok(has_learned)
    }

    fn learn_site(
        &mut self,
        templates: [Template; 2],
        subject: &Subject,
        seen: &Subject,
    ) -> Completion<bool> {
        let (cage, site) = (self.cx.heap.cage_mut(), subject.site.offset());
        let (donor_cage, twin) = (self.donor.heap.cage(), seen.site.offset());
        match (subject.instruction, subject.words) {
            (Instruction::NewObject { keys, values, spare, .. }, _) => {
                let is_new = subject.site.literal_shape(cage).is_none();
                let key = |cx: &mut Context, index| {
                    let keys = Ref::new(templates[0].constant(cx, keys)?.payload());
                    Ok(PropertyKey::from_raw(cx.heap.item(keys, index)))
                };
                if let Some(made) = seen.site.literal_shape(donor_cage).filter(|_| is_new) {
                    // This passes on the shape's id.
                    self.shape(made)?;
                    return Ok(subject
                        .site
                        .make_literal_shape(self.cx, values.count.into(), spare, key)?
                        .is_some());
                }
            }
            (Instruction::NewArray { .. }, _) => {
                if let Some(kind) = seen.site.array_kind(self.donor).filter(|kind| kind.is_dense())
                {
                    subject.site.widen_arrays(self.cx, kind);
                }
            }
            (Instruction::NewRegExp { pattern, flags, site, .. }, _) => {
                let Some(made) = self.donor.heap.value_at(twin).as_reference() else {
                    return Ok(false);
                };
                let pattern = templates[0].pattern(self.cx, [pattern, flags], site)?;
                return pattern.prime(self.cx, self.donor, Pattern::from_cell(made));
            }
            (Instruction::TemplateObject { .. } | Instruction::Suspend { .. }, _) => {}
            (_, words::BRANCH) => feedback::join_branch(cage, site, donor_cage, twin),
            (_, words::PROPERTY) => return self.learn_entries(templates, subject, seen),
            (_, words::ELEMENT) => {
                let name = seen.only_name(self.donor).map_or(Ok(None), |name| self.key(name))?;
                subject.site.join_elements(self.cx, self.donor.heap.cage(), seen.site, name);
                return self.learn_entries(templates, subject, seen);
            }
            (_, words::CALL) => return self.learn_call(subject, seen),
            _ => feedback::join_operands(cage, site, donor_cage, twin),
        }
        Ok(false)
    }

    /// The word that holds the first shape that a `Construct` made.
    fn learn_instance_shape(&mut self, word: u32, twin: u32) -> Completion<bool> {
        let made = self.donor.heap.value_at(twin).as_reference();
        let is_wanted = |made: &_| {
            self.cx.heap.value_at(word).bits() == 0
                && self.donor.heap.kind(*made) == CellKind::Shape
        };
        let Some(made) = made.filter(is_wanted) else { return Ok(false) };
        let prototype =
            self.shape(Shape::from_cell(made))?.and_then(|shape| shape.prototype(self.cx));
        let shape =
            prototype.map(|prototype| Shape::for_instances(self.cx, prototype)).transpose()?;
        Ok(shape.inspect(|shape| self.cx.heap.store_value_at(word, shape.value())).is_some())
    }

    fn learn_call(&mut self, subject: &Subject, seen: &Subject) -> Completion<bool> {
        let (site, twin) = (subject.site.offset(), seen.site.offset());
        feedback::join_call_count(self.cx.heap.cage_mut(), site, self.donor.heap.cage(), twin);
        let forwards =
            matches!(subject.instruction, Instruction::Call { .. } | Instruction::CallPlain { .. });
        let mut has_learned = !forwards
            && self
                .learn_instance_shape(site + CALL_TARGET.offset(), twin + CALL_TARGET.offset())?;
        for is_forwarded in [false, true] {
            for callees in seen.callees(self.donor, is_forwarded) {
                let callees = self.callees(callees)?;
                has_learned |= feedback::join_callees(self.cx, site, is_forwarded, callees);
            }
        }
        Ok(has_learned)
    }

    fn learn_entries(
        &mut self,
        [template, twin]: [Template; 2],
        subject: &Subject,
        seen: &Subject,
    ) -> Completion<bool> {
        let site = subject.site;
        // The donor's site keeps these shapes alive, and they never move.
        let bases: SmallVec<[Base; 16]> = seen.site.bases(self.donor.heap.cage()).collect();
        if seen.site.has_others(self.donor.heap.cage()) {
            site.note_other(self.cx.heap.cage_mut());
        }
        if bases.is_empty() {
            return Ok(false);
        }
        let (name, twin_name) = (subject.only_name(self.cx), seen.only_name(self.donor));
        let (Some(query), Some(twin_query)) =
            (subject.query(self.cx, template, name)?, seen.query(self.donor, twin, twin_name)?)
        else {
            return Ok(false);
        };
        let known = site.bases(self.cx.heap.cage()).count();
        for twin_base in bases {
            let base = self.base(twin_base)?;
            let is_on_spare = base.is_some() && self.is_on_spare(twin_base, twin_query.key)?;
            let Some(base) = base.filter(|_| !is_on_spare) else {
                site.note_other(self.cx.heap.cage_mut());
                continue;
            };
            let resolution = self.resolve((query, base), (twin_query, twin_base))?;
            if subject.tolerates_absence() || !matches!(resolution, Resolution::Missing) {
                site.record(self.cx, base, query, resolution)?;
            }
        }
        Ok(site.bases(self.cx.heap.cage()).count() > known)
    }

    /// A property that the donor has overwritten is no constant, or every isolate would find that out.
    fn resolve(
        &mut self,
        (query, base): (Query, Base),
        twin: (Query, Base),
    ) -> Completion<Resolution> {
        let resolution = query.resolve(self.cx, base)?;
        let changes = match (resolution, twin.0.resolve(self.donor, twin.1)?) {
            (Resolution::Constant(ours), Resolution::Constant(theirs)) => {
                ours != theirs && ours.as_reference().is_none_or(|it| self.cx.heap.is_immortal(it))
            }
            (
                Resolution::Constant(_) | Resolution::Unsettled,
                Resolution::Own(_) | Resolution::Inherited(..) | Resolution::Boxed(_),
            ) => true,
            _ => false,
        };
        if !changes {
            return Ok(resolution);
        }
        // A profile that is taken of the donor is to agree.
        Query { constants: Constants::None, ..twin.0 }.resolve(self.donor, twin.1)?;
        Query { constants: Constants::None, ..query }.resolve(self.cx, base)
    }
}
