const object = {}, symbol = Symbol();
const map = new Map([[0, "zero"], [NaN, "nan"], ["ab", "text"], [2n ** 70n, "big"], [object, "object"], [symbol, "symbol"]]);
const half = 0.5;
console.log([-0, half + half - 1, 0 / 0, "a".concat("b"), 2n ** 69n * 2n, object, symbol, {}, "0"].map((key) => map.get(key)).join());

// Iterators keep their place while the table grows, shrinks and is cleared.
const set = new Set([0, 1, 2]);
const early = set.values(), seen = [early.next().value];
for (let i = 3; i < 100; i++) set.add(i);
for (let i = 0; i < 97; i++) if (i !== 50) set.delete(i);
seen.push(early.next().value, early.next().value);
set.clear();
set.add("after");
console.log(...seen, ...early, early.next().done);

const queue = new Set([1]);
let steps = 0;
for (const item of queue) {
  queue.delete(item);
  if (++steps < 200) queue.add(item + 1);
}
console.log(steps, queue.size, new Set().keys().next().done);

const a = new Set([1, 2, 3]), b = new Set([4, 3]);
console.log(a.union(b), a.intersection(b), a.difference(b), a.symmetricDifference(b), a.isDisjointFrom(b));
console.log(Map.groupBy([1, 2, 3], (n) => n % 2), map.getOrInsert(1, "one"), map.getOrInsertComputed(-0, () => "new"));

const keys = Array.from({ length: 60 }, (_, index) => (index % 2 ? {} : Symbol()));
const weak = new WeakMap(keys.map((key, index) => [key, [index]]));
keys.slice(30).forEach((key) => weak.delete(key));
console.log(keys.reduce((sum, key) => sum + (weak.get(key)?.[0] ?? 0), 0), weak.has(1), new WeakRef(object).deref() === object);
try { weak.set(Symbol.for("shared"), 1); } catch (error) { console.log(error.name); }
