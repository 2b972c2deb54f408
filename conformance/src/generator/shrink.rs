//! Makes a failing batch as short as it can be while it still fails.

use fastrand::Rng;

use crate::grammar::Tree;
use crate::program::{Program, script};

struct Shrinker<'a> {
    programs: Vec<Program>,
    length: usize,
    fails: &'a mut dyn FnMut(&str) -> bool,
}

/// `fails` says whether a script still shows the failure.
pub fn shrink(programs: Vec<Program>, fails: &mut dyn FnMut(&str) -> bool) -> Vec<Program> {
    let mut shrinker = Shrinker { length: script(&programs).len(), programs, fails };
    shrinker.drop_programs();
    loop {
        let before = shrinker.length;
        for index in 0..shrinker.programs.len() {
            shrinker.drop_steps(index);
            let mut root = 0;
            while root < shrinker.programs[index].trees().len() {
                shrinker.simplify(index, &mut vec![root]);
                root += 1;
            }
        }
        if shrinker.length == before {
            return shrinker.programs;
        }
    }
}

impl Shrinker<'_> {
    /// Keeps an edit that leaves a shorter script which still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Program>)) -> bool {
        let mut edited = self.programs.clone();
        edit(&mut edited);
        let text = script(&edited);
        let is_better = text.len() < self.length && (self.fails)(&text);
        if is_better {
            (self.programs, self.length) = (edited, text.len());
        }
        is_better
    }

    /// Tries long runs first, since one program is usually enough.
    fn drop_programs(&mut self) {
        let mut run = self.programs.len();
        while run > 1 {
            run = run.div_ceil(2);
            let mut start = 0;
            while start < self.programs.len() {
                let end = self.programs.len().min(start + run);
                if !self.attempt(|programs| drop(programs.drain(start..end))) {
                    start = end;
                }
            }
        }
    }

    fn drop_steps(&mut self, program: usize) {
        for step in (0..self.programs[program].steps.len()).rev() {
            self.attempt(|programs| drop(programs[program].steps.remove(step)));
        }
    }

    /// Replaces the tree at `path`, and then its parts.
    fn simplify(&mut self, program: usize, path: &mut Vec<usize>) {
        for replacement in tree_at(&mut self.programs[program], path).replacements() {
            let replace = |programs: &mut Vec<Program>| {
                *tree_at(&mut programs[program], path) = replacement;
                programs[program].declare(&mut Rng::with_seed(0));
            };
            if self.attempt(replace) {
                break;
            }
        }
        for child in 0..tree_at(&mut self.programs[program], path).children.len() {
            path.push(child);
            self.simplify(program, path);
            path.pop();
        }
    }
}

fn tree_at<'a>(program: &'a mut Program, path: &[usize]) -> &'a mut Tree {
    let root = program.trees().swap_remove(path[0]);
    path[1..].iter().fold(root, |tree, &child| &mut tree.children[child])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let programs: Vec<_> = (0..50).map(|seed| Program::generate(seed, 0, 24)).collect();
        let mut fails = |text: &str| text.contains("finally") && text.contains("round(");
        assert!(fails(&script(&programs)));
        let shrunk = script(&shrink(programs, &mut fails));
        assert!(fails(&shrunk) && shrunk.matches("round(").count() == 1, "{shrunk}");
        assert!(shrunk.len() < 500, "{shrunk}");
    }
}
