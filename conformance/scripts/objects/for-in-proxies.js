// A key that is deleted before its turn is not visited, behind a proxy too.
function visit(object, change = () => {}) {
  const keys = [];
  for (const key in object) keys.push(key), change(object, key);
  return keys.join();
}
const wrap = (target, handler = {}) => new Proxy(target, handler);
let last;
for (let round = 0; round < 300; round++) {
  const inherited = { a: 1, b: 2, c: 3 };
  last = [
    visit(wrap({ a: 1, b: 2, c: 3 }), (object) => delete object.b),
    visit(Object.create(wrap(inherited)), () => delete inherited.c),
    visit(wrap({ __proto__: { b: 0 }, a: 1, b: 2 }), (object) => delete object.b),
    visit(wrap(Object.defineProperty({ __proto__: { hidden: 0, shown: 0 } }, "hidden", { value: 1 }))),
    visit(wrap({ a: 1 }, { ownKeys: () => ["absent", "a", Symbol()] })),
    visit(wrap([1, 2, 3]), (list) => list.pop()),
  ];
}
console.log(last.join(" | "));

const log = [];
const logger = new Proxy({}, { get: (_, trap) => (...given) => (log.push(trap), Reflect[trap](...given)) });
visit(wrap({ a: 1, b: 2 }, logger), (_, key) => log.push(key));
console.log(log.join(" "));
