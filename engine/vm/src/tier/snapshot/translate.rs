//! Finds in the primer's heap the twins of a donor's cells.
//!
//! Both heaps hold the first snapshot's cells, at the same offsets. Any other cell has a twin only if
//! it can be made from those and from names, so no value that the donor computed is carried over.
//! The donor may be damaged, so what it says of a cell is checked against the primer's own.

use rustc_hash::{FxHashMap, FxHashSet};
use seawall_layout::{Ref, Tag};

use crate::interpreter::cache::Base;
use crate::interpreter::feedback::Callees;
use crate::prelude::*;
use crate::values::function::Template;
use crate::values::object::{Shape, Step, Traits};
use crate::values::program::FunctionIndex;
use crate::values::string;

/// A longer name, or a longer chain of shapes, is more likely data than structure.
const MAX_NAME_LENGTH: u32 = 64;
const MAX_DEPTH: u32 = 160;

pub(super) struct Translator<'a> {
    pub cx: &'a mut Context,
    pub donor: &'a mut Context,
    common: &'a FxHashSet<Ref>,
    shapes: FxHashMap<Shape, Option<Shape>>,
    /// Transitions are weak, and `shapes` is no root.
    kept: RootedVec<Shape>,
}

impl<'a> Translator<'a> {
    pub fn new(cx: &'a mut Context, donor: &'a mut Context, common: &'a FxHashSet<Ref>) -> Self {
        Self { cx, donor, common, shapes: FxHashMap::default(), kept: RootedVec::new() }
    }

    /// The kind of one of the first snapshot's cells, if that is what the offset is.
    fn common_kind(&self, cell: Ref) -> Option<CellKind> {
        self.common.contains(&cell).then(|| self.cx.heap.kind(cell))
    }

    pub fn template(&mut self, twin: Template) -> Completion<Option<Template>> {
        let index = twin.index(self.donor.heap.cage());
        let theirs =
            self.donor.units.contains(index.unit).then(|| self.donor.units.unit(index.unit));
        // Code from `eval` may have another index here.
        let own = theirs.and_then(|unit| {
            let own = self.cx.units.namesake(unit)?;
            ((index.function as usize) < unit.functions.len()).then_some(own)
        });
        own.map(|unit| self.cx.template_at(FunctionIndex { unit, ..index })).transpose()
    }

    /// A string goes by its text, because only the donor may have interned that very cell.
    pub fn key(&mut self, twin: PropertyKey) -> Completion<Option<PropertyKey>> {
        let Some(name) = twin.as_string() else {
            let symbol =
                twin.as_name().filter(|&cell| self.common_kind(cell) == Some(CellKind::Symbol));
            return Ok(
                symbol.map(|cell| PropertyKey::from_raw(Value::reference(Tag::Symbol, cell)))
            );
        };
        let name = name.as_flat(self.donor).filter(|_| name.len(self.donor) <= MAX_NAME_LENGTH);
        let interned =
            name.map(|name| string::intern_units(self.cx, name.units(self.donor))).transpose()?;
        Ok(interned.map(PropertyKey::interned))
    }

    pub fn base(&mut self, twin: Base) -> Completion<Option<Base>> {
        let Base::Shape(shape) = twin else { return Ok(Some(twin)) };
        Ok(self.shape(shape)?.map(Base::Shape))
    }

    /// A closure that the donor made stands for all those of its function.
    pub fn callees(&mut self, twin: Callees) -> Completion<Callees> {
        let template = match twin {
            Callees::One(function)
                if !self.common_kind(function.cell()).is_some_and(CellKind::is_callable) =>
            {
                Template::of(self.donor, function.into())
            }
            Callees::Closures(template) => Some(template),
            _ => return Ok(twin),
        };
        let template = template.map_or(Ok(None), |template| self.template(template))?;
        Ok(template.map_or(Callees::Many, Callees::Closures))
    }

    pub fn shape(&mut self, twin: Shape) -> Completion<Option<Shape>> {
        let shape = self.shape_within(twin, MAX_DEPTH)?;
        // Shapes that look alike have their ids in the order in which a profile met them.
        if let (Some(shape), id @ 1..) = (shape, twin.fingerprint(self.donor)) {
            shape.set_fingerprint(self.cx, id);
        }
        Ok(shape)
    }

    fn shape_within(&mut self, twin: Shape, depth: u32) -> Completion<Option<Shape>> {
        if self.common_kind(twin.cell()) == Some(CellKind::Shape)
            && !twin.is(self.cx, Traits::RETIRED)
        {
            return Ok(Some(twin));
        } else if let Some(&known) = self.shapes.get(&twin) {
            return Ok(known);
        }
        let Some(depth) = depth.checked_sub(1) else { return Ok(None) };
        if !twin.is_shared(self.donor) {
            return self.unique_shape(twin);
        }
        let shape = self.shared_shape(twin, depth)?;
        shape.map(|shape| self.kept.push(self.cx, shape)).transpose()?;
        self.shapes.insert(twin, shape);
        Ok(shape)
    }

    /// Only a watched shape knows its object.
    fn unique_shape(&mut self, twin: Shape) -> Completion<Option<Shape>> {
        if !twin.is(self.donor, Traits::WATCHED) || twin.is(self.donor, Traits::RETIRED) {
            return Ok(None);
        }
        let Some(owner) = self.common_object(twin.owner(self.donor))? else { return Ok(None) };
        owner.watch(self.cx)?;
        Ok(Some(owner.shape(self.cx)))
    }

    fn shared_shape(&mut self, twin: Shape, depth: u32) -> Completion<Option<Shape>> {
        let step = match twin.last_step(self.donor) {
            Some(Step::Root { kind, internal_slots, inline_slots }) => {
                let Some(prototype) = self.prototype(twin, depth)? else { return Ok(None) };
                let root =
                    Shape::find_root(self.cx, kind, prototype, internal_slots, inline_slots)?;
                if twin.is_settled(self.donor) {
                    let slots = twin.slot_count(self.donor);
                    root.settle(self.cx, slots.saturating_sub(root.slots_taken(self.cx)));
                }
                return Ok(Some(root));
            }
            Some(Step::Add(key, flags)) => self.key(key)?.map(|key| Step::Add(key, flags)),
            Some(Step::Reconfigure(key, flags)) => {
                self.key(key)?.map(|key| Step::Reconfigure(key, flags))
            }
            Some(Step::Restrict(level)) => Some(Step::Restrict(level)),
            Some(Step::Inherit(None)) => Some(Step::Inherit(None)),
            // That step is found by the prototype's identity hash, which the donor may have given it.
            Some(Step::Inherit(Some(_))) | None => None,
        };
        let (Some(step), Some(parent)) = (step, twin.parent(self.donor)) else { return Ok(None) };
        self.shape_within(parent, depth)?.map(|parent| parent.follow(self.cx, step)).transpose()
    }

    fn prototype(&mut self, twin: Shape, depth: u32) -> Completion<Option<Option<JsObject>>> {
        let Some(prototype) = twin.prototype(self.donor) else { return Ok(Some(None)) };
        match self.common_object(prototype)? {
            None => Ok(self.spare_for(prototype, depth)?.map(Some)),
            common => Ok(Some(common)),
        }
    }

    /// The blank that stands for the prototype of a class that the donor defined.
    fn spare_for(&mut self, twin: JsObject, depth: u32) -> Completion<Option<JsObject>> {
        let (Some(class), Some(depth)) = (self.constructor_of(twin), depth.checked_sub(1)) else {
            return Ok(None);
        };
        let template = self.template(Template::of_closure(self.donor.heap.cage(), class))?;
        match template.zip(self.prototype(twin.shape(self.donor), depth)?) {
            Some((template, parent)) => template.reserve_prototype(self.cx, parent),
            None => Ok(None),
        }
    }

    /// Whether the donor finds `key` on a prototype that has only a blank here.
    pub fn is_on_spare(&mut self, twin: Base, key: PropertyKey) -> Completion<bool> {
        let Base::Shape(mut shape) = twin else { return Ok(false) };
        let mut holder = None;
        for _ in 0..MAX_DEPTH {
            if shape.find(self.donor, key).is_some() {
                return holder
                    .map_or(Ok(false), |holder| Ok(self.common_object(holder)?.is_none()));
            }
            holder = shape.prototype(self.donor);
            let Some(prototype) = holder else { break };
            shape = prototype.shape(self.donor);
        }
        Ok(false)
    }

    /// The donor's closure whose `prototype` this is.
    fn constructor_of(&self, twin: JsObject) -> Option<JsObject> {
        let donor = &*self.donor;
        let field = twin.shape(donor).find(donor, names::CONSTRUCTOR)?;
        field.stored(donor, twin).as_object().filter(|function| {
            function.kind(donor) == CellKind::Closure
                && donor.heap.get(function.cell(), cells::CLOSURE_PROTOTYPE) == twin.value()
        })
    }

    /// One of the snapshot's objects, or the `prototype` that one of its functions got when asked.
    fn common_object(&mut self, twin: JsObject) -> Completion<Option<JsObject>> {
        let function = self.constructor_of(twin);
        // A blank that the donor has taken may be among the snapshot's cells too.
        if function.is_some_and(|it| self.common_kind(it.cell()) != Some(CellKind::Closure)) {
            return Ok(None);
        } else if self
            .common_kind(twin.cell())
            .is_some_and(|kind| kind as u8 >= CellKind::Object as u8)
        {
            return Ok(Some(twin));
        }
        let Some(function) = function else { return Ok(None) };
        // Reading it as a property could run a getter.
        let field = function.shape(self.cx).find(self.cx, names::PROTOTYPE);
        match field.filter(|field| !field.has(crate::values::object::Flags::ACCESSOR)) {
            Some(field) => Ok(function.read_field(self.cx, names::PROTOTYPE, field)?.as_object()),
            None => Ok(None),
        }
    }
}
