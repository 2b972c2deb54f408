//! One generated program: a function, and the rounds of calls that warm it up and then surprise it.

use std::fmt::Write;

use fastrand::Rng;
use indexmap::IndexMap;

use crate::grammar::{Piece, Tree, rule};

/// Programs share an isolate in batches of this many seeds.
pub const BATCH: u64 = 50;
/// Only the last few of a batch change the builtins, so that the others keep their fast paths.
const VANDALS: u64 = 4;

/// The calls in a round. The JIT needs most of them, to compile or to compile again.
const CALLS: u32 = 10;
const LAST_CALLS: u32 = 4;

/// Each parameter, with the rules for its usual and its odd values.
const INPUTS: [(&str, &str, &str); 4] = [
    ("a", "numbers", "oddNumbers"),
    ("b", "numbers", "oddNumbers"),
    ("o", "objects", "oddObjects"),
    ("list", "list", "oddList"),
];

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// A program in a block has scope variables where another has globals.
    is_in_block: bool,
    /// The directive, the statements and the result.
    body: Vec<Tree>,
    declarations: IndexMap<&'static str, Tree>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    /// An input is missing if the function never reads it.
    Round {
        calls: u32,
        inputs: [Option<Tree>; 4],
    },
    Change(Tree),
}

impl Program {
    /// Another `attempt` gives another program, in place of one that ran away.
    pub fn generate(seed: u64, attempt: u64, size: u32) -> Self {
        let random = &mut Rng::with_seed(Rng::with_seed(seed).u64(..).wrapping_add(attempt));
        let mut body = vec![rule("strictness").grow(random, 0)];
        let mut left = random.u32(1..=size);
        while left > 0 {
            let share = random.u32(left.div_ceil(2)..=left).min(8);
            body.push(rule("statement").grow(random, share));
            left -= share;
        }
        body.push(rule("result").grow(random, 0));

        let (declarations, steps) = Default::default();
        let mut program = Self { seed, is_in_block: random.bool(), body, declarations, steps };
        program.declare(random);
        program.add_rounds(random, 2 + size / 8);
        program
    }

    fn add_rounds(&mut self, random: &mut Rng, surprises: u32) {
        let function = Writer::new(self).function();
        let words = function.split(|it: char| !it.is_alphanumeric());
        // One mention is the parameter itself.
        let is_read = |name| words.clone().filter(|&word| word == name).count() > 1;
        let mut inputs =
            INPUTS.map(|(name, usual, _)| is_read(name).then(|| rule(usual).grow(random, 0)));
        self.add_step(Step::Round { calls: CALLS, inputs: inputs.clone() }, random);

        for left in (0..surprises).rev() {
            let is_vandal = self.seed % BATCH >= BATCH - VANDALS && left == surprises - 1;
            let subject = if is_vandal { &function } else { &self.text() };
            let changes = rule(if is_vandal { "vandalism" } else { "change" });
            let change = changes.grow_to_suit(random, 0, subject);
            if let Some(change) = change.filter(|_| is_vandal || random.u8(..3) == 0) {
                self.add_step(Step::Change(change), random);
            } else {
                let read: Vec<_> = (0..INPUTS.len()).filter(|&it| inputs[it].is_some()).collect();
                for _ in 0..random.u8(1..=2) {
                    let index = read[random.usize(..read.len())];
                    inputs[index] = Some(rule(INPUTS[index].2).grow(random, 0));
                }
            }
            let calls = if left == 0 { LAST_CALLS } else { CALLS };
            self.add_step(Step::Round { calls, inputs: inputs.clone() }, random);
        }
    }

    fn add_step(&mut self, step: Step, random: &mut Rng) {
        self.steps.push(step);
        self.declare(random);
    }

    /// Chooses a declaration for each name that has none.
    pub fn declare(&mut self, random: &mut Rng) {
        let mut names = Vec::new();
        let collect = |tree: &Tree, names: &mut Vec<_>| {
            tree.render(&mut |piece| {
                if let Piece::Declared(name) = piece {
                    names.push(name);
                }
            });
        };
        self.trees().into_iter().for_each(|tree| collect(tree, &mut names));
        while let Some(name) = names.pop() {
            if !self.declarations.contains_key(name) {
                let declaration = rule(name).grow(random, 0);
                collect(&declaration, &mut names);
                self.declarations.insert(name, declaration);
            }
        }
    }

    /// The roots of all of its trees.
    pub fn trees(&mut self) -> Vec<&mut Tree> {
        let mut trees: Vec<_> = self.body.iter_mut().collect();
        for step in &mut self.steps {
            match step {
                Step::Round { inputs, .. } => trees.extend(inputs.iter_mut().flatten()),
                Step::Change(change) => trees.push(change),
            }
        }
        trees.extend(self.declarations.values_mut());
        trees
    }

    pub fn text(&self) -> String {
        let mut writer = Writer::new(self);
        let function = writer.function();
        let steps: String = self.steps.iter().map(|step| writer.step(step)).collect();
        let (open, close) = if self.is_in_block { ("{\n", "}\n") } else { ("", "") };
        format!("begin({});\n{open}{}{function}{steps}{close}", self.seed, writer.globals)
    }
}

/// Writes a program's parts, and gathers the declarations that they need.
struct Writer<'a> {
    program: &'a Program,
    declared: Vec<&'static str>,
    globals: String,
    locals: String,
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, declared: Vec::new(), globals: String::new(), locals: String::new() }
    }

    fn function(&mut self) -> String {
        let lines: Vec<_> = self.program.body.iter().map(|tree| self.tree(tree)).collect();
        let [directive, statements @ .., result] = &lines[..] else {
            unreachable!("a body has a directive and a result")
        };
        let (seed, locals, statements) = (self.program.seed, &self.locals, statements.join("\n  "));
        format!(
            "function f_{seed}(a, b, o, list) {{ {directive}\n  let x = a, y = 1, i = 0;\n\
             {locals}  {statements}\n  return {result};\n}}\n"
        )
    }

    fn step(&mut self, step: &Step) -> String {
        match step {
            Step::Change(change) => {
                format!("try {{ {} }} catch (error) {{ note(error); }}\n", self.tree(change))
            }
            Step::Round { calls, inputs } => {
                let mut input = |it: &Option<Tree>| it.as_ref().map(|tree| self.tree(tree));
                let [a, b, o, list] = inputs.each_ref().map(&mut input);
                let [a, b, o] = [a, b, o].map(|values| values.unwrap_or_else(|| "[0]".into()));
                let (seed, list) = (self.program.seed, list.unwrap_or_else(|| "0".into()));
                format!("round(f_{seed}, {calls}, {a}, {b}, {o}, () => ({list}));\n")
            }
        }
    }

    fn tree(&mut self, tree: &Tree) -> String {
        let mut text = String::new();
        tree.render(&mut |piece| match piece {
            Piece::Text(part) => text.push_str(part),
            Piece::Declared(name) => {
                self.declare(name);
                text.push_str(&name[1..]);
                if !rule(name).is_local {
                    let _ = write!(text, "_{}", self.program.seed);
                }
            }
        });
        text
    }

    /// What a declaration needs is written before it.
    fn declare(&mut self, name: &'static str) {
        if !self.declared.contains(&name) {
            self.declared.push(name);
            let text = self.tree(&self.program.declarations[name]);
            let _ = if rule(name).is_local {
                writeln!(self.locals, "  {text}")
            } else {
                writeln!(self.globals, "{text}")
            };
        }
    }
}

pub fn script(programs: &[Program]) -> String {
    programs.iter().map(Program::text).collect()
}
