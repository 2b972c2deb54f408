//! Names for functions and sites that depend on the source text, not on the bytecode's layout.
//!
//! A function's *own text* is its text without that of the functions inside it. A function is named
//! by a hash of its own text, and a site by its offset there. So an edit renames only the function
//! that it touches.

use std::collections::HashMap;
use std::hash::Hash;

use seawall_bytecode::{Function, Instruction, Label, Role, Span, Unit};
use xxhash_rust::xxh3::Xxh3;

use crate::format::stable_struct;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FunctionName {
    own_text_hash: u64,
    /// How many earlier functions of the source have the same hash.
    occurrence: u32,
}
stable_struct!(FunctionName { own_text_hash, occurrence });

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SiteName {
    own_offset: u32,
    /// The operation, such as `Add` or `GetNamed`.
    kind: String,
    /// How many earlier sites of the function have the same offset and kind.
    occurrence: u32,
}
stable_struct!(SiteName { own_offset, kind, occurrence });

/// The name of each function of `unit`, by index.
pub(super) fn function_names(unit: &Unit) -> Vec<FunctionName> {
    let mut seen = HashMap::new();
    let name = |function| {
        let mut hasher = Xxh3::new();
        for Span { start, end } in own_text(unit, function) {
            let piece = unit.source.as_bytes().get(start as usize..end as usize);
            hasher.update(piece.unwrap_or_default());
        }
        let own_text_hash = hasher.digest();
        FunctionName { own_text_hash, occurrence: count(&mut seen, own_text_hash) }
    };
    unit.functions.iter().map(name).collect()
}

/// The instructions of `function` that a profile can say something of, with their names.
pub(super) fn site_names(unit: &Unit, function: &Function) -> Vec<(Label, SiteName)> {
    let pieces = own_text(unit, function);
    let mut length = 0;
    let starts = pieces.iter().map(|piece| {
        length += piece.end - piece.start;
        length - (piece.end - piece.start)
    });
    let starts: Vec<u32> = starts.collect();
    let own_offset = |offset: u32| {
        let index = pieces.partition_point(|piece| piece.start <= offset).checked_sub(1)?;
        Some(starts[index] + offset.min(pieces[index].end) - pieces[index].start)
    };

    let mut seen = HashMap::new();
    let instructions = (0..).map(Label).zip(&function.code);
    let sites = instructions.filter(|&(pc, _)| can_be_profiled(function, pc));
    let name = |(pc, instruction): (Label, &Instruction)| {
        let own_offset = function.position_at(pc).and_then(|at| own_offset(at.offset)).unwrap_or(0);
        let kind = instruction.name();
        let occurrence = count(&mut seen, (own_offset, kind));
        (pc, SiteName { own_offset, kind: kind.to_owned(), occurrence })
    };
    sites.map(name).collect()
}

fn can_be_profiled(function: &Function, pc: Label) -> bool {
    let instruction = &function.code[pc.index()];
    let mut has_site = false;
    instruction.roles(|role| has_site |= matches!(role, Role::Site { .. }));
    has_site || instruction.flow().may_throw() || super::entry_after(function, pc).is_some()
}

/// The pieces of a function's own text, in order.
fn own_text(unit: &Unit, function: &Function) -> Vec<Span> {
    let Span { mut start, end } = function.span;
    let mut holes: Vec<Span> =
        function.children.iter().map(|&child| unit.functions[child as usize].span).collect();
    holes.sort_by_key(|hole| hole.start);
    let mut pieces = Vec::new();
    for hole in holes {
        let piece_end = hole.start.min(end);
        if piece_end > start {
            pieces.push(Span { start, end: piece_end });
        }
        start = start.max(hole.end);
    }
    if end > start {
        pieces.push(Span { start, end });
    }
    pieces
}

/// How often `key` has been counted before.
fn count<K: Eq + Hash>(seen: &mut HashMap<K, u32>, key: K) -> u32 {
    *seen.entry(key).and_modify(|count| *count += 1).or_insert(0)
}
