// Each site is warmed up, and then something that its cache relies on changes.
function warm(f, ...args) {
  let last;
  for (let i = 0; i < 300; i++) last = f(...args);
  return last;
}
function attempt(f, ...args) {
  try { return f(...args); } catch (error) { return error.name; }
}

class Base { area() { return 1; } }
class Middle extends Base {}
class Leaf extends Middle {}
const leaf = new Leaf();
const area = (shape) => shape.area();
const areas = [warm(area, leaf)];
for (let i = 2; i < 8; i++) {
  Base.prototype.area = () => i;
  areas.push(warm(area, leaf));
}
Middle.prototype.area = () => "shadowed";
areas.push(warm(area, leaf));
delete Middle.prototype.area;
areas.push(warm(area, leaf));
Object.setPrototypeOf(Middle.prototype, { area: () => "moved" });
areas.push(warm(area, leaf));
Object.setPrototypeOf(Middle.prototype, new Proxy({}, { get: () => () => "proxied" }));
areas.push(warm(area, leaf));
console.log(areas.join());

const missing = (object) => object.late;
const plain = { a: 1 };
const lates = [warm(missing, plain), warm(missing, "text")];
Object.prototype.late = "inherited";
lates.push(warm(missing, plain), warm(missing, "text"));
Object.defineProperty(Object.prototype, "late", { get() { return typeof this; }, configurable: true });
lates.push(warm(missing, plain));
delete Object.prototype.late;
lates.push(warm(missing, plain));
console.log(lates.map(String).join());

function Point() { "use strict"; this.x = 1; }
const hasX = () => Object.hasOwn(new Point(), "x");
const adds = [warm(hasX)];
Object.defineProperty(Point.prototype, "x", { set() {}, configurable: true });
adds.push(warm(hasX));
Object.defineProperty(Point.prototype, "x", { value: 0, writable: true });
adds.push(warm(hasX));
Object.freeze(Point.prototype);
adds.push(attempt(hasX));
console.log(adds.join());

const dictionary = { a: 1, b: 2, c: 3 };
delete dictionary.a;
const read = (object) => `${object.b} ${typeof object.toString}`;
const write = (object) => { object.c = "written"; return object.c; };
const reads = [warm(read, dictionary), warm(write, dictionary)];
delete dictionary.b;
dictionary.d = "reuses the slot";
dictionary.toString = 5;
reads.push(read(dictionary));
Object.defineProperty(dictionary, "c", { value: "fixed", writable: false });
reads.push(write(dictionary));
console.log(reads.join());

const settings = { level: 1 };
const raise = (object, level) => { object.level = level; };
const level = (object) => object.level;
warm(raise, settings, 1);
const child = Object.create(settings);
warm(level, child);
raise(settings, 2);
console.log(level(child));

globalThis.counter = 0;
const count = () => { "use strict"; return ++counter; };
const type = () => typeof appears;
const globals = [warm(count), warm(type)];
globalThis.appears = 1;
Object.defineProperty(globalThis, "counter", { writable: false });
globals.push(attempt(count), type());
delete globalThis.counter;
globals.push(attempt(count));
console.log(globals.join());

const sum = (array) => { let total = 0; for (const item of array) total += item; return total; };
const first = ([item]) => item;
const iterations = [warm(sum, [1, 2, 3]), warm(first, [1, 2])];
const iterator = Object.getPrototypeOf([].values());
let closed = 0;
Object.getPrototypeOf(iterator).return = () => ({ closed: closed++ });
first([1, 2]);
const next = iterator.next;
iterator.next = () => ({ done: true });
const emptied = sum([1, 2, 3]);
iterator.next = next;
console.log(iterations.join(), closed, emptied);

const pattern = /a/g;
const heir = Object.create(pattern);
const position = (object) => object.lastIndex;
warm(position, heir);
pattern.exec("ba");
console.log(position(heir));
