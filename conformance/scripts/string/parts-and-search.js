const show = (value) => console.log(JSON.stringify(value));
const positions = [undefined, NaN, -Infinity, -2, 1.9, 4, Infinity];
for (const text of ["abcabc", "aЖcaЖc"]) {
  for (const method of ["slice", "substring", "substr"]) {
    show(positions.map((start) => positions.map((end) => text[method](start, end)).join()));
  }
  for (const method of ["at", "charAt", "charCodeAt", "codePointAt"]) show(positions.map((at) => text[method](at)));
  for (const method of ["indexOf", "lastIndexOf", "includes", "startsWith", "endsWith"]) {
    show(["", "a", "ca"].map((needle) => positions.map((at) => text[method](needle, at)).join()));
  }
}
show([" \u00a0a b\ufeff\n".trim(), " a ".trimStart(), " a ".trimEnd(), "  ".trimEnd()]);
show(["ab".padStart(7, "xyЖ"), "ab".padEnd(3), "ab".padEnd(9, ""), "abc".repeat(3), "".repeat(2 ** 40)]);
show(["a,,b,".split(","), "a,b".split(",", 1), "aЖ".split(""), "".split(""), "".split(","), "a".split(undefined)]);
show(["aaaaa".replaceAll("aa", "b"), "ab".replaceAll("", "-"), "x,".repeat(600).split(",").length]);
show([String.raw({ raw: "abc" }, 1), String.fromCharCode(65601, 8364), String.fromCodePoint(128512), 'a'.link('"b"')]);
for (const fail of [() => "a".repeat(-1), () => "ab".repeat(2 ** 30), () => String.fromCodePoint(1.5)]) {
  try { fail(); } catch (error) { console.log(String(error)); }
}
