function thrower(x) { if (x < 0) throw new Error("negative"); return x; }
function middle(x) { return thrower(x) + 1; }
function top(x) { return middle(x) + 1; }
for (let i = 0; i < 3000; i++) top(i);
try {
  top(-1);
} catch (error) {
  console.log(error.stack.split("\n").slice(1, 4).map((line) => line.match(/at (\w+) .*:(\d+):\d+/).slice(1).join(":")).join(" "));
}

function endless(a, b, c, d, e) { return endless(a + 1, b, c, d, e) + 1; }
for (let round = 0; round < 2; round++) {
  try {
    endless(0, 1, 2, 3, 4);
  } catch (error) {
    console.log(error instanceof RangeError);
  }
}

function calls(f) { return f(); }
for (let i = 0; i < 3000; i++) calls(i % 2 ? Math.random : () => 1);
for (const unfit of [{}, 1]) {
  try {
    calls(unfit);
  } catch (error) {
    console.log(error.message);
  }
}
