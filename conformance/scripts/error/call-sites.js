// The expected output is Node's.
const top = (run) => { try { run(); } catch (error) { return error.stack.split("\n")[1].trim().replace(/ \(.*/, ""); } };
class Cart {
  total() { throw new Error(); }
  static empty() { throw new Error(); }
  onClick = () => { throw new Error(); };
  nested() { ({ inner() { throw new Error(); } }).inner(); }
  closure() { (function helper() { throw new Error(); })(); }
}
function Legacy() {}
Legacy.prototype.total = function () { throw new Error(); };
Legacy.make = function () { throw new Error(); };
const literal = { short() { throw new Error(); }, long: function () { throw new Error(); } };
const [cart, seen] = [new Cart(), new Set()];
for (let round = 0; round < 3; round++) {
  seen.add([
    () => cart.total(), () => Cart.empty(), () => cart.onClick(), () => cart.nested(), () => cart.closure(),
    () => new Legacy().total(), () => Legacy.make(), () => literal.short(), () => literal.long(),
  ].map(top).join("\n"));
}
console.log([...seen].join("\n\n"));

const usual = Error.prepareStackTrace;
Error.prepareStackTrace = (_, sites) => sites;
const ASKED = `getTypeName getFunctionName getMethodName getLineNumber getEnclosingLineNumber getPromiseIndex
  isAsync isConstructor isEval isNative isPromiseAll isToplevel`.split(/\s+/);
const show = (site) => console.log(ASKED.map((name) => String(site[name]())).join(" "));
class Shop { constructor() { this.site = new Error().stack[0]; }

  open() {
    return new Error().stack[0];
  }
  async wait() { await Promise.all([0, fails()]); }
}
function here() { return new Error().stack[0]; }
async function fails() { await null; throw new Error(); }
[new Shop().site, new Shop().open(), here()].forEach(show);
const site = here();
console.log(site.getColumnNumber(), site.getPosition(), site.getFileName().endsWith("call-sites.js"));
console.log(`${site}` === `here (${site.getFileName()}:35:26)`, eval("new Error().stack[0]").isEval());
try { site.getLineNumber.call(new URL("a:b")); } catch (error) { console.log(error.name); }

// The hook runs once for an error, at its first use, and not for a stack that it reads itself.
let calls = 0;
Error.prepareStackTrace = function (error) { return [++calls, this === Error, error.message, typeof new Error().stack]; };
const lazy = new Error("lazy");
console.log(calls, lazy.stack, lazy.stack === lazy.stack);
Error.prepareStackTrace = () => { throw "from the hook"; };
try { new Error().stack; } catch (thrown) { console.log(thrown); }

Error.prepareStackTrace = (_, sites) => sites.filter((site) => site.isAsync());
new Shop().wait().catch((error) => {
  error.stack.forEach(show);
  Error.prepareStackTrace = usual;
  console.log(typeof new Error().stack);
});
