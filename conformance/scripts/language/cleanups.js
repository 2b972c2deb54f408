// Jumps run each cleanup on their way, once, from the inside out.
let log = [];
const show = (...rest) => { console.log(log.join(" "), ...rest); log = []; };
const source = (name, fails) => ({
  [Symbol.iterator]() { return this; },
  next: () => ({ value: name }),
  return() { log.push("close " + name); if (fails) throw new Error(name); return {}; },
});
function nested(how) {
  outer: for (const round of [1, 2]) {
    try {
      for (const a of source("a")) {
        try {
          for (const b of source("b")) {
            if (how === "continue") continue outer;
            if (how === "break") break outer;
            if (how === "return") return "returned";
            throw "thrown";
          }
        } finally { log.push("inner"); }
      }
    } catch (e) { log.push(e); } finally { log.push("outer"); }
  }
}
for (const how of ["continue", "break", "return", "throw"]) show(nested(how));

// A failure to close is outside the try that the jump left.
try { for (const x of source("c", true)) try { break; } catch { log.push("wrong"); } } catch (e) { show(e.message); }
show((() => { try { return 1; } finally { out: try { return 2; } finally { break out; } } })());

function* pattern() { const [a = yield] = { __proto__: source("d"), next: () => ({}) }; }
const paused = pattern();
paused.next();
show(paused.return(5).value);

class Late extends Object { constructor() { try { return 1; } catch { log.push("wrong"); } finally { super(); } } }
try { new Late(); } catch (e) { show(e.name); }
console.log(eval("1; do { try { 2; } finally { 3; } } while (false)"), eval("1; do { try { 2; } finally { 3; break; } } while (false)"));
