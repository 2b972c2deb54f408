// Each function warms up on int32s, and then meets something else deep inside its callees.
function Point(x, y) { this.x = x + 1; this.y = y; }
const box = { set value(v) { this.stored = v * 2; }, get value() { return this.stored - 1; } };
function inner(a, b) { return a + b; }
function outer(a, b) {
  const point = new Point(inner(a, b), [a, b]);
  box.value = a;
  return point.x + ":" + point.y.length + ":" + box.value;
}
for (let i = 0; i < 3000; i++) outer(i, 1);
console.log(outer(1, 2), outer(0.5, 2), outer("3", 2), outer(2147483647, 1));

function cycle(n) {
  const a = { other: null, n }, b = { other: a, n: 1 };
  a.other = b;
  const sum = a.n + b.n;
  return sum + ":" + (a.other.other === a);
}
for (let i = 0; i < 3000; i++) cycle(i);
console.log(cycle(1), cycle("x"));

function spread() { return arguments[0] + arguments[arguments.length - 1] + ":" + arguments.length; }
function callsSpread(a) { return spread(a, 1, 2, 3, 4); }
for (let i = 0; i < 3000; i++) callsSpread(i);
console.log(callsSpread(1), callsSpread("a"));

function counter(step) {
  let count = 1;
  const bump = () => { count += step; };
  bump();
  bump();
  return count;
}
for (let i = 0; i < 3000; i++) counter(i);
console.log(counter(2), counter(0.25), counter("s"));
