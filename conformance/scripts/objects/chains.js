// Long chains end in an answer or a RangeError.
let deep = { root: "found" };
for (let i = 0; i < 3000; i++) deep = Object.create(deep);
const keys = [];
for (const key in deep) keys.push(key);
console.log(deep.root, "other" in deep, deep instanceof Object, keys.join());

function outcome(f) {
  try { return f(); } catch (error) { return error.name; }
}
const cycle = {};
Object.setPrototypeOf(cycle, new Proxy(cycle, {}));
console.log(outcome(() => cycle.missing), outcome(() => { cycle.missing = 1; }), outcome(() => cycle instanceof Array));

const flipped = { kept: 1 };
const prototypes = [{ side: 0 }, { side: 1 }];
let sides = 0;
for (let i = 0; i < 700; i++) sides += Object.setPrototypeOf(flipped, prototypes[i & 1]).side;
console.log(sides, flipped.kept, outcome(() => Object.setPrototypeOf(prototypes[1], flipped)));
