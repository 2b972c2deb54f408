// Builtins that charge by size, beside exceptions, generators and jobs.
function* count(limit) { for (let i = 0; i < limit; i++) yield i; }
function risky(n) { if (n % 97 === 0) throw new RangeError("no"); return n; }

const seen = [];
let text = "";
for (const n of count(5000)) {
  try { seen.push(risky(n)); } catch { seen.pop(); } finally { text += String.fromCharCode(97 + n % 26); }
  const [first, second = 0] = [n, text.charCodeAt(n)];
  if (first === second) seen.push(Math.max.apply(null, [first, second]));
}
console.log(seen.map((n) => n * 2).sort((a, b) => b - a).join().length, text.replace(/[aeiou]+/g, "").length);

(async () => {
  let total = 0;
  for (let i = 0; i < 2000; i++) total += await i;
  console.log(total);
})();
