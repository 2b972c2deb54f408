//! The plugin host beside rquickjs: fresh instances, warm calls, threads and memory.
//!
//! `PLUGINS` names a folder of libraries. Each is a module `NAME.mjs` that exports `handle`, its inputs
//! `NAME.jsonl`, and a trained artifact `NAME.swl`. The trivial plugin has `lodash.mjs` loaded.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use criterion::{Criterion, criterion_group, criterion_main};
use rquickjs::promise::MaybePromise;
use rquickjs::{Context, Ctx, Function, Module, Runtime};
use seawall::{Engine, Instance, Plugin};
use serde_json::Value;

const LIVE_INSTANCES: usize = 5_000;

fn folder() -> Option<PathBuf> {
    std::env::var_os("PLUGINS").map(PathBuf::from)
}

fn quickjs() -> Context {
    Context::full(&Runtime::new().unwrap()).unwrap()
}

fn quickjs_export<'js>(module: Module<'js>, name: &str) -> Function<'js> {
    let (module, evaluation) = module.eval().unwrap();
    evaluation.finish::<()>().unwrap();
    module.get(name).unwrap()
}

fn successor(instance: &mut Instance) -> u32 {
    instance.call("successor", &black_box(1)).unwrap()
}

fn trivial(criterion: &mut Criterion) {
    let library = folder().map(|folder| fs::read_to_string(folder.join("lodash.mjs")).unwrap());
    let source = format!("{}\nexport const successor = (n) => n + 1;", library.unwrap_or_default());
    let plugin = Engine::new().load("plugin.mjs", &source).unwrap();
    let declare =
        |cx: Ctx<'_>| Module::declare(cx, "plugin", source.as_str())?.write(Default::default());
    let bytecode = quickjs().with(declare).unwrap();
    fn load<'js>(cx: Ctx<'js>, bytecode: &[u8]) -> Function<'js> {
        // SAFETY: this QuickJS wrote the bytecode.
        quickjs_export(unsafe { Module::load(cx, bytecode) }.unwrap(), "successor")
    }

    let mut group = criterion.benchmark_group("trivial");
    group.bench_function("fresh/seawall", |bencher| {
        bencher.iter(|| successor(&mut plugin.instantiate().unwrap()))
    });
    group.bench_function("fresh/quickjs", |bencher| {
        bencher.iter(|| quickjs().with(|cx| load(cx, &bytecode).call::<_, u32>((1,)).unwrap()))
    });
    let mut warm = plugin.instantiate().unwrap();
    group.bench_function("warm/seawall", |bencher| bencher.iter(|| successor(&mut warm)));
    quickjs().with(|cx| {
        let function = load(cx, &bytecode);
        group.bench_function("warm/quickjs", |bencher| {
            bencher.iter(|| function.call::<_, u32>((black_box(1),)).unwrap())
        });
    });
    for (name, is_fresh) in [("warm", false), ("fresh", true)] {
        for threads in [1, 2] {
            group.bench_function(format!("{name}-on-{threads}-threads"), |bencher| {
                bencher.iter_custom(|calls| {
                    on_threads(&plugin, threads, calls, is_fresh, &|it, _| _ = successor(it))
                })
            });
        }
    }
    group.finish();
    report_memory(&plugin);
}

/// The wall time of `calls` calls in all.
fn on_threads(
    plugin: &Plugin,
    threads: u64,
    calls: u64,
    is_fresh: bool,
    call: &(dyn Fn(&mut Instance, usize) + Sync),
) -> Duration {
    let work = || {
        let mut warm = plugin.instantiate().unwrap();
        for number in 0..calls.div_ceil(threads) as usize {
            if is_fresh {
                call(&mut plugin.instantiate().unwrap(), number)
            } else {
                call(&mut warm, number)
            }
        }
    };
    let start = Instant::now();
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    start.elapsed()
}

fn report_memory(plugin: &Plugin) {
    let private_kib = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        ["RssAnon:", "VmPTE:"]
            .map(|name| field(name).trim_end_matches("kB").trim().parse::<f64>().unwrap())
    };
    let before = private_kib();
    let mut instances: Vec<_> =
        (0..LIVE_INSTANCES).map(|_| plugin.instantiate().unwrap()).collect();
    assert!(instances.iter_mut().all(|instance| successor(instance) == 2));
    let [memory, tables] =
        [0, 1].map(|field| (private_kib()[field] - before[field]) / LIVE_INSTANCES as f64);
    println!(
        "Each of {LIVE_INSTANCES} live instances: {memory:.0} KiB private, {tables:.0} KiB of page tables\n"
    );
}

fn libraries(criterion: &mut Criterion) {
    let files = folder().into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|kind| kind == "swl")) {
        library(criterion, path);
    }
}

fn library(criterion: &mut Criterion, artifact: &Path) {
    let [source, lines] =
        ["mjs", "jsonl"].map(|kind| fs::read_to_string(artifact.with_extension(kind)).unwrap());
    let inputs: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    let call = |instance: &mut Instance, number: usize| {
        black_box(instance.call::<Value>("handle", &inputs[number % inputs.len()]).unwrap());
    };
    let stored = fs::read(artifact).unwrap();
    seawall_aot::Artifact::open(&stored).unwrap().best_code(false).map(drop).unwrap();
    // SAFETY: whoever runs the benchmark has built the artifact.
    let trained = unsafe { Engine::builder().jit(false).build().load_trusted_artifact(&stored) };
    let plugins = [("source", Engine::new().load("plugin.mjs", &source)), ("trained", trained)];

    let mut group = criterion.benchmark_group(artifact.file_stem().unwrap().to_string_lossy());
    for (name, plugin) in plugins.map(|(name, plugin)| (name, plugin.unwrap())) {
        let (mut warm, mut numbers) = (plugin.instantiate().unwrap(), 0..);
        group.bench_function(format!("{name}-fresh"), |bencher| {
            bencher.iter(|| call(&mut plugin.instantiate().unwrap(), numbers.next().unwrap()))
        });
        group.bench_function(format!("{name}-warm"), |bencher| {
            bencher.iter(|| call(&mut warm, numbers.next().unwrap()))
        });
        if name == "trained" {
            group.bench_function("trained-fresh-on-2-threads", |bencher| {
                bencher.iter_custom(|calls| on_threads(&plugin, 2, calls, true, &call))
            });
        }
    }
    quickjs().with(|cx| {
        let handle =
            quickjs_export(Module::declare(cx.clone(), "plugin", source).unwrap(), "handle");
        let mut lines = lines.lines().cycle();
        group.bench_function("quickjs-warm", |bencher| {
            bencher.iter(|| {
                let answer: MaybePromise<'_> =
                    handle.call((cx.json_parse(lines.next().unwrap()).unwrap(),)).unwrap();
                cx.json_stringify(answer.finish::<rquickjs::Value<'_>>().unwrap()).unwrap()
            })
        });
    });
}

criterion_group!(benches, trivial, libraries);
criterion_main!(benches);
