import { isEven, count } from "./even.mjs";
export function isOdd(n) { return n !== 0 && isEven(n - 1); }
console.log("hoisted:", isEven(2));
try { count; } catch (error) { console.log("not yet:", error.name); }
