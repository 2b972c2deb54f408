// Taking from the front of a long array keeps the rest intact, through growth and collections.
const queue = [];
let [added, taken, isInOrder] = [0, 0, true];
for (let round = 0; round < 40; round++) {
  for (let count = 0; count < 60; count++) queue.push({ number: added++ });
  for (let count = 0; count < 30; count++) isInOrder &&= queue.shift().number === taken++;
  for (const item of queue.splice(0, 5)) isInOrder &&= item.number === taken++;
}
console.log(isInOrder, queue.length, queue[0], queue.at(-1));

// Each evaluation of a literal has elements of its own.
const literal = () => [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];
console.log(literal().shift(), literal().shift(), literal().length);
(function (...rest) {
  console.log(rest.shift(), rest.length, arguments[0], arguments.length);
})(...literal());
