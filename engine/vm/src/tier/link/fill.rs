//! Chooses what each guarded link is to hold.

use rustc_hash::FxHashSet;
use seawall_bytecode::SiteId;
use seawall_bytecode::profile::{Access, Callee, ShapeId};
use seawall_code::{Code, Link, LinkId, LinkReceiver};
use seawall_layout::Ref;

use super::claim::{self, Proof};
use super::{EMPTY, Filled, LinkTable};
use crate::context::Word;
use crate::interpreter::cache::Base;
use crate::interpreter::feedback::Callees;
use crate::prelude::*;
use crate::tier::profile::{Subject, Witnesses, fingerprint};
use crate::values::function::Template;
use crate::values::object::Shape;

/// Making one claim true can empty a link that was filled before it, and then all are tried again.
const MAX_ROUNDS: usize = 3;

struct Linker<'a> {
    table: LinkTable,
    template: Template,
    links: &'a [Link],
    witnesses: Option<&'a Witnesses>,
    /// For each guarded link, the claims that lead back to it, in order.
    claims: Vec<Vec<LinkId>>,
    /// A copy of the table as it was.
    before: LinkTable,
}

pub(super) fn fill(
    cx: &mut Context,
    table: LinkTable,
    template: Template,
    code: &Code,
    witnesses: Option<&Witnesses>,
) -> Completion<Filled> {
    let length = cx.heap.length(table.0);
    let before = LinkTable(cx.heap.resized_values(table.0, length, EMPTY)?);
    let linker = Linker {
        table,
        template,
        links: &code.links,
        witnesses,
        claims: group_claims(&code.links),
        before,
    };
    for _ in 0..MAX_ROUNDS {
        let changes = cx.word(Word::WatchedChanges);
        if let Err(thrown) = linker.fill_all(cx) {
            linker.guards().for_each(|(guard, _)| table.set(cx, guard, EMPTY));
            return Err(thrown);
        } else if changes == cx.word(Word::WatchedChanges) {
            break;
        }
    }
    let contents = || linker.guards().map(|(guard, _)| table.get(cx, guard));
    let is_new = |link| table.get(cx, link) != EMPTY && table.get(cx, link) != before.get(cx, link);
    let has_changed = |guard: LinkId| {
        table.get(cx, guard) != EMPTY
            && (is_new(guard) || linker.claims[guard.0 as usize].iter().any(|&link| is_new(link)))
    };
    Ok(Filled {
        changed: linker.guards().any(|(guard, _)| has_changed(guard)),
        is_complete: contents().all(|content| content != EMPTY),
    })
}

fn group_claims(links: &[Link]) -> Vec<Vec<LinkId>> {
    let mut guards: Vec<LinkId> = Vec::with_capacity(links.len());
    let mut claims = vec![Vec::new(); links.len()];
    for (link, id) in links.iter().zip((0..).map(LinkId)) {
        let Link::Resolved { receiver, .. } = *link else {
            guards.push(id);
            continue;
        };
        let guard = match receiver {
            LinkReceiver::Shape(earlier) | LinkReceiver::Constructor(earlier) => {
                guards[earlier.0 as usize]
            }
            LinkReceiver::String | LinkReceiver::Number | LinkReceiver::Global => {
                LinkId::ASSUMPTIONS
            }
        };
        guards.push(guard);
        claims[guard.0 as usize].push(id);
    }
    claims
}

impl Linker<'_> {
    fn guards(&self) -> impl Iterator<Item = (LinkId, Link)> {
        (0..).map(LinkId).zip(self.links.iter().copied()).filter(|(_, link)| {
            matches!(
                link,
                Link::Assumptions | Link::Shape { .. } | Link::Callee { .. } | Link::Key(_)
            )
        })
    }

    fn fill_all(&self, cx: &mut Context) -> Completion<()> {
        // Keys come first, because claims on any other link may use them.
        for (guard, link) in self.guards() {
            let name = match link {
                Link::Key(site) => claim::locate(cx, self.template, site)?
                    .and_then(|(_, subject)| subject.only_name(cx)),
                _ => None,
            };
            let kept =
                if matches!(link, Link::Key(_)) { self.before.get(cx, guard) } else { EMPTY };
            self.table.set(cx, guard, name.map_or(kept, PropertyKey::raw));
        }
        let mut taken = FxHashSet::default();
        for (guard, link) in self.guards() {
            match link {
                Link::Assumptions => self.offer(cx, guard, Value::TRUE).map(drop)?,
                Link::Callee { site, callee, is_forwarded } => {
                    self.fill_callee(cx, guard, site, callee, is_forwarded)?
                }
                Link::Shape { id, kind } => {
                    let is_namesake = |cx: &mut Context, shape| fingerprint(cx, shape) == id;
                    taken.extend(self.fill_shape(cx, guard, id, kind, is_namesake)?);
                }
                _ => {}
            }
        }
        // Ids are only hints. A link that found no namesake makes do with a shape that has no link.
        for (guard, link) in self.guards() {
            if let Link::Shape { id, kind } = link
                && self.table.get(cx, guard) == EMPTY
            {
                let chosen =
                    self.fill_shape(cx, guard, id, kind, |_, shape| !taken.contains(&shape))?;
                taken.extend(chosen);
            }
        }
        Ok(())
    }

    fn fill_callee(
        &self,
        cx: &mut Context,
        guard: LinkId,
        site: SiteId,
        callee: Callee,
        is_forwarded: bool,
    ) -> Completion<()> {
        let seen = claim::locate(cx, self.template, site)?
            .map(|(_, subject)| subject.callees(cx, is_forwarded));
        let functions = seen.into_iter().flatten().filter_map(|seen| match seen {
            Callees::One(function) => Some(function.into()),
            _ => None,
        });
        let candidate = functions
            .chain([self.before.get(cx, guard)])
            .find(|&it| cx.is_callable(it) && claim::fits(cx, it, callee.known));
        if let Some(candidate) = candidate {
            self.offer(cx, guard, candidate)?;
        }
        Ok(())
    }

    fn fill_shape(
        &self,
        cx: &mut Context,
        guard: LinkId,
        id: ShapeId,
        kind: CellKind,
        is_wanted: impl Fn(&mut Context, Shape) -> bool,
    ) -> Completion<Option<Shape>> {
        for shape in self.candidates(cx, guard, id)? {
            if shape.kind(cx) == kind
                && is_wanted(cx, shape)
                && shape.observe(cx)
                && self.offer(cx, guard, shape.value())?
            {
                return Ok(Some(shape));
            }
        }
        Ok(None)
    }

    /// The witness; the shapes in the claims' caches, newest first; and what the link held. All are
    /// kept alive by where they were found.
    fn candidates(&self, cx: &mut Context, guard: LinkId, id: ShapeId) -> Completion<Vec<Shape>> {
        let mut shapes = Vec::from_iter(self.witnesses.and_then(|witnesses| witnesses.shape(id)));
        for claim in &self.claims[guard.0 as usize] {
            if let Link::Resolved { receiver, site, .. } = self.links[claim.0 as usize]
                && receiver == LinkReceiver::Shape(guard)
                && let Some((_, subject)) = claim::locate(cx, self.template, site)?
                    .filter(|(_, subject)| subject.has_entries())
            {
                for base in subject.site.bases(cx.heap.cage()).rev() {
                    match base {
                        Base::Shape(shape) if !shapes.contains(&shape) => shapes.push(shape),
                        _ => {}
                    }
                }
            }
        }
        shapes.extend(self.before.get(cx, guard).as_reference().map(Shape::from_cell));
        Ok(shapes)
    }

    /// Fills a guarded link with `content` if all its claims then hold.
    fn offer(&self, cx: &mut Context, guard: LinkId, content: Value) -> Completion<bool> {
        self.table.set(cx, guard, content);
        for &link in &self.claims[guard.0 as usize] {
            let Some(proof) = self.prove(cx, link)? else {
                self.table.set(cx, guard, EMPTY);
                return Ok(false);
            };
            self.table.set(cx, link, proof.content);
            if let Some(bucket) = proof.bucket {
                self.table.depend(cx, link, bucket, guard);
            }
        }
        Ok(true)
    }

    fn prove(&self, cx: &mut Context, link: LinkId) -> Completion<Option<Proof>> {
        let Link::Resolved { receiver, site, key, access } = self.links[link.0 as usize] else {
            return Ok(None);
        };
        let key = key.map(|key| self.table.get(cx, key));
        let content = match receiver {
            LinkReceiver::Shape(earlier) | LinkReceiver::Constructor(earlier) => {
                self.table.get(cx, earlier)
            }
            _ => Value::UNDEFINED,
        };
        // Code never gets past an empty link, so what follows from one is not held against the rest.
        if key == Some(EMPTY) || content == EMPTY {
            return Ok(Some(Proof { content: EMPTY, bucket: None }));
        }
        let Some(instruction) = claim::locate(cx, self.template, site)? else { return Ok(None) };
        let base = match (receiver, access) {
            (LinkReceiver::Constructor(_), Access::Instance { slots }) => {
                let shape = match content.as_object() {
                    Some(function) => Subject::instance_shape(cx, function)?,
                    None => None,
                };
                return Ok(shape.and_then(|shape| claim::prove_instance(cx, shape, slots)));
            }
            (LinkReceiver::Global, Access::Instance { slots }) => {
                let shape = instruction.1.first_instance_shape(cx);
                return Ok(shape.and_then(|shape| claim::prove_instance(cx, shape, slots)));
            }
            (_, Access::Literal { slots }) => return claim::prove_literal(cx, instruction, slots),
            (LinkReceiver::Constructor(_), _) => return Ok(None),
            (LinkReceiver::Shape(_), _) => {
                Base::Shape(Shape::from_cell(Ref::new(content.payload())))
            }
            (LinkReceiver::String, _) => Base::String,
            (LinkReceiver::Number, _) => Base::Number,
            (LinkReceiver::Global, _) => Base::Global,
        };
        claim::prove_access(cx, instruction, base, key.map(PropertyKey::from_raw), access)
    }
}
