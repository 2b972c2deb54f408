// What generated functions use, and the driver that calls them.
var global = 1, shared, typed, log = 0;
let captured = 2;
const symbol = Symbol(), text = 'sea' + 'wall, and a longer tail'.repeat(1);
function Point(x, y) { this.x = x; this.y = y; }
Point.prototype.sum = function (n) { return this.x + this.y + n; };
class Base { constructor(x) { this.x = x; } sum(n) { return n - this.x; } get size() { return this.x * 2; } set size(n) { this.z = n; } }
class Derived extends Base { constructor(x, y) { super(x); this.y = y; } sum(n) { return super.sum(n) + 1; } }
class Secret { #n; constructor(n) { this.#n = n; } add(n) { return this.#n += n; } }
function Odd(x) { this.y = 3; return x; }
function twice(n) { return n + n; }
function count() { return arguments.length + arguments[1]; }
function forward() { return twice.apply(this, arguments); }
function rest(first, ...others) { return others[1]; }
function fail(value) { if (value > 6) throw value; return value; }
function meddle(value) { if (value > 30) { shared.x = 'changed'; delete shared.y; global = 0.5; } return value; }
function* steps(n) { for (let i = 0; i < 3; i++) n = (yield n + i) ?? n; }
function show(value, depth) {
  if (value instanceof Error) return value.name + ': ' + value.message;
  if (typeof value !== 'object' || !value) return Object.is(value, -0) ? '-0' : typeof value + String(value).slice(0, 40);
  if (value === globalThis || depth > 1) return 'object';
  return '{' + Object.keys(value).slice(0, 9).map(key => key + ':' + show(value[key], depth + 1)) + '}';
}
function note(value) { for (const character of show(value, 0)) log = log * 31 + character.charCodeAt(0) | 0; }
function exercise(f, seed) {
  const pick = list => list[(seed = seed * 48271 % 2147483647) % list.length];
  const numbers = [[0, 1, 2, 3], [1, 5, 9, 40], [0.5, 1.25, -3.5], [0, -1, 7, 2147483647, -2147483648], [-0, NaN, 2 ** 32, 1, 1e300], ['1', 'ab', ''], [undefined, null, true, 4], [{ valueOf: () => global++ }, 3n, [], 2]];
  const objects = [() => new Point(1, 2), () => new Point(0.5, 'y'), () => new Derived(3, 4), () => ({ y: 1, x: 2, sum: twice }), () => Object.create(shared), () => new Proxy(new Point(1, 2), {}), () => Object.freeze(new Point(5, 6)), () => 'text', () => null];
  const lists = [() => [1, 2, 3, 4], () => [0.5, 1, 2], () => [1, 'a', {}], () => [1, , 3], () => [], () => new Array(4), () => new Int32Array(4), () => new Float32Array(3), () => ({ 0: 1, length: 1 }), () => 'abc'];
  const Typed = pick([Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint32Array, Float64Array]);
  let kinds = [pick(numbers.slice(0, 4)), pick(numbers.slice(0, 4)), pick(objects.slice(0, 4)), pick(lists)];
  for (let round = 0; round < 6; round++) {
    for (let call = 0; call < 12; call++) {
      global = call, captured = 2, shared = new Point(7, 8), typed = new Typed([1, 200, -3, 4]);
      const o = kinds[2](), list = kinds[3]();
      try { note(f.call(shared, pick(kinds[0]), pick(kinds[1]), o, list)); } catch (error) { note(error); }
      note([global, captured]), note(o), note(list), note(shared), note(typed);
    }
    console.log(f.name, round, log);
    const changed = pick([0, 1, 2, 3]);
    kinds[changed] = pick([numbers, numbers, objects, lists][changed]);
    if (pick([0, 1, 2, 3, 4]) === 0) Point.prototype.sum = pick([twice, count, function (n) { return this.y * n; }]);
  }
}
