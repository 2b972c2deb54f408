// Types are stripped, and the constructs that make values make them.
import type { Missing } from "./missing";
enum Color { Red, Green = 5, Blue }
const enum Flag { A = 1, B = A << 1 }
namespace Tools { export const base = 1; export function next() { return base + 1; } }
abstract class Base<T> {
  abstract run(): T;
  declare absent: Missing;
  constructor(public x: number, readonly y = 2) {}
}
class Derived extends Base<number> {
  z = this.x + 1;
  constructor(private w: number) { super(w); }
  run() { return this.z; }
}
function first(a: string): string;
function first(this: void, a?: unknown) { return a; }
const box = <any>{ a: 1 };
box!.a!++;
[(box as any).b] = [3];
console.log(Color[6], Flag.B, Tools.next(), JSON.stringify(new Derived(3)), box.a, box.b, first.length);
try { (null as any).x; } catch (e: unknown) { console.log((e as Error).stack!.match(/types\.ts:\d+:\d+/)![0]); }
