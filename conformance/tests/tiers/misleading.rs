//! Makes a profile look as if it had been taken on inputs of other types.

use std::fs;
use std::path::Path;

use anyhow::Result;
use seawall_aot::{SavedProfile, SourceGraph};
use seawall_bytecode::profile::{
    Access, CallTarget, Callee, ElementReceivers, Known, Operands, PropertyProfile, SiteProfile,
};
use seawall_layout::Kinds;
use seawall_layout::object::{ElementKind, Slot};

/// Rewrites the profile file of `script`, and makes every function in it hot.
pub fn mislead(path: &Path, script: &Path) -> Result<()> {
    let mut units = SourceGraph::collect(script, None)?.units()?;
    let mut profile = SavedProfile::from_file_bytes(&fs::read(path)?)?.resolve(&mut units).profile;
    let closures = profile.functions.keys().map(|&function| Known::Closure(function)).collect();
    let mut liar = Liar { random: fastrand::Rng::with_seed(1), closures };
    for function in profile.functions.values_mut() {
        function.calls = function.calls.max(1_000);
        function.sites.values_mut().for_each(|site| liar.site(site));
    }
    Ok(fs::write(path, SavedProfile::capture(&profile, &units).to_file_bytes())?)
}

struct Liar {
    random: fastrand::Rng,
    closures: Vec<Known>,
}

impl Liar {
    /// Most sites stay true, so that code runs for a while before it meets a lie.
    fn site(&mut self, site: &mut SiteProfile) {
        if self.random.u8(..4) != 0 {
            return;
        }
        match site {
            SiteProfile::Arith(operands) => *operands = self.operands(),
            SiteProfile::Branch { operands, taken, not_taken } => {
                *operands = self.operands();
                std::mem::swap(taken, not_taken);
            }
            SiteProfile::Property(property) => self.property(property),
            SiteProfile::Element(element) => {
                element.receivers = ElementReceivers::array(self.element_kind());
                (element.values, element.missed) = (self.kinds(), false);
                element.named.iter_mut().for_each(|property| self.property(property));
            }
            SiteProfile::Call(call) => {
                let instance = call.targets.first().and_then(|target| target.instance);
                let count = self.random.usize(1..=2);
                call.targets =
                    (0..count).map(|_| CallTarget { callee: self.callee(), instance }).collect();
                call.forwarded = call.forwarded.map(|_| self.callee());
                call.bound_arguments = self.random.bool().then(|| self.random.u8(..3));
            }
            SiteProfile::Object(_, slots) => *slots = self.random.u8(..8),
            SiteProfile::Array(kind) => *kind = self.element_kind(),
        }
    }

    fn property(&mut self, property: &mut PropertyProfile) {
        property.has_others = false;
        for case in &mut property.cases {
            match &mut case.access {
                Access::Own(slot) | Access::Inherited(slot) | Access::Add { slot, .. } => {
                    *slot = match *slot {
                        Slot::Inline(offset) => Slot::Inline(offset + 8),
                        Slot::Overflow(index) => Slot::Overflow(index ^ 1),
                    };
                }
                Access::Constant(known) | Access::Accessor(known) => *known = self.closure(),
                _ => {}
            }
        }
    }

    fn operands(&mut self) -> Operands {
        Operands { lhs: self.kinds(), rhs: self.kinds(), inexact: false }
    }

    fn kinds(&mut self) -> Kinds {
        let all = [
            Kinds::INT32,
            Kinds::INT32,
            Kinds::NUMBER,
            Kinds::STRING,
            Kinds::BOOLEAN,
            Kinds::OBJECT,
        ];
        all[self.random.usize(..all.len())]
    }

    fn element_kind(&mut self) -> ElementKind {
        ElementKind(self.random.u8(..=ElementKind::HOLEY_ANY.0))
    }

    fn callee(&mut self) -> Callee {
        Callee { known: self.closure(), is_unique: self.random.bool() }
    }

    fn closure(&mut self) -> Known {
        self.closures[self.random.usize(..self.closures.len())]
    }
}
