// Polymorphic calls and recursion.
/** @typedef {{ evaluate(x: number): number }} Expression */
class Constant {
  /** @param {number} value */
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
}
class Variable {
  /** @param {number} x */
  evaluate(x) { return x; }
}
class Sum {
  /** @param {Expression} left @param {Expression} right */
  constructor(left, right) { this.left = left; this.right = right; }
  /** @param {number} x */
  evaluate(x) { return (this.left.evaluate(x) + this.right.evaluate(x)) | 0; }
}
class Product {
  /** @param {Expression} left @param {Expression} right */
  constructor(left, right) { this.left = left; this.right = right; }
  /** @param {number} x */
  evaluate(x) { return Math.imul(this.left.evaluate(x), this.right.evaluate(x)); }
}

/** @type {(depth: number, seed: number) => Expression} */
function grow(depth, seed) {
  if (depth === 0) return seed % 3 ? new Constant(seed % 7) : new Variable();
  return new (seed % 3 ? Sum : Product)(grow(depth - 1, 2 * seed), grow(depth - 1, 2 * seed + 1));
}

function run() {
  const tree = grow(8, 1);
  let checksum = 0;
  for (let x = 0; x < 50; x++) checksum ^= tree.evaluate(x);
  return checksum;
}
