const buffer = new ArrayBuffer(4);
const original = {
  list: [1, , { nested: 2n }],
  when: new Date(0),
  pattern: /a/gi,
  map: new Map([[{}, new Set(["member"])]]),
  views: [new Uint16Array(buffer, 2), new DataView(buffer)],
  boxed: Object("text"),
  get computed() { return "read once"; },
};
original.self = original;
const copy = structuredClone(original, { transfer: [buffer] });
console.log(copy.list, copy.when, copy.pattern, copy.map, copy.boxed, copy.computed);
console.log(copy.self === copy, copy.list !== original.list, copy.views[0].buffer === copy.views[1].buffer, buffer.detached);

const error = structuredClone(new RangeError("too far", { cause: [1] }));
console.log(error instanceof RangeError, error.message, error.cause, structuredClone(new (class Point { x = 1 })()));
for (const value of [() => {}, Symbol(), new WeakMap(), new Proxy({}, {}), buffer]) {
  try { structuredClone({ value }); } catch (thrown) { console.log(thrown.name); }
}
