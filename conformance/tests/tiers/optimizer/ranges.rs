//! Ranges, and the overflow, -0 and bounds checks that they remove.

use expect_test::expect;

use super::{check, check_lines};

const ARITHMETIC: &[&str] = &["Phi", "Checked", "InRange", "Int(", "Narrow", "Float("];
const BOUNDS: &[&str] = &["OutOfBounds", "LoadItem", "LoadTyped", "CodeUnit"];

#[test]
fn counter_that_rises_has_an_exact_range_and_no_check() {
    let source = "function f() { let s = 0; for (let i = 0; i < 0x3000; i++) s ^= i; return s }";
    check(
        source,
        "f()",
        &["f()"],
        expect![[r#"
        b0:
          Goto b1
        b1:
          Poll { charges: false }
          Goto b2
        b2: loop
          v0: int32[0..65535] = Phi(Int32) 0, v1
          v2: int32[1..12288] = Phi(Int32) 1, v3
          Branch Not(Less(v2, 12288)) b3 b4
        b3:
          Return Box(v0)
        b4:
          Poll { charges: false }
          v3: int32[2..12289] = Int(Add) v2, 1
          v1: int32[0..65535] = Int(Xor) v0, v2
          Goto b2
    "#]],
    );
}

#[test]
fn counter_that_falls_has_an_exact_range_and_no_check() {
    let source = "function f() { let s = 0; for (let i = 0x3000; i > 0; i--) s ^= i; return s }";
    check(
        source,
        "f()",
        &["f()"],
        expect![[r#"
        b0:
          Goto b1
        b1:
          Poll { charges: false }
          Goto b2
        b2: loop
          v0: int32[0..65535] = Phi(Int32) 12288, v1
          v2: int32[0..12287] = Phi(Int32) 12287, v3
          Branch Not(Less(0, v2)) b3 b4
        b3:
          Return Box(v0)
        b4:
          Poll { charges: false }
          v3: int32[-1..12286] = Int(Add) v2, -1
          v1: int32[0..65535] = Int(Xor) v0, v2
          Goto b2
    "#]],
    );
}

#[test]
fn counter_that_may_pass_the_largest_int32_keeps_its_check() {
    let source = "function f(i, n) { for (i |= 0; i <= n; i++); return i }";
    check_lines(
        source,
        "f(0, 9)",
        &["f(2 ** 31 - 3, 2 ** 31 - 1)"],
        ARITHMETIC,
        expect![[r#"
          v4: int32[-2147483647..2147483647] = Checked(Add) v2, 1
          v5: int32[-2147483647..2147483647] = Phi(Int32) v4, v6
          v6: int32[-2147483646..2147483647] = Checked(Add) v5, 1
          v7: int32[-2147483647..2147483647] = Phi(Int32) v2, v5
    "#]],
    );
}

#[test]
fn counter_that_may_pass_the_least_int32_keeps_its_check() {
    let source = "function f(i, n) { for (i |= 0; i >= n; i--); return i }";
    check_lines(
        source,
        "f(9, 0)",
        &["f(2 - 2 ** 31, -(2 ** 31))"],
        ARITHMETIC,
        expect![[r#"
          v4: int32[-2147483648..2147483646] = Checked(Subtract) v3, 1
          v5: int32[-2147483648..2147483646] = Phi(Int32) v4, v6
          v6: int32[-2147483648..2147483645] = Checked(Subtract) v5, 1
          v7: int32[-2147483648..2147483646] = Phi(Int32) v3, v5
    "#]],
    );
}

#[test]
fn counter_that_must_meet_its_end_has_an_exact_range() {
    let source = "function f() { let i = 0; while (i !== 100) i++; return i }";
    check_lines(
        source,
        "f()",
        &["f()"],
        ARITHMETIC,
        expect![[r#"
          v0: int32[1..100] = Phi(Int32) 1, v1
          v1: int32[2..101] = Int(Add) v0, 1
    "#]],
    );
}

#[test]
fn counter_that_might_step_over_its_end_keeps_its_check() {
    let source = "function f() { let i = 0; while (i !== 100) i += 2; return i }";
    check_lines(
        source,
        "f()",
        &["f()"],
        ARITHMETIC,
        expect![[r#"
          v0: int32[2..2147483647] = Phi(Int32) 2, v1
          v1: int32[4..2147483647] = Checked(Add) v0, 2
    "#]],
    );
}

#[test]
fn nested_counters_bound_their_product() {
    let source = "function f() { let s = 0; for (let y = 0; y < 30; y++) for (let x = 0; x < y; x += 2) s ^= y * 30 + x; return s }";
    check_lines(
        source,
        "f()",
        &["f()"],
        ARITHMETIC,
        expect![[r#"
          v0: int32[0..65535] = Phi(Int32) 0, v1
          v2: int32[0..30] = Phi(Int32) 0, v3
          v4: int32[0..900] = Int(Multiply) v2, 30
          v5: int32[0..65535] = Int(Xor) v0, v4
          v6: int32[0..65535] = Phi(Int32) v5, v7
          v8: int32[2..30] = Phi(Int32) 2, v9
          v9: int32[4..32] = Int(Add) v8, 2
          v10: int32[2..930] = Int(Add) v8, v4
          v7: int32[0..65535] = Int(Xor) v6, v10
          v1: int32[0..65535] = Phi(Int32) v0, v6
          v3: int32[1..31] = Int(Add) v2, 1
    "#]],
    );
}

#[test]
fn branch_removes_the_checks_on_its_own_side_only() {
    let source = "function f(x) { return x > 0 && x < 1000 ? x * x + x % 8 : x * x }";
    check_lines(
        source,
        "f(5), f(-5), f(5000)",
        &["f(999)", "f(65536)"],
        ARITHMETIC,
        expect![[r#"
          v2: int32[1..998001] = InRange(Multiply) v1, v1
          v3: int32[1..999] = Narrow v1
          v4: int32[0..7] = Int(And) v3, 7
          v5: int32[1..998008] = Int(Add) v2, v4
          v6: int32 = Checked(Multiply) v1, v1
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
fn product_that_a_double_cannot_hold_does_not_wrap() {
    let source = "function f(a, b) { return ((a & 0xffff) * b | 0) ^ (a * b | 0) }";
    check_lines(
        source,
        "f(7, 8)",
        &["f(2 ** 31 - 1, 2 ** 31 - 1)"],
        ARITHMETIC,
        expect![[r#"
          v4: int32 = Checked(Multiply) v2, v3
          v5: int32[0..65535] = Int(And) v2, 65535
          v6: int32 = Int(Multiply) v5, v3
          v7: int32 = Int(Xor) v6, v4
    "#]],
    );
}

#[test]
fn sum_that_is_also_returned_keeps_its_check() {
    let source = "function f(a, b, o) { var t = a + b; o.x = t & 1; return t }";
    check_lines(
        source,
        "f(7, 8, { x: 0 })",
        &["f(2 ** 31 - 1, 1, { x: 0 })"],
        ARITHMETIC,
        expect![[r#"
              v5: int32 = Checked(Add) v3, v4
              v9: int32[0..1] = Int(And) v5, 1
        "#]],
    );
}

#[test]
fn index_that_falls_from_the_length_needs_no_bounds_check() {
    let source =
        "function f(a) { var s = 0; for (var i = a.length - 1; i >= 0; i--) s ^= a[i]; return s }";
    check_lines(
        source,
        "f([1, 2, 3])",
        &["f([])", "f([1, , 3])"],
        BOUNDS,
        expect![[r#"
          v7: int32 = LoadItem(int32) v6, v5
          v14: int32 = LoadItem(int32) v6, v12
    "#]],
    );
}

#[test]
fn index_that_falls_from_an_earlier_length_keeps_its_bounds_check() {
    let source = "function f(a, g) { var s = 0; for (var i = a.length - 1; i >= 0; i--) s ^= g(a) ^ a[i]; return s }";
    check_lines(
        source,
        "f([1, 2, 3], Object.isFrozen)",
        &["f([1, 2, 3], a => a.length = 0)"],
        BOUNDS,
        expect![[r#"
              Guard(OutOfBounds) Below(v9, v12)
              v14: int32 = LoadItem(int32) v13, v9
        "#]],
    );
}

#[test]
fn neighbours_in_a_holey_array_need_no_bounds_check() {
    let source = "function f(a) { var s = 0; for (var i = 1; i < a.length - 1; i++) s ^= a[i - 1] ^ a[i + 1]; return s }";
    check_lines(
        source,
        "f(Array(5).fill(1))",
        &["f([1, , 3, 4])"],
        BOUNDS,
        expect![[r#"
          Guard(OutOfBounds) Below(0, v4)
          Guard(OutOfBounds) Below(2, v4)
          v17: int32|hole = LoadItem(int32|hole) v6, v16
          v18: int32|hole = LoadItem(int32|hole) v6, v15
    "#]],
    );
}

#[test]
fn index_into_another_array_keeps_its_bounds_check() {
    let source = "function f(a, b) { var s = 0; for (var i = 0; i < a.length; i++) s ^= a[i] ^ b[i]; return s }";
    check_lines(
        source,
        "f(new Int8Array(3), new Int8Array(3))",
        &["f(new Int8Array(3), new Int8Array(2))"],
        BOUNDS,
        expect![[r#"
              v11: int32[-128..127] = LoadTyped(Int8) v10, 0
              Guard(OutOfBounds) Below(0, v13)
              v17: int32[-128..127] = LoadTyped(Int8) v16, 0
              v23: int32[-128..127] = LoadTyped(Int8) v10, v21
              Guard(OutOfBounds) Below(v21, v13)
              v24: int32[-128..127] = LoadTyped(Int8) v16, v21
        "#]],
    );
}
