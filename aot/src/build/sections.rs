//! Encodes the sections that belong to this engine.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use seawall_bytecode::{FunctionKind, Unit, UnitId};
use seawall_code::StoredCode;
use seawall_code::{Code, Tier};

use crate::artifact::StoredUnit;
use crate::format::stable::{Stable, encode};
use crate::{CodeHeader, ENGINE_ID, SourceGraph, StoredFunction};

pub(super) fn bytecode(graph: &SourceGraph, units: impl Iterator<Item = Unit>) -> Vec<u8> {
    let texts: HashMap<&str, u32> =
        graph.sources().iter().map(|source| &*source.text).zip(0..).collect();
    let without_text = |mut unit: Unit| {
        let source = texts.get(&*unit.source).copied();
        if source.is_some() {
            unit.source = Arc::default();
        }
        (source, unit)
    };
    let mut section = ENGINE_ID.to_owned().to_bytes();
    encode(units.map(without_text).collect::<Vec<StoredUnit>>(), &mut section);
    section
}

pub(super) fn code(
    header: &CodeHeader,
    manifest: &Vec<StoredFunction>,
    code: &StoredCode,
) -> Vec<u8> {
    let mut section = header.to_bytes();
    manifest.to_bytes().into_boxed_slice().write(&mut section);
    encode(code, &mut section);
    section
}

pub(super) fn manifest(
    stored: &StoredCode,
    units: &BTreeMap<UnitId, Arc<Unit>>,
) -> Vec<StoredFunction> {
    let mut code: Vec<&Code> = stored.all_code().collect();
    code.sort_by_key(|code| code.function);
    let describe = |entries: &[&Code]| {
        let unit = &units[&entries[0].function.unit];
        let function = &unit.functions[entries[0].function.index as usize];
        let count = |tier| entries.iter().filter(|code| code.tier == tier).count() as u32;
        StoredFunction {
            name: match function.name.to_string() {
                _ if function.kind == FunctionKind::TopLevel => "<top level>".to_owned(),
                name if name.is_empty() => "<anonymous>".to_owned(),
                name => name,
            },
            source: unit.name.clone(),
            line: unit.location(function.span.start).line,
            speculative_entries: count(Tier::Speculative),
            generic_entries: count(Tier::Generic),
            machine_code_bytes: entries.iter().map(|code| code.body.bytes() as u64).sum(),
        }
    };
    let mut manifest: Vec<_> =
        code.chunk_by(|a, b| a.function == b.function).map(describe).collect();
    manifest.sort_by(|a, b| (&a.source, a.line).cmp(&(&b.source, b.line)));
    manifest
}
