// A function is there from the top of its scope, wherever the compiler chooses to make it.
const attempt = (f) => { try { return f(); } catch (e) { return e.name + ": " + e.message; } };
console.log(attempt(() => { const early = outer(); const n = 1; function outer() { return inner(); } function inner() { return n; } }));
console.log(attempt(() => { const n = 2; const r = outer(); function outer() { return inner(); } function inner() { return n; } return r; }));
console.log(attempt(() => { f = 3; function f() {} return f; }));
console.log(attempt(() => { var f = 4; function f() {} return f; }));
console.log(attempt(() => { set(); function set() { f = 5; } function f() {} return f; }));
console.log(attempt(() => { { function f() { return 6; } } return f(); function f() { return 0; } }));
console.log(attempt(() => { return eval("f()"); function f() { return 7; } }));
console.log(attempt(() => { return f(); label: function f() { return g(); } function g() { return "labelled"; } }));
console.log((function (f) { return typeof arguments[0]; function f() {} })(1));
console.log((function () { return typeof arguments; function arguments() {} })());
console.log(attempt(() => { return f(); function f() { return 0; } function f() { return 8; } }));

// A var is undefined on every path that skips its assignment.
function paths(skip) {
  out: { if (skip) break out; var a = 1; }
  try { if (skip) throw 0; var b = 2; } catch {}
  switch (skip) { case false: var c = 3; case true: var d = c; }
  for (var i = 0, seen = ""; i < 2; i++) { seen += e; var e = 4; }
  for (var k in skip ? {} : { k: 1 });
  return [a, b, d, seen, k].map(String).join();
}
console.log(paths(false), paths(true));

for (const n of [0, 1]) console.log(attempt(() => { switch (n) { case 0: let x = 9; case 1: return x; } }));
for (let i = 0; i < 2; i++) console.log(attempt(() => { for (let j = 0; ; j++) { if (j === i) return y; let y = 1; } }));
