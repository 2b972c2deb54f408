// Each function is warmed on inputs for which a check looks needless, and then meets ones that need it.
const MAX = 2 ** 31 - 1, MIN = -(2 ** 31);
const show = (value) => (Object.is(value, -0) ? "-0" : String(value));
function trial(f, usual, ...unusual) {
  for (let round = 0; round < 60; round++) f(...usual);
  console.log([usual, ...unusual].map((inputs) => show(f(...inputs))).join(" "));
}

trial((i, n) => { let c = 0; for (; i <= n && c < 9; i++) c++; return i; }, [0, 5], [MAX - 2, MAX]);
trial((i, n) => { let c = 0; for (; i >= n && c < 9; i--) c++; return i; }, [5, 0], [MIN + 2, MIN]);
trial((i, n) => { for (; i < n; i += 3); return i; }, [0, 9], [MAX - 4, MAX]);
trial((i) => { let c = 0; for (; i !== 100 && c < 9; i++) c++; return i; }, [95], [MAX - 3]);
trial((n) => { let c = 0; while (n-- && c < 9) c++; return n; }, [4], [MIN + 3]);
trial(() => { let i = 0; do i += 0x3fffffff; while (i < MAX); return i; }, []);
trial(() => { let i = 0, j = 9; for (; i < 12; i++) j = j * 8 + i; return j; }, []);
trial((n) => { let i = 0, j = 1; while (i < j && j < n) { i += 2; j = i + 1; } return j; }, [99], [999]);
trial((x) => (x < 100 ? x + 1000 : x - 1000), [5], [500], [MIN], [MAX]);
trial((x) => (x > 100 ? x + 1000 : x - 1000), [500], [MAX], [MIN]);
trial((x, y) => (x >= 0 && x < 99 && y < 99 && y > -99 ? x * y : 1), [3, 4], [0, -4]);
trial((x, y) => (x > 0 && y > 0 ? x * y : 1), [3, 4], [65536, 65536]);
trial((x) => (x >= 0 ? x % 8 : 1), [13], [MAX], [-8]);
trial((x) => (x < 99 ? x % 8 : 1), [13], [-8], [-13]);
trial((x, y) => (x >= 0 && y >= 0 ? x % y : 1), [13, 5], [13, 0]);
trial((x, y) => (x / y) + 1, [8, 2], [MAX, 1], [MIN, -1]);
trial((x, y) => (!(x >= y) ? x + 1 : 0), [1, 2.5], [MAX, NaN]);
trial((x) => -(x & 7), [3], [8]);

const list = [1, 2, 3, 4];
trial((a) => { let s = ""; for (let i = a.length - 1; i >= 0; i--) s += a[i]; return s; }, [list], [[]], [[1, , 3]]);
trial((a, k) => { let s = ""; for (let i = a.length - 1; i >= 0; i--) { if (i === k) i += 3, k = -1; s += a[i]; } return s; }, [list, 0], [list, 2]);
trial((a, k) => { let s = ""; for (let i = a.length - 1; i >= 0; i--) { if (i === k) a.pop(), a.pop(); s += a[i]; } return s; }, [list, -1], [[1, 2, 3], 2]);
trial((a, n) => { let s = ""; for (let i = 0; i < a.length && i < n; i++) s += a[i + 1]; return s; }, [list, 2], [list, 9]);
trial((a, n) => { let s = ""; for (let i = n; i < a.length; i++) s += a[i - 1]; return s; }, [list, 1], [list, 0]);
trial((a, i) => (i < a.length ? a[i] : 0), [list, 1], [list, -1]);
trial((a, i) => (i >= 0 && ((i + 1) | 0) < a.length ? a[i] : 0), [list, 1], [list, MAX]);
trial((a, i) => a[i % a.length], [list, 5], [list, -5], [[], 1]);
trial((a, i) => a[i & (a.length - 1)], [new Int8Array(4), 5], [new Int8Array(0), 5]);
trial((a, i) => (i >= 0 ? a[Math.min(i, a.length)] : 0), [list, 1], [list, 9]);
trial((s) => { let n = 0; for (let i = 0, j = s.length - 1; i < j; i++, j--) n += s.charCodeAt(i) * s.charCodeAt(j); return n; }, ["abcd"], [""], ["a"]);

// Only the low bits are used, but an exit or a rare path needs them all.
const words = new Int32Array(1);
trial((a, b) => { const t = a + b; return (t >>> 16) + (t & 0xffff); }, [1, 2], [MAX, MAX], [MIN, -1]);
trial((a, b, o) => { const t = a + b; o.n = 1; return o.x | t; }, [1, 2, { n: 0, x: 4 }], [MAX, MAX, { x: 1 }]);
trial((a, b) => { words[0] = a + b; return words[0]; }, [1, 2], [MAX, MAX]);
trial((a, b) => ((a & 0xfffff) * b + 1) | 0, [3, 4], [0xfffff, MAX], [0, -1]);
trial((a, b) => (a * b) | 0, [3, 4], [MAX, MAX]);
trial((a, b, c) => (a + b + c) | 0, [1, 2, 3], [MAX, MAX, "1"], [MAX, MAX, -0.5]);
