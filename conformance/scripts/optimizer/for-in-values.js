// `object[key]` in a `for…in`, while the object is and is not as its list of keys says.
class Point { constructor() { this.x = 1; this.y = 2; } }
const makers = [
  () => ({ a: 1, b: 2, c: 3 }),
  () => new Point(),
  () => JSON.parse('{"a":1,"b":2,"c":3,"d":4,"e":5}'),
  () => Object.assign({}, { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7 }),
  () => Object.defineProperty({ a: 1, b: 2, c: 3 }, "a", { enumerable: false }),
  () => ({ a: 1, get b() { return 20; }, c: 3 }),
  () => ({ [Symbol.iterator]: 9, a: 1, b: 2 }),
  () => ({ 1: 10, a: 1, b: 2 }),
  () => Object.assign(Object.create({ inherited: 8 }), { a: 1, b: 2 }),
  () => Object.assign([5], { a: 1 }),
  () => Object.assign(new Error("e"), { a: 1, b: 2 }),
  () => Object.freeze({ a: 1, b: 2 }),
];
const changes = [
  () => {},
  (object) => void Reflect.set(object, "c", 30),
  (object) => void Reflect.deleteProperty(object, "b"),
  (object) => void (Reflect.deleteProperty(object, "c") && Reflect.set(object, "c", 31)),
  (object) => void Reflect.defineProperty(object, "b", { get: () => 21, enumerable: true, configurable: true }),
];
function list(object, other, change) {
  let text = "", previous = "a";
  for (const key in object) {
    text += key + object[key];
    change(object);
    text += `${object[key]}${other[key]}${object[previous]} `;
    previous = key;
  }
  return text;
}
function double(object) {
  let sum = 0;
  for (const key in object) {
    sum += object[key];
    object.b *= 2;
    sum += object[key];
  }
  return sum;
}
const sums = new Set();
for (let round = 0; round < 1500; round++) {
  list(makers[0](), makers[0](), changes[0]);
  sums.add(double(makers[0]()));
}
console.log(...sums);
for (const make of makers) {
  const answers = new Set();
  for (let round = 0; round < 30; round++) {
    answers.add(changes.map((change) => list(make(), { b: "B", a: "A", c: "C" }, change)).join("| "));
  }
  console.log(...answers);
}
