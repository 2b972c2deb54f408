// Runs a module in npm's quickjs-emscripten: node emscripten.cjs PACKAGE_FOLDER MODULE

const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { resolve } = require('node:path');

const [folder, entry] = process.argv.slice(2);
const { getQuickJS } = createRequire(resolve(folder, 'package.json'))('quickjs-emscripten');

/** @param {any} quickJs The package is not installed where this is checked. */
function run(quickJs) {
  const runtime = quickJs.newRuntime();
  runtime.setModuleLoader((/** @type {string} */ name) => readFileSync(name, 'utf8'));
  const context = runtime.newContext();
  const log = (/** @type {unknown} */ text) => console.log(context.getString(text));
  const now = () => context.newNumber(performance.now());
  context.setProp(context.global, 'hostLog', context.newFunction('log', log));
  context.setProp(context.global, 'hostNow', context.newFunction('now', now));
  context.unwrapResult(context.evalCode('var console = { log: hostLog }, performance = { now: hostNow }'));

  const evaluation = context.evalCode(readFileSync(entry, 'utf8'), entry, { type: 'module' });
  const promise = context.unwrapResult(evaluation);
  context.unwrapResult(runtime.executePendingJobs());
  context.unwrapResult(context.getPromiseState(promise));
}

getQuickJS().then(run).catch((/** @type {Error} */ error) => {
  console.error(`Error: ${error.message}`);
  process.exit(1);
});
