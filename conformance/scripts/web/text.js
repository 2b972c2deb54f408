const bytes = new TextEncoder().encode("\ufeffaé€😀\ud800");
console.log(bytes.toHex(), new TextEncoder().encodeInto("a€😀", new Uint8Array(6)));
const show = (text) => JSON.stringify([...text].map((character) => character.codePointAt(0)));
for (const [label, input] of [
  ["utf-8", bytes],
  ["utf-8", Uint8Array.of(0xe2, 0x82, 0x41, 0xf0, 0x9f)],
  ["utf-16le", Uint8Array.of(0xff, 0xfe, 0x3d, 0xd8, 0x00, 0xde, 0x41)],
  ["shift_jis", Uint8Array.of(0x82, 0xa0, 0x41)],
]) {
  const decoder = new TextDecoder(label);
  const pieces = Array.from(input, (byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
  console.log(decoder.encoding, pieces.map(show).join(""), show(decoder.decode()), show(decoder.decode(input)));
}
console.log(btoa("é?"), atob(" 6T8 "), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()));
for (const attempt of [
  () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)),
  () => new TextDecoder("nonsense"),
  () => atob("a"),
  () => btoa("€"),
  () => crypto.getRandomValues(new Float32Array(1)),
  () => new URL("/relative"),
]) {
  try { attempt(); } catch (error) { console.log(error.name, error.code); }
}

const url = new URL("../c d?x=1&y=é+2#top", "HTTPS://user:pw@Bücher.example:443/a/b/");
console.log(url);
url.searchParams.append("x", "a&b");
url.searchParams.sort();
url.port = "8080";
console.log(url.href, url.searchParams.getAll("x"));
url.search = "?k=v&k=w&other";
url.searchParams.set("k", "u");
url.searchParams.delete("other", "different");
console.log(JSON.stringify(url), [...url.searchParams], URL.canParse("nope"), `${new URLSearchParams({ a: 1, "b c": "~*" })}`);
