const show = (value) => console.log(JSON.stringify(value));
for (const template of ["$$", "$&$`$'", "$1$2$3", "$01$10$00$0", "$<a>$<b>$<a", "$", "[$2]"]) {
  show(["xaby".replace(/(?<a>a)(c)?/, template), "xaby".replace(/(a)/g, template), "xaby".replace("a", template)]);
}
show("a😀b".replace(/(?:)/gu, "-") + "a😀b".replace(/(?:)/g, "-").length);
show("aaba".replace(/a/gy, "-"));
show("ab".replace(/(?<first>.)(x)?/g, (...parts) => JSON.stringify(parts)));

// More matches than one batch holds, while the callback searches too.
const numbers = Array.from({ length: 700 }, (_, index) => index).join(" ");
const digits = /\d+/g;
const flipped = numbers.replace(digits, (text) => text.replace(/\d/g, (digit) => 9 - digit));
show([flipped.length, flipped.slice(-11), numbers.match(digits).length, numbers.split(/ /).at(-1)]);
show("x".repeat(20).replace(new RegExp("(x)".repeat(20)), (...parts) => parts.length));
show(("a".repeat(300) + "|").repeat(3).replace(/\|/g, "$&$&").split("|").map((part) => part.length));

for (const separator of [/(?:)/, /,/, /(,)(;)?/, /\b/, /,*/, /$/, /(?=b)/, /,/y]) {
  show(["a,b,,c,", ""].map((text) => [text.split(separator), text.split(separator, 2)]));
}
show([..."a1b22".matchAll(/\d+|/g)].map((match) => match[0] + match.index));
