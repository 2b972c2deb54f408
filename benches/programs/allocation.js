// Objects, arrays and closures that escape, and mostly die young.
function run() {
  const recent = Array(64).fill(null);
  for (let i = 0; i < 10000; i++) recent[i & 63] = { id: i, pair: [i, i + 1], get: () => i };
  return recent.reduce((sum, item) => sum + item.pair[1] + item.get(), 0);
}
