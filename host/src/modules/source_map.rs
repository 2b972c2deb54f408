//! Source maps. One is read when a stack trace first needs it, and ignored if it is not valid.

use std::collections::HashMap;
use std::sync::Mutex;

use oxc_sourcemap::{SourceMap, Token};
use seawall_aot::internal::{Sources, join_names};
use seawall_bytecode::{Goal, Location, Unit, UnitId};

use crate::lock;

#[derive(Default)]
pub(super) struct SourceMaps(Mutex<HashMap<UnitId, Option<Mappings>>>);

struct Mappings {
    files: Vec<String>,
    /// Sorted by their place in the generated code.
    tokens: Vec<Token>,
}

impl SourceMaps {
    /// The file and the place that generated code came from.
    pub fn original(
        &self,
        sources: &dyn Sources,
        unit: &Unit,
        at: Location,
    ) -> Option<(String, Location)> {
        // Text that a script evaluates does not get to name files.
        if !matches!(unit.goal, Goal::Script | Goal::Module | Goal::CommonJs) {
            return None;
        }
        let read = || Mappings::parse(&unit.name, &sources.source_map(&unit.name, &unit.source)?);
        lock(&self.0).entry(unit.id).or_insert_with(read).as_ref()?.find(at)
    }
}

impl Mappings {
    fn parse(name: &str, json: &str) -> Option<Self> {
        let map = SourceMap::from_json_string(json).ok()?;
        let root = map.get_source_root().filter(|root| !root.is_empty());
        let file = |source: Option<&str>| {
            let path = match (root, source.unwrap_or(name)) {
                (Some(root), source) => format!("{}/{source}", root.trim_end_matches('/')),
                (None, source) => source.to_owned(),
            };
            if path.contains("://") { path } else { join_names(name, &path) }
        };
        let mut tokens: Vec<Token> = map.get_tokens().collect();
        tokens.sort_by_key(generated_place);
        Some(Self { files: map.get_sources().map(file).collect(), tokens })
    }

    /// A map counts from 0.
    fn find(&self, Location { line, column }: Location) -> Option<(String, Location)> {
        let count =
            self.tokens.partition_point(|token| generated_place(token) < (line - 1, column));
        let token = self.tokens[..count].last().filter(|token| token.get_dst_line() == line - 1)?;
        let file = self.files.get(token.get_source_id()? as usize)?;
        let [line, column] =
            [token.get_src_line(), token.get_src_col()].map(|from| from.saturating_add(1));
        Some((file.clone(), Location { line, column }))
    }
}

fn generated_place(token: &Token) -> (u32, u32) {
    (token.get_dst_line(), token.get_dst_col())
}
