// Names, lines and columns, without the file's path.
function frames(error, count) {
  return error.stack.split("\n").slice(1, count + 1).map((line) => line.trim().replace(/\(.*:(\d+:\d+)\)/, "$1")).join("; ");
}
function leaf() { return new Error("here"); }
function Builder() { this.error = leaf(); }
class Widget { constructor() { this.error = new Builder().error; } }
function outer() { return new Widget().error; }
class Custom extends Error {}
function custom() { return new Custom(); }
function hidden(holder) { Error.captureStackTrace(holder, hidden); return holder; }
function shown() { return hidden({}); }
for (let i = 0; i < 3; i++) {
  console.log(frames(outer(), 4));
  console.log(frames(custom(), 1));
  console.log(frames(shown(), 1));
}
