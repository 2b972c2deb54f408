// Seeded changes to a few related objects. Cached sites must always agree with `Reflect`, and the
// checksum with any other engine.
let seed = 1, checksum = 0;
const below = (limit) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0, (seed >>> 8) % limit);
const pick = (list) => list[below(list.length)];
function note(value) {
  const text = String(value);
  for (let i = 0; i < text.length; i++) checksum = (Math.imul(checksum, 31) + text.charCodeAt(i)) | 0;
}

const keys = ["a", "b", "c", "d", "e", 0, 1, 3, 5000];
const loads = keys.map((key) => new Function("o", `return o${typeof key === "string" ? `.${key}` : `[${key}]`}`));
const stores = keys.map((key) => new Function("o", "v", `o${typeof key === "string" ? `.${key}` : `[${key}]`} = v`));
function Made() { this.a = 1; }
const makers = [() => ({}), () => ({ a: 1, b: 2 }), () => [1, 2], () => new Made(), () => () => {}, () => Object.create(pick(pool))];
const pool = [{}, {}, {}, {}, {}, {}];
const value = () => pick([1, 2, 0.5, "s", undefined, true]);

const changes = [
  (o, i) => stores[i](o, value()),
  (o, i) => stores[i](o, value()),
  (o, i) => stores[i](o, value()),
  (o, i) => note(Reflect.set(o, keys[i], value())),
  (o, i) => note(Reflect.deleteProperty(o, keys[i])),
  (o, i) => note(Reflect.defineProperty(o, keys[i], { value: value(), writable: !!below(3), enumerable: !!below(3), configurable: !!below(8) })),
  (o, i) => { const got = value(); note(Reflect.defineProperty(o, keys[i], { get: () => got, set: below(2) ? note : undefined, configurable: true })); },
  (o) => note(Reflect.setPrototypeOf(o, below(6) ? pick(pool) : null)),
  () => { pool[below(pool.length)] = pick(makers)(); },
  (o) => below(12) || Array.isArray(o) || Object.freeze(o),
];

for (let step = 1; step <= (globalThis.steps ?? 1200); step++) {
  pick(changes)(pick(pool), below(keys.length));
  const object = pick(pool);
  keys.forEach((key, i) => {
    const loaded = loads[i](object);
    if (!Object.is(loaded, Reflect.get(object, key))) console.log("stale", step, key);
    note(loaded);
  });
  note(Reflect.ownKeys(object).join());
  if (step % 400 === 0) console.log(checksum);
}
