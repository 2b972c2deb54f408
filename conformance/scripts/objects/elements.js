const show = (object) => Object.entries(object).map(([key, value]) => `${key}:${value}`).join();
function attempt(f) {
  try { return f(); } catch (error) { return error.name; }
}

const widened = [1, 2];
widened[2] = -0;
widened[4] = "s";
console.log(show(widened), Object.is(widened[2], -0), 3 in widened);

const backward = [];
for (let i = 2999; i >= 0; i--) backward[i] = i / 2;
console.log(backward.length, backward[0], backward[2999], Object.keys(backward).length);

const far = [];
far[4294967294] = "last";
far[4294967295] = "named";
far[7] = "seventh";
console.log(far.length, show(far));
far.length = 8;
console.log(show(far));

const pinned = [0, 1, 2, 3];
Object.defineProperty(pinned, 1, { configurable: false });
console.log(attempt(() => { "use strict"; pinned.length = 0; }), pinned.length);
Object.defineProperty(pinned, "length", { writable: false });
pinned[2] = 2;
pinned[0] = "kept";
console.log(attempt(() => pinned.push(1)), show(pinned));

const sealed = Object.seal([1.5, , 2]);
sealed[0] = 1;
sealed[1] = "not added";
console.log(show(sealed), delete sealed[0], Object.isSealed(sealed), Object.isFrozen(sealed));
Object.freeze(sealed)[0] = 9;
console.log(show(sealed), Object.isFrozen(sealed), Object.isFrozen([]), Object.isFrozen(Object.freeze([])));

function mapped(a, b, c) {
  arguments[0] = "through";
  b = "back";
  delete arguments[2];
  arguments[2] = "apart";
  Object.freeze(arguments);
  a = "after";
  return `${a} ${c} ${show(arguments)}`;
}
console.log(mapped(1, 2, 3, 4));

const wrapper = new String("ab");
wrapper[1] = "x";
wrapper[5] = "y";
wrapper.name = "z";
console.log(Reflect.ownKeys(wrapper).join(), show(wrapper));

const typed = new Int8Array(2);
for (const key of [0, 2, "1.5", "-0", "1e3", "NaN"]) typed[key] = 200;
console.log(show(typed));

const hole = (array) => array[1];
const fill = (array) => { array[1] = "own"; return show(array); };
for (let i = 0; i < 300; i++) hole([0, , 2]), fill([0]);
Object.defineProperty(Array.prototype, 1, { get: () => "inherited", set() {}, configurable: true });
const [seen, filled] = [hole([0, , 2]), (() => { const array = [0]; array[1] = 1; return array.length; })()];
delete Array.prototype[1];
console.log(seen, filled);
