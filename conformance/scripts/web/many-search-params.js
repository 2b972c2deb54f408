// Random changes to short and long lists agree with a plain array.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;

for (const names of [3, 40]) {
  const url = new URL("http://example.com/"), params = url.searchParams;
  let pairs = [], wrong = 0;
  for (let step = 0; step < 400; step++) {
    const [name, value] = [`n${random(names)}`, `${random(3)}`];
    const choice = random(20), first = pairs.findIndex(([each]) => each === name);
    if (choice < 11 || (choice < 15 && first < 0)) {
      params[choice < 11 ? "append" : "set"](name, value);
      pairs.push([name, value]);
    } else if (choice < 15) {
      params.set(name, value);
      pairs[first] = [name, value];
      pairs = pairs.filter(([each], index) => each !== name || index === first);
    } else if (choice < 17) {
      params.delete(name);
      pairs = pairs.filter(([each]) => each !== name);
    } else if (choice < 19) {
      params.delete(name, value);
      pairs = pairs.filter((pair) => pair[0] !== name || pair[1] !== value);
    } else {
      params.sort();
      pairs.sort(([a], [b]) => (a < b ? -1 : +(a > b)));
    }
    const values = pairs.filter(([each]) => each === name).map((pair) => pair[1]);
    wrong += params.get(name) !== (values[0] ?? null) || String(params.getAll(name)) !== String(values);
    wrong += params.has(name, value) !== values.includes(value) || params.size !== pairs.length;
    if (step % 20 === 0) wrong += url.search.slice(1) !== pairs.map((pair) => pair.join("=")).join("&");
  }
  console.log(names, pairs.length, wrong);
}
