// Keys, `in` and rounding, in functions that are hot before their inputs change.
function keys(object, during) {
  let seen = "";
  for (const key in object) (seen += key), during?.(object, key);
  return seen;
}
function has(key, object) {
  try {
    return key in object;
  } catch (error) {
    return error.message;
  }
}
const depth = (tree) => (tree ? Math.max(depth(tree.left), depth(tree.right)) + 1 : 0);
const larger = (a, b) => Math.max(a, b);
const whole = (x) => [Math.pow(x, 3), Math.sign(x), Math.ceil(x)];
const third = (text) => [text.charAt(2), text.charCodeAt(2), Math.floor(text.length / -4 + 0.5)];

for (let i = 0; i < 3000; i++) {
  keys({ a: 1, b: 2, c: 3 }, () => {});
  has("a", { a: i }), depth({ left: {} }), larger(i, 5), third(i % 2 ? "" : "long"), whole(i / 2 - 0.5);
}
console.log(keys({ a: 1, b: 2, c: 3 }, (object) => delete object.b));
console.log(keys({ a: 1, b: 2, c: 3 }, (object) => (object.d = 4)));
console.log(keys(Object.assign(Object.create({ z: 1, a: 1 }), { a: 1, 2: 1 })));
console.log([keys("xy"), keys(null), keys(5), keys({}), keys([7, , 8]), keys(new Proxy({ p: 1 }, {}))].join());
console.log(has("a", "text"), has({ toString: () => "a" }, { a: 1 }), has(0, []));
console.log(depth({ left: { right: {} } }), larger(1, 2.5), larger(-0, -1), larger(NaN, 1), larger(3, 2));
console.log(third("ab"), third("abc"));
console.log(whole(0), whole(-0), whole(-0.5), whole(2));
