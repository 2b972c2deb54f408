// Every frame that enters its `try` runs its `finally`, however little stack is left.
let entered = 0, left = 0;
function spin(count) {
  try {
    entered++;
    for (let i = 0; i < count; i++);
  } finally {
    left++;
  }
}
function* pause() {
  try {
    for (;;) yield;
  } finally {
    left++;
  }
}
const generator = pause();
for (let i = 0; i < 2000; i++) generator.next();
spin(5000);

let attempts = 0;
function dive() {
  try {
    [0].forEach(dive);
  } catch {}
  if (attempts++ < 40) spin(3000);
}
dive();
console.log(entered === left, generator.return().done, entered + 1 === left);
