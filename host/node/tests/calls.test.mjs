import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import * as seawall from "seawall";

import { PATIENCE, folder, load, node, signalled, testBoth } from "./common.mjs";

const { Engine, Report } = seawall;
const require = createRequire(import.meta.url);
const COMMAND = join(dirname(require.resolve("seawall/package.json")), require("seawall/package.json").bin.seawall);
const COUNTER = "let count = 0; export const add = () => ++count";

test("import and require give the same things", () => {
  for (const [name, value] of Object.entries(require("seawall"))) assert.equal(seawall[name], value, name);
  assert.equal(seawall.default.Engine, Engine);
});

test("the command, which has the package's version", async () => {
  const files = folder({ "a.mjs": "console.log(process.argv.slice(2)); process.exitCode = 7" });
  assert.deepEqual(await node([COMMAND, "run", "a.mjs", "tea"], files), { status: 7, stdout: "[ 'tea' ]\n", stderr: "" });
  assert.equal((await node([COMMAND, "--version"])).stdout, `seawall ${require("seawall/package.json").version}\n`);
});

testBoth("who keeps state", async (call) => {
  const plugin = load(COUNTER);
  const counts = [];
  for (const owner of [plugin, plugin.instantiate(), plugin.pool(1), plugin.pool(1, { reuse: true })]) {
    await call(owner, "call", "add");
    counts.push(await call(owner, "call", "add"));
  }
  assert.deepEqual(counts, [1, 2, 1, 2]);
});

test("a pool takes a new plugin", async () => {
  const engine = new Engine();
  const [older, newer] = [1, 2].map((n) => engine.loadSync("a.mjs", `export const version = () => ${n}`));
  const pool = older.pool(2);
  pool.replace(newer);
  assert.equal(await pool.call("version"), 2);
  assert.throws(() => pool.replace(load(COUNTER)), /its own engine/);
  assert.throws(() => older.pool(1, { resue: true }), /no option resue/);
});

testBoth("plugins from modules, files and artifacts", async (call) => {
  const modules = { "a.mjs": "export { twice } from './b.ts'", "b.ts": "export const twice = (n: number) => 2 * n" };
  const [engine, root] = [new Engine({ timeout: PATIENCE }), folder(modules)];
  assert.equal((await node([COMMAND, "build", "a.mjs", "--snapshot", "-o", "a.swl"], root)).status, 0);
  const artifact = readFileSync(join(root, "a.swl"));
  for (const plugin of [
    await call(engine, "load", "a.mjs", modules["a.mjs"], { modules }),
    await call(engine, "loadFile", pathToFileURL(join(root, "a.mjs")), { root }),
    await call(engine, "loadArtifact", artifact),
    await call(engine, "loadArtifact", artifact, { trusted: true }),
  ]) {
    assert.equal(plugin.callSync("twice", 21), 42);
  }
  await assert.rejects(call(engine, "loadFile", join(root, "missing.mjs")), seawall.LoadError);
});

testBoth("an exception has the script's stack, and then the caller's", async (call) => {
  const plugin = load(`export function f() {
    throw Object.assign(new RangeError("too many", { cause: new Error("why") }), { code: 7 }) }`);
  const error = await call(plugin, "call", "f").catch((error) => error);
  assert.ok(error instanceof seawall.ScriptError);
  assert.deepEqual([error.scriptName, error.data, error.frames[0].line], ["RangeError", { code: 7 }, 2]);
  assert.match(error.stack, /^ScriptError: RangeError: too many\n {4}at f \(plugin\.mts:2:\d+\)\n[^]*seawall/);
  assert.equal(error.cause.message, "Error: why");
});

testBoth("other failures", async (call) => {
  await assert.rejects(call(new Engine(), "load", "a.mjs", "let let"), { scriptName: "SyntaxError" });
  const plugin = load("export const quit = () => process.exit(3)");
  await assert.rejects(call(plugin, "call", "toString"), { name: "MissingExportError", exports: ["quit"] });
  await assert.rejects(call(plugin, "call", "quit"), { name: "ExitError", code: 3 });
});

testBoth("each limit has its class", async (call) => {
  const plugin = load("export function f(grows) { for (const all = []; ; ) if (grows) all.push({}) }");
  for (const [limit, type] of [
    [{ timeout: 50 }, seawall.TimeLimitError],
    [{ cpuTime: "50ms" }, seawall.CpuLimitError],
    [{ fuel: 1000n }, seawall.FuelLimitError],
    [{ memory: "8MiB" }, seawall.MemoryLimitError],
  ]) {
    const instance = plugin.instantiate();
    const error = await call(instance, "call", "f", "memory" in limit, limit).catch((error) => error);
    assert.ok(error instanceof type && error instanceof seawall.LimitError && error.usage.time > 0, error);
    assert.ok(instance.isSpent);
    await assert.rejects(call(instance, "call", "f"), seawall.SpentError);
  }
});

testBoth("usage and logs", async (call) => {
  const [seen, report] = [[], new Report()];
  const engine = new Engine({ console: (...log) => seen.push(log), timeout: PATIENCE });
  const source = "console.log('top'); export function f() { console.error({ a: 1 }); setTimeout(f, 1e6) }";
  const plugin = await call(engine, "load", "a.mjs", source, { report });
  assert.deepEqual([report.logs, report.usage.fuel], [[{ level: "info", text: "top" }], null]);
  await call(plugin, "call", "f", null, { report, fuel: 1e9 });
  assert.deepEqual([report.logs.length, report.usage.fuel > 0, report.usage.cancelledTimers], [1, true, 1]);
  await call(plugin, "call", "f", null, { console: null });
  assert.deepEqual(seen, [["info", "top"], ["error", "{ a: 1 }"]]);
  const endless = load("export function f() { console.log(); for (;;); }");
  await assert.rejects(call(endless, "call", "f", null, { console: () => assert.fail("full") }), /full/);
});

testBoth("locale, zone and variables", async (call) => {
  const source = "export const f = () => [(1234.5).toLocaleString(), new Date(0).getHours(), process.env.WHO]";
  const plugin = load(source, { locale: "de-DE", timeZone: "Asia/Tokyo", env: { WHO: "all" } });
  assert.deepEqual(await call(plugin, "call", "f"), ["1.234,5", 9, "all"]);
  const own = { locale: "en-GB", timeZone: "UTC", env: { WHO: "one" }, timeout: Infinity, memory: undefined };
  assert.deepEqual(await call(plugin, "call", "f", null, own), ["1,234.5", 0, "one"]);
});

testBoth("a wrong option is named", async (call) => {
  for (const [options, name, message] of [
    [{ cpu_time: 1 }, "TypeError", /no option cpu_time/],
    [{ timeout: NaN }, "RangeError", /timeout must be a number of milliseconds/],
    [{ timeZone: "Mars/Base" }, "RangeError", /timeZone/],
  ]) {
    assert.throws(() => new Engine(options), { name, message });
    await assert.rejects(call(load(COUNTER), "call", "add", null, options), { name, message });
  }
});

testBoth("a REPL", async (call) => {
  const modules = { "sum.ts": "export default (all: number[]) => all.reduce((a, b) => a + b)" };
  const repl = await call(new Engine({ timeout: PATIENCE }), "repl", { modules });
  await call(repl, "set", "sales", [20, 22]);
  await call(repl, "eval", "import sum from './sum.ts'");
  await assert.rejects(call(repl, "eval", "sales.pop(); for (;;);", { fuel: 10_000 }), seawall.FuelLimitError);
  assert.equal(await call(await call(repl, "fork"), "eval", "sales.push(8); await sum(sales)"), 50);
  assert.equal(await call(repl, "evalText", "({ total: sum(sales) })"), "{ total: 42 }");
  await assert.rejects(call(repl, "eval", "null.x", { name: "cell.ts" }), { stack: /cell\.ts:1/ });
  assert.equal(await call(await call(load(COUNTER), "repl"), "eval", "add() + add()"), 3);
});

testBoth("eval and close", async (call) => {
  const instance = load(COUNTER).instantiate();
  await call(instance, "eval", "var kept = 20");
  const last = call(instance, "eval", "Promise.resolve(kept + 1)");
  instance[Symbol.dispose]();
  assert.equal(await last, 21);
  await assert.rejects(call(instance, "eval", "1"), { name: "SpentError", message: /closed/ });
});

test("an aborted call reports what it used", async () => {
  for (const rest of ["for (;;);", "for (;;) started();", "await hang();", "await new Promise((go) => setTimeout(go, 1e9));"]) {
    const [{ promise, signal }, controller, report] = [signalled(), new AbortController(), new Report()];
    const functions = { started: () => signal(), hang: () => new Promise(() => {}) };
    const pool = load(`export async function f() { for (let i = 0; i < 1000; i++); started(); ${rest} }`, { functions }).pool(1);
    const options = { signal: controller.signal, fuel: 1e15 };
    const calls = [report, new Report()].map((report) => pool.call("f", null, { ...options, report }));
    await promise;
    controller.abort("enough");
    assert.deepEqual((await Promise.allSettled(calls)).map((it) => it.reason), ["enough", "enough"]);
    assert.ok(report.usage.fuel > 1000, rest);
  }
});

test("limits that would be ignored are refused", async () => {
  const [plugin, refusal] = [load(COUNTER), { message: "there is no option memory" }];
  assert.throws(() => plugin.instantiate({ memory: 1 }), refusal);
  assert.throws(() => plugin.replSync({ memory: 1 }), refusal);
  await assert.rejects(plugin.repl({ memory: 1 }), refusal);
  await assert.rejects(plugin.replSync().fork({ memory: 1 }), refusal);
});

test("process.env and the names of modules are taken as people write them", () => {
  const source = "import { x } from './x.js'; export const f = () => [x, process.env.PATH]";
  const plugin = new Engine({ env: process.env }).loadSync("a.mjs", source, { modules: { "./x.js": "export const x = 1" } });
  assert.deepEqual(plugin.callSync("f"), [1, process.env.PATH]);
  assert.throws(() => new Engine({ mounts: { "/data": "absent" } }), { message: "mounts: absent is no folder" });
});
