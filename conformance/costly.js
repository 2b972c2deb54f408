// Functions and patterns that are dear to compile for their length. Each maker takes a width, such as
// the number of live variables, and a length, and gives a function of an integer.

const repeat = (count, part, between = "") => Array.from({ length: count }, (_, i) => part(i)).join(between);
let serial = 0;

// A function with `width` variables that live to its end. No two have the same source.
function around(width, body, first = (i) => `x + ${i}`, Kind = Function) {
  const made = new Kind("x", "g", "o",
    `${repeat(width, (i) => `let v${i} = ${first(i)};`)} ${body} return ${repeat(width, (i) => `v${i}`, "+")} + ${serial++}`);
  const objects = [{ a: 1 }, { b: 1, a: 2 }, { c: 1, a: 3 }, { d: 1, a: 4 }];
  return (x) => made(x, Math.sign, objects[x & 3]);
}

function pattern(source, flags = "") {
  const made = new RegExp(`${source}|${serial++}#`, flags), text = "abcdefgh ".repeat(40);
  return () => +made.test(text);
}

const letter = (i) => "abcdefgh"[i & 7];

globalThis.costly = {
  branches: (w, n) => around(w, repeat(n, (i) => `if (x & ${1 << i % 8}) v${i % w} = g(v${i * 7 % w});`)),
  arithmetic: (w, n) => around(w, repeat(n, (i) => `v${i % w} = (v${i * 7 % w} * 31 ^ v${(i + 1) % w}) & 1023;`)),
  guards: (w, n) => around(w, repeat(n, (i) => `v${i % w} = v${i * 7 % w} + ${i & 3}; o.a = ${i};`)),
  doubles: (w, n) => around(w, repeat(n, (i) => `v${i % w} = Math.sin(v${i * 7 % w}) + g(x);`), (i) => `x + ${i}.5`),
  shapes: (w, n) => around(w, repeat(n, (i) => `v${i % w} = o.a; g(x);`)),
  loops: (w, n) => around(w, repeat(n, (i) => `for (let i = x & 1; i < 2; i++) v${i % w} ^= v${i * 7 % w};`)),
  nest: (w, n) => {
    const depth = Math.min(n, 400);
    const body = repeat(w, (i) => `v${i} ^= v${i * 7 % w} + 1;`);
    return around(w, repeat(depth, (i) => `for (let i${i} = 0; i${i} < 1; i${i}++) {`) + body + "}".repeat(depth));
  },
  dispatch: (w, n) => around(w, `for (let i = 0; i < 8; i++) switch ((x * 8 + i) % ${n}) {
    ${repeat(n, (i) => `case ${i}: v${i % w} ^= v${i * 7 % w} + 1; break;`)} }`),
  rotation: (w, n) => around(w, `for (let i = 0; i < 2; i++) {
    ${repeat(Math.ceil(n / w), (k) => `if (x & ${1 << k % 8}) { const t = v0; ${repeat(w - 1, (i) => `v${i} = v${i + 1};`)} v${w - 1} = t; }`)} }`),
  breaks: (w, n) => around(w, `out: { ${repeat(n, (i) => `v${i % w} ^= x; if (x % ${n} === ${i}) break out;`)} }`),
  chain: (w, n) => around(w, `let c = x; out: { ${repeat(n, (i) => `c = Math.imul(c, c) ^ ${i}; if (x % ${n} === ${i}) { v0 = g(c); break out }`)} }`),
  handler: (w, n) => around(w, `try { ${repeat(n, (i) => `v${i % w} = g(v${i * 7 % w});`)} } catch { x++ }`),
  handlers: (w, n) => around(w, repeat(n, (i) => `try { v${i % w} = g(x) } catch { v${i * 7 % w}++ }`)),
  literals: (w, n) => around(w, repeat(n, (i) => `{ const p = { x, q: [v${i % w}] }; if (x & ${1 << i % 8}) o.p = p; }`)),
  cells: (w, n) => around(w, repeat(n, (i) => `if (x & ${1 << i % 8}) v${i % w}.x = v${i * 7 % w}.x + 1;`)
    + repeat(w, (i) => `v${i} = v${i}.x;`), () => "{ x }"),
  yields: (w, n) => {
    const start = around(w, repeat(n, (i) => `if (x & ${1 << i % 8}) yield v${i % w};`), undefined, (function* () {}).constructor);
    return (x) => [...start(x)].length;
  },
  words: (w, n) => pattern(repeat(n, (i) => `${letter(i)}${letter(i >> 3)}${i}`, "|")),
  choices: (w, n) => pattern(repeat(n, (i) => `(?:${letter(i)}z|${letter(i)}y)?`) + "#"),
  runs: (w, n) => pattern(`z${repeat(n, (i) => `${letter(i)}*`)}|\\w+#`),
  switches: (w, n) => pattern(`z${`(?:${repeat(w + 3, (i) => String.fromCharCode(160 + i % 96) + letter(i), "|")})+`.repeat(n)}|\\w+#`),
  captures: (w, n) => pattern(`z${repeat(n, (i) => `(${letter(i)}b){2,3}`)}|\\w+#`),
  looks: (w, n) => pattern(`z${repeat(n, (i) => `(?=${letter(i)}.)\\b.+?`)}|\\w+#`, "i"),
};
