// An argument's conversion or a callback may change the array that a fast path was about to read.
const after = (change, number) => ({ valueOf: () => (change(), number) });
let array = [1, 2, 3, 4];
console.log(array.slice(after(() => (array.length = 1), 0)));
array = [1, 2, 3, 4];
console.log(array.includes(undefined, after(() => (array.length = 1), 0)), array.indexOf(4));
array = [1, 2, 3, 4];
console.log(array.fill(7, after(() => (array.length = 0), 2)));
array = [1, 2, 3, 4];
console.log(array.splice(after(() => array.push(5, 6), 1), 2), array);
array = [1, 2, 3, 4];
console.log(array.map((item) => (array.pop(), item)));

const cycle = [1];
cycle.push(cycle, [cycle, 2]);
console.log(cycle.join("-"));

class Sub extends Array {}
console.log(Sub.from([1, 2]).map((item) => item * 2), Sub.of(1).concat([2]));
Array.prototype[1] = "inherited";
console.log([0, , 2].slice().hasOwnProperty(1), [0, , 2].indexOf("inherited"));
delete Array.prototype[1];

Array.fromAsync([Promise.resolve(1), 2], async (item) => item * 2).then(console.log);
