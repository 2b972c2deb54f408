const functions = (error) => error.stack.split("\n").slice(1).map((line) => line.trim().split(" ")[1]).join();
Error.stackTraceLimit = 2;

class Custom extends Error {
  constructor() {
    super("text", { cause: 7 });
    this.name = "Custom";
  }
}
function inner(make) { return [make()][0]; }
function outer(make) { return [inner(make)][0]; }

const custom = outer(function construct() { return new Custom(); });
console.log(custom.stack.split("\n")[0], functions(custom), custom.cause, Object.keys(custom));

const plain = outer(function hidden() {
  const object = { name: "Plain", message: "made" };
  Error.captureStackTrace(object, hidden);
  return object;
});
console.log(plain.stack.split("\n")[0], functions(plain), Error.isError(plain), Error.isError(custom));

custom.stack = "replaced";
console.log(custom.stack, Object.create(custom).stack);
Error.stackTraceLimit = 0;
console.log(new TypeError("bare").stack, new AggregateError(new Set([1]), "all").errors);
