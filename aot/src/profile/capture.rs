//! From a live profile to a stored one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use seawall_bytecode::profile::{FunctionProfile, Profile};
use seawall_bytecode::{Function, FunctionId, Goal, Unit, UnitId};

use super::feedback::{FunctionReference, Writer};
use super::names::{function_names, site_names};
use super::{
    EvaluatedText, Form, Origin, ProfiledFunction, ProfiledSite, ProfiledSource, SavedProfile,
    text_hash,
};
use crate::format::Trailing;

/// A profile keeps at most this much text from `eval` and `new Function`, the most called first.
const MAX_EVALUATED_BYTES: usize = 8 << 20;

impl SavedProfile {
    /// Stores what `profile` says of `units`.
    #[doc(hidden)]
    pub fn capture(profile: &Profile, units: &BTreeMap<UnitId, Arc<Unit>>) -> Self {
        let units = worth_keeping(profile, units);
        let indices: HashMap<UnitId, u32> = units.iter().map(|unit| unit.id).zip(0..).collect();
        let names: Vec<_> = units.iter().map(|unit| function_names(unit)).collect();
        let refer = |function: FunctionId| {
            let source = *indices.get(&function.unit)?;
            let name = *names[source as usize].get(function.index as usize)?;
            Some(FunctionReference { source, name })
        };

        let source = |unit: &&Unit| {
            let function = |(id, seen): (&FunctionId, &FunctionProfile)| {
                let name = refer(*id)?.name;
                let sites = sites(unit, &unit.functions[id.index as usize], seen, &refer);
                Some(ProfiledFunction { name, calls: seen.calls, sites })
            };
            let functions = profiles_of(profile, unit).filter_map(function).collect();
            ProfiledSource { name: unit.name.clone(), origin: origin(unit, &indices), functions }
        };
        Self {
            fallen_protectors: profile.fallen_protectors,
            hot_patterns: Trailing(profile.hot_patterns.iter().cloned().collect()),
            sources: units.iter().map(source).collect(),
        }
    }
}

fn profiles_of<'a>(
    profile: &'a Profile,
    unit: &Unit,
) -> impl Iterator<Item = (&'a FunctionId, &'a FunctionProfile)> + use<'a> {
    profile.functions.range(unit.function_id(0)..=unit.function_id(u32::MAX))
}

/// The units to store, each after its caller.
fn worth_keeping<'a>(profile: &Profile, units: &'a BTreeMap<UnitId, Arc<Unit>>) -> Vec<&'a Unit> {
    let (mut evaluated, mut kept): (Vec<&Unit>, Vec<&Unit>) =
        units.values().map(Arc::as_ref).partition(|unit| super::is_evaluated(unit));
    evaluated.retain(|unit| profiles_of(profile, unit).next().is_some());
    evaluated.sort_by_cached_key(|unit| {
        Reverse(profiles_of(profile, unit).map(|(_, seen)| seen.calls).max())
    });

    let mut room = MAX_EVALUATED_BYTES;
    let mut by_caller: HashMap<UnitId, Vec<&Unit>> = HashMap::new();
    for unit in evaluated {
        let Some(rest) = room.checked_sub(unit.source.len()) else { continue };
        room = rest;
        match unit.goal {
            Goal::DirectEval { caller, .. } => by_caller.entry(caller).or_default().push(unit),
            _ => kept.push(unit),
        }
    }
    let mut next = 0;
    while let Some(caller) = kept.get(next) {
        kept.extend(by_caller.remove(&caller.id).into_iter().flatten());
        next += 1;
    }
    kept
}

fn origin(unit: &Unit, indices: &HashMap<UnitId, u32>) -> Origin {
    let form = match unit.goal {
        Goal::Eval => Form::IndirectEval,
        Goal::DirectEval { caller, scope } => Form::DirectEval(indices[&caller], scope.0),
        Goal::Function { body_start } => Form::Function(body_start),
        _ => return Origin::File(text_hash(unit)),
    };
    let text = Arc::clone(&unit.source);
    Origin::Evaluated(EvaluatedText { text, has_lone_surrogates: unit.has_lone_surrogates, form })
}

fn sites(
    unit: &Unit,
    function: &Function,
    seen: &FunctionProfile,
    refer: &dyn Fn(FunctionId) -> Option<FunctionReference>,
) -> Vec<ProfiledSite> {
    let hot_entries: HashSet<_> = seen.hot_entries.iter().copied().collect();
    let site = |(pc, name)| {
        let mut writer = Writer { out: Vec::new(), refer };
        if let Some(site) = seen.sites.get(&pc) {
            writer.site(site);
        }
        let failures = seen.failures.get(&pc).copied().unwrap_or(0);
        let is_hot_entry =
            super::entry_after(function, pc).is_some_and(|at| hot_entries.contains(&at));
        let has_news = !writer.out.is_empty() || failures > 0 || is_hot_entry;
        has_news.then(|| ProfiledSite { name, failures, is_hot_entry, feedback: writer.out.into() })
    };
    site_names(unit, function).into_iter().filter_map(site).collect()
}
