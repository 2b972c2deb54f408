//! Runs each fuzz target's checks on its seeds and on seeded changes to them, with no libFuzzer.

use fastrand::Rng;
use seawall_conformance::fuzz::{self, CountingAllocator};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const CHANGED_INPUTS: usize = 300;

fn change(random: &mut Rng, seeds: &[Vec<u8>]) -> Vec<u8> {
    let [mut input, other] = [(); 2].map(|()| seeds[random.usize(..seeds.len())].clone());
    let (at, from) = (random.usize(..input.len()), random.usize(..other.len()));
    match random.u8(..4) {
        0 => input[at] ^= 1 << random.u8(..8),
        1 => input[at] = other[from],
        2 => input.truncate(at),
        _ => drop(input.splice(at..at, other[from..].iter().copied().take(random.usize(1..12)))),
    }
    input
}

/// The targets take turns, because memory is counted over the whole process.
#[test]
fn every_target_holds_on_its_seeds_and_on_changes_to_them() {
    for name in fuzz::TARGETS {
        let mut target = fuzz::target(name).unwrap();
        let (seeds, mut random) = (target.seeds().unwrap(), Rng::with_seed(1));
        let changed = Vec::from_iter((0..CHANGED_INPUTS).map(|_| change(&mut random, &seeds)));
        let mut check = |input: &Vec<u8>| {
            let checked = target.check(input);
            checked.unwrap_or_else(|fault| panic!("{name}: {fault:#}\n{}", input.escape_ascii()))
        };
        let accepted = seeds.iter().chain(&changed).filter(|input| check(input)).count();
        let refused = seeds.len() + changed.len() - accepted;
        assert!(accepted >= 20 && refused >= 20, "{name} took {accepted} and refused {refused}");
    }
}
