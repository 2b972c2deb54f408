// A `replace` that finds nothing, which compiled WebAssembly finishes by itself.
const replace = (text, pattern, replacement) => text.replace(pattern, replacement);
const patterns = [/b+/g, /b+/, /b+/y, /b+/gy, /^b/g, /\u{1F600}/gu, /(?:)/g];
const texts = ["", "aaa", "abb", "bba", "a\u0100", "a".repeat(300), "a".repeat(300) + "b", "a".repeat(20) + ["c"]];
let converted = 0;
const replacements = ["<$&>", (found) => found.length, { toString: () => (converted++, "o") }];
for (let round = 0; round < 3000; round++) patterns.forEach((pattern) => replace(texts[round % 5], pattern, "-"));
for (const pattern of patterns) {
  const answers = new Set();
  for (let round = 0; round < 10; round++) {
    let line = "";
    for (const [index, text] of texts.entries()) {
      for (const replacement of replacements) {
        pattern.lastIndex = index % 3;
        line += `${escape(replace(text, pattern, replacement)).slice(-6)}@${pattern.lastIndex} `;
      }
    }
    answers.add(line);
  }
  console.log(String(pattern), ...answers);
}
console.log(converted);

/x(y)/.test("xy");
console.log(replace("aaa", patterns[0], "-"), RegExp.$1);
RegExp.prototype.exec = () => (console.log("exec"), null);
console.log(replace("aaa", patterns[0], "-"));
RegExp.prototype[Symbol.replace] = () => "replaced";
console.log(replace("aaa", patterns[0], "-"));
