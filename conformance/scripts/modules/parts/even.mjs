import { isOdd } from "./odd.mjs";
export function isEven(n) { return n === 0 || isOdd(n - 1); }
export let count = 0;
export const bump = () => count++;
export default "not passed on by a star";
