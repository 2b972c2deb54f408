const value = { a: [1, undefined, () => {}, NaN, -0], b: {}, c: [], d: undefined, e: new String("s"), 1: new Date(0) };
console.log(JSON.stringify(value), JSON.stringify(value, null, 2), JSON.stringify(value, ["e", 1, "e"], "\t"));
console.log(JSON.stringify('plain text, "quoted" \\ \b\x01\x7f é 😀 \ud800 \udc00'), JSON.stringify(Symbol()));
console.log(JSON.stringify({ big: 1n }, (key, item) => (typeof item === "bigint" ? JSON.rawJSON("1e400") : item)));

const cycle = { b: [{ c: { d: {} } }] };
cycle.b[0].c.d.e = cycle;
for (const bad of [cycle, [1n]]) {
  try {
    JSON.stringify(bad);
  } catch (error) {
    console.log(error.message);
  }
}
try {
  const endless = () => ({ toJSON: () => [endless()] });
  JSON.stringify(endless());
} catch (error) {
  console.log(error.name);
}

// A special character is found at every place in a word, in either width.
for (const filler of ["é", "π"]) {
  const texts = [..."\"\\\n\ud800😀"].flatMap((special) =>
    Array.from({ length: 18 }, (_, at) => filler.repeat(at) + special + filler.repeat(at % 3)));
  const json = JSON.stringify(texts);
  console.log(json.length, JSON.parse(json).every((text, index) => text === texts[index]));
}
