// A compiled pattern finds what the guest's matcher finds, in as many steps.
let state = Number(globalThis.seawall?.args[0] ?? 1);
const patterns = Number(globalThis.seawall?.args[1] ?? 60);
const below = (limit) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, make).join("");

const letters = ["a", "a", "a", "b", "b", "c", "A", "1", " ", "\n", "é", "Ж", "😀"];
const classes = [".", "\\w", "\\W", "\\d", "\\s", "[ab]", "[^a]", "[a-c1]", "[Ж-я]", "[^]"];
const count = () => pick(["*", "+", "?", "{2}", "{0,2}", "{2,}"]) + pick(["", "", "?"]);
const choice = (depth) => some(3, () => term(depth)) + some(below(3), () => "|" + term(depth));
function term(depth) {
  const kind = below(depth ? 12 : 8);
  if (kind < 2) return pick(letters);
  if (kind < 3) return pick(classes);
  if (kind < 6) return pick(kind < 4 ? letters : classes) + count();
  if (kind < 8) return pick(["^", "$", "\\b", "\\B", "(?:\\1)", "abc"]);
  if (kind < 11) return pick(["(", "(?:"]) + choice(depth - 1) + ")" + some(1, count);
  return pick(["(?=", "(?!", "(?<=", "(?<!"]) + choice(depth - 1) + ")";
}

for (let index = 0; index < patterns; index++) {
  const depth = index % 3;
  const flags = [..."imsuy"].filter(() => below(4) === 0).join("");
  const pattern = new RegExp(`(${choice(depth)})${some(2, () => term(0))}`, "dg" + flags);
  const found = [];
  for (let round = 0; round < 10; round++) {
    const alphabet = letters.slice(0, round % 2 ? undefined : -2);
    const subject = some([60, 20, 9][depth], () => pick(alphabet));
    pattern.lastIndex = 0;
    found.push(pattern.exec(subject)?.indices, subject.replace(pattern, "<$1>"));
  }
  console.log(JSON.stringify([String(pattern), found]));
}
