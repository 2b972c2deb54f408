// Names that only eval or with decides.
var x = "global";
function late() { const read = () => x; const before = read(); eval("var x = 'eval'"); const after = read(); return [before, after, delete x, read()].join(); }
console.log(late());
console.log((function f() { eval("var f = 1"); return f; })());
console.log((function (a = eval("var x = 'parameter'"), b = () => x) { var x = "body"; return b() + " " + x; })());
try { (function () { let y; { eval("var y"); } })(); } catch (e) { console.log(e.name); }
with ({ x: "with", m() { return this.x; }, keys: 1, [Symbol.unscopables]: { keys: true } }) console.log(m(), eval("m()"), typeof keys);
class Base { who() { return "base"; } }
class Derived extends Base {
  #secret = eval("this.constructor.name");
  constructor() { (() => eval("super()"))(); }
  who() { return eval("eval('super.who() + this.#secret + new.target')"); }
}
console.log(new Derived().who());
console.log(eval("'\ud800'").charCodeAt(0), eval("/\udc00/").source.charCodeAt(0), Function("return '\ud801'").toString().includes("\ud801"));
