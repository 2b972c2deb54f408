// Sorting is stable at every size at which runs are merged, and survives a hostile comparator.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
for (const length of [0, 1, 2, 63, 64, 65, 129, 300]) {
  const items = Array.from({ length }, (_, index) => ({ key: random(9), index }));
  items.sort((a, b) => a.key - b.key);
  const inOrder = (item, at) => at === 0 || (items[at - 1].key - item.key || items[at - 1].index - item.index) < 0;
  console.log(length, items.length, items.every(inOrder));
}
console.log([10, 9, , undefined, "a", 1.5, null, true, [2]].sort());
console.log([3, , 1].toSorted(), [5, 4, 3, 2, 1].sort(() => 0), [1, 2, 3].sort(() => -1));

const shuffled = Array.from({ length: 200 }, (_, index) => index).sort(() => random(3) - 1);
console.log(new Set(shuffled).size);

const shrinking = [3, 2, 1];
console.log(shrinking.sort((a, b) => ((shrinking.length = 0), a - b)));
const kept = [3, 2, 1];
try {
  kept.sort(() => { throw new Error("stop"); });
} catch (error) {
  console.log(error.message, kept);
}
