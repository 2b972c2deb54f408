function visit(object, during = () => {}) {
  const keys = [];
  for (const key in object) keys.push(key), during(key);
  return keys.join();
}

const ordered = { b: 1, 10: 1, a: 1, 2: 1, [Symbol("s")]: 1, "-1": 1 };
delete ordered.b;
ordered.b = 1;
console.log(visit(ordered), Reflect.ownKeys(ordered).map(String).join());

const child = Object.create({ hidden: 1, shown: 1, both: 1, 0: 1 }, { hidden: { value: 2 } });
child.both = child.own = 2;
console.log(visit(child));

for (const size of [4, 400]) {
  const map = {};
  for (let i = 0; i < size; i++) map["k" + i] = i;
  const seen = visit(map, (key) => { delete map["k" + (size - 1 - map[key])]; map["new" + key] = 0; });
  console.log(seen.split(",").length, Object.keys(map).length);
}

const queue = {};
for (let i = 0; i < 2000; i++) {
  queue["k" + i] = i;
  delete queue["k" + (i - 3)];
}
console.log(JSON.stringify(queue));

const source = { a: 1, get b() { delete this.c; this.e = 5; return 2; }, c: 3, d: 4 };
console.log(JSON.stringify({ ...source }), visit("hi"), visit(null) === "");

function named() {}
named.extra = 1;
delete named.length;
Object.defineProperty(named, "name", { value: "other" });
console.log(Reflect.ownKeys(named).filter((key) => !["arguments", "caller"].includes(key)).join(), named.name, named.length);
