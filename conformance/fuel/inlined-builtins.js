// Array methods that compiled code runs itself, with exits from their callbacks and holes on the way.
const table = new Map(), big = 1n << 4000n;
const addOne = function (step, x) { return x + step; }.bind(null, 1);
function work(list, round) {
  let sum = list.map((x) => addOne(x)).filter((x) => x & 1).reduce((s, x) => s + x, 0);
  list.forEach((x) => { sum += x; });
  table.set(big, round);
  sum += table.get(big) + list.reduceRight((s, x) => s - x) + list.findLastIndex((x) => x === 2);
  return sum + list.some((x) => x > 3) + Object.keys({ a: 1, b: 2 }).length;
}
let total = 0;
for (let round = 0; round < 3000; round++) {
  total += work(round === 2000 ? [1, 2.5, 3] : round % 500 === 499 ? [1, , 3, , 5] : [1, 2, 3, 4, 5], round);
}
console.log(total);
