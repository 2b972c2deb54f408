// Arguments survive every way of rearranging a call.
function list(a, b, c) { "use strict"; return `${this}|${a}|${b}|${c}|${arguments.length}`; }
function Point(x, y) { this.sum = x + y; this.target = new.target.name; }
const bound = list.bind("t", 1);
const BoundPoint = Point.bind(null, 10);
for (let i = 0; i < 3; i++) {
  console.log(list(), list(i), list(1, 2, 3, 4, 5));
  console.log(list.call(), list.call("t"), list.call("t", i, 2, 3, 4), list.call.call(list, "u", 5));
  console.log(list.apply("t"), list.apply("t", [i, , 3]), list.apply("t", { length: 2, 1: "b" }));
  console.log(bound(), bound(2, 3, 4), bound.bind("ignored", 2)(i), bound.name, bound.length);
  console.log(new BoundPoint(i).sum, new BoundPoint(i).target, new BoundPoint() instanceof BoundPoint);
}
console.log(Math.max.apply(null, Array.from({ length: 20000 }, (_, i) => i)));
function Replaced(value) { this.own = true; return value; }
console.log([1, null, { own: false }].map((value) => new Replaced(value).own).join());
