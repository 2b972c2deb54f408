// Names and lines, without the file's path. The expected output is Node's.
const frames = (error, count) =>
  error.stack.split("\n").filter((line) => /^ +at /.test(line) && !line.includes("node:")).slice(0, count)
    .map((line) => line.trim().replace(/^at /, "").replace(/ \(.*:(\d+):\d+\)/, ":$1")).join(" < ");
async function leaf() { await null; throw new Error("leaf"); }
async function middle() { return await leaf(); }
function plain() { return leaf(); }
async function forwards() { await null; return leaf(); }
async function* rows() { yield 1; await middle(); }
async function* passes() { yield* rows(); }
class Service {
  async serve() { await middle(); }
  static async start() { await new Service().serve(); }
}
const cases = [
  [4, async function methods() { await Service.start(); }],
  [2, async function throughPlain() { await plain(); }],
  [2, async function throughReturn() { await forwards(); }],
  [2, async function throughThen() { await leaf().then((x) => x).finally(() => {}); }],
  [2, async function inHandler() { await Promise.resolve().then(function handler() { throw new Error(); }); }],
  [2, async function wrapped() { await new Promise((resolve, reject) => leaf().then(resolve, reject)); }],
  [4, async function all() { await Promise.all([1, middle()]); }],
  [2, async function race() { await Promise.race([leaf()]); }],
  [3, async function settled() { throw (await Promise.allSettled([0, 0, leaf()]))[2].reason; }],
  [3, async function any() { try { await Promise.any([leaf()]); } catch (error) { throw error.errors[0]; } }],
  [4, async function loop() { for await (const row of rows()); }],
  [5, async function delegates() { for await (const row of passes()); }],
  [1, async function engine() { await null; null.x; }],
];
(async () => {
  const seen = new Set();
  for (let round = 0; round < 3; round++) {
    for (const [count, run] of cases) await run().catch((error) => seen.add(frames(error, count)));
  }
  console.log([...seen].join("\n"));

  // Nobody waits for a timer, and a cycle of awaits ends at the limit.
  console.log(await new Promise((resolve) => setTimeout(() => resolve(/async/.test(new Error().stack.replace(/\S*awaiting\S*/g, ""))))));
  const deep = async (depth) => { await (depth ? deep(depth - 1) : leaf()); };
  Error.stackTraceLimit = 4;
  await deep(20).catch((error) => console.log(error.stack.split("\n").length));
})();
