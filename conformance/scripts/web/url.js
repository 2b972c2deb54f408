// The expected output is Node's.
const PARTS = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
for (const [input, base] of [
  ["///test", "http://example.org/"], ["/\\/\\test", "https://h/a"], ["http:x", "http://h/a/b"], ["//", "app://h/a"],
  ["file:////share//a"], ["file://h/C|/a/../../b"], ["/x", "file:///C:/a"], ["d|", "file://h/C:/a"], ["file:"],
  ["file://LOCALHOST"], ["..//p", "app:/a/b"], ["#f", "mailto:a?b"], ["?q", "mailto:a"], ["data:a  ?b #c"],
  ["http://a@b:c:d@h:0080/%2E./^|"], ["app://@/"], ["app://:1"], ["http://h:+1"], ["ws://[::1]:80\\a"],
]) console.log(URL.parse(input, base)?.href);

for (const [href, ...changes] of [
  ["app:/", "pathname", "//other/x", "hash", "a", "host", "h", "pathname", ""],
  ["app:/.//p", "pathname", "p", "pathname", "", "pathname", "/.//", "search", "#"],
  ["app://h/a", "host", "", "pathname", "//x", "username", "u", "port", "1", "hostname", "b:2"],
  ["https://u:p@h:8/", "pathname", "\t/x?#", "host", "", "host", "a@b", "host", "g:99999", "port", "x", "port", "443x"],
  ["http://h:443/", "protocol", "https:x", "protocol", "app", "protocol", "file", "host", "g:1", "host", "", "protocol", "http"],
  ["mailto:a ?b", "search", "", "pathname", "/x", "host", "h", "hash", "#"],
]) {
  const url = new URL(href);
  while (changes.length) url[changes.shift()] = changes.shift(), console.log(url.href, `[${url.host}]`, url.pathname);
}

// No setter changes another component.
const MAY_CHANGE = { protocol: /host$|port/, host: /hostname|port/, hostname: /host/, port: /host$/ };
const BITS = ["/", "//", "\\", ".", "..", "?", "#", "@", ":", "a", "C|", "80", "[::1]", " ", "\t", "%", "file", "http"];
const STARTS = ["https://u:p@h:8/a?q#f", "http://localhost/C|", "file:///C:/a", "app:/", "app:/.//x", "app://h", "data:x #y"];
let seed = 1, changed = 0;
const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
for (let round = 0; round < 200; round++) {
  const url = new URL(pick(STARTS));
  for (let step = 0; step < 4; step++) {
    const before = PARTS.map((part) => url[part]), set = pick(PARTS);
    url[set] = Array.from({ length: pick([0, 1, 2, 3]) }, () => pick(BITS)).join("");
    PARTS.forEach((part, index) => {
      if (url[part] === before[index]) return;
      if (part === set) changed++;
      else if (!MAY_CHANGE[set]?.test(part)) console.log(`${set} changed ${part} in ${url}`);
    });
  }
}
console.log(changed > 200);
