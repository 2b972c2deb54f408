//! A figure for each program and engine, as Markdown.

use std::collections::BTreeMap;
use std::fmt;

use crate::engine::Engine;

#[derive(Clone, Copy, PartialEq)]
pub enum Better {
    Higher,
    Lower,
}

pub struct Table {
    pub title: &'static str,
    pub unit: &'static str,
    pub better: Better,
    pub engines: Vec<Engine>,
    /// The engines that every other's speed is compared with.
    pub ratios: &'static [Engine],
    pub rows: BTreeMap<String, Row>,
}

/// A figure for each engine, or why there is none.
type Row = Vec<Result<f64, String>>;

impl Table {
    pub fn new(
        title: &'static str,
        unit: &'static str,
        better: Better,
        engines: &[Engine],
    ) -> Self {
        Self { title, unit, better, engines: engines.into(), ratios: &[], rows: BTreeMap::new() }
    }

    /// Reports progress on standard error too.
    pub fn record(&mut self, program: &str, engine: Engine, figure: Result<f64, &anyhow::Error>) {
        let figure = figure.map_err(|error| format!("{error:#}"));
        let shown = figure.clone().map_or_else(|why| format!("failed: {why}"), rounded);
        eprintln!("{}, {program}, {}: {shown}", self.title, engine.name());
        let column = self.column(engine).expect("the table has the engine");
        let empty = vec![Err("not measured".to_owned()); self.engines.len()];
        self.rows.entry(program.to_owned()).or_insert(empty)[column] = figure;
    }

    pub fn has_failures(&self) -> bool {
        self.rows.values().flatten().any(Result::is_err)
    }

    fn column(&self, engine: Engine) -> Option<usize> {
        self.engines.iter().position(|&other| other == engine)
    }

    /// How many times as fast as `base` an engine is, on each program that both finished.
    pub fn speedups(&self, engine: Engine, base: Engine) -> Vec<f64> {
        let ratio = |row: &Row| {
            let figure = |engine| row[self.column(engine)?].as_ref().ok();
            let ratio = figure(engine)? / figure(base)?;
            Some(if self.better == Better::Higher { ratio } else { ratio.recip() })
        };
        self.rows.values().filter_map(ratio).collect()
    }

    /// A mean of only some programs says how many.
    fn summary(&self, figures: &[f64], show: fn(f64) -> String) -> String {
        match geometric_mean(figures) {
            None => String::new(),
            Some(mean) if figures.len() == self.rows.len() => format!("**{}**", show(mean)),
            Some(mean) => format!("{} (of {})", show(mean), figures.len()),
        }
    }

    fn line(
        &self,
        f: &mut fmt::Formatter<'_>,
        label: &str,
        cell: impl Fn(usize) -> String,
    ) -> fmt::Result {
        let cells: Vec<_> = (0..self.engines.len()).map(cell).collect();
        writeln!(f, "| {label} | {} |", cells.join(" | "))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let better = if self.better == Better::Higher { "higher" } else { "lower" };
        writeln!(f, "## {} ({}; {better} is better)\n", self.title, self.unit)?;
        self.line(f, "Program", |column| self.engines[column].name().to_owned())?;
        self.line(f, "---", |_| "---:".to_owned())?;
        for (program, row) in &self.rows {
            self.line(f, program, |column| row[column].clone().map_or("failed".into(), rounded))?;
        }
        self.line(f, "**Geometric mean**", |column| {
            let figures: Vec<_> = self.rows.values().flat_map(|row| row[column].clone()).collect();
            self.summary(&figures, rounded)
        })?;
        for &base in self.ratios.iter().filter(|base| self.engines.contains(base)) {
            self.line(f, &format!("**Speed against {}**", base.name()), |column| {
                self.summary(&self.speedups(self.engines[column], base), |it| format!("{it:.2}"))
            })?;
        }

        let mut separator = "\n";
        for (program, row) in &self.rows {
            for (engine, figure) in self.engines.iter().zip(row) {
                if let Err(why) = figure {
                    writeln!(f, "{separator}- {program}, {}: {why}", engine.name())?;
                    separator = "";
                }
            }
        }
        Ok(())
    }
}

pub fn geometric_mean(figures: &[f64]) -> Option<f64> {
    let logarithms: f64 = figures.iter().map(|figure| figure.ln()).sum();
    (!figures.is_empty()).then(|| (logarithms / figures.len() as f64).exp())
}

fn rounded(figure: f64) -> String {
    if figure < 99.95 {
        return format!("{figure:.1}");
    }
    let mut digits = format!("{figure:.0}");
    for end in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(end, ',');
    }
    digits
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn a_failure_is_shown_and_left_out_of_both_sides_of_a_ratio() {
        let mut table = Table::new("Calls", "µs", Better::Lower, &[Engine::Jit, Engine::QuickJs]);
        table.ratios = &[Engine::QuickJs];
        table.record("a", Engine::Jit, Ok(250.0));
        table.record("a", Engine::QuickJs, Ok(1000.0));
        table.record("b", Engine::Jit, Err(&anyhow!("wrong answer")));
        table.record("b", Engine::QuickJs, Ok(4e6));
        let expected = "\
## Calls (µs; lower is better)

| Program | JIT | QuickJS |
| --- | ---: | ---: |
| a | 250 | 1,000 |
| b | failed | 4,000,000 |
| **Geometric mean** | 250 (of 1) | **63,246** |
| **Speed against QuickJS** | 4.00 (of 1) | **1.00** |

- b, JIT: wrong answer
";
        assert_eq!(table.to_string(), expected);
    }
}
