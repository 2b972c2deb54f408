//! What the optimizer makes of small functions, each beside a case in which it must hold back.

mod calls;
mod memory;
mod ranges;

use std::fs;

use expect_test::{Expect, expect};
use tempfile::TempDir;

use crate::support::{run, seawall};

/// Checks the final graph of `f` after `warm_up` has run often. Then `others` run on that code, and
/// must print what the interpreter prints, so that a carelessly accepted snapshot still fails.
fn check(source: &str, warm_up: &str, others: &[&str], expected: Expect) {
    check_lines(source, warm_up, others, &[""], expected);
}

/// As [`check`], for the lines of the graph that have one of the `wanted` words.
fn check_lines(source: &str, warm_up: &str, others: &[&str], wanted: &[&str], expected: Expect) {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("script.js");
    let warm = format!("{source}\nfor (var round = 0; round < 40; round++) {warm_up};\n");
    fs::write(&script, &warm).unwrap();
    let report =
        seawall("explain --function f", &[&script]).unwrap().expect_status(0).unwrap().stdout;
    let (_, graph) = report.split_once("and schedule ==\n").unwrap();
    let lines = graph.lines().take_while(|line| !line.is_empty());
    // Places in the bytecode would tie the snapshots to the front end.
    let lines = lines.map(|line| line.split("  ; ").next().unwrap_or(line));
    let lines = lines.filter(|line| wanted.iter().any(|word| line.contains(word)));
    let lines: Vec<_> =
        lines.map(|line| if wanted == [""] { line } else { line.trim_start() }).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));

    for call in others {
        fs::write(&script, format!("{warm}console.log({call});")).unwrap();
        let [interpreted, compiled] = ["--jit off", "--stress eager --stress types"]
            .map(|it| run(it, &script).unwrap().stdout);
        assert_eq!(compiled, interpreted, "{call}");
    }
}

#[test]
fn subtracting_a_constant_checks_only_the_variable() {
    check(
        "function f(y) { return y - 2 }",
        "f(7)",
        &["f(-(2 ** 31))", "f('7')"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          Guard(WrongType) Is(v0, int32)
          v1: int32 = Unbox(Int32) v0
          v2: int32[-2147483648..2147483645] = Checked(Subtract) v1, 2
          Return Box(v2)
    "#]],
    );
}

#[test]
fn masked_value_needs_no_overflow_check() {
    check(
        "function f(x) { return (x & 255) + 1 + 2 }",
        "f(7)",
        &["f(-1)", "f(2 ** 31)"],
        expect![[r#"
            b0:
              v0: any = Argument(0)
              Guard(WrongType) Is(v0, int32)
              v1: int32 = Unbox(Int32) v0
              v2: int32[0..255] = Int(And) v1, 255
              v3: int32[3..258] = Int(Add) v2, 3
              Return Box(v3)
        "#]],
    );
}

#[test]
fn int32_identities_vanish_but_their_guard_stays() {
    check(
        "function f(x) { return (x + 0) * 1 }",
        "f(7)",
        &["f(-0)", "f('7')"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          Guard(WrongType) Is(v0, int32)
          v1: int32 = Unbox(Int32) v0
          Return Box(v1)
    "#]],
    );
}

#[test]
fn adding_zero_to_a_double_stays_and_doubles_do_not_reassociate() {
    check(
        "function f(x) { return x + 0 + 1 + 2 }",
        "f(0.5)",
        &["f(2 ** 53)", "f(-0)"],
        expect![[r#"
            b0:
              v0: any = Argument(0)
              Guard(WrongType) Is(v0, double)
              v1: double = ToFloat(double) v0
              v2: double = Float(Add) v1, 0.0
              v3: double = Float(Add) v2, 1.0
              v4: double = Float(Add) v3, 2.0
              Return Box(v4)
        "#]],
    );
}

#[test]
fn equal_sums_are_computed_once() {
    check(
        "function f(x) { return (x + 1) * (x + 1) }",
        "f(7)",
        &["f(65535)", "f(-1)"],
        expect![[r#"
            b0:
              v0: any = Argument(0)
              Guard(WrongType) Is(v0, int32)
              v1: int32 = Unbox(Int32) v0
              v2: int32[-2147483647..2147483647] = Checked(Add) v1, 1
              v3: int32 = Checked(Multiply) v2, v2
              Return Box(v3)
        "#]],
    );
}

#[test]
fn subtracting_a_variable_checks_both() {
    let source = "function f(y, z) { return y - z }";
    check(
        source,
        "f(7, 2)",
        &["f(7, '2')"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: any = Argument(1)
          Guard(WrongType) Is(v0, int32)
          Guard(WrongType) Is(v1, int32)
          v2: int32 = Unbox(Int32) v0
          v3: int32 = Unbox(Int32) v1
          v4: int32 = Checked(Subtract) v2, v3
          Return Box(v4)
    "#]],
    );
}

#[test]
fn multiplying_a_double_by_one_vanishes() {
    let source = "function f(x) { return x * 1 }";
    check(
        source,
        "f(0.5)",
        &["f(-0)", "f('7')"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          Guard(WrongType) Is(v0, double)
          v1: double = ToFloat(double) v0
          Return Box(v1)
    "#]],
    );
}

#[test]
fn sums_around_a_store_are_computed_twice() {
    let source = "function f(o, p) { var n = o.x + 1; p.x = 2; return n * (o.x + 1) }";
    check_lines(
        source,
        "f({ x: 1 }, { x: 1 })",
        &["(o => f(o, o))({ x: 5 })"],
        &["Checked"],
        expect![[r#"
              v7: int32[-2147483647..2147483647] = Checked(Add) v6, 1
              v12: int32[-2147483647..2147483647] = Checked(Add) v11, 1
              v13: int32 = Checked(Multiply) v7, v12
        "#]],
    );
}

/// The exits and compilations of a function that is called for each element of these arrays in turn.
fn exits_and_compilations(arrays: &[&str]) -> (u64, u64) {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("script.js");
    // A builtin makes the calls, so that no other function is compiled.
    let calls: String = arrays.iter().map(|array| format!("{array}.forEach(f);")).collect();
    let source = "function f(x) { if (x < 0) return x * 2; return x + 1 }";
    fs::write(&script, format!("{source}\n{calls}")).unwrap();
    let finished = run("--stress eager", &script).unwrap();
    (finished.stat("deopts").unwrap(), finished.stat("compiled").unwrap())
}

const MILLION: &str = "Array(1e6).fill(1)";
const BOTH_WAYS: &str = "Array(1000).fill(-1).fill(1, 500)";

#[test]
fn branch_first_taken_after_a_million_calls_exits_once_and_is_compiled_again() {
    let (exits, compilations) = exits_and_compilations(&[MILLION]);
    assert_eq!(exits, 0);
    assert_eq!(exits_and_compilations(&[MILLION, BOTH_WAYS, BOTH_WAYS]), (1, compilations + 1));
}

#[test]
fn branch_taken_while_warming_up_never_exits() {
    let alternating = "[1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1]";
    let (_, compilations) = exits_and_compilations(&[MILLION]);
    assert_eq!(exits_and_compilations(&[alternating, MILLION, BOTH_WAYS]), (0, compilations));
}
