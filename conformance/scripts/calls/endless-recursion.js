// Each route into a function ends in a RangeError that can be caught, and leaves the stack usable.
const routes = {
  direct() { routes.direct(); },
  call() { routes.call.call(null); },
  apply() { routes.apply.apply(null, [1, 2]); },
  spread() { routes.spread(...[1, 2]); },
  construct() { new (function Again() { new Again(); })(); },
  getter() { ({ get x() { return this.x; } }).x; },
  builtin() { [0].forEach(routes.builtin); },
  conversion() { `${{ toString() { return `${this}`; } }}`; },
  generator() { (function* again() { yield* again(); })().next(); },
  tooManyArguments() { Math.max.apply(null, { length: 2 ** 31 }); },
};
for (const name in routes) {
  try {
    routes[name]();
  } catch (error) {
    console.log(name, error.name);
  }
}
const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
console.log(depth(1000));
