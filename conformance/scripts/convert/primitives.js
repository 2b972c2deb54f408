console.log(["", " 1e3\n", "0x1F", "-0x1", "1_0", ".5", "5.", "+Infinity", "1e400", "\ufeff7", "٣"].map(Number));
console.log([1e21, 1e-7, -0, 2 ** 31, 0.1 + 0.2, -123].map(String));
console.log([NaN, 0n, -0, "", "0", [], Symbol.iterator].map(Boolean));

// Every spelling of a key finds the same property, whatever its width or form.
const object = { 1: "index", 4294967295: "name", "a long name in Latin-1": "text" };
const sliced = "π a long name in Latin-1".slice(2);
console.log(object["1"], object[1.0], object["01"], object[2 ** 32 - 1], object[sliced], object["a long name " + "in Latin-1"]);

for (const action of [() => +Symbol(), () => `${Symbol()}`, () => +1n, () => `${Object.create(null)}`]) {
  try {
    action();
  } catch (error) {
    console.log(error.message);
  }
}
console.log(Symbol.for("1") === Symbol.for(1), Symbol.keyFor(Symbol.for("k")), Symbol.keyFor(Symbol.iterator));
