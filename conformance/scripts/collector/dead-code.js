// Code from eval and new Function stays for as long as anything can run it or name it.
let serial = 0;
function churn() {
  for (let i = 0; i < 12; i++) new Function(`return () => ${serial++}`)()();
  return new Array(5000).fill(0).length;
}

const closure = new Function("n", "return () => ++n")(40);
const generator = (0, eval)("(function* () { yield 1; yield (() => 2)(); })")();
const error = new Function("return (function deep() { return new Error('kept'); })()")();
const instance = new Function("return new (class Shape { area() { return eval('eval(\"6 * 7\")'); } })")();
const tagged = new Function("tag", "return () => tag`a${1}b`")((strings) => strings);
const strings = tagged();
generator.next();
churn();
console.log(closure(), generator.next().value, instance.area(), tagged() === strings);
console.log(error.stack.split("\n")[1].includes("deep"), String(closure));

// Nothing but its frame has this function, which leaves its compiled code midway.
console.log(new Function("churn", `
  let sum = 0;
  for (let i = 0; i < 3000; i++) sum += i === 2500 ? churn() / 3 : i;
  churn();
  return Math.round(sum) + " " + new Error().stack.split("\\n").length;`)(churn).split(" ")[0]);

// The caller has inlined a function that is dropped and replaced while it runs.
const holder = { step: null };
function drive(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += holder.step(i);
  return sum;
}
for (let round = 0; round < 4; round++) {
  holder.step = new Function("holder", "churn", `return (i) => {
    if (i === 1999) { holder.step = null; churn(); return 0.5; }
    return ${round};
  }`)(holder, churn);
  console.log(drive(2000));
}

// The same text again, after its code may have gone.
for (let round = 0; round < 3; round++) console.log(eval("(() => round * 2)()"), churn());
(0, eval)("(async () => { await null; churn(); await null; return 'resumed'; })")().then(console.log);
globalThis.churn = churn;
