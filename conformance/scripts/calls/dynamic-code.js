// The same text is compiled once, but each run has its own scope and its own template objects.
const same = (strings) => strings;
globalThis.same = same;
function counter(start) { return eval("let n = start; () => ++n"); }
const [low, high] = [counter(0), counter(100)];
console.log(low(), low(), high());
console.log(eval("same`a`") === eval("same`a`"), (0, eval)("const f = () => same`a`; f() === f()"));
for (let i = 0; i < 3; i++) {
  const add = new Function("a", "b = 2", "return a + b");
  add.mark ??= i;
  console.log(add(i), add.mark, add.length, add.name);
}
class Callable extends Function {}
console.log(new Callable("return 5")(), new Callable("") instanceof Callable);
const Generator = Object.getPrototypeOf(function* () {}).constructor;
console.log([...Generator("n", "yield n; yield -n")(3)].join(), JSON.stringify(String(Generator("a", "b"))));
for (const parts of [["/*", "*/){"], ["", "}); (function () {"]]) {
  try { Function(...parts); } catch (error) { console.log(error.name); }
}
