// Variables are used in their own registers, which must not show.
function cases() {
  const out = [];
  let a = 1, b, o, k, f;
  out.push(a + (a = 5) + a);
  a = 1; a += (a = 10); out.push(a);
  a = 1; a = a++ + a++; out.push(a);
  a = 1; a = a++; out.push(a);
  a = 7; b = 0; a = b || a; out.push(a);
  a = 1; a = [a, ...[a], a].join(); out.push(a);
  a = 1; a = `${a}-${a}`; out.push(a);
  a = 1; a = { x: a, ["y"]: a }; out.push(a.y);
  a = 1; try { a = [0, ...null]; } catch {} out.push(a);
  a = 1; try { a = a + 1 + null.x; } catch {} out.push(a);
  o = { x: 1 }; b = o; o.x = (o = { x: 2 }).x + 1; out.push(b.x, o.x);
  o = [0, 0]; k = 0; o[k] = k = 1; out.push(o.join());
  o = ["p", "q"]; out.push(o[(o = null, 1)]);
  f = () => "old"; out.push(f(f = () => "new"));
  o = { n: "first", m() { return this.n; } }; out.push(o.m(o = { n: "second" }));
  f = class { n = "old"; }; out.push(new f(f = null).n);
  a = { a: 1, b: 2 }; ({ a, b } = a); out.push(a, b);
  a = 3; [a = a + 1] = []; out.push(a);
  a = 1; switch (a) { case (a = 2): out.push("wrong"); break; case 1: out.push("kept"); }
  a = 1; out.push(a < (a = 2));
  a = 1; out.push((() => { let r = a; try { return r; } finally { r = 2; } })());
  return out.join(" ");
}
let last;
for (let i = 0; i < 30; i++) last = cases();
console.log(last);
