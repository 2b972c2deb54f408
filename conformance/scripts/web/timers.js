const order = [];
setTimeout(() => console.log(order.join()), 60);
setTimeout((...rest) => { order.push(`first ${rest}`); queueMicrotask(() => order.push("its job")); }, 0, 1, 2);
setTimeout(() => order.push("second"), 1);
clearTimeout(setTimeout(() => order.push("cancelled"), 1));
queueMicrotask((...rest) => order.push(`job ${rest.length}`));

let ticks = 0;
setTimeout(() => {
  const interval = setInterval(() => {
    if (++ticks === 3) clearInterval(interval);
    console.log("tick", ticks);
  }, 1);
}, 61);

const controller = new AbortController(), { signal } = controller;
const either = AbortSignal.any([AbortSignal.timeout(1e6), signal]);
const removed = () => console.log("removed");
signal.addEventListener("abort", removed);
signal.onabort = (event) => console.log(event.type, event.target === signal, either.aborted);
either.addEventListener("abort", { handleEvent: () => console.log(either.reason.name, either.reason.code) });
signal.removeEventListener("abort", removed);
controller.abort();
controller.abort("again");
console.log(signal.reason instanceof DOMException, signal.reason instanceof Error, String(signal.reason));

const target = new EventTarget();
target.addEventListener("ping", (event) => event.preventDefault(), { once: true });
console.log([1, 2].map(() => target.dispatchEvent(new Event("ping", { cancelable: true }))));
