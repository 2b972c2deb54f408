//! Loads, allocations and write barriers.

use std::fs;

use expect_test::expect;
use tempfile::TempDir;

use super::{check, check_lines};
use crate::support::seawall;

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
              v6: object = Link(link4)
              v7: ref = Unbox(Object) v1
              Guard(WrongCallee) And(Is(v1, object), Matches(v7, v6))
              v8: object = Runtime(ObjectKeys, object) v0
              v9: ref = Load(Shape+4) v2
              v10: cell = Link(link1)
              v11: int32 = Unbox(Int32) v5
              v12: int32 = Int(Add) v11, 1
              v13: int32 = Int(Xor) v11, v12
              Guard(WrongShape) Matches(v9, v10)
              v14: any = Load(Property+16) v2
              Guard(WrongType) Is(v14, int32)
              v15: int32 = Unbox(Int32) v14
              v16: int32 = Int(Xor) v13, v15
              Return Box(v16)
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

#[test]
fn temporary_object_in_a_loop_is_not_allocated() {
    let source = "function f(n) { var s = 0; for (var i = 0; i < n; i++) { var p = { x: i, y: s }; s = p.x ^ p.y } return s }";
    check(
        source,
        "f(9)",
        &["f(2.5)"],
        expect![[r#"
        b0:
          v0: any = Argument(0)
          Goto b1
        b1:
          Guard(WrongType) Is(v0, int32)
          v1: int32 = Unbox(Int32) v0
          Branch Not(Less(0, v1)) b2 b3
        b2:
          Goto b7
        b3:
          v2: boolean = Link(link0)
          v3: boolean = Unbox(Boolean) v2
          Guard(Unlinked) v3
          Poll { charges: false }
          Goto b4
        b4: loop
          v4: int32[0..2147483647] = Phi(Int32) 0, v5
          v6: int32[1..2147483647] = Phi(Int32) 1, v7
          Branch Not(Less(v6, v1)) b5 b6
        b5:
          Goto b7
        b6:
          v7: int32[2..2147483647] = InRange(Add) v6, 1
          Poll { charges: false }
          v5: int32[0..2147483647] = Int(Xor) v4, v6
          Goto b4
        b7:
          v8: int32[0..2147483647] = Phi(Int32) 0, v4
          Return Box(v8)
    "#]],
    );
}

#[test]
fn object_that_outlives_its_iteration_is_allocated() {
    let source = "function f(n) { var p = null; for (var i = 0; i < n; i++) p = { x: i, next: p }; return p }";
    check_lines(
        source,
        "f(9)",
        &["f(2.5)"],
        &["loop", "Allocate"],
        expect![[r#"
            v6: ref = Allocate(Object(Object, ElementKind(5))) v5, 0x280000, 0, null
            b4: loop
            v8: ref = Allocate(Object(Object, ElementKind(5))) v5, 0x280000, Box(v9), Box(v7)
        "#]],
    );
}

/// How many places in the low IR of `f` make this runtime call.
fn runtime_calls(source: &str, warm_up: &str, call: &str) -> usize {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("script.js");
    fs::write(&script, format!("{source}\nfor (var round = 0; round < 40; round++) {warm_up};"))
        .unwrap();
    let report = seawall("explain --function f", &[&script]).unwrap().stdout;
    let (_, low) = report.split_once("== low IR ==").unwrap();
    low.lines()
        .take_while(|line| !line.starts_with("== "))
        .filter(|line| line.contains(call))
        .count()
}

#[test]
fn cells_that_are_made_together_share_one_allocation() {
    let together = "function f(x) { return { list: [x, x], inner: { x } } }";
    assert_eq!(runtime_calls(together, "f(1)", "Allocate"), 1);
    let apart = "function f(g) { var first = { g }; g(first); return { first } }";
    assert_eq!(runtime_calls(apart, "f(Object.isFrozen)", "Allocate"), 2);
}

#[test]
fn only_a_possible_reference_needs_a_write_barrier() {
    let barriers = |body| {
        runtime_calls(&format!("function f(o, x) {{ {body} }}"), "f({ x: 0 }, 1)", "Remember")
    };
    assert_eq!(barriers("var twice = x * 2; o.x = x; return twice"), 0);
    assert_eq!(barriers("o.x = x"), 1);
}
