// Rounding is of the double's exact value, and a tie goes up.
for (const n of [0, -0, 0.5, 1.5, 2.5, -2.5, 1.005, 1.45, 99.995, 123.456, 1e21, 1e-7, 5e-324, NaN]) {
  console.log(n.toFixed(0), n.toFixed(2), n.toPrecision(1), n.toPrecision(4), n.toExponential(), n.toExponential(1));
}
for (const n of [255, -255.5, 0.1, 1 / 3, 2 ** 53, 1e21, 0.999999]) {
  console.log(n.toString(2), n.toString(16), Math.abs(n) < 1e20 ? n.toString(36) : "");
}
console.log((1234567.891).toLocaleString(), (-0.0005).toLocaleString(), (999.9999).toLocaleString());

for (const text of ["12px", " -0x1f", "", "-0", "1e3", ".5", "9007199254740993", "Infinity!", "1e"]) {
  console.log(parseInt(text), parseInt(text, 16), parseFloat(text));
}
console.log(parseInt(1e21), parseInt(0.0000005), parseInt(-0.5), parseInt(7.9), parseInt("z", 37));
console.log(Math.hypot(3, 4, 12), Math.hypot(NaN, Infinity), Math.max(), Math.min(0, -0), Math.f16round(1.337));

console.log(encodeURIComponent("a b/é😀"), encodeURI("a b/é?#"), decodeURI("%41%2F%C3%A9"), escape("é€+ "));
for (const bad of ["%", "%C3", "%C0%80", "%ED%A0%80"]) {
  try { decodeURIComponent(bad); } catch (error) { console.log(error.name, unescape(bad + "%u0041").length); }
}
console.log(10 ** -5, Math.pow(10, -17), (-1.5) ** 7, 2 ** -1074, Math.hypot(0.1, 0.2, 0.3));
