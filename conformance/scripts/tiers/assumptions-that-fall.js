class Shape { area() { return 1; } }
class Square extends Shape {}
var scale = 2;
function helper() { return 10; }
function total(shape, change) {
  let sum = 0;
  for (let i = 0; i < 3000; i++) {
    sum += shape.area() * scale + helper();
    change(i);
  }
  return sum;
}
const at = (when, action) => (i) => { if (i === when) action(); };
console.log(total(new Square(), at(-1)));
console.log(total(new Square(), at(2000, () => { Shape.prototype.area = () => 2; })));
console.log(total(new Square(), at(2000, () => { Square.prototype.area = () => 3; })));
console.log(total(new Square(), at(2000, () => { scale = 0.5; })));
console.log(total(new Square(), at(2000, () => { helper = () => 0; })));

function holes(list) { return list[1]; }
for (let i = 0; i < 3000; i++) holes([0, , 2]);
Array.prototype[1] = "inherited";
console.log(holes([0, , 2]));
