// A cycle is found wherever it starts and ends, and an object that is met twice is no cycle.
function chain(depth) {
  const levels = [[]];
  while (levels.length < depth) levels.push(levels.at(-1)[0] = []);
  return levels;
}

for (const depth of [1, 2, 15, 16, 17, 18, 19, 40]) {
  const verdicts = [];
  for (let target = 0; target < depth; target++) {
    const levels = chain(depth);
    levels.forEach((level, index) => level.push(index));
    levels.at(-1).push(levels[target]);
    let isRefused = false;
    try {
      JSON.stringify(levels[0]);
    } catch (error) {
      isRefused = error instanceof TypeError;
    }
    verdicts.push(isRefused && levels[0].join().split(",").length === depth + 1);
  }
  const levels = chain(depth), shared = [["s"]];
  levels.forEach((level) => level.push(shared, shared));
  console.log(depth, verdicts.every(Boolean), JSON.stringify(levels[0]).length, String(levels[0]).length);
}

// A join that throws leaves nothing marked.
const levels = chain(30);
levels.at(-1).push({ toString() { throw new Error("once"); } });
try {
  levels[0].join();
} catch {
  levels.at(-1)[0] = "again";
}
console.log(levels[0].join());
