// Searches that compiled WebAssembly begins by itself, and finishes only if they find nothing.
const patterns = [/&/g, /^\s+/, /^x/g, /(a|b)+c/g, /\d/y];
const texts = ["", "plain", "a & b", "  abab", "ab".repeat(120), "7\u0100"];
let length = 0;
for (let round = 0; round < 6000; round++) {
  const text = texts[round % texts.length], pattern = patterns[round % patterns.length];
  length += text.replace(pattern, "$&;").length + text.replace(pattern, (found) => found).length;
  length += String.fromCodePoint(round * 20).length + String(round).length;
}
console.log(length);
