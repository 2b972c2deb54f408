class Base {}
class Derived extends Base { static field = 1; }
class Failure extends Error {}
Error.stackTraceLimit = 0;

console.log("text", ["it's", `"'`, "\n\x00"], -0, 1n, Symbol("s"), null, undefined);
console.log({ [Symbol("a")]: 1, $a: 1, "a-b": 2, 1: 3, get x() {}, set y(_) {} });
console.log(Base, Derived, new Derived(), Object.create(null), function* named() {}, async () => {}, Math);
console.log([1, , , 4], Object.assign([1], { extra: true }), new Array(200), (function () { return arguments; })(1));
console.log(new Map([[{ a: 1 }, new Set([1])]]), new Map([[1, 2]]).entries(), new Set([1]).values(), new WeakSet());
console.log(new Uint8Array(2), new ArrayBuffer(3), Object("s"), Object(1n), new Date(0), /a/gi, new Proxy({ a: 1 }, {}));
console.log(Promise.resolve(1), new Promise(() => {}), (function* () {})(), [].values());
console.log(new Failure("m"), new AggregateError([1], "x", { cause: 2 }), Object.assign(new Error("q"), { code: 1 }));
console.log({ a: { b: { c: { d: 1 }, e: [1], f: new Map(), g: new Base(), h: [] } } });

const cycle = { name: "cycle" };
cycle.self = [cycle];
console.log(cycle, { [Symbol.for("nodejs.util.inspect.custom")]: () => "custom" });

console.log(Array.from({ length: 120 }, (_, index) => index * index));
console.log("the quick brown fox jumps over the lazy dog again and again".split(" "));
console.log({ text: "a first line that is long enough to be split\nand a second line that follows it at once", number: 1 });
