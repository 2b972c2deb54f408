// One tier may hold a whole number as a double where another holds an integer.
const next = (x) => String.fromCodePoint(x + 1).length + "abc".at(x - 63).length + String(x + 1).length;
let total = 0;
for (let round = 0; round < 20000; round++) {
  try {
    total += next(round === 5 ? 0.5 : 64);
  } catch {
    total = 0;
  }
}
console.log(total);
