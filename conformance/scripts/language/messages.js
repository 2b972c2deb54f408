// Errors name what went wrong.
const sources = [
  "var { a } = null", "var empty; var { a, b } = empty", "(({ a }) => 0)()", "var {} = null", "{ l; let l; }",
  "const c = 1; c = 2", "a b", "a 1", "a 'b'", "a if", "1 = 2", "{ let a; var a; }", "break", "x: x: ;", 
  "Object() = 1", "class A { m() { this.#x } }",
];
for (const source of sources) {
  try { (0, eval)(source); } catch (e) { console.log(e.name, e.message); }
}
