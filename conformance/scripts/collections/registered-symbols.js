// The registry forgets symbols that nothing has, and no script can tell.
const kept = ["", "a", "0", "4294967295", "length", "\u{1F600}"].map((text) => Symbol.for(text));
const holder = { [Symbol.for("only a " + "key")]: "found" };
for (let i = 0; i < 3000; i++) Symbol.for(`passing ${i}`);

console.log(kept.map((symbol) => Symbol.for(Symbol.keyFor(symbol).split("").join("")) === symbol));
console.log(holder[Symbol.for(["only", "a", "key"].join(" "))]);
console.log(Symbol.keyFor(Symbol.for("passing 7")), Symbol.keyFor(Symbol("passing 7")));
const weak = new WeakMap([[holder, 1]]);
console.log(weak.has("length"), weak.get(""), weak.delete("a"));
