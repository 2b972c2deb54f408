//! No other crate of the product reaches the operating system by itself.

use std::fs;
use std::path::{Path, PathBuf};

const CRATES_OF_THE_SYSTEM: [&str; 8] =
    ["libc", "rustix", "nix", "getrandom", "corosensei", "ctrlc", "memmap2", "parking_lot"];
const LOCKS: [&str; 6] = ["Mutex", "RwLock", "Condvar", "Once", "LazyLock", "Barrier"];
/// What is forbidden, and what to use.
const CALLS: [(&str, &str); 9] = [
    ("Instant::now", "clock::now"),
    ("SystemTime::now", "clock::since_1970"),
    (".elapsed()", "clock::since"),
    ("std::thread::spawn", "thread::spawn"),
    ("thread::spawn(move", "thread::spawn"),
    ("thread::spawn(||", "thread::spawn"),
    ("thread::Builder", "thread::spawn"),
    ("thread::scope", "thread::share"),
    ("available_parallelism", "thread::cores"),
];

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn other_crates() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let engine = entries(&root.join("engine")).filter(|path| !path.ends_with("sys"));
    engine.chain([root.join("aot"), root.join("host")]).collect()
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(&path).flat_map(sources).collect();
    }
    let is_product = path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
    Vec::from_iter(is_product.then_some(path))
}

fn breaches(source: &str) -> Vec<String> {
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = product.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<String>().replace("ambient.elapsed()", "");
    let calls = CALLS.iter().filter(|(call, _)| code.contains(call));
    let mut found: Vec<_> = calls.map(|(call, ours)| format!("{call}: use {ours}")).collect();
    for path in code.split("std::sync::").skip(1) {
        let named = path.split([';', '(', '<']).next().unwrap();
        let locks = LOCKS.iter().filter(|lock| named.contains(*lock));
        found.extend(locks.map(|lock| format!("{lock}: use the one in sync")));
    }
    found
}

#[test]
fn a_breach_is_found() {
    assert_eq!(breaches("use std::sync::{\n    Arc, Mutex};\nlet at = Instant::now();").len(), 2);
    assert!(breaches("use std::sync::Arc;\nuse seawall_sys::sync::Mutex;").is_empty());
}

#[test]
fn threads_locks_and_clocks_come_from_this_crate() {
    let mut found = Vec::new();
    for file in other_crates().into_iter().flat_map(|folder| sources(folder.join("src"))) {
        let in_file = breaches(&fs::read_to_string(&file).unwrap());
        found.extend(in_file.iter().map(|breach| format!("{}: {breach}", file.display())));
    }
    assert!(found.is_empty(), "seawall_sys has what these need:\n{}", found.join("\n"));
}

#[test]
fn only_this_crate_depends_on_those_of_the_system() {
    for folder in other_crates() {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let is_of_product = |table: &&str| {
            table.lines().next().unwrap().contains("dependencies") && !table.starts_with("dev-")
        };
        for line in manifest.split("\n[").filter(is_of_product).flat_map(str::lines) {
            let name = line.split(['.', ' ']).next().unwrap();
            assert!(!CRATES_OF_THE_SYSTEM.contains(&name), "{} uses {name}", folder.display());
        }
    }
}
