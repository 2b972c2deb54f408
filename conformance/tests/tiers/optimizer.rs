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
fn truncated_sum_wraps_without_a_check() {
    let others = ["f(2 ** 31 - 1, 2 ** 31 - 1)", "f(0.75, 0.75)"];
    check(
        "function f(a, b) { return (a + b + 1) | 0 }",
        "f(7, 8)",
        &others,
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: any = Argument(1)
          Guard(WrongType) Is(v0, int32)
          Guard(WrongType) Is(v1, int32)
          v2: int32 = Unbox(Int32) v1
          v3: int32 = Unbox(Int32) v0
          v4: int32 = Int(Add) v3, v2
          v5: int32 = Int(Add) v4, 1
          Return Box(v5)
    "#]],
    );
}

#[test]
fn load_is_repeated_only_after_a_call() {
    let source = "function f(o, g) { var n = o.x ^ o.x + 1; g(o); return n ^ o.x }";
    check(
        source,
        "f({ x: 1 }, Object.keys)",
        &["f({ x: 1 }, o => o.x = 4)"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: any = Argument(1)
          Guard(WrongType) Is(v0, object)
          v2: ref = Unbox(Object) v0
          v3: ref = Load(Shape+4) v2
          v4: cell = Link(link1)
          Guard(WrongShape) Matches(v3, v4)
          v5: any = Load(Property+16) v2
          Guard(WrongType) Is(v5, int32)
          v6: any = Call { target: Dynamic, constructs: false, constructs_wholly: false } v1, undefined, undefined, v0
          v7: ref = Load(Shape+4) v2
          v8: cell = Link(link1)
          v9: int32 = Unbox(Int32) v5
          v10: int32 = Int(Add) v9, 1
          v11: int32 = Int(Xor) v9, v10
          Guard(WrongShape) Matches(v7, v8)
          v12: any = Load(Property+16) v2
          Guard(WrongType) Is(v12, int32)
          v13: int32 = Unbox(Int32) v12
          v14: int32 = Int(Xor) v11, v13
          Return Box(v14)
    "#]],
    );
}

#[test]
fn index_below_the_length_needs_no_bounds_check() {
    let source =
        "function f(a) { var s = 0; for (var i = 0; i < a.length; i++) s ^= a[i]; return s }";
    check(
        source,
        "f([1, 2, 3])",
        &["f([1, , 3])", "f([])", "f({ length: 2 })"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          Goto b1
        b1:
          Guard(WrongType) Is(v0, object)
          v1: ref = Unbox(Object) v0
          v2: ref = Load(Shape+4) v1
          v3: cell = Link(link1)
          Guard(WrongShape) Matches(v2, v3)
          v4: int32 = Load(ArrayLength+16) v1
          Guard(Inexact) Not(Less(v4, 0))
          Branch Not(Less(0, v4)) b2 b3
        b2:
          Goto b7
        b3:
          GuardElements(int32) v1
          v5: ref = Load(Elements+12) v1
          v6: int32 = Load(Item+8) v5
          Poll { charges: false }
          v7: int32 = Unbox(Int32) v6
          Goto b4
        b4: loop
          v8: int32 = Phi(Int32) v7, v9
          v10: int32[1..2147483647] = Phi(Int32) 1, v11
          Branch Not(Less(v10, v4)) b5 b6
        b5:
          Goto b7
        b6:
          v12: int32 = LoadItem(int32) v5, v10
          v11: int32[2..2147483647] = InRange(Add) v10, 1
          Poll { charges: false }
          v13: int32 = Unbox(Int32) v12
          v9: int32 = Int(Xor) v13, v8
          Goto b4
        b7:
          v14: int32 = Phi(Int32) 0, v8
          Return Box(v14)
    "#]],
    );
}

#[test]
fn index_up_to_the_length_keeps_its_bounds_check() {
    let source = "function f(a, i) { return i <= a.length ? a[i] : 0 }";
    check(
        source,
        "f([1, 2, 3], 1)",
        &["f([1, 2, 3], 3)", "f([1], -1)"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: any = Argument(1)
          Guard(WrongType) Is(v0, object)
          v2: ref = Unbox(Object) v0
          v3: ref = Load(Shape+4) v2
          v4: cell = Link(link1)
          Guard(WrongShape) Matches(v3, v4)
          v5: int32 = Load(ArrayLength+16) v2
          Guard(Inexact) Not(Less(v5, 0))
          Guard(WrongType) Is(v1, int32)
          v6: int32 = Unbox(Int32) v1
          Guard(Unreached) Not(Less(v5, v6))
          GuardElements(int32) v2
          Guard(OutOfBounds) Below(v6, v5)
          v7: ref = Load(Elements+12) v2
          v8: int32 = LoadItem(int32) v7, v6
          Return v8
    "#]],
    );
}

#[test]
fn temporary_object_is_not_allocated() {
    let source = "function pair(x) { return { x, y: x & 1 } } function f(x) { return pair(x).y }";
    check(
        source,
        "f(7)",
        &["f('7')", "f(0.5)"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: boolean = Link(link0)
          v2: boolean = Unbox(Boolean) v1
          Guard(Unlinked) v2
          Guard(WrongType) Is(v0, int32)
          v3: int32 = Unbox(Int32) v0
          v4: int32[0..1] = Int(And) v3, 1
          Return Box(v4)
    "#]],
    );
}

#[test]
fn escaping_object_is_allocated_with_its_fields() {
    let source = "function P(x) { this.x = x; this.y = 2 } function f(x) { return new P(x) }";
    check(
        source,
        "f(7)",
        &["f('7')", "(P.prototype = { z: 1 }, f(1).z)"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          v1: boolean = Link(link0)
          v2: boolean = Unbox(Boolean) v1
          Guard(Unlinked) v2
          v3: object = Link(link1)
          v4: object = Link(link3)
          v5: ref = Unbox(Object) v3
          Guard(WrongCallee) Matches(v5, v4)
          v6: cell = Link(link4)
          v7: ref = Unbox(Cell) v6
          v8: ref = Load(Assumption+4) v7
          v9: any = Load(Property+32) v5
          Guard(WrongCallee) Same(v9, Box(v8))
          v10: cell = Link(link6)
          v11: ref = Unbox(Cell) v10
          v12: ref = Allocate(Object(Object, ElementKind(5))) v11, 0x280000, v0, 2
          Return Box(v12)
    "#]],
    );
}
