const show = (value) => console.log(JSON.stringify(value));
const texts = ["Hello, World! The 16 bytes @[`{", "straße ÿ µ", "İstanbul", "ΟΔΟΣ Σ ΑΣ.Α ΑΣΣ", "𐐀𐐨\ud800x", "ŉﬃ"];
show(texts.map((text) => text.toLowerCase()));
show(texts.map((text) => text.toUpperCase()));

const marked = "\u1e9b\u0323\ud800e\u0301";
show(["NFC", "NFD", "NFKC", "NFKD"].map((form) => escape(marked.normalize(form))));
show([marked.isWellFormed(), "😀".isWellFormed(), escape("\udc00😀\ud800".toWellFormed()), [..."a😀\ud800"]]);

const words = ["b", "B", "a", "Á", "á", "A", "ab", "a b", "_a", "10", "9", "Zebra", "éclair", "ecole", "Øre", "straße", "strasse", "яблоко"];
show(words.sort((left, right) => left.localeCompare(right)));
show(["e\u0301".localeCompare("\u00e9"), "a".localeCompare("a"), "".localeCompare("a")]);
