//! Each program in each tier, beside QuickJS: at steady speed, and on the way there.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use seawall_benches::scripts;

/// A fresh engine loads the program, makes this many calls, and is dropped.
const COLD_STARTS: [(&str, usize); 4] =
    [("load", 0), ("first-result", 1), ("10-results", 10), ("100-results", 100)];

fn tiers(criterion: &mut Criterion) {
    for script in scripts() {
        let contenders = script.contenders();
        let mut group = criterion.benchmark_group(format!("steady/{}", script.name));
        for (name, load) in &contenders {
            let mut loaded = load();
            group.bench_function(*name, |bencher| bencher.iter(|| loaded.run()));
        }
        group.finish();

        for (title, calls) in COLD_STARTS {
            let mut group = criterion.benchmark_group(format!("{title}/{}", script.name));
            group.sample_size(10);
            for (name, load) in &contenders {
                let start = || {
                    let mut loaded = load();
                    black_box((0..calls).map(|_| loaded.run()).sum::<f64>())
                };
                group.bench_function(*name, |bencher| bencher.iter(start));
            }
        }
    }
}

criterion_group!(benches, tiers);
criterion_main!(benches);
