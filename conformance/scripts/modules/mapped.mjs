function fail() { return new Error("mapped"); }
console.log(fail().stack.split("\n")[1].replace(/\(.*\//, "("));
//# sourceMappingURL=mapped.mjs.map
