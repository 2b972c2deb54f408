// Listing reads each property when its turn comes, so a getter can change the later ones.
const make = () => ({ 2: "two", a: 1, get b() { delete this.c; this.d = "new"; return 2; }, c: 3, d: 4, [Symbol("s")]: 5 });
console.log(Object.keys(make()), Object.values(make()), Object.entries(make()));
console.log(Object.assign({ z: 0 }, null, "hi", make()), JSON.stringify(make()));
console.log(Object.getOwnPropertyNames([7]), Reflect.ownKeys(make()));
console.log(Object.groupBy([1, 2, 3], (item) => item % 2), Object.fromEntries(new Map([[1, 2]])));

const target = {};
try {
  Object.defineProperties(target, { good: { value: 1 }, bad: { get: 1 } });
} catch (error) {
  console.log(error.name, Reflect.ownKeys(target));
}
const samples = [null, undefined, 1, "", [], () => {}, new Error(), /a/, new Date(0), new Map(), 1n];
console.log(samples.map((value) => Object.prototype.toString.call(value)).join(""));
