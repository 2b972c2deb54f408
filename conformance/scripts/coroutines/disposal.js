const resource = (name, fails) => ({ [Symbol.dispose]() { console.log("dispose", name); if (fails) throw name; } });
try {
  using first = resource("first", true), nothing = null;
  using stack = new DisposableStack();
  stack.use(resource("used"));
  stack.adopt("adopted", (value) => console.log("release", value));
  stack.defer(() => { throw "deferred"; });
} catch (error) {
  console.log(error.name, error.error, error.suppressed);
}
(async () => {
  await using stack = new AsyncDisposableStack();
  stack.use(resource("plain"));
  stack.defer(async () => { await 0; throw "late"; });
  console.log("body");
})().catch((error) => console.log("rejected", error));
