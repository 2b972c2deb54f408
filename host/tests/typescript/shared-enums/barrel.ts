export * from "./silent.js";
