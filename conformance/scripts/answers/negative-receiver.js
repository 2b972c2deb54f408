// A compiled load may read a shape before it has seen that the receiver is no object.
function read(object) { return object.x; }
for (let i = 0; i < 20000; i++) read({ x: i });
console.log([-1, -2, -4, -8, -2147483648, 2147483647].map(read).join());
