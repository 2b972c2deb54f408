function* forever() { for (;;) yield 1; }
console.log([...forever()].length);
