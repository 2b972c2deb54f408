//! Joins profiles, so that code compiled from the result expects what any of them saw.

use std::collections::btree_map::Entry;

use seawall_layout::Kinds;

use super::{
    Access, CallProfile, CallTarget, Callee, ElementProfile, FunctionProfile, Known, Operands,
    Profile, PropertyProfile, SiteProfile,
};

const MAX_CASES: usize = 16;

impl Profile {
    pub fn merge(&mut self, other: &Self) {
        self.fallen_protectors |= other.fallen_protectors;
        self.hot_patterns.extend(other.hot_patterns.iter().cloned());
        for (&id, function) in &other.functions {
            self.functions.entry(id).or_default().merge(function);
        }
    }
}

impl FunctionProfile {
    pub fn merge(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        for (&pc, site) in &other.sites {
            match self.sites.entry(pc) {
                Entry::Vacant(vacant) => drop(vacant.insert(site.clone())),
                Entry::Occupied(mut own) => own.get_mut().merge(site),
            }
        }
        for (&pc, &count) in &other.failures {
            let own = self.failures.entry(pc).or_default();
            *own = count.max(*own);
        }
        self.hot_entries.extend(&other.hot_entries);
        self.hot_entries.sort_unstable();
        self.hot_entries.dedup();
    }
}

impl SiteProfile {
    fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Arith(own), Self::Arith(other)) => own.merge(*other),
            (
                Self::Branch { operands, taken, not_taken },
                Self::Branch { operands: other, taken: also_taken, not_taken: also_not_taken },
            ) => {
                operands.merge(*other);
                *taken = taken.saturating_add(*also_taken);
                *not_taken = not_taken.saturating_add(*also_not_taken);
            }
            (Self::Property(own), Self::Property(other)) => own.merge(other),
            (Self::Element(own), Self::Element(other)) => own.merge(other),
            (Self::Call(own), Self::Call(other)) => own.merge(other),
            (Self::Array(own), Self::Array(other)) => *own = own.join(*other),
            // A literal always makes the same shape, and other pairs come from a damaged file.
            _ => {}
        }
    }

    /// The functions that the instruction was seen to call, or to load as constants.
    pub fn callees(&self) -> Vec<crate::FunctionId> {
        let known: Vec<Known> = match self {
            Self::Call(call) => {
                let called = call.targets.iter().map(|target| target.callee);
                called.chain(call.forwarded).map(|callee| callee.known).collect()
            }
            Self::Property(property)
            | Self::Element(ElementProfile { named: Some(property), .. }) => {
                let function = |access| match access {
                    Access::Accessor(known) | Access::Constant(known) => Some(known),
                    _ => None,
                };
                property.cases.iter().filter_map(|case| function(case.access)).collect()
            }
            _ => Vec::new(),
        };
        let closure = |known| if let Known::Closure(id) = known { Some(id) } else { None };
        known.into_iter().filter_map(closure).collect()
    }
}

impl Operands {
    fn merge(&mut self, other: Self) {
        self.lhs |= other.lhs;
        self.rhs |= other.rhs;
        self.inexact |= other.inexact;
    }
}

impl Known {
    /// What is true of both, if anything is.
    fn join(self, other: Self) -> Option<Self> {
        let kind = |known| if let Self::Kind(kind) = known { kind } else { Kinds::OBJECT };
        if self == other {
            Some(self)
        } else {
            (kind(self) == kind(other)).then_some(Self::Kind(kind(self)))
        }
    }
}

impl Access {
    /// An access that can be linked wherever either could, or else the first.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(own), Self::Constant(other)) => {
                own.join(other).map_or(self, Self::Constant)
            }
            (Self::Accessor(own), Self::Accessor(other)) => {
                own.join(other).map_or(self, Self::Accessor)
            }
            (Self::Constant(_), Self::Own(_) | Self::Inherited(_) | Self::Boxed) => other,
            _ => self,
        }
    }
}

impl PropertyProfile {
    fn merge(&mut self, other: &Self) {
        self.has_others |= other.has_others;
        for case in &other.cases {
            match self.cases.iter().position(|own| own.receiver == case.receiver) {
                Some(own) => self.cases[own].access = self.cases[own].access.join(case.access),
                None if self.cases.len() < MAX_CASES => self.cases.push(*case),
                None => self.has_others = true,
            }
        }
    }
}

impl ElementProfile {
    fn merge(&mut self, other: &Self) {
        let saw_many_names = |seen: &Self| {
            seen.named.is_none() && seen.keys.intersects(Kinds::STRING | Kinds::SYMBOL)
        };
        match (saw_many_names(self) || saw_many_names(other), &other.named) {
            (true, _) => self.named = None,
            (false, Some(named)) => self.named.get_or_insert_default().merge(named),
            (false, None) => {}
        }
        self.receivers.0 |= other.receivers.0;
        self.keys |= other.keys;
        self.values |= other.values;
        self.missed |= other.missed;
    }
}

impl CallProfile {
    fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.forwarded = Callee::join(self.forwarded, other.forwarded);
        self.bound_arguments = self.bound_arguments.or(other.bound_arguments);
        let saw_many = self.targets.is_empty() || other.targets.is_empty();
        for target in &other.targets {
            match self.targets.iter_mut().find(|own| own.callee.known == target.callee.known) {
                Some(own) => own.merge(target),
                None => self.targets.push(*target),
            }
        }
        if saw_many || self.targets.len() > Self::MAX_TARGETS {
            self.targets.clear();
        }
    }
}

impl CallTarget {
    fn merge(&mut self, other: &Self) {
        self.callee.is_unique &= other.callee.is_unique;
        // The larger instance has room for the fields of both.
        let largest =
            other.instance.into_iter().chain(self.instance).max_by_key(|&(_, slots)| slots);
        self.instance = largest.filter(|_| self.callee.is_unique);
    }
}

impl Callee {
    fn join(own: Option<Self>, other: Option<Self>) -> Option<Self> {
        let (own, other) = own.zip(other).filter(|(own, other)| own.known == other.known)?;
        Some(Self { is_unique: own.is_unique && other.is_unique, ..own })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{PropertyCase, Receiver};
    use super::*;

    fn global(access: Access) -> PropertyProfile {
        PropertyProfile {
            cases: vec![PropertyCase { receiver: Receiver::Global, access }],
            has_others: false,
        }
    }

    #[test]
    fn a_global_that_changed_in_either_run_is_no_constant() {
        let constant = global(Access::Constant(Known::Kind(Kinds::INT32)));
        for (mut first, second) in
            [(constant.clone(), global(Access::Boxed)), (global(Access::Boxed), constant)]
        {
            first.merge(&second);
            assert_eq!(first, global(Access::Boxed));
        }
    }

    #[test]
    fn counts_saturate() {
        let mut function = FunctionProfile { calls: u64::MAX - 1, ..Default::default() };
        function.merge(&function.clone());
        assert_eq!(function.calls, u64::MAX);
    }
}
