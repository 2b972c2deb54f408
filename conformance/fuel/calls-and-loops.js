// Inlined calls, constructors, accessors and loops, with a change of types half way.
class Point {
  constructor(x, y) { this.x = x; this.y = y; }
  get sum() { return this.x + this.y; }
  plus(other) { return new Point(this.x + other.x, this.y + other.y); }
}
const twice = (f, value) => f(f(value));
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

let point = new Point(0, 0);
for (let i = 0; i < 20000; i++) {
  const step = i < 10000 ? 1 : 0.5;
  point = twice((from) => from.plus(new Point(step, Math.abs(-step))), point);
  for (let j = 0; j < (i & 3); j++) point.x -= point.sum & 1;
}
console.log(point.sum, fibonacci(18));
