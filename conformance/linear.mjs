// Each export does work in proportion to its argument, and must take time in proportion too.

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const keyed = (length) => Object.fromEntries(range(length, (i) => [`k${i}`, i]));
const repeat = (times, work) => range(times, () => void work());
const nest = (depth, wrap) => range(depth, () => 0).reduce(wrap, []);
/** Calls `work` with the size that suits it, times the scale. */
const sized = (size, work) => (scale) => work(size * scale);
const deep = (wrap, work) => sized(250, (depth) => repeat(100, work.bind(null, nest(depth, wrap))));
const marks = (count) => `a${"\u0301\u0323".repeat(count)}`;
const nothing = () => {};

export const stringifyDeep = deep((inner) => [inner], JSON.stringify);
export const reviveDeep = deep((inner) => `[${inner}]`, (text) => JSON.parse(text, (_, value) => value));
export const joinDeep = deep((inner) => [inner], String);
export const flatDeep = deep((inner) => [inner, 1], (array) => array.flat(Infinity));
export const cloneDeep = deep((inner) => ({ inner }), structuredClone);
export const jsonKeys = sized(3000, (n) => JSON.parse(JSON.stringify(keyed(n), Object.keys(keyed(n))), (_, value) => value));

export const listeners = sized(2000, (n) => {
  const target = new EventTarget(), callbacks = range(n, () => () => {});
  callbacks.forEach((callback) => target.addEventListener("x", callback));
  target.dispatchEvent(new Event("x"));
  callbacks.reverse().forEach((callback) => target.removeEventListener("x", callback));
});

export const followers = sized(1000, (n) => {
  const controllers = range(n, () => new AbortController());
  controllers.forEach(() => (AbortSignal.any([controllers[0].signal]).onabort = nothing));
  AbortSignal.any(controllers.map(({ signal }) => signal)).onabort = nothing;
  controllers.forEach((controller) => controller.abort());
});

export const searchParams = sized(1500, (n) => {
  const url = new URL("http://example.com/"), params = url.searchParams;
  range(n, (i) => [params.set(`k${i}`, i), params.get(`k${i >> 1}`), params.has("z"), params.delete("z")]);
  params.sort();
  return [url.href, range(n, (i) => params.delete(`k${i}`))];
});

export const brokenStream = sized(2000, (n) => {
  const decoder = new TextDecoder();
  repeat(n, () => decoder.decode(Uint8Array.of(0xe2), { stream: true }));
});

export const shiftedStream = sized(2000, (n) => {
  const decoder = new TextDecoder("iso-2022-jp");
  range(n, (i) => decoder.decode(Uint8Array.from(i ? [36, 34] : [27, 36, 66]), { stream: true }));
});

export const returningKeys = sized(4000, (n) => {
  const keys = range(n, () => ({})), entries = keys.map((key) => [key, 1]);
  for (const map of [new Map(entries), new WeakMap(entries)]) repeat(n, () => map.delete(keys[1]) && map.set(keys[1], 1));
});

export const properties = sized(3000, (n) => {
  const object = keyed(n), heir = Object.create(object);
  range(n, (i) => [delete object[`k${i}`], (object[`j${i}`] = 1), heir[`j${i}`]]);
  range(n, (i) => Object.defineProperty(object, `j${i}`, { writable: false }));
  Object.keys(new Proxy(Object.freeze({ ...object }), { ownKeys: Reflect.ownKeys }));
});

export const queues = sized(5000, (n) => {
  const array = range(n, (i) => i), set = new Set(array);
  range(n, (i) => [array.push(array.shift()), set.delete(set.values().next().value), set.add(n + i)]);
});

export const registrations = sized(2000, (n) => {
  const registry = new FinalizationRegistry(nothing), targets = range(n, () => ({}));
  targets.forEach((target) => registry.register(target, 1, target));
  targets.forEach((target) => registry.unregister(target));
});

export const growingText = sized(5000, (n) => {
  let text = "";
  repeat(n, () => (text += "ab").charCodeAt(text.length - 1));
  while (text) text = text.slice(1);
});

export const nearMatches = sized(10000, (n) => {
  const text = "a".repeat(4 * n), wanted = `${"a".repeat(n)}b${"a".repeat(n)}`;
  return [text.indexOf(wanted), text.lastIndexOf(wanted), text.split(wanted), text.replaceAll(wanted, "")];
});

export const logCycles = sized(1000, (n) => {
  const object = keyed(n);
  for (const key in object) (object[key] = {}).self = object[key];
  console.log(object);
});

export const logLarge = sized(10000, (n) => {
  const array = range(n, (i) => i), large = [array, new Set(array), new Uint8Array(n)];
  repeat(n / 1000, () => console.log(large));
});

export const table = sized(1000, (n) => console.table(range(n, (i) => ({ i }))));
export const timers = sized(4000, (n) => range(n, (i) => setTimeout(nothing, 1e6 - i)).forEach(clearTimeout));
export const rejections = sized(4000, (n) => range(n, () => Promise.reject(1)).forEach((each) => each.catch(nothing)));
export const symbols = sized(4000, (n) => range(n, (i) => ({ [Symbol.for(`s${i}`)]: 1 })));
export const functions = sized(300, (n) => range(n, (i) => new Function(`return ${i}`)));
export const globals = sized(300, (n) => range(n, (i) => (0, eval)(`var g${i}`)));
export const hashes = sized(3000, (n) => new Set(range(n, (i) => [i * 2 ** 32, BigInt(i) << 64n, `${"x".repeat(99)}${i}`]).flat()));
export const combiningMarks = sized(5000, (n) => [marks(n).normalize(), marks(n).localeCompare(`${marks(n)}b`)]);
export const finalSigmas = sized(5000, (n) => `a${"Σ\u0301".repeat(n)}Σ${marks(n).slice(1)}`.toLowerCase());
export const matches = sized(3000, (n) => [..."é€ ".repeat(n).matchAll(/\S+/gu)]);
export const dotSegments = sized(5000, (n) => new URL(`http://example.com/${"a/".repeat(n)}${"../".repeat(n)}`));
