// Short concatenations, which copy, and appends, which make ropes.
const WORDS = ["sea", "wall", "tide", "gate", "dune"];

function run() {
  let text = "";
  for (let i = 0; i < 10000; i++) text += WORDS[i % 5] + "-" + WORDS[(i * 3) % 5];
  return text.length + text.lastIndexOf("gate");
}
