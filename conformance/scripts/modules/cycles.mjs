import { isEven, count, bump } from "./parts/even.mjs";
import * as all from "./parts/barrel.mjs";
import settings from "./parts/settings.json" with { type: "json" };

console.log(isEven(10), all.isOdd(7), settings.name);
for (let i = 0; i < 300; i++) bump();
console.log(count, all.count, all.even.count);
console.log(Object.keys(all).join(), all[Symbol.toStringTag], Object.isExtensible(all));
try { all.count = 1; } catch (error) { console.log(error.name); }
console.log((await import("./parts/barrel.mjs")) === all, import.meta.url.endsWith("/cycles.mjs"));
