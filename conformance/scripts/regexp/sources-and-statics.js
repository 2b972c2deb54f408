const show = (value) => console.log(JSON.stringify(value));
show(["", "/", "[/]", "\\/", "\n", "\\\n", "\\\\/", "\u2028"].map((source) => new RegExp(source).source));
show([String(new RegExp(/a/g, "yid")), RegExp.prototype.toString(), /a/g.compile("b", "m").flags]);
show(RegExp.escape("1a.b-c \n\u00a0\ud800😀_"));

for (const [source, flags] of [["(", ""], ["a)", ""], ["[a", ""], ["\\", "u"], ["(?<a>.)(?<a>.)", ""], ["a", "gg"]]) {
  try { new RegExp(source, flags); } catch (error) { console.log(String(error)); }
}

/(b)(x)?(c)/.test("abcd");
/never/.test("abcd");
show([RegExp.$1, RegExp.$2, RegExp.$9, RegExp.lastMatch, RegExp.lastParen, RegExp["$`"], RegExp["$'"], RegExp.input]);
show("a1b2".replace(/[a-z](\d)/g, () => RegExp.$1));
