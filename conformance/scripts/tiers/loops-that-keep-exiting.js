// One frame goes back and forth between the tiers, with new types and shapes each time.
const values = [1, 2.5, "3", null, true, { valueOf: () => 7 }, [8]];
function run() {
  let total = 0, caught = 0;
  for (let phase = 0; phase < 40; phase++) {
    const object = { ["key" + phase]: 0, value: values[phase % values.length] };
    for (let i = 0; i < 400; i++) {
      try {
        total += object.value * 2;
        if (phase > 30 && i === 399) throw phase;
      } catch (thrown) {
        caught += thrown;
      }
    }
  }
  return [total, caught];
}
console.log(run().join());

function Built() {
  for (let i = 0; i < 5000; i++) this.sum = (this.sum ?? 0) + (i === 4000 ? 0.5 : i);
}
console.log(new Built().sum);

function* pairs(list) {
  for (const item of list) yield item + (yield item);
}
let last;
for (let round = 0; round < 600; round++) {
  const generator = pairs([round, round < 590 ? 1 : "late"]);
  last = [generator.next(), generator.next(1), generator.next(), generator.next(2), generator.next()];
}
console.log(last.map((step) => step.value).join());
