const Large = Function(Array.from({ length: 400 }, (_, i) => `this.p${i} = ${i};`).join(""));
const read = (object) => object.p399 + object.p3;
let sum = 0;
for (let round = 0; round < 4; round++) new Array(800).fill(new Large()).forEach((object) => { sum += read(object); });
const trimmed = new Large();
delete trimmed.p7;
console.log(sum, Object.keys(trimmed).length, read(trimmed), Object.keys(new Large()).length);
