//! `seawall call`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Finished, Folder};

const PLUGIN: &str = "let calls = 0;
export async function handle(input) {
  calls++;
  if (input === 'throw') throw new RangeError('no');
  if (input === 'spin') for (;;);
  if (input === 'leak') for (const kept = []; ; ) globalThis.kept = kept, kept.push(new Array(1e4).fill(calls));
  if (input === 'hang') await new Promise(() => {});
  if (input === 'log') return console.warn('careful', [1]);
  return { input, calls };
}
export const other = (n) => n + 1;
export const notAFunction = 1;";

fn call(options: &str, input: &[u8]) -> Finished {
    Folder::with(&[("plugin.mjs", PLUGIN)])
        .seawall_reading(&format!("call plugin.mjs {options}"), input)
}

fn lines(finished: &Finished) -> Vec<Value> {
    finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn one_document_of_many_lines_is_one_input() {
    for document in [
        "{\n  \"a\": [\n    1\n  ]\n}\n",
        "\u{FEFF}\r\n{\r\n\t\"a\": [1]\r\n}",
        "{\n\"a\": [\n1\n]\n}\n\n",
        "{\"a\": [\n  1]}",
    ] {
        let answers = lines(&call("", document.as_bytes()).exits(0));
        assert_eq!(answers, [json!({ "input": { "a": [1] }, "calls": 1 })], "{document}");
    }
    expect![[r#"
        {"error":{"kind":"input","message":"line 1: Expected ',' or ']' after array element in JSON at position 10 (line 3 column 3)"}}
    "#]].assert_eq(&call("", "[\n  \"é\"\n  2\n]".as_bytes()).exits(1).stdout);
}

#[test]
fn a_first_line_that_is_cut_short_is_only_a_bad_line() {
    for (input, count) in [("{\n1\n2\n", 3), ("[1,\nnope\n1\n2\n", 4), ("{\"a\":\n1\n2", 3)] {
        let answers = lines(&call("", input.as_bytes()).exits(1));
        assert_eq!((answers.len(), &answers[0]["error"]["kind"]), (count, &json!("input")));
        assert_eq!(answers[count - 1], json!({ "input": 2, "calls": 2 }));
    }
}

#[test]
fn a_file_can_be_the_input() {
    let folder = Folder::with(&[("plugin.mjs", PLUGIN), ("in.json", "\u{FEFF}[\r\n1\r\n]\r\n")]);
    let finished = folder.seawall_reading("call plugin.mjs --input in.json", b"2\n").exits(0);
    assert_eq!(lines(&finished), [json!({ "input": [1], "calls": 1 })]);
    folder.seawall("call plugin.mjs --input none.json").exits(2).says("none.json");
}

#[test]
fn each_line_gets_one_answer_and_a_bad_one_stops_nothing() {
    let finished = call("", b"\xEF\xBB\xBF1\r\n\r\n{bad\n\"throw\"\n\xFF\n\"log\"\n  \n[2]")
        .exits(1)
        .says("careful [ 1 ]");
    expect![[r#"
        {"input":1,"calls":1}
        {"error":{"kind":"input","message":"line 3: Expected property name or '}' in JSON at position 1 (line 1 column 2)"}}
        {"error":{"kind":"exception","message":"RangeError: no","stack":["handle (plugin.mjs:4:32)"]}}
        {"error":{"kind":"input","message":"line 5: it is not UTF-8"}}
        null
        {"input":[2],"calls":4}
    "#]].assert_eq(&finished.stdout);
}

#[test]
fn after_a_limit_it_goes_on_in_a_new_instance() {
    for (options, input, kind) in [
        ("--timeout 300ms", "spin", "timeout"),
        ("", "hang", "timeout"),
        ("--fuel 10000", "spin", "fuel"),
        ("--memory 16MiB --timeout none", "leak", "memory"),
    ] {
        let answers = lines(&call(options, format!("1\n\"{input}\"\n2\n").as_bytes()).exits(1));
        assert_eq!(answers[1]["error"]["kind"], kind);
        assert_eq!(answers[2], json!({ "input": 2, "calls": 1 }));
    }
}

#[test]
fn state_lasts_unless_instances_are_fresh() {
    assert_eq!(lines(&call("", b"1\n1\n"))[1]["calls"], 2);
    assert_eq!(lines(&call("--fresh", b"1\n1\n"))[1]["calls"], 1);
}

#[test]
fn an_export_can_be_chosen_and_a_missing_one_lists_the_others() {
    call("--export other", b"1\n").prints("2\n");
    call("--export toString", b"").exits(2).says("it exports handle, other\n");
}

#[test]
fn a_script_exports_only_its_own_functions() {
    let source = "const handle = 1; function atob() { return 2 } globalThis.fetch = () => 3";
    let folder = Folder::with(&[("plugin.js", source)]);
    let call = |name| folder.seawall_reading(&format!("call plugin.js --export {name}"), b"1\n");
    call("btoa").exits(2).says("called btoa; it exports fetch, atob\n");
    call("atob").prints("2\n");
    call("fetch").prints("3\n");
}

#[test]
fn an_envelope_holds_the_line_the_usage_and_the_logs() {
    let finished = call("--envelope --fuel 10000", b"\n\"log\"\n\"throw\"\n").exits(1);
    let [logged, thrown] = &lines(&finished)[..] else { panic!("{finished:?}") };
    assert_eq!(
        [&logged["line"], &logged["ok"], &logged["value"]],
        [&json!(2), &json!(true), &json!(null)]
    );
    assert_eq!(logged["logs"], json!([{ "level": "warn", "message": "careful [ 1 ]" }]));
    assert_eq!([&thrown["ok"], &thrown["error"]["kind"]], [&json!(false), &json!("exception")]);
    assert!(thrown["usage"]["fuel"].as_u64().unwrap() > 0 && finished.stderr.is_empty());
}

#[test]
fn a_plugin_reaches_nothing_outside_its_root() {
    let plugin = "export const handle = (path) => import(path).then((module) => module.default)";
    let folder = Folder::with(&[("app/plugin.mjs", plugin), ("secret.json", "42")]);
    let answers =
        lines(&folder.seawall_reading("call app/plugin.mjs", b"\"../secret.json\"").exits(1));
    assert_eq!(answers[0]["error"]["kind"], "exception");
}

#[cfg(feature = "compiler")]
#[test]
fn a_trained_artifact_needs_trust_and_its_host_modules() {
    let folder = Folder::with(&[
        (
            "plugin.mjs",
            "import { rate } from 'host:tax'; export const handle = ({ n }) => n * rate()",
        ),
        ("tax.js", "export const rate = () => 2 // stand-in text"),
        (
            "train.jsonl",
            &r#"{"n":1,"secret":"private value"}
"#
            .repeat(50),
        ),
    ]);
    assert_eq!(
        folder
            .seawall("build plugin.mjs -o p.swl --train train.jsonl --host tax=tax.js")
            .exits(0)
            .stderr,
        ""
    );
    let artifact =
        String::from_utf8_lossy(&std::fs::read(folder.path("p.swl")).unwrap()).into_owned();
    assert!(!artifact.contains("private value") && !artifact.contains("stand-in"));
    let report = folder.seawall("inspect p.swl").exits(0).stdout;
    assert!(report.contains("host:tax") && report.contains("speculative  handle"), "{report}");

    let call = |options| {
        folder.seawall_reading(&format!("call p.swl --jit off --stats {options}"), br#"{"n":4}"#)
    };
    assert_eq!(call("--host tax=tax.js").prints("8\n").stat("precompiled"), 0);
    assert!(call("--host tax=tax.js --trust --fresh").prints("8\n").stat("precompiled") > 0);
    folder.seawall("call p.swl").exits(1).says("host:tax");
}
