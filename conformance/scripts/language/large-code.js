// Sizes past the compiler's thresholds for registers.
const list = (n, item, separator) => Array.from({ length: n }, (_, i) => item(i)).join(separator);
const count = (...items) => items.length;
console.log(eval(`count(${list(600, String, ",")})`));
console.log(eval(`[${list(300, String, ",")},,]`).length, Object.keys(eval(`({${list(300, (i) => `p${i % 200}: ${i}`, ",")}})`)).length);
console.log(Function("a", `${list(1100, (i) => `let v${i} = ${i % 100 ? i : "a"}`, ";")}; return v0 + v1000 + v1099 + ++v1050`)(1));
