// Run it with: cargo run --release -- run host/examples/primes.js [LIMIT]

/** @param {number} limit */
function* primesBelow(limit) {
  const isComposite = new Uint8Array(limit);
  for (let candidate = 2; candidate < limit; candidate++) {
    if (isComposite[candidate]) continue;
    yield candidate;
    for (let multiple = candidate * candidate; multiple < limit; multiple += candidate) {
      isComposite[multiple] = 1;
    }
  }
}

const limit = Number(seawall.args[0] ?? 10_000_000);
let count = 0;
let previous = 2;
let widestGap = { from: 2, to: 2 };
for (const prime of primesBelow(limit)) {
  count++;
  if (prime - previous > widestGap.to - widestGap.from) widestGap = { from: previous, to: prime };
  previous = prime;
}

console.log(`There are ${count} primes below ${limit}.`);
console.log("The widest gap between two of them:", widestGap);
