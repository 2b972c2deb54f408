//! The limits of a load, which cover reading and compiling its sources.

use std::fs;
use std::time::Duration;

use seawall::{Engine, Error, Limits, Plugin, Stop};

fn engine(mebibytes: usize) -> Engine {
    Engine::builder().limits(Limits::default().timeout(None).memory(mebibytes << 20)).build()
}

fn stop_of(loaded: Result<Plugin, Error>) -> Option<Stop> {
    match loaded {
        Ok(_) => None,
        Err(Error::Stopped { reason, .. }) => Some(reason),
        Err(other) => panic!("{other}"),
    }
}

fn load_files(engine: &Engine, files: &[(String, String)]) -> Result<Plugin, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    engine.load_file(folder.path().join(&files[0].0), Some(folder.path()))
}

fn comment(mebibytes: usize) -> String {
    format!("/*{}*/", " ".repeat(mebibytes << 20))
}

#[test]
fn compiling_counts_the_memory_that_it_uses() {
    // Both are 1 MiB long.
    let (light, heavy) = (comment(1), "a=>a;".repeat((1 << 20) / 5));
    for (text, stop) in [(light, None), (heavy, Some(Stop::Memory))] {
        assert_eq!(stop_of(engine(8).load("a.js", &text)), stop);
        assert_eq!(stop_of(load_files(&engine(8), &[("a.ts".into(), text)])), stop);
    }
}

#[test]
fn nested_defaults_fit_a_small_limit() {
    let text = format!("let a; {}1{}", "(a=".repeat(4000), ")".repeat(4000));
    assert_eq!(stop_of(engine(32).load("a.js", &text)), None);
}

#[test]
fn sources_count_even_if_they_never_run() {
    let files = |count: usize| {
        let imports: String = (0..count).map(|at| format!("import('./{at}.js');")).collect();
        let entry = ("main.mjs".to_owned(), format!("export function handle() {{ {imports} }}"));
        [entry]
            .into_iter()
            .chain((0..count).map(|at| (format!("{at}.js"), comment(1))))
            .collect::<Vec<_>>()
    };
    assert_eq!(stop_of(load_files(&engine(8), &files(3))), None);
    assert_eq!(stop_of(load_files(&engine(8), &files(9))), Some(Stop::Memory));
    assert_eq!(stop_of(engine(8).load("a.js", &comment(9))), Some(Stop::Memory));
    assert_eq!(stop_of(load_files(&engine(8), &[("a.js".into(), comment(9))])), Some(Stop::Memory));
}

#[test]
fn reading_the_sources_is_under_both_clocks() {
    let none = Limits::default().timeout(None);
    let cases = [
        (none.timeout(Duration::ZERO), Stop::Timeout),
        (none.cpu_time(Duration::ZERO), Stop::CpuTime),
    ];
    for (limits, stop) in cases {
        let engine = Engine::builder().limits(limits).build();
        assert_eq!(
            stop_of(load_files(&engine, &[("a.js".into(), "a;".repeat(10_000))])),
            Some(stop)
        );
    }
}
