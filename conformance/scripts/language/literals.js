// Long literals in a radix that is a power of two are rounded once.
console.log(0x20000000000001, 0x20000000000003, 0x200000000000010000000000000000000000001);
console.log(0o400000000000000001000000000000000000000000000001, 0400000000000000003);

// A BigInt that is too long for a machine word keeps its radix until it is used.
const big = 0x1_0000_0000_0000_0000_0000_0000_0000_0000_0000n;
console.log(big === 2n ** 144n, 0o1000000000000000000000000000000000000000000000000n === big);
console.log(Object.keys({ 0x1_0000_0000_0000_0000_0000_0000_0000_0000_0000n: 1, 0x10n: 2 }));

// Any number of calls may be assigned to, and each throws only when it runs.
try {
  (0, eval)("isNaN() = 1;".repeat(40));
} catch (error) {
  console.log(error.name);
}

// Arrows nested in defaults are read once.
const nested = (0, eval)("(a = ".repeat(300) + "1" + ") => a".repeat(300));
console.log(typeof nested()()());

for (const source of ["({ a = 1 })", "((a)) => 1", "([(a)]) => 1", "a\u200B", "1\u0085"]) {
  try {
    new Function(source);
    console.log("accepted");
  } catch (error) {
    console.log(error.name);
  }
}
