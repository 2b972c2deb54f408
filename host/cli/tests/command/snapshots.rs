//! `build --snapshot` and `build --train`.

use std::fs;

use serde_json::Value;

use crate::support::Folder;

const PLUGIN: &str = r#"
console.log("top level");
const twice = new Function("n", "return 2 * n"), table = new Map([["a", 1n]]), words = /\w+/g;
function Lazy(n) { this.n = n }
class Point { #x; constructor(x) { this.#x = x } get x() { return this.#x } static made = 0 }
let calls = 0;
globalThis.seen = "nothing";
export async function handle({ n, text }) {
  const before = [calls++, Point.made++, seen, table.size];
  table.set(text, n), (globalThis.seen = text);
  const local = Object.freeze({ ...new Lazy(n), [text]: await twice(n) });
  return [before, new Point(n).x, Object.values(local), text.match(words), text.split(/ +/).length, 10n ** 30n > n];
}
export const chance = () => [Math.random(), crypto.randomUUID()];
"#;

fn folder() -> Folder {
    let train = "{\"n\":1,\"text\":\"key\",\"secret\":\"private value\"}\n".repeat(60);
    Folder::with(&[("plugin.mjs", PLUGIN), ("train.jsonl", &train)])
}

fn inputs(count: usize) -> String {
    (0..count).map(|n| format!("{{\"n\":{},\"text\":\"a {}\"}}\n", n as f64 / 2.0, n % 3)).collect()
}

#[test]
fn a_stored_top_level_is_not_run_again_and_holds_nothing_of_training() {
    let folder = folder();
    let call =
        |options: &str| folder.seawall_reading(&format!("call {options}"), inputs(3).as_bytes());
    let [warm, fresh] =
        ["plugin.mjs", "plugin.mjs --fresh"].map(|options| call(options).exits(0).stdout);
    assert!(fresh.starts_with(r#"[[0,0,"nothing",1],0,[0,0],["a","0"],2,true]"#), "{fresh}");
    for option in ["--snapshot", "--train train.jsonl"] {
        folder.seawall(&format!("build plugin.mjs -o p.swl {option}")).exits(0).says("top level");
        assert!(folder.seawall("inspect p.swl").exits(0).stdout.contains("Snapshot"));
        assert!(
            !String::from_utf8_lossy(&fs::read(folder.path("p.swl")).unwrap())
                .contains("private value")
        );
        for tiers in ["--jit off", "--stress gc", "--stress eager --stress deopt"] {
            assert_eq!(call(&format!("p.swl --trust {tiers}")).prints(&warm).stderr, "");
            assert_eq!(call(&format!("p.swl --trust {tiers} --fresh")).prints(&fresh).stderr, "");
        }
        call("p.swl --fresh").prints(&fresh).says("top level");
        folder.seawall("run p.swl").prints("top level\n");
        let chances = folder
            .seawall_reading("call p.swl --trust --fresh --export chance", b"0\n0")
            .exits(0)
            .stdout;
        assert_ne!(chances.lines().next(), chances.lines().last());
    }
}

#[test]
fn the_first_call_of_a_trained_plugin_stays_in_stored_code() {
    let source = "class Line { constructor(a) { this.a = a } size() { return this.a.price * this.a.count } }
        export const handle = (lines) => (globalThis.total = lines.map((a) => new Line(a)).reduce((sum, it) => sum + it.size(), 0))";
    let input = "[{\"price\":2,\"count\":3},{\"price\":5,\"count\":1}]\n";
    let folder = Folder::with(&[("plugin.mjs", source), ("train.jsonl", &input.repeat(50))]);
    folder.seawall("build plugin.mjs -o p.swl --train train.jsonl").exits(0);
    let finished = folder
        .seawall_reading("call p.swl --trust --jit off --fresh --stats", input.as_bytes())
        .prints("11\n");
    assert!(finished.stat("precompiled") > 0);
    assert_eq!(finished.stat("deopts"), 0);

    let first = fs::read(folder.path("p.swl")).unwrap();
    folder.seawall("build plugin.mjs -o p.swl --train train.jsonl").exits(0);
    assert!(first == fs::read(folder.path("p.swl")).unwrap(), "the builds differ");
}

#[test]
fn priming_changes_neither_answers_nor_fuel() {
    let folder = folder();
    folder.seawall("build plugin.mjs -o p.swl --train train.jsonl --fuel 999999").exits(0);
    let call = |options: &str| {
        let command = format!("call {options} --fresh --envelope --fuel 999999");
        let lines =
            folder.seawall_reading(&command, inputs(1).repeat(100).as_bytes()).exits(0).stdout;
        let parse = |line: &str| line.parse::<Value>().unwrap();
        Vec::from_iter(
            lines
                .lines()
                .map(parse)
                .map(|line| (line["value"].clone(), line["usage"]["fuel"].clone())),
        )
    };
    let all = ["plugin.mjs --jit off", "plugin.mjs --stress eager", "p.swl --trust --jit off"]
        .map(call)
        .concat();
    assert_eq!(all, vec![all[0].clone(); 300]);
}

#[test]
fn a_top_level_that_needs_the_host_is_not_stored() {
    let folder = Folder::with(&[
        (
            "calls.mjs",
            "import { rate } from 'host:tax'; let r; try { r = rate() } catch {} export const handle = () => r",
        ),
        ("reads.mjs", "import { base } from 'host:tax'; export const handle = () => base"),
        ("tax.js", "export const rate = () => 2, base = 3"),
        ("train.jsonl", "1"),
    ]);
    for (name, reason, answer) in [
        ("calls.mjs", "the top level calls host:tax/rate", "2\n"),
        ("reads.mjs", "the stand-in has no function for host:tax/base", "3\n"),
    ] {
        let build =
            |option| folder.seawall(&format!("build {name} -o p.swl --host tax=tax.js {option}"));
        build("--snapshot").exits(2).says(reason);
        build("--train train.jsonl").exits(0).mentions(reason).mentions("train on more inputs");
        folder.seawall_reading("call p.swl --trust --host tax=tax.js", b"1").prints(answer);
    }
}

#[test]
fn host_functions_are_bound_again_by_name() {
    let source = "import { rate } from 'host:tax'; import * as log from 'host:log';
        console.log('top level');
        export const handle = () => [rate(), Object.keys(log).join(), typeof lateGlobal]";
    let folder = Folder::with(&[("plugin.mjs", source), ("log.js", "export function write() {}")]);
    folder.seawall("build plugin.mjs -o p.swl --snapshot --host log=log.js").exits(0);
    let artifact = fs::read(folder.path("p.swl")).unwrap();
    let load = |names: &[&str]| {
        let (sender, top_levels) = std::sync::mpsc::channel();
        let engine = seawall::Engine::builder().console(move |_, _| sender.send(()).unwrap());
        let engine = names.iter().fold(engine, |engine, name| engine.function(name, |_, ()| Ok(7)));
        // SAFETY: this test built it.
        let plugin = unsafe { engine.build().load_trusted_artifact(&artifact) };
        let answer = plugin.and_then(|plugin| plugin.instantiate()?.call::<Value>("handle", &()));
        (
            answer.map_or_else(|error| error.to_string(), |answer| answer.to_string()),
            top_levels.try_iter().count(),
        )
    };
    let stored = load(&["host:tax/rate", "host:tax/unused", "host:log/write", "lateGlobal"]);
    assert_eq!(stored, (r#"[7,"default,write","function"]"#.to_owned(), 0));
    let run_again = load(&["host:tax/rate", "host:log/write", "host:log/flush"]);
    assert_eq!(run_again, (r#"[7,"default,flush,write","undefined"]"#.to_owned(), 1));
    assert!(load(&["host:log/write"]).0.contains("host:tax"));
}

#[test]
fn calls_go_on_with_the_clock_of_a_stored_top_level() {
    let source = "while (performance.now() < 100);
        const [loaded, origin] = [performance.now(), performance.timeOrigin];
        export const handle = () => performance.now() >= loaded && performance.timeOrigin === origin";
    let folder = Folder::with(&[("plugin.mjs", source), ("train.jsonl", "1")]);
    for option in ["--snapshot", "--train train.jsonl"] {
        folder.seawall(&format!("build plugin.mjs -o p.swl {option}")).exits(0);
        for file in ["plugin.mjs", "p.swl", "p.swl --trust"] {
            folder.seawall_reading(&format!("call {file} --fresh"), b"1\n2").prints("true\ntrue\n");
        }
    }
}

#[cfg(feature = "wasm")]
#[test]
fn a_stored_heap_has_the_top_levels_webassembly() {
    // `f` adds one to a global, and gives that.
    let module = "0061736d010000000105016000017f030201000606017f0141000b070501016600000a0d010b00230041016a240023000b";
    let source = format!(
        "const {{ f }} = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.fromHex('{module}'))).exports;
        console.log('top level', f());
        export const handle = () => f();"
    );
    let folder = Folder::with(&[("plugin.mjs", &source), ("inputs.jsonl", "0\n")]);
    folder.seawall("build plugin.mjs -o plugin.swl --train inputs.jsonl").exits(0);
    let called =
        folder.seawall_reading("call plugin.swl --trust --fresh", b"0\n0\n").prints("2\n2\n");
    assert_eq!(called.stderr, "");
}
