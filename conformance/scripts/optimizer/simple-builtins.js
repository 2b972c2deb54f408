// Builtins that compiled code replaces, on every kind of argument. Each is hot on one kind before it meets the others.
const values = [
  0, -0, 1, -1, 9, 10, 65535, 65536, 2147483647, -2147483648, 0.5, 2 ** 53 - 1, 2 ** 53, -(2 ** 53), 1e308, Infinity, -Infinity, NaN,
  "", "7", "text", true, false, null, undefined, 0n, 5n, Symbol("s"), [], [3], () => 1, new Proxy(() => 1, {}), { valueOf: () => 2 },
];
const sources = [
  "Number.isInteger(x)", "Number.isSafeInteger(x)", "Number.isFinite(x)", "Number.isNaN(x)", "isNaN(x)", "isFinite(x)", "Boolean(x)",
  "Object.is(Number(x), -0) || Number(x)", "Object(x) === x", "String(x).slice(0, 9)", "`${x}`.length", "[typeof x][0]",
  "escape(String.fromCodePoint(x))", "[1, 2.5, 'c'].at(x)", "[1, , 3].at(x)", "escape('a\\u0100c'.at(x))", "x % 7.5", "x ** 3",
];
for (const source of sources) {
  const answers = new Set();
  for (const usual of [1, 0.5, "7"]) {
    const test = new Function("x", `try { return ${source} } catch (error) { return error.name } // ${usual}`);
    Array(900).fill(usual).forEach(test);
    for (let round = 0; round < 30; round++) answers.add(values.map(test).join());
  }
  console.log(source, answers.size, ...answers);
}
