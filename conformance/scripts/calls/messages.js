// A message names what was wrong, however often the code has run.
const holder = { inner: { number: 1 } };
class Shape {}
const attempts = [
  () => holder.inner.missing(),
  () => holder.inner.number(1, 2),
  () => new holder.inner.number(),
  () => holder.absent.field,
  () => Shape(),
  () => { for (const item of holder) return item; },
  () => { early; let early; },
  () => "key" in holder.inner.number,
  () => holder instanceof holder,
  () => 1n + 1,
];
for (const attempt of attempts) {
  const messages = new Set();
  for (let i = 0; i < 5; i++) {
    try { attempt(); } catch (error) { messages.add(`${error.name}: ${error.message}`); }
  }
  console.log([...messages].join(" / "));
}
