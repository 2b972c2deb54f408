//! What the optimizer makes of small functions, each beside a case in which it must hold back.

use std::fs;

use expect_test::{Expect, expect};
use tempfile::TempDir;

use crate::support::{run, seawall};

/// Checks the final graph of `f` after `warm_up` has run often. Then `others` run on that code, and
/// must print what the interpreter prints, so that a carelessly accepted snapshot still fails.
fn check(source: &str, warm_up: &str, others: &[&str], expected: Expect) {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("script.js");
    let warm = format!("{source}\nfor (var round = 0; round < 40; round++) {warm_up};\n");
    fs::write(&script, &warm).unwrap();
    let report =
        seawall("explain --function f", &[&script]).unwrap().expect_status(0).unwrap().stdout;
    let (_, graph) = report.split_once("and schedule ==\n").unwrap();
    let lines = graph.lines().take_while(|line| !line.is_empty());
    // Places in the bytecode would tie the snapshots to the front end.
    let lines: Vec<_> = lines.map(|line| line.split("  ; ").next().unwrap_or(line)).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));

    for call in others {
        fs::write(&script, format!("{warm}console.log({call});")).unwrap();
        let [interpreted, compiled] =
            ["--jit off", "--stress eager"].map(|it| run(it, &script).unwrap().stdout);
        assert_eq!(compiled, interpreted, "{call}");
    }
}

#[test]
fn subtracting_a_constant_checks_only_the_variable() {
    check("function f(y) { return y - 2 }", "f(7)", &["f(-(2 ** 31))", "f('7')"], expect![[""]]);
}

#[test]
fn masked_value_needs_no_overflow_check() {
    check(
        "function f(x) { return (x & 255) + 1 + 2 }",
        "f(7)",
        &["f(-1)", "f(2 ** 31)"],
        expect![[""]],
    );
}

#[test]
fn int32_identities_vanish_but_their_guard_stays() {
    check("function f(x) { return (x + 0) * 1 }", "f(7)", &["f(-0)", "f('7')"], expect![[""]]);
}

#[test]
fn adding_zero_to_a_double_stays_and_doubles_do_not_reassociate() {
    check(
        "function f(x) { return x + 0 + 1 + 2 }",
        "f(0.5)",
        &["f(2 ** 53)", "f(-0)"],
        expect![[""]],
    );
}

#[test]
fn equal_sums_are_computed_once() {
    check(
        "function f(x) { return (x + 1) * (x + 1) }",
        "f(7)",
        &["f(65535)", "f(-1)"],
        expect![[""]],
    );
}

#[test]
fn truncated_sum_wraps_without_a_check() {
    let others = ["f(2 ** 31 - 1, 2 ** 31 - 1)", "f(0.75, 0.75)"];
    check("function f(a, b) { return (a + b + 1) | 0 }", "f(7, 8)", &others, expect![[""]]);
}

#[test]
fn load_is_repeated_only_after_a_call() {
    let source = "function f(o, g) { var n = o.x ^ o.x + 1; g(o); return n ^ o.x }";
    check(source, "f({ x: 1 }, Object.keys)", &["f({ x: 1 }, o => o.x = 4)"], expect![[""]]);
}

#[test]
fn index_below_the_length_needs_no_bounds_check() {
    let source =
        "function f(a) { var s = 0; for (var i = 0; i < a.length; i++) s ^= a[i]; return s }";
    check(source, "f([1, 2, 3])", &["f([1, , 3])", "f([])", "f({ length: 2 })"], expect![[""]]);
}

#[test]
fn index_up_to_the_length_keeps_its_bounds_check() {
    let source = "function f(a, i) { return i <= a.length ? a[i] : 0 }";
    check(source, "f([1, 2, 3], 1)", &["f([1, 2, 3], 3)", "f([1], -1)"], expect![[""]]);
}

#[test]
fn temporary_object_is_not_allocated() {
    let source = "function pair(x) { return { x, y: x & 1 } } function f(x) { return pair(x).y }";
    check(source, "f(7)", &["f('7')", "f(0.5)"], expect![[""]]);
}

#[test]
fn escaping_object_is_allocated_with_its_fields() {
    let source = "function P(x) { this.x = x; this.y = 2 } function f(x) { return new P(x) }";
    check(source, "f(7)", &["f('7')", "(P.prototype = { z: 1 }, f(1).z)"], expect![[""]]);
}
