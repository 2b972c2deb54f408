// Every kind of container is made first, and is given new cells while garbage is collected around it.
const object = { a: null }, sparse = [], dense = [], map = new Map(), weak = new WeakMap();
let captured;
const keys = Array.from({ length: 50 }, () => ({}));
function* keeper() { let held; for (;;) held = [yield held]; }
const generator = keeper();
generator.next();
let rope = "";
for (let i = 0; i < 500; i++) {
  object.a = { i };
  object["p" + (i % 40)] = [i];
  sparse[(i % 10) * 1e6] = { i };
  dense[i % 100] = "item" + i;
  map.set(i % 30, { i });
  weak.set(keys[i % 50], { i });
  captured = (() => ({ i }))();
  generator.next({ i });
  rope += i % 10;
  if (i % 100 === 0) rope.charCodeAt(0);
  new Array(i % 50 ? 20 : 3000).fill(i);
}
console.log(object.a.i, object.p7[0], sparse[3e6].i, dense[42], map.get(29).i, weak.get(keys[9]).i);
console.log(captured.i, generator.next("end").value[0], rope.length, rope.slice(245, 255));
