// Array methods whose loop and callback are compiled into their caller, left midway in every way.
const show = (value) => JSON.stringify(value, (_, it) => (it === undefined ? "undefined" : it));
function attempt(f, inputs) {
  try { return show(f(...inputs)); } catch (error) { return error.name ?? error; }
}
function trial(f, usual, ...unusual) {
  for (let round = 0; round < 60; round++) f(...usual);
  console.log([usual, ...unusual].map((inputs) => attempt(f, inputs)).join(" "));
}

// The first surprise exits from the callback, and the later ones leave the loop.
const usual = [[1, 2, 3, 4]];
const surprises = () => [[[1, 2.5, "3", 4]], [[1, , 3, , ]], [[]], [[, , 7]]];
trial((a) => { let s = 0; a.forEach((x, i) => { s += x * i; }); return s; }, usual, ...surprises());
trial((a) => a.map((x, i) => x * 2 + i), usual, ...surprises());
trial((a) => a.filter((x) => x - 1 > 1), usual, ...surprises());
trial((a) => a.some((x) => x + 1 === 3.5), usual, ...surprises());
trial((a) => a.every((x) => x - 1 < 2), usual, ...surprises());
trial((a) => a.find((x) => !(x - 1 < 2)), usual, ...surprises());
trial((a) => a.findIndex((x) => !(x - 1 < 2)), usual, ...surprises());
trial((a) => a.findLast((x) => !(x - 1 > 1)), usual, ...surprises());
trial((a) => a.findLastIndex((x) => !(x - 1 > 1)), usual, ...surprises());
trial((a) => a.reduce((s, x, i) => s + x + i, 10), usual, ...surprises());
trial((a) => a.reduce((s, x) => s + x), usual, ...surprises());
trial((a) => a.reduceRight((s, x, i, all) => s * 2 - x + all.length), usual, ...surprises());

// What the output holds changes kind, and outgrows its room.
trial((a) => a.map((x) => x), usual, [[1, 2.5, {}]]);
trial((a) => a.filter((x) => x & 1).length, usual, [Array.from({ length: 300 }, (_, i) => i)]);
trial((a) => a.map((row) => row.filter((x) => x > 1).map((x) => ({ x: x + 1 }))), [[[1, 2], [3]]], [[[2, 2.5], [, 4]]]);

// The callback changes the array.
const keep = () => {};
const changes = [
  (a) => a.push(9), (a) => (a.length = 2), (a) => a.shift(), (a) => delete a[2], (a) => (a[2] = "x"), Object.freeze,
  (a) => Object.defineProperty(a, 2, { get: () => "got" }),
  (a) => { delete a[2]; Object.setPrototypeOf(a, [7, 7, "inherited"]); },
];
trial((change) => [1, 2, 3, 4].map((x, i, a) => { if (i === 1) change(a); return x; }), [keep], ...changes.map((it) => [it]));

// Throwing, with the old value of the result's variable still needed.
function fail(x) { if (x > 5) throw "big"; return x; }
trial((a) => { let r = "old"; try { r = a.map((x) => fail(x)); } catch (e) { return r + e; } return r; }, usual, [[1, 9]]);
trial((a) => { try { return a.map((x) => fail(x + 1)); } catch (e) { return e; } }, usual, [[1.5, 9]]);
trial(function outer(a) { return a.map(function inner(x) { return x + 1 > 9 ? new Error().stack.match(/inner|outer/g) : 0; }); }, usual, [[1.5, 9]]);

// The callback, the receiver and the species are others than before.
const twice = (x) => 2 * x;
trial((a, f) => a.map(f), [[1, 2], twice], [[1, 2], String], [[1, 2], 5], [[], null], [[1], class {}]);
trial((a, o) => a.map(function (x) { return this.k + x; }, o), [[1], { k: 1 }], [[1, 2], { j: 0, k: "k" }]);
class List extends Array {}
const own = Object.assign([1], { constructor: List });
trial((a) => a.map(twice) instanceof List, [[1]], [List.of(1)], [own], [new Int8Array(1)]);
const species = (a) => a.filter(twice) instanceof List;
trial(species, [[1]]);
Object.defineProperty(Array, Symbol.species, { get: () => List });
console.log(species([1]));
