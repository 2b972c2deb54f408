// Sites with several callees, bound functions, and the builtins that compiled code calls directly.
function attempt(f, inputs) {
  try { return String(f(...inputs)); } catch (error) { return error.name; }
}
function trial(f, usual, ...unusual) {
  for (let round = 0; round < 60; round++) f(...usual[round % usual.length]);
  console.log([...usual, ...unusual].map((inputs) => attempt(f, inputs)).join(" "));
}

const adder = (n) => (x) => x + n, negate = (x) => -x, square = (x) => x * x;
trial((f, x) => f(x), [[adder(1), 2], [negate, 2], [adder(5), 2], [square, 3]], [square, 0.5], [Math.abs, -2], [(x) => [x, x], 1], [7, 1]);
class A { constructor(x) { this.a = x; } toString() { return "A" + this.a; } }
class B extends A { constructor(x) { super(x + 1); this.b = x; } toString() { return "B" + this.a + this.b; } }
function C(x) { this.c = x; if (x < 0) return [x]; }
const make = (K, x) => new K(x);
trial(make, [[A, 1], [B, 2], [C, 3]], [B, "x"], [C, -1], [Number, 4], [negate, 1]);
C.prototype = { toString() { return "C" + this.c; } };
console.log(String(make(C, 5)));

function list(a, b, c) { "use strict"; return `${this}:${a},${b},${c}`; }
trial((f) => f(1, 2), [[list.bind("t", 0)], [list.bind("u", 9)]], [list.bind("v")], [list.bind("w", 7).bind("x", 8)], [negate.bind(null, 3)], [list], [A.bind(null, 1)]);
const pass = (f) => function () { "use strict"; return f.apply(this, arguments); };
const passing = pass(list);
for (let i = 0; i < 60; i++) passing.call("t", i);
console.log(passing.call("t"), passing.call("u", 1, 2, 3, 4, 5), attempt(pass(5), []), pass(Math.max)(1, 7, 3));

const key = {};
trial((m, k) => { const n = m.size; m.set(k, n).set(k, m.get(k) + 1); return [n, m.size, m.get(k), m.has(k), m.delete(k), m.size, m.get(k)]; },
  [[new Map(), 1], [new Map([[0, 0]]), "k"]], [new Map([[0, 5]]), -0], [new Map(), NaN], [new Map(), 2n ** 70n], [new WeakMap(), key], [Object.create(Map.prototype), 1]);
trial((s, k) => [s.has(k), s.add(k).size, s.has(k), s.delete(k), s.size], [[new Set(), 1]], [new Set(["ab"]), "a".concat("b")], [Object.setPrototypeOf(new Map(), Set.prototype), 1]);
// Becoming a key moves the properties that are not inline.
trial((s) => { const o = Object.create(null); s.add(o); o.a = 1; o.b = 2; o.c = 3; o.d = 4; o.e = 5; return [s.delete(o), o.a + o.e]; }, [[new Set()]]);

const own = Object.prototype.hasOwnProperty;
trial((o, p, drop) => { let s = ""; for (const k in o) { if (drop) delete p[k]; s += own.call(p, k) ? k : "-"; } return s; },
  [[{ a: 1, b: 2 }, { a: 3, b: 4 }]], [{ a: 1, b: 2 }, { b: 1 }], [{ a: 1, b: 2 }, { a: 3, b: 4 }, true], [{ __proto__: { z: 1 }, a: 1 }, { a: 1 }], [[5], "x"], [{ a: 1 }, null]);
trial((o, k) => [Object.hasOwn(o, k), Object.keys(o)], [[{ a: 1 }, "a"]], [[1], 0], [new Proxy({ p: 1 }, {}), { toString: () => "p" }], ["st", 1], [null, 1]);
trial((x) => [Object.is(x, null), Object.is(x | 0, 0), Object.is(x, 0)], [[0], [null]], [-0]);
trial((s, i) => s.codePointAt(i), [["abc", 1]], ["a😀", 1], ["a😀", 2], ["\ud83d", 0], ["a", 1]);
trial((it) => { let s = ""; for (const x of it()) s += x + ";"; return s; }, [[() => new Set([1, 2])], [() => [7, 8].entries()]], [() => [1, , 2]], [() => new Uint8Array(2)], [() => "a😀"], [function* () { yield 1; throw new RangeError(); }]);

const long = "long enough to be a rope";
trial((a, b, c) => { const s = a + "" + b + c; return [s, s.length, (s + "!").length, { [s]: 1 }[s]]; }, [["a", "b", "c"]], ["", "", ""], ["", "é", ""], ["a", "ж", "c"], ["a", "b", long], [long, "ж", long], ["a", 1, null]);
trial((n, s) => `${n}:${s}/${n + 1}${s}`, [[1, "s"]], [-0.5, long], [true, undefined], [1, Symbol()]);
trial((a) => a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a, [["a"]], ["ж"], [""]);
trial((a, f) => { const s = a + a; return f(s) + s + a; }, [["a", (s) => s]], ["b", () => 1]);
let huge = long;
while (huge.length < 2 ** 27) huge += huge;
trial((a, b) => { let step = 0; try { return (a + a + (step = 1, b) + (step = 2, a)).length; } catch (error) { return error.name + step; } }, [["a", "b"]], [huge, "b"], [huge, huge]);
