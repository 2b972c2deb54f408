// The fast paths must notice each change, also after they have run often.
const warm = () => {
  for (let round = 0; round < 50; round++) "a-b".replace(/-/g, "+").split(/\+/).join().match(/a/);
};
const patched = (object, key, descriptor, run) => {
  warm();
  const original = Object.getOwnPropertyDescriptor(object, key);
  Object.defineProperty(object, key, descriptor);
  console.log(JSON.stringify(run()));
  Object.defineProperty(object, key, original);
  console.log(JSON.stringify(run()));
};
const proto = RegExp.prototype;
for (let round = 0; round < 3; round++) {
  patched(proto, "exec", { value: () => null }, () => [/a/.test("a"), "a".replace(/a/, "b")]);
}
patched(proto, "global", { get: () => false }, () => "aa".replace(/a/g, "b"));
patched(proto, Symbol.split, { value: () => "split" }, () => "a-b".split(/-/));
patched(RegExp, Symbol.species, { get: () => function () { return /b/y; } }, () => "a-b-c".split(/-/));

const own = /a/;
console.log("a".replace(own, { toString: () => ((own.exec = () => null), "b") }));

const frozen = Object.freeze(/a/g);
try { frozen.test("a"); } catch (error) { console.log(error.name); }

class Counting extends RegExp {
  calls = 0;
  exec(text) { this.calls++; return super.exec(text); }
}
const counting = new Counting("a", "g");
console.log("aXa".replace(counting, "$&$&"), counting.calls);
