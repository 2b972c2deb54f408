// Depth is a result or an error that can be caught.
for (const depth of [200, 100000]) {
  try {
    new RegExp("(?:".repeat(depth) + "a" + ")".repeat(depth)).test("a");
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
}
// Each iteration leaves a choice, so the matcher's stack has to grow.
const long = "ab".repeat(50000);
console.log(/^(?:(a)|b|ab)*$/.test(long), /(?<=^(?:ab)*)$/.exec(long).index);
console.log(/^.*?$/u.exec("😀é".repeat(20000))[0].length, /\s+$/.test(" ".repeat(2000) + "x"));
