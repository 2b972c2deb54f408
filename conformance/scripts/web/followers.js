// A signal that follows others is heard even if only its listener is left, whatever has been collected.
const source = new AbortController(), heard = [], target = new EventTarget();
const follow = () => AbortSignal.any([source.signal, new AbortController().signal]);
const churn = () => Array.from({ length: 200 }, follow).length;

follow().addEventListener("abort", () => heard.push("listener"));
churn();
follow().onabort = () => heard.push("handler");
AbortSignal.any([follow(), follow()]).addEventListener("abort", () => heard.push("indirect"), { once: true });
target.addEventListener("ping", () => heard.push("ping"), { signal: follow() });
churn();

const removed = follow(), listener = () => heard.push("removed");
removed.addEventListener("abort", listener);
removed.removeEventListener("abort", listener);
const restored = follow();
restored.onabort = listener;
restored.onabort = null;
restored.onabort = () => heard.push("restored");

const other = new AbortController(), early = AbortSignal.any([other.signal, source.signal]);
early.onabort = () => heard.push(`early ${early.reason}`);
other.abort("first");
target.dispatchEvent(new Event("ping"));
churn();
source.abort("second");
target.dispatchEvent(new Event("ping"));
console.log(heard.join());
console.log(removed.reason, early.reason, follow().reason, AbortSignal.any([]).aborted);

// One callback may listen in both phases, and a type may lose all its listeners during a dispatch.
const calls = [], both = () => calls.push("both");
target.addEventListener("x", both);
target.addEventListener("x", both);
target.addEventListener("x", both, true);
target.dispatchEvent(new Event("x"));
target.removeEventListener("x", both, { capture: true });
target.dispatchEvent(new Event("x"));
target.addEventListener("y", function again() {
  calls.push("again");
  target.addEventListener("y", again, { once: true });
}, { once: true });
target.dispatchEvent(new Event("y"));
target.dispatchEvent(new Event("y"));
console.log(calls.join());
