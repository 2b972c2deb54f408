// A builtin's argument is known to be an int32 or one other kind, and then turns out to be the other.
const others = ["'-5'", "[-6]", "3n", "Symbol.iterator", "null", "undefined", "true", "-0.5"];
const uses = [
  "Math.abs(#)", "Math.min(#, 1)", "Math.max(-9, #)", "Math.max(#, #)", "Math.floor(#)",
  "Math.imul(#, 3)", "Math.clz32(#)", "'abc'.charCodeAt(#)", "String.fromCharCode(#).charCodeAt(0)",
];
for (const use of uses) {
  const answers = others.map((other) => {
    const f = new Function("isInt", `const v = isInt ? 2 : ${other}; return ${use.replaceAll("#", "v")}`);
    const attempt = (isInt) => {
      try {
        return f(isInt);
      } catch (error) {
        return error.name;
      }
    };
    return [...new Set(Array.from({ length: 40 }, (_, round) => attempt(round % 2)))].join("/");
  });
  console.log(use, answers.join(" "));
}
