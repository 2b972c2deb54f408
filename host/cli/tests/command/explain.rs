//! `seawall explain`. `tests/page` tests the page in a browser.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::Folder;

const SCRIPT: &str = "function next(n) { return n + 1 }\nfor (let i = 0; i < 100; i++) next(i);";

#[test]
fn shows_a_function_or_lists_them() {
    let folder = Folder::with(&[("app.js", SCRIPT)]);
    let explained = folder.seawall("explain app.js --function next").exits(0).stdout;
    assert!(explained.contains("next") && explained.contains("Add"), "{explained}");
    folder.seawall("explain app.js --function previous").exits(2).says("next");
}

#[test]
fn page_holds_the_script_only_as_data() {
    let function = "function f(n) { return n + '</script><!-- <b>' }";
    let folder = Folder::with(&[("app.js", &format!("{function}\nf(1); f(2);"))]);
    folder.seawall("explain app.js --function f -o page.html").prints("");
    let page = fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(!page.contains("<b>"));

    let (_, data) = page.split_once("application/json\">").unwrap();
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let subject = &data["subjects"][0];
    assert_eq!(subject["functions"][0]["source"], function);
    let phases = subject["compilations"][0]["phases"].as_array().unwrap();
    assert_eq!(phases.last().unwrap()["name"], "machine code");
}

#[test]
fn page_says_that_an_artifact_has_counted_otherwise() {
    let folder = Folder::with(&[("app.js", SCRIPT)]);
    folder.seawall("run --save-profile app.profile app.js").exits(0);
    folder.seawall("build app.js --profile app.profile -o app.swl").exits(0);
    folder.seawall("explain app.swl --function next -o page.html").exits(0);
    let page = fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(page.contains(r#""hasPartialCounts":true"#));
    assert!(page.contains(r#""hasStoredCounts":true"#));
}

#[test]
fn text_goes_on_after_each_suspension() {
    let script = "async function f(n) {\n  await n;\n  return n * 7;\n}\nf(1);";
    let folder = Folder::with(&[("app.js", script)]);
    let explained = folder.seawall("explain app.js --function f").exits(0).stdout;
    let (called, resumed) = explained.split_once("entered after the await at 2:3").unwrap();
    assert!(called.contains("entered at a call") && !called.contains("Multiply"), "{called}");
    assert!(resumed.contains("Multiply"), "{resumed}");
}

#[test]
fn resumptions_at_one_keyword_are_told_apart() {
    let folder = Folder::with(&[("app.js", "async function* f() { yield 1 }")]);
    let explained = folder.seawall("explain app.js --function f").exits(0).stdout;
    let entrances = explained.lines().filter(|line| line.contains("after the await at 1:23 (@"));
    assert_eq!(BTreeSet::from_iter(entrances).len(), 2, "{explained}");
}

#[test]
fn text_says_that_it_leaves_out_resumptions() {
    let script = format!("async function f() {{ {} }}\nf();", "await 0;".repeat(50));
    let folder = Folder::with(&[("app.js", &script)]);
    let explained = folder.seawall("explain app.js --function f").exits(0).stdout;
    assert_eq!(explained.matches("entered after").count(), 48);
    assert!(explained.contains("Of 50 resumptions, the 48 that ran most are shown."));
}

#[test]
fn page_needs_a_place_of_its_own() {
    let folder = Folder::with(&[("app.js", SCRIPT)]);
    folder.seawall("explain app.js --function next -o app.js").exits(2).says("replace the source");
    folder.seawall("explain app.js --function next -o no/page.html").exits(2).says("no/page.html");
    assert_eq!(fs::read_to_string(folder.path("app.js")).unwrap(), SCRIPT);
}

#[test]
fn the_script_gets_its_arguments_and_stand_ins() {
    let source =
        "import { get } from 'host:db'; function f(x) { return get(x) } seawall.args.forEach(f)";
    let finished = Folder::with(&[("app.mjs", source), ("db.mjs", "export const get = (x) => x")])
        .seawall("explain app.mjs --function f --host db=db.mjs tea")
        .exits(0);
    assert!(finished.stdout.starts_with("f (app.mjs:1), compiled from its feedback"));
}
