export * from "./even.mjs";
export * from "./odd.mjs";
export * as even from "./even.mjs";
export { bump as "a name" } from "./even.mjs";
