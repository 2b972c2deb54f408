// Awaits, thenables and async generators take the number of jobs that the standard says.
const log = [];
let ticks = Promise.resolve();
for (let i = 1; i <= 9; i++) ticks = ticks.then(() => log.push(i));
(async () => { await 0; log.push("value"); await Promise.resolve(); log.push("promise"); })();
(async () => { await { then(resolve) { resolve(); } }; log.push("thenable"); })();
(async () => Promise.resolve())().then(() => log.push("returned promise"));
(async () => { try { await Promise.reject("no"); } catch (reason) { log.push(reason); } })();
Promise.resolve().finally(() => {}).then(() => log.push("finally"));
Promise.allSettled([1, Promise.reject(2)]).then((results) => log.push(results.map(({ status }) => status).join("+")));
Promise.any([Promise.reject(1)]).catch((error) => log.push(`any ${error.errors}`));
async function* source() { try { yield "a"; yield Promise.resolve("b"); } finally { log.push("closed"); } }
const queued = source();
for (const request of [queued.next(), queued.next(), queued.return("r"), queued.next()]) {
  request.then(({ value, done }) => log.push(`${value}/${done}`));
}
(async () => { for await (const item of [Promise.resolve("x"), "y"]) log.push(item); })();
ticks.then(() => console.log(log.join(", ")));
