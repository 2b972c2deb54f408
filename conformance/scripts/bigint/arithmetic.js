// Sizes on both sides of each change of algorithm, with the digits that stress carries.
let seed = 1n;
function number(bits) {
  let value = 0n;
  for (let done = 0; done < bits; done += 32) {
    seed = (seed * 6364136223846793005n + 1442695040888963407n) & 0xffffffffffffffffn;
    const choice = seed >> 61n;
    value = (value << 32n) | (choice < 2n ? 0xffffffffn : choice < 3n ? 0n : (seed >> 20n) & 0xffffffffn);
  }
  return BigInt.asUintN(bits, value) | (1n << BigInt(bits - 1));
}
const digest = (...values) => values.reduce((sum, value) => (sum * 31n + value) % 1000000007n, 0n);

const sizes = [1, 63, 64, 65, 128, 1300, 2100, 4500, 9000];
for (const left of sizes) {
  const row = sizes.map((right, index) => {
    const a = index % 2 ? -number(left) : number(left), b = index % 3 ? number(right) : -number(right);
    if ((a * b + a % b) / b * b + (a * b + a % b) % b !== a * b + a % b) return "wrong";
    const shift = BigInt(right % 200);
    return digest(a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, ~a, a << shift, a >> shift,
      BigInt.asIntN(right, a), BigInt.asUintN(right, a));
  });
  const value = number(left);
  console.log(row.join(" "), BigInt(`${value}`) === value, BigInt(`0o${value.toString(8)}`) === value, value.toString(7).slice(-9));
}

console.log(2n ** 100n, (-3n) ** 41n, (10n ** 400n).toString().length, -1n >> 1000n, (255n).toString(16));
console.log(Number(2n ** 64n + 2049n), Number(2n ** 64n + 2048n), Number(2n ** 1024n), Number(2n ** 5000n), BigInt(1e30));
console.log(2n ** 53n + 1n > 2 ** 53, 2n ** 128n - 1n < 2 ** 128, 2n ** 200n == 2 ** 200, 1n < 1.5, 2n ** 2000n < Infinity, 0n == "");
for (const attempt of [() => 1n / 0n, () => 2n ** -1n, () => 1n << 2n ** 40n, () => BigInt(0.5), () => BigInt("1n")]) {
  try { attempt(); } catch (error) { console.log(error.name); }
}
